- name: create
  given:
    - &role
      iam_role:
        name: case-nodes
        path: /cases/
        assume_role_policy_document:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
  args: &look
    iam_type: role
    iam_name: case-nodes
    policy_name: look
    policy_json:
      Version: "2012-10-17"
      Statement:
        - {Effect: Allow, Action: "ec2:DescribeInstances", Resource: "*"}
  returns:
    policy_names: [look]
  optional: [iam:GetRolePolicy]

- name: edit
  given:
    - *role
    - iam_policy: *look
  args:
    <<: *look
    policy_json:
      Version: "2012-10-17"
      Statement:
        - {Effect: Allow, Action: "ec2:DescribeTags", Resource: "*"}

- name: delete
  given:
    - *role
    - iam_policy: *look
  args: {iam_type: role, iam_name: case-nodes, policy_name: look, state: absent}
  returns:
    policy_names: []

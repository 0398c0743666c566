- name: create
  args: &nodes
    name: case-nodes
    assume_role_policy_document:
      Version: "2012-10-17"
      Statement:
        - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
    tags: {team: web, stage: test}
  returns:
    iam_role.tags: {team: web, stage: test}
  optional: [iam:GetInstanceProfile]

- name: edit
  given:
    - iam_role: *nodes
  args:
    <<: *nodes
    description: Web servers
    max_session_duration: 7200
    tags: {team: shop}
    assume_role_policy_document:
      Version: "2012-10-17"
      Statement:
        - {Effect: Allow, Principal: {Service: ecs.amazonaws.com}, Action: "sts:AssumeRole"}
  returns:
    iam_role.max_session_duration: 7200

- name: delete with its policy and profile
  given:
    - iam_role: *nodes
    - iam_policy:
        iam_type: role
        iam_name: case-nodes
        policy_name: look
        policy_json:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Action: "ec2:DescribeInstances", Resource: "*"}
  args: {name: case-nodes, state: absent, delete_instance_profile: true}
  optional: [iam:TagRole]

- name: by name
  given:
    - &role
      iam_role:
        name: case-nodes
        path: /cases/
        assume_role_policy_document:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
  args: {name: case-nodes}
  returns:
    "iam_roles[0].path": /cases/
    "iam_roles[0].instance_profiles[0].instance_profile_name": case-nodes

- name: by path
  given:
    - *role
  args: {path_prefix: cases}
  returns:
    "iam_roles[0].role_name": case-nodes

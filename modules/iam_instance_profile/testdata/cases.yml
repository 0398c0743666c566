- name: create
  given:
    - iam_role: &role
        name: case-blue
        create_instance_profile: false
        assume_role_policy_document:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}
  args: &profile {name: case-profile, role: case-blue, tags: {team: web}}
  returns:
    "iam_instance_profile.roles[0].role_name": case-blue
  optional: [iam:GetRole]

- name: exchange the role and the tags
  given:
    - iam_role: *role
    - iam_role: {<<: *role, name: case-green}
    - iam_instance_profile: *profile
  args: {name: case-profile, role: case-green, tags: {stage: test}}
  returns:
    iam_instance_profile.tags: {stage: test}

- name: delete
  given:
    - iam_role: *role
    - iam_instance_profile: *profile
  args: {name: case-profile, state: absent}

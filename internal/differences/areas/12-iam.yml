title: IAM
differences:
  - id: role-profile
    what: >-
      `iam_role` puts the role into an empty instance profile of the same name. Python only warns.

  - id: role-profile-taken
    what: >-
      `iam_role` fails if the instance profile of its name holds another role, whose permissions the instances would
      get. Python warns.
    do: >-
      Set `create_instance_profile: false`, or empty the profile.
    applies:
      iam_role: [state=present and create_instance_profile=true]

  - id: role-boundary
    what: A `boundary` works together with an instance profile. Python refuses that.
    applies:
      iam_role: [boundary and create_instance_profile=true]

  - what: >-
      `delete_instance_profile` first tags the role with `ansiblego:deleting-instance-profile`, so that a rerun after an
      interruption still deletes the profile.
    do: Allow `iam:TagRole`, or such a rerun leaves the profile.
    applies:
      iam_role: [state=absent and delete_instance_profile=true]

  - what: A role's changes come in an [order that grants nothing extra](access.md#the-order-of-a-roles-changes).
    do: Allow `iam:GetPolicy`, `iam:GetPolicyVersion` and `iam:GetRolePolicy`.
    applies:
      iam_role: [managed_policies, boundary]

  - what: A policy name that both AWS and your account use fails, unless one of the two is attached.
    do: Give the ARN.
    applies:
      iam_role: ['managed_policies matches [[,]"([^a]|a[^r])']

  - what: >-
      `wait` of `iam_role` waits until IAM shows the change.
    do: >-
      Set `wait: false` to skip that.

  - id: policy-no-identity
    what: >-
      `iam_policy` with `state: absent` succeeds when the user, group or role does not exist.
    applies:
      iam_policy: [state=absent and keyword ignore_errors]

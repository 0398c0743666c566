title: Every module
differences:
  - hurts: true
    what: >-
      Some tasks make calls that an older IAM policy may not allow. `ec2_lc` and `ec2_lc_info` read launch templates,
      `iam_role` reads instance profiles, `ec2_launch_template` reads groups and their refreshes, and a rolling
      replacement reads load balancers and writes tags.
    do: Compare your policy with the output of `ansible-go-aws check --policy`.
    applies:
      ec2_lc: [always]
      ec2_lc_facts: [always]
      iam_role: [always]
      ec2_launch_template: [state=absent, versions_to_delete]
      ec2_asg: [replace_all_instances=true, replace_instances]

  - id: mixed-keys
    what: >-
      An access key is never paired with a secret or token from another source, such as a key in an option with a secret
      in the environment.
    do: Give all parts as options, or all as environment variables.
    applies:
      "*": [access_key and no secret_key, secret_key and no access_key, session_token and no access_key]

  - id: profile
    what: >-
      The `profile` option wins over keys in the environment, and those win over `AWS_PROFILE`. Python fails when it has
      both.

  - id: aws-config
    what: >-
      A key of `aws_config` that we do not support gives a warning, and one that botocore does not know is an error.
    do: Remove the key that the message names.
    applies:
      "*": [aws_config]

  - id: old-options
    what: Options, aliases and environment variables that the collections dropped, such as `ec2_region`, still work.

  - id: text-lists
    what: A list given as text loses the spaces after its commas, and `"['a', 'b']"` is read as a list.
    do: Write a real list if an item starts with a space.

  - what: >-
      Tags written as `{key: Name, value: web}`, alone or in a list, are refused. Python makes two tags named `key` and
      `value`.
    do: >-
      Write `{Name: web}`.

  - id: early-refusal
    what: >-
      Input that cannot work fails before anything is written: a size out of range, an unknown process, a repeated
      device, or user data that is too long or, in a launch template, not base64. So do [settings that AWS would store
      but not launch](launch-configurations.md#settings-that-exclude-each-other).
    do: Fix what the message names.

  - id: denied
    what: >-
      A call that AWS denies fails the task. Python's `iam_policy` takes a denial to mean that there are no policies.
    do: Allow the action that the message names.

title: Results
differences:
  - id: failure-keys
    what: >-
      Error messages are worded differently. When AWS refuses a call, the result always has `error.code`,
      `error.message` and `response_metadata`, and has no `error.type`, `message` or traceback.
    do: Test `error.code`, not `msg`.
    applies:
      "*":
        - keyword failed_when and reads msg
        - keyword failed_when and reads message
        - keyword ignore_errors and reads msg
        - keyword ignore_errors and reads message
        - keyword until and reads msg

  - id: changed
    what: >-
      `changed` is true exactly when something is written. Python is wrong for `ec2_asg` in check mode, for
      notifications, for a repeated detach and for an instance refresh.
    do: Remove `changed_when` workarounds, and check handlers that will now run.
    applies:
      ec2_asg: [keyword changed_when, keyword notify]
      ec2_asg_instance_refresh: [keyword changed_when, keyword notify]

  - id: check-result
    what: >-
      Check mode returns the predicted result, not a "Would have" message or the old state. What does not exist yet has
      a [placeholder](preview.md#placeholders) for its id, where Python gives null or no key.
    do: "Do not read `msg` in check mode. To skip a task there, write `when: not ansible_check_mode`, not a test of an id."

  - what: >-
      Check mode [carries changes from task to task](preview.md). In Python, each task sees only the account.
    do: "Take `check_mode: false` off read-only tasks, so that they see those changes."

  - id: check-writes
    what: >-
      Check mode never writes. Python's `ec2_asg` with `state: absent` removes the group's notifications even then.

  - id: user-data
    what: >-
      `ec2_lc` and `ec2_launch_template` mask user data in their results.
    do: Keep it in a variable, or read it with `ec2_lc_info`.
    applies:
      ec2_lc: [user_data and keyword register, user_data_path and keyword register]
      ec2_launch_template: [user_data and keyword register]

  - what: >-
      `secret_key` and `session_token` are not masked inside returned names. With `secret_key: test`, Python turns
      `test-asg` into `********-asg`.

  - id: steps
    what: A task that changes something lists its writes in `steps`.

  - id: old-keys
    what: >-
      Results have the keys of earlier releases as well as today's: `healthcheck_*`, `load_balancers` and CamelCase keys
      in `ec2_asg`, the role at the top level of `iam_role`, `policies` in `iam_policy`, and a VPC's `classic_link_*`
      (always false).
    do: Compare single keys, not whole dictionaries.

  - id: new-keys
    what: >-
      Results have some new keys, such as `replaced_instances` and `drift`, and `resource_actions` is always filled when
      asked for.
    do: Compare single keys, not whole dictionaries.

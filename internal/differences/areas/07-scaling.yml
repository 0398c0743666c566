title: Scaling rules
differences:
  - id: rule-omitted
    what: >-
      In a scaling rule, an option that the task omits keeps its value. Python resets an alarm's actions, description
      and missing-data rule, a hook's `default_result` and a policy's type. It also unmutes an alarm and enables a
      disabled policy.
    do: >-
      Write the value that you want, such as `alarm_actions: []`.
    applies:
      cloudwatch_metric_alarm: [state=present]
      autoscaling_lifecycle_hook: [state=present and no default_result]
      autoscaling_policy: [state=present and no policy_type]

  - id: rule-changed
    what: >-
      An equal rule is no change. Python reports a change for every alarm with `metrics`, and for a time with no zone.
    do: Remove `changed_when` workarounds.
    applies:
      cloudwatch_metric_alarm: [keyword changed_when]
      autoscaling_scheduled_action: [keyword changed_when]

  - id: policy-zero
    what: >-
      In a scaling policy, 0 is a value for an adjustment, a step's bound, `cooldown` and the warm-up. Python fails, or
      drops it, which leaves a step with no bound.
    do: >-
      Run with `--check --diff`: such a policy changes once.
    applies:
      autoscaling_policy:
        - scaling_adjustment matches ^0$
        - cooldown matches ^0$
        - estimated_instance_warmup matches ^0$
        - step_adjustments.lower_bound matches ^0$
        - step_adjustments.upper_bound matches ^0$
        - step_adjustments.scaling_adjustment matches ^0$

  - id: policy-keys
    what: >-
      A policy's `cooldown`, `min_adjustment_step`, `scaling_adjustment` and `adjustment_type` are null when unset, as
      in Ansible 2.x, and `alarms` is always a list. `diff` has snake_case keys, and its `after` holds the new values.
    do: Test `is none`, not `is undefined`.
    applies:
      autoscaling_policy: [keyword register]

  - what: >-
      A policy is deleted only from the group in `asg_name`. Without that option, a name that several groups use fails.
      Python deletes the first that it finds.
    do: Give `asg_name`.
    applies:
      autoscaling_policy: [state=absent and no asg_name]

  - id: hook-keys
    what: >-
      `lifecycle_hook_info` is also returned when nothing changed, and a change to a hook has a `msg`.

  - id: hook-metadata
    what: >-
      `notification_meta_data` given as a dictionary is sent as JSON, not in Python's notation.
    do: Parse it as JSON in the hook's handler.
    applies:
      autoscaling_lifecycle_hook: ['notification_meta_data matches ^\{']

  - what: >-
      A recurring action's `start_time` that has passed counts as omitted. A date such as `03/04/2030` or a zone such as
      `CST` is refused.
    do: Write times as `2030-04-03T08:00-06:00`.
    applies:
      autoscaling_scheduled_action: [start_time, end_time]

  - id: alarm-refusal
    what: >-
      An alarm fails before any write for an empty dimension value, an action that is not an ARN, or, in `metrics`, an
      unknown key or a metric with no namespace.
    do: Fix what the message names.

  - id: rule-more
    what: >-
      These also work: predictive scaling, the high-resolution CPU metric, a scheduled action that runs once, editing a
      hook without `transition`, check mode for policies, and the comparisons `<`, `<=`, `>` and `>=`.

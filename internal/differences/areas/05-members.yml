title: A group's instances
differences:
  - id: instance-standby
    what: >-
      `autoscaling_instance` ends Standby only when the task gives `state` or `instance_ids`. Python also ends it, for
      every instance, when a task sets only `protection` or `health`.
    do: >-
      Add `state: present` to end Standby.
    applies:
      autoscaling_instance: [no state and no instance_ids]

  - id: instance-purge
    what: >-
      `purge_instances` is refused when `instance_ids` is empty or holds an empty id, where Python terminates every
      instance. It is also refused when it would leave nothing in service.
    do: To empty a group, set its sizes to 0.
    applies:
      autoscaling_instance: [purge_instances=true]

  - what: >-
      Even with `wait: false`, `purge_instances` waits until the named instances are healthy in the group, and in the
      load balancers that use the others.
    do: >-
      Allow `elasticloadbalancing:DescribeInstanceHealth` and `DescribeTargetHealth`. Raise `wait_timeout` for slow
      health checks.
    applies:
      autoscaling_instance: [purge_instances=true]

  - what: >-
      Detaching, terminating or purging an instance in Standby never lowers the desired capacity, since the group would
      then terminate another.
    do: Lower it with `ec2_asg` if you mean to.
    applies:
      autoscaling_instance: [decrement_desired_capacity=true]

  - what: >-
      `purge_instances` and `protection` are refused while the group has an unfinished rolling replacement.
    do: Wait for it, or run its task again.
    applies:
      autoscaling_instance: [purge_instances=true, protection]

  - what: >-
      With `health: Unhealthy` and no `state`, an instance that has left the group is no change, so the task can run
      twice.

  - id: finder-keys
    what: >-
      `autoscaling_launch_config_find` returns an empty value for a key that AWS leaves out, where Python crashes. It
      also runs in check mode.

  - id: instance-info-group
    what: >-
      `autoscaling_instance_info` returns an empty list for an unknown group. Python returns null.
    do: Test the length.
    applies:
      autoscaling_instance_info: [group_name]

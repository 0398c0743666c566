title: Auto Scaling groups
differences:
  - id: asg-omitted
    hurts: true
    what: >-
      In `ec2_asg`, an option that the task omits leaves an existing group's setting alone, and `[]` clears it. Python
      resets the health check, cooldown, termination policies and notification types, resumes suspended processes and
      turns metrics off.
    do: >-
      State what you want reset, as in `suspend_processes: []`.
    applies:
      ec2_asg: [state=present]

  - id: asg-purge
    what: >-
      `purge_tags: true` without `tags` removes nothing, and `aws:` tags always stay.
    do: >-
      Give `tags: []` to remove all tags.
    applies:
      ec2_asg: [state=present and purge_tags=true and no tags]

  - id: asg-propagate
    what: >-
      An existing tag keeps its `propagate_at_launch` unless the task gives one, and the text `"no"` is false. Python
      makes both true.
    do: State `propagate_at_launch` on each tag.
    applies:
      ec2_asg: [state=present and tags and no tags.propagate_at_launch]

  - what: >-
      An empty item in a list, as in `load_balancers: [""]`, is refused.
    do: Give `[]` to clear the list.
    applies:
      ec2_asg: ['load_balancers matches ""', 'target_group_arns matches ""']

  - id: asg-health-types
    what: >-
      `health_check_type` also takes a list, with `EBS` and `VPC_LATTICE`. `EC2` or `ELB` alone keeps those two where a
      group has them; Python drops them.
    do: Give `EC2,ELB` or `[]` to drop them.

  - what: >-
      Only `instance_types: []` removes a mixed instances policy. A task that names a real launch configuration for a
      group that has such a policy is refused.
    do: >-
      Add `mixed_instances_policy: {instance_types: []}`.
    applies:
      ec2_asg: [mixed_instances_policy]

  - hurts: true
    what: >-
      `placement_group` of `ec2_asg` also applies to an existing group, for its new instances. Python ignores it there.
    do: Check that it names the right placement group.
    applies:
      ec2_asg: [state=present and placement_group]

  - what: >-
      `availability_zones` is ignored when `vpc_zone_identifier` is given.
    applies:
      ec2_asg: [availability_zones and vpc_zone_identifier]

  - what: Detaching an instance in Standby does not lower the desired capacity.
    do: Give `desired_capacity` to shrink the group.
    applies:
      ec2_asg: [detach_instances and decrement_desired_capacity=true]

  - what: >-
      Deleting a group drains its protected, Standby and warm instances, and waits past `wait_timeout` while any
      instance drains.
    do: >-
      Set `wait_for_instances: false` to force the deletion.
    applies:
      ec2_asg: [state=absent and wait_for_instances=true]

  - id: asg-version
    what: >-
      Without `launch_template.version`, a group that follows `$Latest` or `$Default` of that template goes on following
      it. Python pins the latest number.
    do: Give the number to pin a version.
    applies:
      ec2_asg: [launch_template and no launch_template.version]

  - id: asg-result
    what: >-
      The result of `ec2_asg` is read after instances are detached, has no `mixed_instances_policy` when the group has
      none, and has no `_debug_property_changes`.
    do: Use `default([])`, and `--diff`.
    applies:
      ec2_asg: [detach_instances and keyword register]

  - id: rollout
    what: >-
      A [rolling replacement](rollouts.md) waits for each batch to serve and to drain, even with `wait_for_instances:
      false`, and launches a spare instance only to even out the zones. Meanwhile the group has the tag
      `ansiblego:rollout`, and perhaps `ansiblego:rollout-sizes`.
    do: Let your tag policies allow those tags.
    applies:
      ec2_asg: [replace_all_instances=true, replace_instances]

  - what: >-
      In a rolling replacement, new instances must be healthy in the load balancers, even under the EC2 health check.
    do: >-
      Allow the calls that read their health, or set `ignore_balancer_health: true`.
    applies:
      ec2_asg:
        - replace_all_instances=true and ignore_balancer_health=false
        - replace_instances and ignore_balancer_health=false

  - what: >-
      When a batch of a rolling replacement fails, it is removed and the group goes back to what its old instances run.
      `$Latest` or `$Default` is then pinned.
    do: Name the launch configuration or template in the task that replaces.
    applies:
      ec2_asg:
        - replace_all_instances=true and no launch_config_name and no launch_template
        - replace_instances and no launch_config_name and no launch_template
        - replace_all_instances=true and launch_template.version matches ^\$
        - replace_instances and launch_template.version matches ^\$

  - what: >-
      While a rolling replacement runs, a second one, another launch configuration or template, or other load balancers
      are refused, and new sizes apply when it ends.

  - what: An old load balancer is [detached](groups.md#swapping-balancers) only once the instances serve in the others.
    do: >-
      Move the listener first, or set `wait_for_instances: false`.
    applies:
      ec2_asg:
        - state=present and load_balancers and wait_for_instances=true
        - state=present and target_group_arns and wait_for_instances=true

  - id: rollout-named
    what: >-
      `replace_instances` replaces only the named instances. Python also replaces others.
    do: Use `replace_all_instances` for all.
    applies:
      ec2_asg: [replace_instances]

  - id: rollout-source
    hurts: true
    what: >-
      In `ec2_asg`, `replace_all_instances`, `replace_instances` and `detach_instances` take effect even when the task
      names no launch configuration or template. Python then ignores them.
    do: Remove them from tasks where they did nothing.
    applies:
      ec2_asg:
        - replace_all_instances=true and no launch_config_name and no launch_template
        - replace_instances and no launch_config_name and no launch_template
        - detach_instances and no launch_config_name and no launch_template

  - id: refresh-healthy
    what: >-
      In an instance refresh, an omitted `min_healthy_percentage` is that of the group's maintenance policy, or else 90.
      Python sends 90 whenever there are `preferences`.
    do: State the percentage.
    applies:
      ec2_asg_instance_refresh: [preferences and no preferences.min_healthy_percentage]

  - what: >-
      With `wait: true`, which Python lacks, an instance refresh succeeds only when no instance is outdated.

  - id: refresh-rerun
    what: Starting an instance refresh joins one in progress, and cancelling succeeds when there is none. Python fails.
    do: Remove `ignore_errors`.
    applies:
      ec2_asg_instance_refresh: [keyword ignore_errors, keyword failed_when, keyword until]

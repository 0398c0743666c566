- name: create a target tracking policy
  given:
    - &config
      ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - &group
      ec2_asg: {name: web, launch_config_name: web, min_size: 0, max_size: 4, vpc_zone_identifier: "{{ subnet_ids }}"}
  args:
    asg_name: web
    name: cpu
    policy_type: TargetTrackingScaling
    target_tracking_config: {target_value: 60, predefined_metric_spec: {predefined_metric_type: ASGAverageCPUUtilization}}
  returns: {name: cpu, as_name: web, policy_type: TargetTrackingScaling}

- name: change one setting
  given:
    - *config
    - *group
    - &simple
      ec2_scaling_policy: {asg_name: web, name: out, adjustment_type: ChangeInCapacity, scaling_adjustment: 1, cooldown: 120}
  args: {asg_name: web, name: out, scaling_adjustment: 2}
  returns: {scaling_adjustment: 2, cooldown: 120}

- name: delete
  given: [*config, *group, *simple]
  args: {asg_name: web, name: out, state: absent}

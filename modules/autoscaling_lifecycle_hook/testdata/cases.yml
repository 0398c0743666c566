- name: create
  given:
    - &config
      ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - &group
      ec2_asg: {name: web, launch_config_name: web, min_size: 0, max_size: 4, vpc_zone_identifier: "{{ subnet_ids }}"}
  args: &drain
    autoscaling_group_name: web
    lifecycle_hook_name: drain
    transition: autoscaling:EC2_INSTANCE_TERMINATING
    default_result: CONTINUE
  returns: {"lifecycle_hook_info[0].heartbeat_timeout": 3600}

- name: change the timeout
  given: [*config, *group, {ec2_asg_lifecycle_hook: *drain}]
  args: {autoscaling_group_name: web, lifecycle_hook_name: drain, heartbeat_timeout: 300}
  returns: {"lifecycle_hook_info[0].heartbeat_timeout": 300, "lifecycle_hook_info[0].default_result": CONTINUE}

- name: delete
  given: [*config, *group, {ec2_asg_lifecycle_hook: *drain}]
  args: {autoscaling_group_name: web, lifecycle_hook_name: drain, state: absent}

- name: create
  given:
    - &config
      ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - &group
      ec2_asg: {name: web, launch_config_name: web, min_size: 0, max_size: 4, vpc_zone_identifier: "{{ subnet_ids }}"}
  args: &night
    autoscaling_group_name: web
    scheduled_action_name: night
    recurrence: 0 20 * * *
    min_size: 0
    desired_capacity: 0
  returns: {recurrence: 0 20 * * *, desired_capacity: 0}

- name: change the schedule
  given: [*config, *group, {ec2_asg_scheduled_action: *night}]
  args: {autoscaling_group_name: web, scheduled_action_name: night, recurrence: 0 22 * * 5}
  returns: {recurrence: 0 22 * * 5, desired_capacity: 0}

- name: delete
  given: [*config, *group, {ec2_asg_scheduled_action: *night}]
  args: {autoscaling_group_name: web, scheduled_action_name: night, state: absent}

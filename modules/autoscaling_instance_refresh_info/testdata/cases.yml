- name: one refresh
  given:
    - &config
      ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - &group
      ec2_asg: {name: web, launch_config_name: web, vpc_zone_identifier: "{{ subnet_ids }}", min_size: 0, desired_capacity: 2, max_size: 4}
      register: group
    - ec2_asg_instance_refresh: {name: web, state: started}
  args: {name: web}
  needs_fake: true
  returns: {"instance_refreshes[0].auto_scaling_group_name": web, next_token: ""}

- name: by group
  given:
    - &config
      ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - &group
      ec2_asg: {name: web, launch_config_name: web, vpc_zone_identifier: "{{ subnet_ids }}", min_size: 0, desired_capacity: 2, max_size: 4}
      register: group
  args: {group_name: web}
  returns: {"auto_scaling_instances[1].health_status": HEALTHY, "auto_scaling_instances[1].auto_scaling_group_name": web}

- name: by id
  given: [*config, *group]
  args: {instance_ids: "{{ group.instances[0] }}"}
  returns: {"auto_scaling_instances[0].lifecycle_state": InService}

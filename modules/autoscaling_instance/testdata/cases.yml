- name: standby
  given:
    - &config
      ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - &group
      ec2_asg: {name: web, launch_config_name: web, vpc_zone_identifier: "{{ subnet_ids }}", min_size: 0, desired_capacity: 2, max_size: 4}
      register: group
  args: {group_name: web, instance_ids: "{{ group.instances[0] }}", state: standby, decrement_desired_capacity: true}
  returns: {changed_pool: true, changed_protection: false}

- name: protect every instance
  given: [*config, *group]
  args: {group_name: web, protection: true}
  returns: {changed_pool: false, "auto_scaling_instances[1].protected_from_scale_in": true}

- name: attach two and purge the rest
  given: [*config, *group]
  args: {group_name: web, instance_ids: "{{ instance_ids }}", purge_instances: true, decrement_desired_capacity: true}

- name: detach
  given: [*config, *group]
  args: {group_name: web, instance_ids: "{{ group.instances }}", state: detached, decrement_desired_capacity: true}
  returns: {auto_scaling_instances: []}

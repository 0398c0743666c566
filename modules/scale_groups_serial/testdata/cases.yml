- name: the first generation
  args: {groups: []}
  returns: {serial: 1}

- name: an upgrade
  given:
    - ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - ec2_asg: {name: web-9, launch_config_name: web, vpc_zone_identifier: "{{ subnet_ids }}", min_size: 0, max_size: 2, tags: [{deployment_serial: 9}]}
    - ec2_asg_facts: {}
      register: found
  args: {groups: "{{ found.results }}", upgrade: true}
  returns: {serial: 10}

- name: register
  given:
    - &group
      elb_target_group: {name: web, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}"}
  args: &target {target_group_name: web, target_id: "{{ instance_ids[0] }}", state: present}
  returns: {target_health_descriptions.target.port: 80}

- name: deregister
  given:
    - *group
    - elb_target: *target
  args: {<<: *target, state: absent, deregister_unused: true}

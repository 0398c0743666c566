- name: skip an unknown name
  given:
    - elb_target_group: {name: web, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}", targets: [{Id: "{{ instance_ids[0] }}"}], tags: {team: shop}}
  args: {names: [web, other], collect_targets_health: true}
  returns:
    target_groups[0].tags.team: shop
    target_groups[0].deregistration_delay_timeout_seconds: "300"
    target_groups[0].targets_health_description[0].target.port: 80

- name: create
  args: &web
    name: web
    state: present
    protocol: http
    port: 80
    vpc_id: "{{ vpc_id }}"
    health_check_path: /health
    deregistration_delay_timeout: 0
    targets: [{Id: "{{ instance_ids[0] }}"}]
    tags: {team: shop}
  returns: {health_check_path: /health, deregistration_delay_timeout_seconds: "0"}

- name: edit
  given:
    - elb_target_group: *web
  args:
    name: web
    state: present
    health_check_port: 8080
    stickiness_enabled: true
    targets: [{Id: "{{ instance_ids[1] }}", Port: "8080"}]
    tags: {tier: web}
  returns: {health_check_path: /health, health_check_port: "8080", stickiness_enabled: "true"}

- name: delete
  given:
    - elb_target_group: *web
  args: {name: web, state: absent}

- name: create
  given:
    - &web
      elb_target_group: {name: web, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}"}
    - &api
      elb_target_group: {name: api, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}"}
  args: &shop
    name: shop
    subnets: "{{ subnet_ids }}"
    security_groups: [web]
    idle_timeout: 30
    tags: {team: shop}
    listeners:
      - Protocol: HTTP
        Port: 80
        DefaultActions: &to_web [{Type: forward, TargetGroupName: web}]
        Rules:
          - {Priority: 1, Conditions: [{Field: path-pattern, Values: [/api/*]}], Actions: &to_api [{Type: forward, TargetGroupName: api}]}
          - {Priority: 2, Conditions: [{Field: path-pattern, Values: [/old/*]}], Actions: *to_api}
  returns: {idle_timeout_timeout_seconds: "30", "listeners[0].rules[2].priority": default}

- name: put a rule in front, and replace another
  needs_fake: true # moto refuses a priority that the same call frees
  given: [*web, *api, {elb_application_lb: *shop}]
  args:
    name: shop
    security_groups: [web, nodes]
    tags: {tier: web}
    listeners:
      - Protocol: HTTP
        Port: 80
        DefaultActions: *to_web
        Rules:
          - {Priority: 1, Conditions: [{Field: path-pattern, Values: [/api/docs/*]}], Actions: *to_web}
          - {Priority: 2, Conditions: [{Field: path-pattern, Values: [/api/*]}], Actions: *to_api}
  returns: {"listeners[0].rules[1].priority": "2"}

- name: delete
  given: [*web, *api, {elb_application_lb: *shop}]
  args: {name: shop, state: absent, wait: true}

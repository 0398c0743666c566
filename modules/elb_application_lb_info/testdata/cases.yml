- name: skip an unknown name
  given:
    - elb_application_lb:
        name: shop
        subnets: "{{ subnet_ids }}"
        security_groups: [web]
        idle_timeout: 30
        listeners:
          - {Protocol: HTTP, Port: 80, DefaultActions: [{Type: fixed-response, FixedResponseConfig: {StatusCode: 404, ContentType: text/plain}}]}
  args: {names: [shop, other]}
  returns:
    load_balancers[0].idle_timeout_timeout_seconds: "30"
    load_balancers[0].listeners[0].rules[0].priority: default

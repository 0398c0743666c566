- name: skip an unknown name
  given: &web
    - elb_classic_lb:
        name: web
        state: present
        subnets: "{{ subnet_ids }}"
        listeners: [{protocol: http, load_balancer_port: 80, instance_port: 8080}]
        instance_ids: "{{ instance_ids }}"
        tags: {team: shop}
  args: {names: [unknown, web]}
  returns:
    "elbs[0].load_balancer_name": web
    "elbs[0].listeners[0].instance_port": 8080
    "elbs[0].instances_inservice_count": 2
    "elbs[0].tags.team": shop

- name: one by name
  given: *web
  args: {names: [web]}
  returns:
    "elbs[0].instances_inservice_count": 2
    "elbs[0].tags.team": shop

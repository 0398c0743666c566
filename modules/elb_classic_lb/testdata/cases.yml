- name: create
  args: &web
    name: web
    state: present
    subnets: "{{ subnet_ids }}"
    security_group_names: [web]
    listeners:
      - {protocol: http, load_balancer_port: 80, instance_port: 8080}
      - {protocol: tcp, load_balancer_port: 2222, instance_port: 22, proxy_protocol: true}
    health_check: {ping_protocol: tcp, ping_port: 8080, interval: 10, timeout: 5, healthy_threshold: 2, unhealthy_threshold: 2}
    stickiness: {type: loadbalancer, expiration: 60}
    instance_ids: ["{{ instance_ids[0] }}"]
    idle_timeout: 120
    tags: {team: shop}
  returns: {elb.status: created, elb.idle_timeout: 120, load_balancer.tags.team: shop}

- name: edit
  given:
    - elb_classic_lb: *web
  args:
    name: web
    state: present
    security_group_names: [nodes]
    listeners:
      - {protocol: http, load_balancer_port: 80, instance_port: 9090}
      - {protocol: http, load_balancer_port: 81, instance_port: 9090}
    stickiness: {type: loadbalancer, expiration: 300}
    instance_ids: ["{{ instance_ids[1] }}"]
    purge_instance_ids: true
    cross_az_load_balancing: true
    tags: {owner: web}
  returns: {elb.status: exists, elb.cross_az_load_balancing: "yes", elb.in_service_count: 1}

- name: delete
  given:
    - elb_classic_lb: *web
  args: {name: web, state: absent, wait: true}
  returns: {elb.status: deleted}

- name: register
  given:
    - elb_classic_lb: &web
        name: web
        state: present
        subnets: "{{ subnet_ids }}"
        listeners: [{protocol: http, load_balancer_port: 80, instance_port: 80}]
  args: {instance_id: "{{ instance_ids[0] }}", ec2_elbs: web, state: present}
  returns: {"updated_elbs[0]": web}

- name: deregister from every balancer that holds it
  given:
    - elb_classic_lb: {<<: *web, instance_ids: "{{ instance_ids }}"}
    - elb_classic_lb: {<<: *web, name: api, instance_ids: "{{ instance_ids }}"}
  args: {instance_id: "{{ instance_ids[0] }}", state: absent}

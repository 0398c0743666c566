- name: launch an exact count
  args: &masters
    image: "{{ image_id }}"
    instance_type: t3.small
    vpc_subnet_id: "{{ subnet_ids[0] }}"
    group: nodes
    assign_public_ip: true
    volumes: [{device_name: /dev/sdb, volume_size: 20, delete_on_termination: true}]
    instance_tags: {host-type: master}
    count_tag: {host-type: master}
    exact_count: 2
    wait: true
  returns: {"tagged_instances[1].state": running, "instances[0].tags": {host-type: master}}
  partial_diff: true

- name: lower the count
  given:
    - ec2: *masters
  args: {<<: *masters, exact_count: 1}
  returns: {"instances[0].state": terminated, "tagged_instances[0].state": running}

- name: stop by tag
  args: {state: stopped, instance_tags: {Name: server-a}, termination_protection: true, wait: true}
  returns: {"instance_ids[0]": "{{ instance_ids[0] }}", "instances[0].state": stopped}

- name: launch
  args: &bastion
    name: bastion
    image_id: "{{ image_id }}"
    instance_type: t3.small
    vpc_subnet_id: "{{ subnet_ids[0] }}"
    security_groups: [nodes]
    tags: {stage: test}
  returns: {"instances[0].state.name": running, "instances[0].tags": {Name: bastion, stage: test}}
  partial_diff: true

- name: retag, regroup and resize
  given:
    - ec2_instance: *bastion
  args: {<<: *bastion, state: running, instance_type: t3.large, security_groups: [web], tags: {role: ssh}, purge_tags: true}
  returns: {"instances[0].instance_type": t3.large, "instances[0].state.name": running, "instances[0].tags": {Name: bastion, role: ssh}}

- name: resize and leave running
  given:
    - ec2_instance: *bastion
  args: {<<: *bastion, instance_type: t3.large}
  optional: [ec2:CreateTags]
  returns: {"instances[0].state.name": running, "instances[0].tags": {Name: bastion, stage: test}}

- name: terminate by a filter
  args: {state: absent, filters: {"tag:Name": "*-b"}}
  returns: {"terminate_success[0]": "{{ instance_ids[1] }}"}

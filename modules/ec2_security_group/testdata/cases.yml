- name: create with a group that a rule names
  args: &front
    name: case-front
    description: Front ends
    vpc_id: "{{ vpc_id }}"
    rules:
      - {ports: [80, 443], cidr_ip: 10.0.0.0/8, rule_desc: web}
      - {ports: [22], group_name: case-bastion, group_desc: Bastions}
    tags: {team: web}
  returns: {group_name: case-front, tags: {team: web}}

- name: edit
  given:
    - ec2_group: *front
  args:
    <<: *front
    rules:
      - {ports: [443], cidr_ip: 10.0.0.0/8, rule_desc: HTTPS}
      - {proto: all, group_name: case-front}
    rules_egress:
      - {ports: [5432], group_id: "{{ security_group_ids.nodes }}"}
  returns:
    "ip_permissions_egress[0].from_port": 5432

- name: delete
  given:
    - ec2_group: *front
  args: {name: case-front, state: absent}

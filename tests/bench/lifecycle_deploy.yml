- name: Find the VPC
  amazon.aws.ec2_vpc_net_info:
    filters: {"tag:Name": demo}
  register: network

- name: Find its subnets
  amazon.aws.ec2_vpc_subnet_info:
    filters: {vpc-id: "{{ network.vpcs[0].id }}"}
  register: placement

- name: Find the security group
  amazon.aws.ec2_security_group_info:
    filters: {vpc-id: "{{ network.vpcs[0].id }}", group-name: nodes}
  register: firewall

- name: Find the image
  amazon.aws.ec2_ami_info:
    owners: self
    filters: {"tag:role": node}
  register: image

- name: Give each node group a role
  amazon.aws.iam_role:
    name: "{{ item }}"
    assume_role_policy_document:
      Version: "2012-10-17"
      Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}]
  loop: "{{ sizes | list }}"
  register: roles

- name: Let it look at instances
  amazon.aws.iam_policy:
    iam_type: role
    iam_name: "{{ item }}"
    policy_name: see-instances
    policy_json:
      Version: "2012-10-17"
      Statement: [{Effect: Allow, Action: "ec2:DescribeInstances", Resource: "*"}]
  loop: "{{ sizes | list }}"
  register: policies

- name: Make the launch configurations
  community.aws.autoscaling_launch_config:
    name: "{{ item }}-{{ phase.serial }}"
    image_id: "{{ image.images[0].image_id }}"
    instance_type: m5.large
    instance_profile_name: "{{ item }}"
    security_groups: ["{{ firewall.security_groups[0].group_id }}"]
  loop: "{{ sizes | list }}"
  register: configurations

- name: Make the groups
  amazon.aws.autoscaling_group:
    name: "{{ item }}-{{ phase.serial }}"
    launch_config_name: "{{ item }}-{{ phase.serial }}"
    min_size: "{{ sizes[item] }}"
    max_size: 10
    vpc_zone_identifier: "{{ placement.subnets | map(attribute='id') | sort }}"
    tags: [{cluster: demo}]
  loop: "{{ sizes | list }}"
  register: scaling

- name: Find the instances
  amazon.aws.ec2_instance_info:
    filters: {"tag:cluster": demo, instance-state-name: running}
  register: fleet

- name: Check the phase
  assert:
    quiet: true
    that:
      - roles.changed == phase.new_roles and policies.changed == phase.new_roles
      - configurations.changed == phase.new_groups and scaling.changed == phase.new_groups
      - scaling.results | map(attribute='viable_instances') | list == sizes.values() | list
      - fleet.instances | length == phase.instances

---
# Brings `generation` of every node group into being. All look-ups come before the first change.
- name: Find the VPC
  ec2_vpc_net_facts:
    region: "{{ settings.region }}"
    filters: "{{ {'vpc-id' if settings.vpc is match('vpc-[0-9a-f]{8,}$') else 'tag:Name': settings.vpc} }}"
  register: found_vpcs

- name: Require exactly one
  assert:
    quiet: true
    that: found_vpcs.vpcs | length == 1
    fail_msg: "{{ settings.region }} has {{ found_vpcs.vpcs | length }} VPCs with the name or id {{ settings.vpc }}."

- name: List its subnets
  ec2_vpc_subnet_facts:
    region: "{{ settings.region }}"
    filters:
      vpc-id: "{{ found_vpcs.vpcs[0].id }}"
  register: found_subnets

- name: List its security groups
  ec2_group_facts:
    region: "{{ settings.region }}"
    filters:
      vpc-id: "{{ found_vpcs.vpcs[0].id }}"
  register: found_security_groups

- name: Read the bootstrap file
  include_tasks: bootstrap.yml
  when: settings.bootstrap is not none

- name: Start with no plans
  set_fact:
    plans: {}

- name: Plan each node group
  include_tasks: plan_group.yml
  loop: "{{ settings.node_groups | list }}"
  loop_control: &each_node_group
    loop_var: node_group
  vars: &node_group_vars
    wanted: "{{ settings.node_groups[node_group] }}"
    group_name: "{{ settings.name }}.{{ node_group }}.{{ generation }}"

- name: Build each node group
  include_tasks: build_group.yml
  loop: "{{ settings.node_groups | list }}"
  loop_control: *each_node_group
  vars: *node_group_vars

- import_tasks: inventory.yml

- name: Wait for SSH
  wait_for:
    host: "{{ item }}"
    port: "{{ settings.ssh_port }}"
    search_regex: ^SSH-
    timeout: "{{ settings.wait_timeout }}"
  delegate_to: "{{ settings.ssh_from }}"
  loop: >-
    {{ found_nodes.hosts | selectattr('name', 'in', found_nodes.groups[newest]) | map(attribute='ansible_host') | list }}
  vars:
    newest: "{{ 'current_nodes' if generation | int == current_serial | int else 'new_nodes' }}"
  when: settings.wait_for_ssh and not ansible_check_mode

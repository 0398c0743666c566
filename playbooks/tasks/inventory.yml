---
# Fills the inventory groups current_nodes and new_nodes, and one such as nodes_web for each node group.
- name: Sort the running nodes into inventory groups
  ec2_inventory_groups:
    region: "{{ settings.region }}"
    filters:
      tag:ansiblego:cluster: "{{ settings.name }}"
      instance-state-name: running
    hostnames: "{{ settings.hostnames }}"
    groups:
      - name: current_nodes
        scaling_groups: "{{ prefixes | product([current_serial]) | map('join', '.') | list }}"
      - name: new_nodes
        scaling_groups: "{{ prefixes | product([new_serial]) | map('join', '.') | list }}"
  vars:
    prefixes: "{{ [settings.name] | product(settings.node_groups) | map('join', '.') | list }}"
  register: found_nodes

- name: Add them to the inventory
  add_host:
    name: "{{ item.name }}"
    groups: "{{ item.groups + ['nodes_' ~ item.ec2_tags['ansiblego:node-group'] | replace('-', '_')] }}"
    ansible_host: "{{ item.ansible_host }}"
    instance_id: "{{ item.instance_id }}"
  loop: "{{ found_nodes.hosts }}"
  loop_control:
    label: "{{ item.name }}: {{ item.groups | join(', ') }}"
  changed_when: false

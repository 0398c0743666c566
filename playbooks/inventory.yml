---
# Changes nothing. Puts the running nodes into inventory groups, for the plays that follow it.
- name: List the nodes
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - import_tasks: tasks/list.yml
      module_defaults:
        ansiblego.aws.ec2_cluster:
          action: inventory
      vars:
        _action: inventory

---
# Changes nothing. Shows each group's image, sizes and serving nodes, and the next step.
- name: Show the cluster's state
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - import_tasks: tasks/list.yml
      module_defaults:
        ansiblego.aws.ec2_cluster:
          action: status
      vars:
        _action: status

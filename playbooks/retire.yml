---
# Ends an upgrade by deleting the old generation, once the new one is at capacity.
- name: Retire the old generation
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - import_tasks: tasks/keep_generation.yml
      vars:
        _generation: "{{ _new_serial }}"

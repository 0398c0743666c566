---
# Abandons an upgrade by deleting the new generation, provided that the old one is at capacity.
- name: Go back to the old generation
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - import_tasks: tasks/keep_generation.yml
      vars:
        _generation: "{{ _current_serial }}"

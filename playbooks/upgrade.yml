---
# Builds the next generation beside the current one. Run again, it resumes; it never starts a third.
- name: Build the next generation
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - import_tasks: tasks/survey.yml
    - import_tasks: tasks/generations.yml

    - name: Refuse to upgrade a cluster that does not exist
      assert:
        quiet: true
        that: _declared | length > 0
        fail_msg: >-
          {{ _settings.name }} has none of these node groups in {{ _settings.region }}. Run provision.yml first.

    - import_tasks: tasks/build.yml
      vars:
        _generation: "{{ _new_serial }}"

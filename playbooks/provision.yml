---
# Creates what is missing and applies sizes, tags and policies. It never replaces a node: upgrade.yml does.
- name: Provision the node groups
  hosts: localhost
  gather_facts: false
  become: false
  tasks:
    - import_tasks: tasks/survey.yml
    - import_tasks: tasks/generations.yml

    - name: Refuse to choose between two generations
      assert:
        quiet: true
        that: not _upgrading
        fail_msg: >-
          An upgrade is under way ({{ _declared | join(', ') }}). Resume it with upgrade.yml,
          and end it with retire.yml or rollback.yml.

    - import_tasks: tasks/build.yml
      vars:
        _generation: "{{ _current_serial }}"

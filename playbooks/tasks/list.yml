---
- import_tasks: settings.yml

- name: Run, and end with the summary even after a failure
  block:
    # Unlike run.yml, this takes its action from module_defaults, where `check --policy` can see that it only reads.
    - name: "{{ _action | capitalize }}"
      ansiblego.aws.ec2_cluster:
        region: "{{ _settings.region }}"
        cluster: "{{ _settings | cluster_option }}"
        only_node_groups: "{{ only_node_groups | default(omit) }}"
        allow_shrink: "{{ allow_shrink | default(false) }}"
        wait: "{{ not ansible_check_mode }}"
        memory: "{{ _memory | default(omit) }}"
      connection: local
      register: _cluster

    - name: Remember it for the run's later playbooks
      set_fact:
        _memory: "{{ _cluster.memory }}"

    - import_tasks: inventory.yml
  always:
    - import_tasks: summary.yml

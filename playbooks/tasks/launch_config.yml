---
# A generation's launch settings never change: ec2_lc warns when the variables have moved on, and an upgrade
# applies them. It masks user data itself, so this task needs no no_log, which would hide that warning.
- name: "{{ 'Check' if rehearsal else 'Create' }} the launch configuration {{ group_name }}"
  ec2_lc:
    region: "{{ settings.region }}"
    name: "{{ group_name }}"
    image_id: "{{ plans[node_group].image_id }}"
    instance_type: "{{ wanted.instance_type }}"
    vpc_id: "{{ found_vpcs.vpcs[0].id }}"
    security_groups: "{{ wanted.security_groups }}"
    instance_profile_name: "{{ wanted.instance_profile or wanted.role }}"
    key_name: "{{ wanted.key_name or omit }}"
    assign_public_ip: "{{ wanted.public_ip }}"
    metadata_options: "{{ wanted.metadata_options }}"
    volumes: "{{ wanted.volumes }}"
    user_data: >-
      {{ (lookup('template', wanted.user_data_template, **as_text) if wanted.user_data_template else '') | string }}
  vars:
    # Before 2.19, Ansible turns a template that renders to JSON into a dictionary unless told not to.
    as_text: "{{ {'convert_data': false} if ansible_version.full is version('2.19', '<') else {} }}"
  register: launch_config
  changed_when: launch_config is changed and not rehearsal

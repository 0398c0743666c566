---
# Deletes those of the cluster's groups and launch configurations whose names match `doomed`. Launch configurations
# are listed for themselves, so a rerun finds one whose group went in a run that was then interrupted.
- name: Delete the groups
  ec2_asg:
    region: "{{ settings.region }}"
    name: "{{ item }}"
    state: absent
    wait_timeout: "{{ settings.wait_timeout }}"
  loop: "{{ fleet | select('match', doomed) | list }}"

# The list holds everyone's user data. no_log would hide a failure's reason too, so the next task gives that.
- name: List the launch configurations
  ec2_lc_facts:
    region: "{{ settings.region }}"
  register: found_configs
  no_log: true
  failed_when: false

- name: Require that list
  assert:
    quiet: true
    that: found_configs.launch_configurations is defined
    fail_msg: "{{ found_configs.msg | default('') }}"

- name: Delete the launch configurations
  ec2_lc:
    region: "{{ settings.region }}"
    name: "{{ item }}"
    state: absent
  loop: >-
    {{ found_configs.launch_configurations | map(attribute='launch_configuration_name')
       | select('match', our_names) | select('match', doomed) | list }}

- name: Delete the groups
  amazon.aws.autoscaling_group: {name: "{{ item }}-{{ phase.serial }}", state: absent}
  loop: "{{ sizes | list }}"

- name: Delete their launch configurations
  community.aws.autoscaling_launch_config: {name: "{{ item }}-{{ phase.serial }}", state: absent}
  loop: "{{ sizes | list }}"

- name: List the groups
  amazon.aws.autoscaling_group_info:
    tags: {cluster: demo}
  register: scaling

- name: List the launch configurations
  community.aws.autoscaling_launch_config_info:
  register: configurations

- name: Check the phase
  assert:
    quiet: true
    that:
      - scaling.results | map(attribute='auto_scaling_group_name') | sort == phase.left
      - configurations.launch_configurations | map(attribute='launch_configuration_name') | sort == phase.left

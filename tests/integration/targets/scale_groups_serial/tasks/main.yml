---
- environment: "{{ aws_environment }}"
  block:
    - name: Create a launch configuration
      ansiblego.aws.ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}

    - name: Create the group web-10
      ansiblego.aws.ec2_asg:
        name: web-10
        launch_config_name: web
        vpc_zone_identifier: "{{ subnet_ids }}"
        min_size: 0
        max_size: 4
        tags: [{deployment_serial: 10}]

    - name: Create the group web-9
      ansiblego.aws.ec2_asg:
        name: web-9
        launch_config_name: web
        vpc_zone_identifier: "{{ subnet_ids }}"
        min_size: 0
        max_size: 4
        tags: [{deployment_serial: 9}]

    - name: List the groups
      ansiblego.aws.ec2_asg_facts:
      register: found

    - name: Number the upgrade, in check mode and for real
      ansiblego.aws.scale_groups_serial: {groups: "{{ found.results }}", upgrade: true}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.serial == 10
          - found.results | ansiblego.aws.scale_groups_serial(false) == 9
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Number the first generation
      ansiblego.aws.scale_groups_serial: {groups: []}
      register: first

    - assert:
        that:
          - first.serial == 1

    - name: Give a group with no serial
      ansiblego.aws.scale_groups_serial: {groups: [{auto_scaling_group_name: untagged, tags: []}]}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'untagged' in refused.msg"

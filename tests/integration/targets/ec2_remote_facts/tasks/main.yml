---
- environment: "{{ aws_environment }}"
  block:
    - name: Create a launch configuration
      ansiblego.aws.ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}

    - name: Create the group web
      ansiblego.aws.ec2_asg:
        name: web
        launch_config_name: web
        vpc_zone_identifier: "{{ subnet_ids }}"
        min_size: 2
        max_size: 4
        tags: [{role: web}]

    - name: Create the group batch
      ansiblego.aws.ec2_asg:
        name: batch
        launch_config_name: web
        vpc_zone_identifier: "{{ subnet_ids }}"
        min_size: 1
        max_size: 4

    - name: Find instances by tag, in check mode and for real
      ansiblego.aws.ec2_remote_facts: {filters: {"tag:role": web}}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.instances | map(attribute='state') | list == ['running', 'running']
          - item.instances[0].id is match('i-')
          - item.instances[0].placement.zone is match('us-east-1')
          - item.instances[0].tags.role == 'web'
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Delete the group
      ansiblego.aws.ec2_asg: {name: web, state: absent}

    - name: Find none of them running
      ansiblego.aws.ec2_remote_facts: {filters: {"tag:role": web, instance-state-name: running}}
      register: found

    - assert:
        that:
          - found.instances == []

    - name: Give options that cannot be met
      ansiblego.aws.ec2_remote_facts: {instance_ids: i-00000000}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'Unsupported parameters' in refused.msg"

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
        min_size: 1
        max_size: 4
        tags: [{role: web}]

    - name: Create the group web-9
      ansiblego.aws.ec2_asg:
        name: web-9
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
        min_size: 0
        max_size: 4

    - name: Find groups by tag, in check mode and for real
      ansiblego.aws.ec2_asg_facts: {tags: {role: web}}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item['results'] | map(attribute='auto_scaling_group_name') | list == ['web-9', 'web-10']
          - item['results'][0].instances | length == 2
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Find one by pattern
      ansiblego.aws.ec2_asg_facts: {name: bat}
      register: found

    - assert:
        that:
          - found.results | map(attribute='auto_scaling_group_name') | list == ['batch']

    - name: Give a broken pattern
      ansiblego.aws.ec2_asg_facts: {name: "web("}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'web(' in refused.msg"

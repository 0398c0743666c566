---
- environment: "{{ aws_environment }}"
  block:
    - name: Create a launch configuration
      ansiblego.aws.ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}

    - name: Create, in check mode, for real, and again
      ansiblego.aws.ec2_asg:
        name: web
        launch_config_name: web
        vpc_zone_identifier: "{{ subnet_ids }}"
        min_size: 2
        max_size: 4
        health_check_period: 60
        tags: [{role: web}]
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: created

    - assert:
        that:
          - created.results | map(attribute='changed') | list == [true, true, false]
          - created.results[1].viable_instances == 2

    - name: Resize, in check mode, for real, and again
      ansiblego.aws.ec2_asg: {name: web, desired_capacity: 3}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: resized

    - assert:
        that:
          - resized.results | map(attribute='changed') | list == [true, true, false]
          - resized.results[1].instances | length == 3
          - resized.results[1].healthcheck_grace_period == 60

    - name: Ask for sizes that contradict each other
      ansiblego.aws.ec2_asg: {name: web, min_size: 5, max_size: 4}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'min_size' in refused.msg"

    - name: Delete, in check mode, for real, and again
      ansiblego.aws.ec2_asg: {name: web, state: absent}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: deleted

    - assert:
        that:
          - deleted.results | map(attribute='changed') | list == [true, true, false]

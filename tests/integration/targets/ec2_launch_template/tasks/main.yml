---
- environment: "{{ aws_environment }}"
  block:
    - name: Create, in check mode, for real, and again
      ansiblego.aws.ec2_launch_template: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: created

    - assert:
        that:
          - created.results | map(attribute='changed') | list == [true, true, false]
          - created.results[1].latest_version == 1

    - name: Add a version, in check mode, for real, and again
      ansiblego.aws.ec2_launch_template: {name: web, image_id: "{{ image_id }}", instance_type: m5.large}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: changed

    - assert:
        that:
          - changed.results | map(attribute='changed') | list == [true, true, false]
          - changed.results[2].default_version == 2
          - changed.results[2].default_template.launch_template_data.instance_type == 'm5.large'

    - name: Delete, in check mode, for real, and again
      ansiblego.aws.ec2_launch_template: {name: web, state: absent}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: deleted

    - assert:
        that:
          - deleted.results | map(attribute='changed') | list == [true, true, false]

    - name: Name no template
      ansiblego.aws.ec2_launch_template: {instance_type: t3.small}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'template_name' in refused.msg"

---
- environment: "{{ aws_environment }}"
  block:
    - name: Create, in check mode, for real, and again
      ansiblego.aws.ec2_lc:
        name: web nodes
        image_id: "{{ image_id }}"
        instance_type: t3.small
        vpc_id: "{{ vpc_id }}"
        security_groups: web
        user_data: echo secret-token
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: created

    - assert:
        that:
          - created.results | map(attribute='changed') | list == [true, true, false]
          - created.results[1].security_groups == [security_group_ids.web]
          - "'secret-token' not in created | to_json"

    - name: Ask for a change, which a launch configuration cannot take
      ansiblego.aws.ec2_lc: {name: web nodes, image_id: "{{ image_id }}", instance_type: m5.large}
      register: drifted

    - assert:
        that:
          - drifted is not changed
          - drifted.instance_type == 't3.small'

    - name: Delete, in check mode, for real, and again
      ansiblego.aws.ec2_lc: {name: web nodes, state: absent}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: deleted

    - assert:
        that:
          - deleted.results | map(attribute='changed') | list == [true, true, false]

    - name: Name an unknown security group
      ansiblego.aws.ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small, security_groups: missing}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'missing' in refused.msg"

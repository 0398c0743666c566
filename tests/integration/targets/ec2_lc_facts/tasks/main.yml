---
- environment: "{{ aws_environment }}"
  block:
    - name: Create a launch configuration
      ansiblego.aws.ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}

    - name: Create another
      ansiblego.aws.ec2_lc: {name: batch, image_id: "{{ image_id }}", instance_type: m5.large}

    - name: List them by name, in check mode and for real
      ansiblego.aws.ec2_lc_facts: {sort: launch_configuration_name}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.launch_configurations | map(attribute='instance_type') | list == ['m5.large', 't3.small']
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Delete one
      ansiblego.aws.ec2_lc: {name: web, state: absent}

    - name: Find it gone
      ansiblego.aws.ec2_lc_facts: {name: web}
      register: found

    - assert:
        that:
          - found.launch_configurations == []

    - name: Sort by an unknown key
      ansiblego.aws.ec2_lc_facts: {sort: colour}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'must be one of' in refused.msg"

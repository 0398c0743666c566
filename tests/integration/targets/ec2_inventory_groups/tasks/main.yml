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
        tags: [{role: node}]

    - name: Create the group batch
      ansiblego.aws.ec2_asg:
        name: batch
        launch_config_name: web
        vpc_zone_identifier: "{{ subnet_ids }}"
        min_size: 1
        max_size: 4
        tags: [{role: node}]

    - name: Group the instances, in check mode and for real
      ansiblego.aws.ec2_inventory_groups:
        filters: {instance-state-name: running}
        hostnames: [instance_id]
        groups:
          - {name: web, scaling_groups: [web]}
          - {name: nodes, tags: {role: node}}
          - {name: nobody, scaling_groups: []}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.groups.web | length == 2
          - item.groups.nodes | sort == item.hosts | map(attribute='instance_id') | sort
          - item.groups.nodes | length == 3
          - item.groups.nobody == []
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Give a rule with no name
      ansiblego.aws.ec2_inventory_groups: {instances: [], groups: [{scaling_groups: [web]}]}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'name' in refused.msg"

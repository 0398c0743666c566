---
- environment: "{{ aws_environment }}"
  block:
    - name: Find a security group by VPC and name, in check mode and for real
      ansiblego.aws.ec2_group_facts:
        filters: {vpc_id: "{{ vpc_id }}", group-name: web}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.security_groups | map(attribute='group_id') | list == [security_group_ids.web]
          - item.security_groups[0].tags == {}
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Find none
      ansiblego.aws.ec2_group_facts: {filters: {group-name: missing}}
      register: found

    - assert:
        that:
          - found.security_groups == []

    - name: Give a list as filters
      ansiblego.aws.ec2_group_facts: {filters: [web]}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'filters' in refused.msg"

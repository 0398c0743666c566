---
- environment: "{{ aws_environment }}"
  block:
    - name: Find a subnet by VPC and zone, in check mode and for real
      ansiblego.aws.ec2_vpc_subnet_facts:
        filters: {vpc-id: "{{ vpc_id }}", availability-zone: us-east-1b}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.subnets | map(attribute='id') | list == [subnet_ids[1]]
          - item.subnets[0].tags.Name == 'nodes-b'
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Find none
      ansiblego.aws.ec2_vpc_subnet_facts: {filters: {"tag:Name": missing}}
      register: found

    - assert:
        that:
          - found.subnets == []

    - name: Ask for an unknown subnet
      ansiblego.aws.ec2_vpc_subnet_facts: {subnet_ids: subnet-00000000}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'subnet-00000000' in refused.msg"

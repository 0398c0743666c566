---
- environment: "{{ aws_environment }}"
  block:
    - name: Find a VPC by name, in check mode and for real
      ansiblego.aws.ec2_vpc_net_facts: {filters: {"tag:Name": demo}}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.vpcs | map(attribute='id') | list == [vpc_id]
          - item.vpcs[0].cidr_block == '10.0.0.0/16'
          - item.vpcs[0].enable_dns_support
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Find none
      ansiblego.aws.ec2_vpc_net_facts: {filters: {"tag:Name": missing}}
      register: found

    - assert:
        that:
          - found.vpcs == []

    - name: Ask for an unknown VPC
      ansiblego.aws.ec2_vpc_net_facts: {vpc_ids: vpc-00000000}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'vpc-00000000' in refused.msg"

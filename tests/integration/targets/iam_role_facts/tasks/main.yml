---
- environment: "{{ aws_environment }}"
  block:
    - name: Create a role
      ansiblego.aws.iam_role:
        name: node
        path: /nodes/
        assume_role_policy_document:
          Version: "2012-10-17"
          Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}]

    - name: Find the role by path, in check mode and for real
      ansiblego.aws.iam_role_facts: {path_prefix: nodes}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run]
      register: runs

    - assert:
        that:
          - item is not changed
          - item.iam_roles | map(attribute='role_name') | list == ['node']
          - item.iam_roles[0].instance_profiles[0].instance_profile_name == 'node'
      loop: "{{ runs.results }}"
      loop_control: {label: "{{ item.item }}"}

    - name: Find none
      ansiblego.aws.iam_role_facts: {name: missing}
      register: found

    - assert:
        that:
          - found.iam_roles == []

    - name: Give both a name and a path
      ansiblego.aws.iam_role_facts: {name: node, path_prefix: /}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'mutually exclusive' in refused.msg"

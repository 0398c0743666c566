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

    - name: Create, in check mode, for real, and again
      ansiblego.aws.iam_policy:
        iam_type: role
        iam_name: node
        policy_name: read
        policy_json:
          Version: "2012-10-17"
          Statement: [{Effect: Allow, Action: "ec2:DescribeTags", Resource: "*"}]
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: created

    - assert:
        that:
          - created.results | map(attribute='changed') | list == [true, true, false]
          - created.results[1].policy_names == ['read']

    - name: Change, in check mode, for real, and again
      ansiblego.aws.iam_policy:
        iam_type: role
        iam_name: node
        policy_name: read
        policy_json:
          Version: "2012-10-17"
          Statement: [{Effect: Allow, Action: "ec2:DescribeInstances", Resource: "*"}]
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: changed

    - assert:
        that:
          - changed.results | map(attribute='changed') | list == [true, true, false]

    - name: Delete, in check mode, for real, and again
      ansiblego.aws.iam_policy: {iam_type: role, iam_name: node, policy_name: read, state: absent}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: deleted

    - assert:
        that:
          - deleted.results | map(attribute='changed') | list == [true, true, false]
          - deleted.results[1].policy_names == []

    - name: Give a policy that is not JSON
      ansiblego.aws.iam_policy: {iam_type: role, iam_name: node, policy_name: read, policy_json: "{"}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'policy_json' in refused.msg"

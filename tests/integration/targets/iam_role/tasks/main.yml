---
- environment: "{{ aws_environment }}"
  block:
    - name: Create, in check mode, for real, and again
      ansiblego.aws.iam_role: &role
        name: node
        assume_role_policy_document:
          Version: "2012-10-17"
          Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}]
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: created

    - assert:
        that:
          - created.results | map(attribute='changed') | list == [true, true, false]
          - created.results[1].iam_role.arn is search(':role/node$')

    - name: Change, in check mode, for real, and again
      ansiblego.aws.iam_role:
        <<: *role
        max_session_duration: 7200
        tags: {team: platform}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: changed

    - assert:
        that:
          - changed.results | map(attribute='changed') | list == [true, true, false]
          - changed.results[2].iam_role.max_session_duration == 7200
          - "changed.results[2].iam_role.tags == {'team': 'platform'}"

    - name: Delete, in check mode, for real, and again
      ansiblego.aws.iam_role: {name: node, state: absent, delete_instance_profile: true}
      check_mode: "{{ item == 'check' }}"
      loop: [check, run, rerun]
      register: deleted

    - assert:
        that:
          - deleted.results | map(attribute='changed') | list == [true, true, false]

    - name: Leave out the trust policy
      ansiblego.aws.iam_role: {name: node}
      register: refused
      ignore_errors: true

    - assert:
        that:
          - refused is failed
          - refused is not changed
          - "'assume_role_policy_document' in refused.msg"

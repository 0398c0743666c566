---
- name: Give the nodes an IAM role
  when: not wanted.instance_profile
  block:
    - name: Create the IAM role {{ wanted.role }}
      iam_role:
        region: "{{ settings.region }}"
        name: "{{ wanted.role }}"
        path: "{{ settings.role_path }}"
        managed_policies: "{{ wanted.managed_policies }}"
        assume_role_policy_document:
          Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: sts:AssumeRole
              Principal:
                Service: "ec2.amazonaws.com{{ '.cn' if settings.region is match('cn-') else '' }}"
      register: node_role

    - name: Set the inline policy of {{ wanted.role }}
      iam_policy:
        region: "{{ settings.region }}"
        iam_type: role
        iam_name: "{{ wanted.role }}"
        policy_name: node
        policy_json: "{{ wanted.policy or omit }}"
        state: "{{ 'present' if wanted.policy else 'absent' }}"
      # A role that check mode has only pretended to create has no ARN, and no policies to compare with.
      when: node_role.iam_role.arn is defined

# A run that failed after this point may have left one, with the very settings that made it fail.
- name: Clear away a launch configuration that has no group
  ec2_lc:
    region: "{{ settings.region }}"
    name: "{{ group_name }}"
    state: absent
  when: group_name not in fleet

- import_tasks: launch_config.yml
  vars:
    rehearsal: false

- name: Create or update the group {{ group_name }}
  ec2_asg:
    region: "{{ settings.region }}"
    name: "{{ group_name }}"
    launch_config_name: "{{ group_name }}"
    vpc_zone_identifier: "{{ plan.subnet_ids }}"
    min_size: "{{ wanted.min_size }}"
    max_size: "{{ wanted.max_size }}"
    # Once the group exists, its desired capacity belongs to its scaling policies.
    desired_capacity: "{{ omit if group_name in fleet else plan.size }}"
    target_group_arns: "{{ plan.target_group_arns }}"
    load_balancers: "{{ plan.load_balancers }}"
    health_check_type: "{{ wanted.health_check_type or ('ELB' if balanced and group_name not in fleet else omit) }}"
    health_check_period: "{{ wanted.health_check_period }}"
    termination_policies: "{{ wanted.termination_policies }}"
    tags: ["{{ {'Name': group_name} | combine(wanted.tags, our_tags) }}"]
    wait_timeout: "{{ settings.wait_timeout }}"
  vars:
    plan: "{{ plans[node_group] }}"
    balanced: "{{ plan.target_group_arns + plan.load_balancers != [] }}"
    our_tags:
      ansiblego:cluster: "{{ settings.name }}"
      ansiblego:node-group: "{{ node_group }}"
      ansiblego:image: "{{ plan.image_id }}"
      deployment_serial: "{{ generation }}"

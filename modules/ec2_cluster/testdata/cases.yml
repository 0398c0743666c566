- name: provision
  args: &provision
    action: provision
    cluster:
      name: demo
      vpc: demo
      node_groups:
        - &web {name: web, image: {name: node-*}, instance_types: [t3.small], subnets: [nodes-a], security_groups: [nodes], min_size: 1, max_size: 2}
  returns:
    scaling_groups[0].serving: 1
  optional: [autoscaling:DeleteTags, iam:GetInstanceProfile]

- name: provision with scaling rules
  partial_diff: true
  needs_fake: true
  args:
    action: provision
    cluster:
      name: demo
      vpc: demo
      node_groups:
        - <<: *web
          scaling_policies:
            - name: burst
              adjustment_type: ChangeInCapacity
              scaling_adjustment: 1
              alarms:
                - {name: busy, namespace: AWS/EC2, metric_name: CPUUtilization, statistic: Average, period: 60, evaluation_periods: 2, comparison: ">", threshold: 80}
          scheduled_actions:
            - {name: night, recurrence: "0 22 * * *", desired_capacity: 1}
          lifecycle_hooks:
            - {name: drain, transition: "autoscaling:EC2_INSTANCE_TERMINATING", heartbeat_timeout: 30}
  optional: [autoscaling:DeleteTags, iam:GetInstanceProfile]

- name: upgrade
  partial_diff: true
  given:
    - ec2_cluster: *provision
  args: &upgrade {<<: *provision, action: upgrade}
  returns: {upgrading: true}

- name: retire
  partial_diff: true
  given:
    - ec2_cluster: *provision
    - ec2_cluster: *upgrade
  args: {<<: *provision, action: retire}
  returns:
    scaling_groups[0].name: demo.web.2
  optional: [autoscaling:DeleteTags, ec2:DescribeLaunchTemplates]

- name: destroy
  partial_diff: true
  given:
    - ec2_cluster: *provision
  args: {<<: *provision, action: destroy, destroy: demo}
  returns: {scaling_groups: []}
  optional:
    - ec2:DescribeLaunchTemplates
    - iam:TagRole
    # A cluster without rules of ours can be destroyed with the permissions that earlier releases needed.
    - autoscaling:DescribeLifecycleHooks
    - autoscaling:DescribePolicies
    - autoscaling:DescribeScheduledActions
    - cloudwatch:DescribeAlarms

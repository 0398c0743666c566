- name: provision
  args: &provision
    action: provision
    cluster:
      name: demo
      vpc: demo
      node_groups:
        - {name: web, image: {name: node-*}, instance_types: [t3.small], subnets: [nodes-a], security_groups: [nodes], min_size: 1, max_size: 2}
  returns:
    scaling_groups[0].serving: 1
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
  optional: [autoscaling:DeleteTags, ec2:DescribeLaunchTemplates, iam:TagRole]

- name: create
  args: &web {name: web, image_id: "{{ image_id }}", instance_type: t3.small, security_groups: nodes, vpc_id: "{{ vpc_id }}"}
  returns:
    security_groups: ["{{ security_group_ids.nodes }}"]
  optional: [ec2:DescribeLaunchTemplates]

- name: delete
  given:
    - ec2_lc: *web
  args: {name: web, state: absent}
  optional: [ec2:DescribeLaunchTemplates, autoscaling:DescribeAutoScalingGroups]

- name: create as a template
  args: {<<: *web, kind: launch_template}

- name: delete a template
  given:
    - ec2_lc: {<<: *web, kind: launch_template}
  args: {name: web, state: absent}
  optional: [ec2:DescribeLaunchTemplates]

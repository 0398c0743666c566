- name: create
  given:
    - &old
      ec2_lc: {name: old, image_id: "{{ image_id }}", instance_type: t3.small}
  args: &web
    name: web
    launch_config_name: old
    vpc_zone_identifier: "{{ subnet_ids }}"
    min_size: 2
    max_size: 4
    tags: [{role: web}]
    metrics_collection: true
  returns: {viable_instances: 2}
  optional: [ec2:DescribeLaunchTemplates]

- name: change settings
  given:
    - *old
    - ec2_asg: *web
  args: {name: web, min_size: 3, tags: [{tier: front}], purge_tags: true, suspend_processes: [AZRebalance], metrics_collection: false}
  returns: {desired_capacity: 3}
  optional: [autoscaling:DescribeScalingActivities]

- name: replace the instances
  given:
    - *old
    - ec2_asg: *web
    - ec2_launch_template: {name: new, image_id: "{{ image_id }}", instance_type: t3.large}
  args: {name: web, launch_template: {launch_template_name: new}, replace_all_instances: true, replace_batch_size: 2}
  returns: {viable_instances: 2, max_size: 4}
  optional: [autoscaling:DescribeInstanceRefreshes, autoscaling:DescribeScalingActivities, autoscaling:SetInstanceProtection]

- name: delete
  given:
    - *old
    - ec2_asg: *web
  args: {name: web, state: absent}

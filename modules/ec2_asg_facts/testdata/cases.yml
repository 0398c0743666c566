- name: by tag
  given: &groups
    - ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - ec2_asg: &batch {name: batch, launch_config_name: web, vpc_zone_identifier: "{{ subnet_ids }}", min_size: 0, max_size: 4}
    - ec2_asg: {<<: *batch, name: web, min_size: 2, tags: [{role: web}]}
  args: {tags: {role: web}}
  returns:
    results[0].auto_scaling_group_name: web
    results[0].instances[1].lifecycle_state: InService
  optional: [autoscaling:DescribeLifecycleHooks]

- name: by name
  given: *groups
  args: {name: web}
  returns:
    results[0].auto_scaling_group_name: web
    results[0].lifecycle_hooks: []
  optional: [autoscaling:DescribeLifecycleHooks]

- name: none
  args: {name: missing}
  returns: {results: []}
  optional: [autoscaling:DescribeLifecycleHooks]

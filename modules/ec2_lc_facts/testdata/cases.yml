- name: sorted
  given:
    - ec2_lc: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - ec2_lc: {name: batch, image_id: "{{ image_id }}", instance_type: m5.large}
  args: {sort: launch_configuration_name}
  returns:
    launch_configurations[0].instance_type: m5.large
    launch_configurations[1].instance_type: t3.small
  optional: [ec2:DescribeLaunchTemplates]

- name: none
  args: {name: missing}
  returns: {launch_configurations: []}
  optional: [ec2:DescribeLaunchTemplates]

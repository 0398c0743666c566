- name: refresh and wait
  given:
    - &old
      ec2_lc: {name: old, image_id: "{{ image_id }}", instance_type: t3.small}
    - &web
      ec2_asg: {name: web, launch_config_name: old, vpc_zone_identifier: "{{ subnet_ids }}", min_size: 2, max_size: 4}
    - ec2_launch_template: {name: new, image_id: "{{ image_id }}", instance_type: t3.large}
    - ec2_asg: {name: web, launch_template: {launch_template_name: new}}
  args: {name: web, state: started, wait: true, preferences: {skip_matching: true, instance_warmup: 10}}
  needs_fake: true
  returns: {instance_refreshes.status: Successful}

- name: cancel
  given:
    - *old
    - *web
    - ec2_asg_instance_refresh: {name: web, state: started}
  args: {name: web, state: cancelled}
  needs_fake: true

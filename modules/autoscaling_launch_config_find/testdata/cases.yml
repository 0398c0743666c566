- name: the last by name
  given:
    - ec2_lc: {name: web-2, image_id: "{{ image_id }}", instance_type: t3.large}
    - ec2_lc: {name: web-1, image_id: "{{ image_id }}", instance_type: t3.small}
    - ec2_lc: {name: worker-web-3, image_id: "{{ image_id }}", instance_type: t3.small}
  args: {name_regex: 'web-\d', sort_order: descending, limit: 1}
  optional: [ec2:DescribeLaunchTemplates]
  returns: {"results[0].name": web-2, "results[0].instance_type": t3.large}

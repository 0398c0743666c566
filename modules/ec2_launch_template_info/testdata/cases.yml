- name: by name
  given:
    - ec2_launch_template: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
    - ec2_launch_template: {name: web, instance_type: t3.large}
    - ec2_launch_template: {name: other, image_id: "{{ image_id }}", instance_type: t3.small}
  args: {filters: {launch-template-name: web}}
  returns: {"launch_templates[0].launch_template_name": web, "launch_templates[0].latest_version_number": 2}

- name: by id
  given:
    - ec2_launch_template: {name: web, image_id: "{{ image_id }}", instance_type: t3.small}
      register: made
  args: {launch_template_ids: ["{{ made.template.launch_template_id }}"]}
  returns: {"launch_templates[0].versions[0].version_number": 1}

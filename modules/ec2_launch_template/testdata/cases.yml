- name: create
  args: &web {name: web, image_id: "{{ image_id }}", instance_type: t3.small, tags: {role: web}}
  returns: {latest_version: 1}

- name: add a version and change the tags
  given:
    - ec2_launch_template: *web
  args: {<<: *web, instance_type: t3.large, default_version: latest, tags: {tier: front}}
  returns: {latest_version: 2, default_version: 2}

- name: delete a version
  given:
    - ec2_launch_template: *web
    - ec2_launch_template: {<<: *web, instance_type: t3.large, default_version: latest}
  args: {name: web, state: absent, versions_to_delete: [1]}

- name: delete
  given:
    - ec2_launch_template: *web
  args: {name: web, state: absent}

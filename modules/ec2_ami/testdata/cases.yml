# Creating an image is no case of its own, since a second run fails on purpose.
- name: tag and share an image
  given:
    - &bake
      ec2_ami: {name: web-1, instance_id: "{{ instance_ids[0] }}", tags: {role: web, stage: test}, wait: true}
      register: baked
  args:
    image_id: "{{ baked.image_id }}"
    tags: {role: web, release: 1}
    purge_tags: true
    launch_permissions: {user_ids: [111122223333]}
  returns: {name: web-1, state: available, tags: {role: web, release: "1"}, launch_permissions: [{user_id: "111122223333"}]}

- name: deregister an image with its snapshots
  given: [*bake]
  args: {image_id: "{{ baked.image_id }}", state: absent, delete_snapshot: true, wait: true}
  returns: {msg: AMI deregister operation complete.}

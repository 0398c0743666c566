- name: by name and tag
  args: {owners: self, filters: {name: node-*, "tag:role": node}}
  returns:
    images[0].image_id: "{{ image_id }}"
    images[0].tags: {role: node}

- name: with its launch permissions
  args: {image_ids: "{{ image_id }}", describe_image_attributes: true}
  returns:
    images[0].launch_permissions: []
  optional: [ec2:DescribeImageAttribute]

- name: none
  args: {owners: self, filters: {name: missing}}
  returns: {images: []}

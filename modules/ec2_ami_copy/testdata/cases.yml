- name: keep one encrypted copy
  args:
    source_region: us-east-1
    source_image_id: "{{ image_id }}"
    name: node-1.0-encrypted
    encrypted: true
    tags: {role: node}
    tag_equality: true
    wait: true

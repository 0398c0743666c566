- name: import
  args: &first
    name: case-key
    key_material: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOlQr92AOZ36nlYLfiHcic7z0pzn20XhA6UmbRhnA/bF first
    tags: {team: web}
  returns: {key.type: ed25519, key.tags: {team: web}}

- name: replace
  given:
    - ec2_key: *first
  args:
    <<: *first
    key_material: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIJJqW/v7uKmLz22er8lMu7qPACp8BLc2qgpDZPKlQEJf second
  returns: {msg: key pair updated}

- name: delete
  given:
    - ec2_key: *first
  args: {name: case-key, state: absent}

- name: by tag
  args: {filters: {"tag:Name": server-b}}
  returns:
    instances[0].id: "{{ instance_ids[1] }}"
    instances[0].state: running
    instances[0].placement.zone: us-east-1b

- name: none
  args: {filters: {"tag:Name": missing}}
  returns: {instances: []}

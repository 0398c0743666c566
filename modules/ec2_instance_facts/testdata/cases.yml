- name: by tag
  args: {filters: {"tag:Name": server-b}}
  returns:
    instances[0].instance_id: "{{ instance_ids[1] }}"
    instances[0].state.name: running
    instances[0].tags: {Name: server-b}

- name: by id
  args: {instance_ids: "{{ instance_ids[0] }}"}
  returns:
    instances[0].subnet_id: "{{ subnet_ids[0] }}"

- name: none
  args: {filters: {"tag:Name": missing}}
  returns: {instances: []}

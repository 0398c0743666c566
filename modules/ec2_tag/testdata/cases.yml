- name: set and purge
  args: {resource: "{{ instance_ids[0] }}", tags: {role: web, port: 80}, purge_tags: true}
  returns: {tags: {role: web, port: "80"}, removed_tags: {Name: server-a}}

- name: remove
  args: {resource: "{{ subnet_ids[0] }}", state: absent, tags: {Name: null}}
  returns: {tags: {}, removed_tags: {Name: nodes-a}}

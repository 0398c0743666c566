- name: by VPC and name
  args: {filters: {vpc_id: "{{ vpc_id }}", group-name: web}}
  returns:
    security_groups[0].group_id: "{{ security_group_ids.web }}"
    security_groups[0].tags: {}

- name: none
  args: {filters: {group-name: missing}}
  returns: {security_groups: []}

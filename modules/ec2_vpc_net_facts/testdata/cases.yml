- name: by name
  args: {filters: {"tag:Name": demo}}
  returns:
    vpcs[0].id: "{{ vpc_id }}"
    vpcs[0].cidr_block: 10.0.0.0/16
    vpcs[0].enable_dns_support: true

- name: by id
  args: {vpc_ids: ["{{ vpc_id }}"]}
  returns:
    vpcs[0].enable_dns_support: true

- name: none
  args: {filters: {"tag:Name": missing}}
  returns: {vpcs: []}

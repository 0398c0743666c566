- name: by VPC and zone
  args: {filters: {vpc-id: "{{ vpc_id }}", availability-zone: us-east-1b}}
  returns:
    subnets[0].id: "{{ subnet_ids[1] }}"
    subnets[0].tags: {Name: nodes-b}

- name: none
  args: {filters: {"tag:Name": missing}}
  returns: {subnets: []}

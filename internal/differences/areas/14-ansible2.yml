title: From Ansible 2.x
intro: >-
  Where Ansible 2.x and the collections disagree, we follow the collections. The `*_facts` names keep their 2.x results,
  and still fail for an unknown id.
differences:
  - what: Unlike in Ansible 2.x, `ec2_asg` keeps the tags that the task does not list.
    do: >-
      Set `purge_tags: true` to remove them.
    applies:
      ec2_asg: [named ec2_asg and state=present and tags and no purge_tags]

  - what: Unlike in Ansible 2.x, `ec2_asg` applies a swap of one target group for another.
    do: Check that the list is right.
    applies:
      ec2_asg: [named ec2_asg and state=present and target_group_arns]

  - hurts: true
    what: >-
      Unlike in Ansible 2.x, `tags` of `ec2_launch_template` tags the template, not the instances and volumes that it
      launches, and is a dictionary in the result.
    do: Move tags for instances to `tag_specifications`.
    applies:
      ec2_launch_template: [named ec2_launch_template and tags and no tag_specifications]

  - what: Unlike in Ansible 2.x, a new template version inherits what the task omits.
    do: >-
      Set `source_version: ""` to inherit nothing.
    applies:
      ec2_launch_template: [named ec2_launch_template and state=present and no source_version]

  - what: >-
      Unlike in Ansible 2.x, `skip_duplicates` of `iam_policy` defaults to false, documents are compared by meaning, and
      `state: present` fails for a missing role.
    do: Set `skip_duplicates` where you rely on it, and create the role first.
    applies:
      iam_policy: [named iam_policy and state=present and no skip_duplicates]

  - what: >-
      Inside the key `iam_role` of that module's result, and under the name `iam_role_info`, `tags` is a dictionary and
      the trust policy keeps its own keys.
    do: For the forms of Ansible 2.x, read the top-level keys, or call `iam_role_facts`.
    applies:
      iam_role: [named iam_role and keyword register]
      iam_role_facts: [named iam_role_info]

  - what: Unlike in Ansible 2.x, deleting a role deletes its inline policies.
    applies:
      iam_role: [named iam_role and state=absent]

  - what: >-
      Under the `*_info` names, an unknown instance, VPC or subnet id gives an empty list, and `sort_end: 0` sets no
      limit. Ansible 2.x failed for such an id.
    do: Check the length, or use the `*_facts` name.
    applies:
      ec2_instance_facts: [named ec2_instance_info and instance_ids]
      ec2_vpc_net_facts: [named ec2_vpc_net_info and vpc_ids]
      ec2_vpc_subnet_facts: [named ec2_vpc_subnet_info and subnet_ids]
      ec2_lc_facts: [named ec2_lc_info and sort_end matches ^0$]

  - what: >-
      `associate_public_ip_address` of `ec2_lc` still has no effect, and now warns.
    do: Use `assign_public_ip`.
    applies:
      ec2_lc: [associate_public_ip_address]

  - what: >-
      Unlike in Ansible 2.x, a classic load balancer's `scheme`, `proxy_protocol`, `access_logs`, draining timeout and
      cross-zone setting stay as they are when omitted, and an unknown security group fails.
    do: Write `false` or `0` to turn one off.
    applies:
      elb_classic_lb: [named ec2_elb_lb and state=present, named elb_classic_lb and state=present]

  - what: The options `profile` and `access_key` together are an error.
    do: Keep one.
    applies:
      "*": [profile and access_key]

  - what: >-
      `ec2_remote_facts` and `iam_policy` honour `ec2_url`, which Ansible 2.x ignored there.
    do: Check `EC2_URL` and `AWS_URL`.
    applies:
      ec2_remote_facts: [endpoint_url]
      iam_policy: [named iam_policy and endpoint_url]

  - what: Modules that Ansible 2.x skipped in check mode now run in it, and write nothing.

title: Look-ups
differences:
  - id: empty-query
    what: >-
      An empty name, id list, owner list, tag dictionary or filter value matches nothing, with a warning. Python lists
      everything. An empty list next to another selector counts as omitted.
    do: Omit the option to list everything.
    applies:
      ec2_asg_facts: [empty name, empty tags and no name]
      ec2_ami_facts: [empty owners, empty image_ids, empty executable_users]
      ec2_instance_facts: [empty instance_ids]
      ec2_lc_facts: [empty name]
      ec2_vpc_net_facts: [empty vpc_ids]
      ec2_vpc_subnet_facts: [empty subnet_ids]

  - id: unknown-ids
    what: >-
      Given both known and unknown instance, VPC or subnet ids, a look-up returns the known ones. Python returns none.
    do: Check the length of the result if all must exist.
    applies:
      ec2_instance_facts: [instance_ids]
      ec2_vpc_net_facts: [vpc_ids]
      ec2_vpc_subnet_facts: [subnet_ids]

  - id: order
    what: >-
      Groups are sorted by name, with `web 9` before `web 10`. Images of the same date are sorted by id. `ec2_asg` sends
      tags sorted by name.

  - id: asg-facts-tags
    hurts: true
    what: >-
      In `autoscaling_group_info`, `tags: {serial: 1}` matches the tag value `"1"`, and `true` matches `"True"`. Python
      finds no group for a number or a boolean.
    do: Check tasks that delete what such a query finds.
    applies:
      ec2_asg_facts: ['tags matches ":(-?[0-9]|true|false)']

  - id: asg-facts-name
    what: >-
      The `name` of `autoscaling_group_info` is a Go regular expression, so look-around, back-references and `\Z` fail.
    do: Use `$`, or filter in Jinja.
    applies:
      ec2_asg_facts: ['name matches \(\?<?[=!]|\\[1-9Z]']

  - id: asg-facts-forms
    what: >-
      `autoscaling_group_info` returns the forms of amazon.aws 10: `instances` is in AWS's order, `health_status` is
      `Healthy`, and `mixed_instances_policy` is a dictionary or absent.
    do: For the forms of release 12, read `instance_details` and `mixed_instances_policy_full`.
    applies:
      ec2_asg_facts: [named amazon.aws.autoscaling_group_info, named autoscaling_group_info]

  - what: >-
      `autoscaling_group_info` leaves out `lifecycle_hooks` if that call is denied, and its `target_group_names` still
      names a deleted target group.

  - what: >-
      `minimum_uptime` of `ec2_instance_info` is right in every time zone.
    do: Remove any offset that made up for the zone.
    applies:
      ec2_instance_facts: [minimum_uptime]

  - hurts: true
    what: >-
      An image search with no owner, id or tag fails if it matches an image that is neither your account's nor Amazon's,
      since anyone can publish an image of any name. An `ec2:SharedTag/` tag does not count. Python returns the
      stranger's image.
    do: >-
      Set `owners` (`owner` in `ec2_ami_find`), or list account ids in `ANSIBLEGO_TRUSTED_IMAGE_OWNERS`, separated by
      commas. `anyone`, in either place, turns the check off.
    applies:
      ec2_ami_facts:
        - no owners and no image_ids and no filters.owner-id and no filters.owner-alias and no filters.image-id and no filters.tag:*
      ec2_ami_find: [no owner and no ami_id and no ami_tags]

  - id: ami-owners
    hurts: true
    what: >-
      In `ec2_ami_info`, `owners` that mix `self`, account ids and aliases match the images of each owner. Python
      matches only an image that fits every kind.
    do: >-
      Check such lists, above all where a task deletes what it finds. To require both, use the filters `owner-id` and
      `owner-alias`.
    applies:
      ec2_ami_facts: ['owners matches [a-z]",|,"[a-z]']

  - what: >-
      `ec2_lc_info` sorts an item that lacks the sort key first. Python crashes.

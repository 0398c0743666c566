title: Single instances and tags
intro: >-
  [Instances](instances.md) has the rules of these modules. `ec2` is compared with that of Ansible 2.9.
differences:
  - id: machine-selection
    what: >-
      `ec2_instance` compares `name` exactly, `instance_ids: []` matches nothing, and `instance_ids` and `filters` must
      both hold. It changes no instance that only a subnet, an image or a state selects; Python terminates all of those.
    do: Put patterns in `filters`. Give every task a name, ids or filters.
    applies:
      ec2_instance:
        - no name and no instance_ids and no filters and no tags
        - 'name matches [*?]'
        - instance_ids and filters
        - empty instance_ids

  - id: machine-once
    what: A launch's client token comes from what the task selects, so a rerun launches nothing twice.

  - id: machine-purge
    what: >-
      `purge_tags` of `ec2_instance` defaults to false, as in Ansible 2.x.
    do: >-
      Set `purge_tags: true` where you rely on it.
    applies:
      ec2_instance: [tags and no purge_tags]

  - id: machine-metadata
    what: >-
      The keys of `metadata_options` have defaults only at a launch with no template. Python resets omitted ones, which
      can turn IMDSv1 back on.
    applies:
      ec2_instance: [metadata_options]

  - id: machine-keys
    what: >-
      `ec2_instance` always returns the same keys, with `instances` as they are afterwards. `spec` lists tags by name,
      and masks user data.

  - id: machine-interface
    what: >-
      A launch describes a network interface only if the task does. Otherwise `spec` has `SubnetId` and
      `SecurityGroupIds`.

  - what: >-
      `ec2_instance` fails for an unknown id in `instance_ids`, unless the state is `absent`, and fails when a wait
      times out.
    applies:
      ec2_instance: [instance_ids and no state=absent]

  - hurts: true
    what: >-
      `exact_count: 0` in `ec2_instance` terminates every instance that the task selects.
    do: Check that the count cannot be 0 by accident.
    applies:
      ec2_instance: [exact_count=0]

  - what: >-
      `ec2_instance` sends `assign_public_ip: false` to AWS.
    applies:
      ec2_instance: [network.assign_public_ip=false, network_interfaces.assign_public_ip=false]

  - what: >-
      In `ec2_instance`, `state: present` waits until a new instance is running, and `state: stopped` stops one that the
      task has launched.

  - what: >-
      `ec2_instance` refuses a change of type that would wipe an instance store, or make an Auto Scaling group replace
      the instance.

  - what: >-
      An `ec2_instance` task with a `name` and a `resolve:ssm:` image launches once. Python launches on every run.
    applies:
      ec2_instance: ['image_id matches ^resolve:ssm:']

  - what: With `launch_template`, the subnet and security groups of an `ec2_instance` task reach the launch.
    applies:
      ec2_instance:
        - launch_template and vpc_subnet_id
        - launch_template and security_groups
        - launch_template and security_group

  - what: >-
      The script of `aap_callback` checks the controller's certificate. With `aap_callback.windows`, the user data opens
      WinRM itself, and downloads no script.
    do: >-
      Set `aap_callback.validate_certs: false` for a certificate that instances do not trust.
    applies:
      ec2_instance: [aap_callback]

  - what: >-
      In `ec2`, `exact_count: 0` needs `count_tag`, a number as `count_tag` fails, and the values of `instance_tags`
      select exactly.
    applies:
      ec2: [exact_count=0 and no count_tag, 'instance_tags matches [*?]']

  - what: >-
      A Spot launch by `ec2` is an ordinary launch with a price. It returns and tags its instances even without `wait`,
      and `spot_launch_group` only warns.
    applies:
      ec2: [spot_price]

  - what: >-
      `ec2` does not repeat a refused launch with a shutdown behaviour of `terminate`.

  - id: tag-keys
    what: >-
      `ec2_tag` always returns `added_tags`, `removed_tags` and `msg`.
    do: Test their length, not whether they are defined.
    applies:
      ec2_tag: [keyword register]

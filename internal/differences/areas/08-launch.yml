title: Launch configurations and templates
differences:
  - id: lc-stand-in
    what: >-
      Where AWS refuses to create a launch configuration, `ec2_lc` [falls back to a launch
      template](launch-configurations.md) that works under the same name.
    do: >-
      Set `kind: launch_configuration` to fail instead.
    applies:
      ec2_lc: [state=present and no kind]

  - id: lc-drift
    what: >-
      For a name that exists, `ec2_lc` returns what is stored, not what the task asked for, and warns of the options
      that differ.
    do: Use a new name to apply them.
    applies:
      ec2_lc: [state=present and keyword register]

  - id: lc-check
    what: >-
      `ec2_lc` runs in check mode. Python skips it.

  - id: lc-volumes
    hurts: true
    what: >-
      In the `volumes` of `ec2_lc`, `device_type` sets the volume type, as in Ansible 2.6. An unknown key gives a
      warning.
    do: Check that the type is still the one you want.
    applies:
      ec2_lc: [volumes.device_type]

  - what: >-
      `ec2_lc` fails for a volume key that Python drops at the cost of your data: `kms_key_id`, or a misspelt
      `encrypted`, `snapshot` or `delete_on_termination`.
    do: Correct or remove the key.
    applies:
      ec2_lc: [volumes.kms_key_id]

  - what: >-
      `ec2_lc` takes security group names from the one VPC that has them all, and fails if several VPCs do. Python
      stores the groups of every VPC, which cannot launch.
    do: Set `vpc_id`.
    applies:
      ec2_lc: ['no vpc_id and security_groups matches [[,]"([^s]|s[^g]|sg[^-])']

  - id: template-merge
    what: >-
      `ec2_launch_template` merges dictionaries with the source version key by key, so a partial `metadata_options`
      cannot turn IMDSv2 off. `[]` or `""` removes an inherited setting.
    do: State the keys that you want reset.
    applies:
      ec2_launch_template: [metadata_options, placement, cpu_options, instance_market_options]

  - id: template-rerun
    what: Inherited settings, the order of lists and an omitted `version_description` add no template version.
    do: Give a new description to force one.

  - id: template-rollback
    what: >-
      A template task that gives no settings leaves the default version alone after a rollback. Python moves it to the
      latest.
    do: >-
      Give `default_version: latest`.
    applies:
      ec2_launch_template: [state=present and no default_version and no image_id and no instance_type and no user_data]

  - id: template-in-use
    what: Deleting a template or a version fails while a group, or its running instance refresh, launches from it.
    do: Move or delete the group first.
    applies:
      ec2_launch_template: [state=absent, versions_to_delete]

  - what: >-
      When a template has network interfaces, its security groups move into interface 0, and an interface that names
      none inherits them.
    do: >-
      Give `groups: []` for none.
    applies:
      ec2_launch_template: [network_interfaces]

  - what: A new template version that EC2 reports as invalid is deleted again, and the task fails.
    do: Fix what the message names.

  - id: template-no-versions
    what: >-
      `versions_to_delete: []` deletes nothing. Python deletes the whole template.
    do: Omit the option to delete the template.
    applies:
      ec2_launch_template: [empty versions_to_delete]

  - id: template-default
    what: Deleting template versions moves the default only if it is among them.
    do: >-
      Give `default_version: latest`.
    applies:
      ec2_launch_template: [versions_to_delete and no default_version]

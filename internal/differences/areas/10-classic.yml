title: Classic load balancers
differences:
  - id: classic-scheme
    what: >-
      A `scheme` that differs from the existing one fails before any write. Python deletes the load balancer and makes a
      new one, with another DNS name.
    do: Create a second load balancer, and move DNS to it.
    applies:
      elb_classic_lb: [state=present and scheme]

  - id: classic-purge
    what: >-
      `purge_instance_ids` without `instance_ids` leaves the instances. Python deregisters them all.
    do: >-
      Give `instance_ids: []` to empty a load balancer.
    applies:
      elb_classic_lb: [purge_instance_ids=true and no instance_ids]

  - id: classic-omitted
    what: >-
      A key that the task omits keeps its value: `s3_prefix` and `interval` in `access_logs`, `expiration` in
      `stickiness`, and the `instance_protocol` of a listener whose `protocol` and `instance_port` stay. Python resets
      them.
    do: >-
      Write the value that you want, such as `expiration: 0`.
    applies:
      elb_classic_lb:
        - access_logs and no access_logs.s3_prefix
        - access_logs and no access_logs.interval
        - stickiness.type=loadbalancer and no stickiness.expiration

  - id: classic-keys
    what: >-
      Each item of `elbs` also has the keys of the former `ec2_elb_facts`, and `canonical_hosted_zone_name` is null, not
      absent, where AWS omits it.

  - what: >-
      A listener's certificate changes in place. A listener that must be made again keeps its TLS and stickiness
      policies, and is put back if AWS refuses the new one. Meanwhile the tag `ansiblego:listener-PORT` names those
      policies and the certificate, for the next run if this one is killed.
    do: Allow `elasticloadbalancing:AddTags` and `RemoveTags`, or the task warns.
    applies:
      elb_classic_lb: [listeners.ssl_certificate_id]

  - what: >-
      Before a zone is purged or its subnet replaced, the task waits for an instance of another zone to be in service,
      even without `wait`. If no other zone has an instance, it warns and goes on.
    do: Allow `ec2:DescribeInstances`, or it waits for every instance.
    applies:
      elb_classic_lb: [purge_zones=true, purge_subnets=true]

  - what: An empty item among the `instance_ids`, `subnets` or `zones` to keep in a purge fails before any write.
    do: Define the variable, or drop the item.

  - what: >-
      `purge_instance_ids` leaves the last instances in service until a listed one serves, even without `wait`. With
      `wait`, a timeout is only a warning if nothing was to be removed.
    do: Raise `wait_timeout` for slow instances.
    applies:
      elb_classic_lb: [purge_instance_ids=true and instance_ids]

  - what: >-
      An unknown key inside `listeners`, `health_check`, `stickiness` or `access_logs` gives a warning. `zones` and
      `subnets` may both be given if one is empty.
    do: Remove what the warning names.

  - what: >-
      `elb_instance` waits even when nothing changed, and counts a draining instance as neither in service nor drained.
      `wait_timeout: 0` means 300 seconds, or as long as AWS drains.
    do: >-
      Set `wait: false` to skip the wait.
    applies:
      elb_instance: [wait=true]

  - what: >-
      `elb_instance` with `state: absent` and an empty `ec2_elbs` selects no load balancer, and fails if the instance is
      in one.
    do: Omit the option to have them looked up.
    applies:
      elb_instance: [state=absent and empty ec2_elbs]

  - what: >-
      The facts `ec2_elbs` and `ec2_elb` are set, as in Ansible 2.x, when the task names the module without a
      collection.
    do: Use the full name if they hide a variable of yours.
    applies:
      elb_instance: [named elb_instance]
      elb_classic_lb: [named elb_classic_lb]

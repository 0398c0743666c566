title: Application load balancers and target groups
differences:
  - id: alb-fixed
    what: >-
      A `scheme`, `target_type` or `protocol_version` that differs from the existing one fails before any write. Python
      ignores it.
    do: Correct the option, or use a new name.
    applies:
      elb_application_lb: [state=present and scheme]
      elb_target_group: [state=present and target_type, state=present and protocol_version]

  - id: alb-omitted
    what: >-
      Without `listeners` or `targets`, the existing ones stay, like any setting that the task omits. Python removes
      them all.
    do: Give `[]` to remove them.
    applies:
      elb_application_lb: [state=present and no listeners]
      elb_target_group: [state=present and no targets and modify_targets=true]

  - what: >-
      `subnets`, `security_groups`, `protocol`, `port` and `vpc_id` are needed only for creation, and each health check
      option works alone.

  - id: alb-tags
    what: >-
      `tags: {}` leaves a target group's tags.
    do: >-
      Add `purge_tags: true` to remove them.
    applies:
      elb_target_group: [empty tags and no purge_tags]

  - what: >-
      Two or more `Certificates` are the listener's whole list. A single one leaves the additional certificates, with a
      warning.
    do: List every certificate.
    applies:
      elb_application_lb: [listeners.Certificates]

  - what: >-
      `elb_application_lb` reads every page of a listener's rules. Python reads only the first.

  - what: >-
      New listener rules are created before old ones are deleted, so an edit can need room under the quota of rules.
    do: At the quota, remove rules in a task of their own.
    applies:
      elb_application_lb: [listeners.Rules and purge_rules=true]

  - what: >-
      Deleting a protected load balancer fails with its listeners intact. A new load balancer or target group stays if
      AWS refuses one of its attributes.
    do: Correct the task and run it again.

  - what: >-
      `invocation` does not show `listeners`, and no result shows a client secret. Python sends `ClientSecret` on every
      run; we send it when it differs from a checksum kept in a tag.
    do: Allow `elasticloadbalancing:AddTags` on rules and listeners.
    applies:
      elb_application_lb:
        - listeners.DefaultActions.AuthenticateOidcConfig.ClientSecret
        - listeners.Rules.Actions.AuthenticateOidcConfig.ClientSecret

  - what: >-
      A target group's last targets in service stay until a listed one is healthy, even without `wait`. With `wait`, the
      old targets stay until all the listed ones are healthy.
    do: Raise `wait_timeout` for slow targets.
    applies:
      elb_target_group: [state=present and targets and modify_targets=true]

  - what: >-
      `elb_target` describes the target that it names, registers one that is draining, and waits for `target_status`
      even when nothing changed.
    applies:
      elb_target: [target_status]

  - what: >-
      `elb_application_lb_info` and `elb_target_group_info` skip an unknown name, and an empty selector matches nothing.
    do: Omit the selector to list all.
    applies:
      elb_application_lb_info: [empty names, empty load_balancer_arns]
      elb_target_group_info: [empty names, empty target_group_arns, empty load_balancer_arn]

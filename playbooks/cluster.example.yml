---
# Copy this file, and give the copy to every playbook:
#
#     ansible-playbook playbooks/provision.yml -e @cluster.yml
#
# Settings that are commented out are optional, and show their default or an example.
# An unknown or ill-typed setting stops the run before it reaches AWS.
cluster:
  # Lower-case letters, digits, - and _. Groups are named CLUSTER.NODE_GROUP.SERIAL, such as demo.web.1.
  name: demo
  region: us-east-1
  # The VPC's Name tag or id.
  vpc: demo

  # Seconds to wait for a group's instances, for its deletion, or for SSH.
  # wait_timeout: 900

  # The instance field that names a host in the inventory: the first that is not empty.
  # hostnames: [private_ip_address]

  # Starts the name of every inventory group, as in eu_current_nodes, and then there is no plain current_nodes.
  # A run that imports the playbooks for several clusters needs a different one for each.
  # inventory_prefix: eu

  # Wait until the nodes of the newest generation answer on the SSH port, as seen from this
  # machine or from an inventory host such as a bastion.
  # wait_for_ssh: false
  # ssh_port: 22
  # ssh_from: localhost

  # A file on an inventory host, such as a join token on a master. It is read on each run, is never
  # logged, and reaches user_data_template as `bootstrap_base64`.
  # bootstrap:
  #   host: master-1
  #   path: /etc/cluster/join.conf
  #   become: false

  # Any node group setting can stand here. A node group's own value replaces it, except that tags add up.
  defaults:
    # Name tags or ids, within the VPC.
    subnets: [nodes-a, nodes-b]
    # Names or ids, within the VPC.
    security_groups: [nodes]
    # A new generation gets the newest available image that matches. The name may hold * and ?.
    image:
      name: node-*
      tags: {role: node}
      # owner: self  # or an account id in quotes
      # id: ami-0123456789abcdef0  # pins this image, whatever the other keys say
    # An upgrade starts with one node, and grows only once that serves.
    # canary: false

    # When a setting from here on is left out, the live one stays, and a new generation inherits it.

    # key_name: operator  # "" for none
    # public_ip: false
    # metadata_options: {http_tokens: required, http_put_response_hop_limit: 1, http_endpoint: enabled}
    # volumes:  # as in ec2_lc; [] gives the image's own
    #   - {device_name: /dev/xvda, volume_size: 50, volume_type: gp3, encrypted: true, delete_on_termination: true}
    # A Jinja template, relative to the working directory. See user_data.example.j2. "" for none.
    # user_data_template: playbooks/user_data.example.j2

    # On the group and on the instances that it launches from then on.
    tags:
      environment: demo

    # Each node group gets an IAM role with these policies, unless it names an existing instance profile.
    # To remove them, give [] or {}.
    # managed_policies: [AmazonSSMManagedInstanceCore]
    # policy:
    #   Version: "2012-10-17"
    #   Statement: [{Effect: Allow, Action: "ec2:DescribeTags", Resource: "*"}]
    # instance_profile: existing-profile

    # target_group_arns: []
    # load_balancers: []
    # EC2 or ELB. By default the first generation that has a target group or balancer gets ELB.
    # health_check_type: EC2
    # health_check_period: 300
    # termination_policies: [Default]

  node_groups:
    web:
      instance_type: t3.small
      security_groups: [nodes, web]
      min_size: 2
      max_size: 6
      # Scaling rules take the options of autoscaling_policy, cloudwatch_metric_alarm, autoscaling_scheduled_action
      # and autoscaling_lifecycle_hook. $GROUP stands for the group's name, such as demo.web.1.
      # A rule that you take out of the file is deleted. One that was attached by hand stays, and is passed on.
      # scaling_policies:
      #   - name: cpu
      #     policy_type: TargetTrackingScaling
      #     target_tracking_config:
      #       target_value: 60
      #       predefined_metric_spec: {predefined_metric_type: ASGAverageCPUUtilization}
      #   - name: burst
      #     adjustment_type: ChangeInCapacity
      #     scaling_adjustment: 2
      #     alarms:  # each calls this policy, and any alarm_actions of its own
      #       - name: network-high
      #         namespace: AWS/EC2
      #         metric_name: NetworkIn
      #         dimensions: {AutoScalingGroupName: $GROUP}  # the default for AWS/EC2 and AWS/AutoScaling
      #         statistic: Average
      #         period: 60
      #         evaluation_periods: 2
      #         comparison: GreaterThanThreshold
      #         threshold: 500000000
      # scheduled_actions:
      #   - {name: morning, recurrence: "0 7 * * 1-5", time_zone: Europe/Paris, min_size: 4}
      #   - {name: evening, recurrence: "0 19 * * 1-5", time_zone: Europe/Paris, min_size: 2}
      # lifecycle_hooks:
      #   - {name: drain, transition: "autoscaling:EC2_INSTANCE_TERMINATING", heartbeat_timeout: 120}
    worker:
      instance_type: m5.large
      # In place of instance_type, several in order of priority:
      # instance_types: [m5.large, m5a.large, m6i.large]
      # Spot instances: `spot: true`, or any of these. `spot: false` goes back to On-Demand.
      # spot:
      #   on_demand_base_capacity: 0
      #   on_demand_percentage_above_base_capacity: 0
      #   spot_allocation_strategy: price-capacity-optimized
      #   spot_max_price: 0.05
      min_size: 1
      max_size: 10
      # The desired capacity of the first generation (default: min_size). From then on it belongs to
      # your scaling policies: no run resets it, and an upgrade carries it over.
      initial_size: 3

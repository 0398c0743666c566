package check

import "testing"

// Nearly every real task has a template somewhere, as these have in their names.
func TestModulesOwnChecksApplyToTheValuesThatAreKnown(t *testing.T) {
	verify(t, files{"t.yml": `
- ec2_asg:
    name: "{{ n }}"
    state: "{{ state }}"
    min_size: 5                       # error: must lie between
    max_size: 2
    tags: [{key: a, value: b}]        # error: would make tags
- ec2_lc:
    name: "{{ n }}"
    volumes: [{device_name: sda}]     # error: volume_size is required
- ec2_launch_template:
    name: web tier                    # error: template_name
    image_id: "{{ image }}"
    user_data: "#!/bin/sh"            # error: b64encode
    block_device_mappings:            # error: device_name is required
      - ebs: {volume_size: 8}
- ec2_group:
    name: "{{ n }}"
    description: web
    rules:
      - {ports: "{{ p }}", cidr_ip: 10.0.0.1}    # error: no address range
      - {from_port: 22, cidr_ip: "{{ c }}"}      # error: both from_port and to_port
    egress_rules:
      - {proto: all, group_id: web}              # error: a name goes in group_name
- ec2_scaling_policy:
    name: "{{ n }}"
    asg_name: web
    policy_type: StepScaling
    step_adjustments:                 # error: gap from 10 to 20
      - {upper_bound: 10, scaling_adjustment: 1}
      - {lower_bound: 20, scaling_adjustment: 2}
- ec2_metric_alarm:
    name: "{{ n }}"
    period: 5                         # error: multiple of 60
    unit: percent                     # error: unit must be one of
    alarm_actions: [scale-out]        # error: is not an ARN
- autoscaling_scheduled_action:
    autoscaling_group_name: "{{ n }}"
    scheduled_action_name: night
    recurrence: 0 8 * * ? *           # error: five fields
    start_time: 03/04/2030            # error: cannot read
    min_size: 3                       # error: above max_size
    max_size: 1
`}, "t.yml")
}

func TestModulesOwnChecksBlameNothingOnATemplate(t *testing.T) {
	verify(t, files{"t.yml": `
- ec2_asg: {name: a, min_size: 3, max_size: "{{ n }}", desired_capacity: 3, tags: ["{{ tag }}"]}
- ec2_asg: {name: a, min_size: 3, max_size: 4, desired_capacity: "{{ n }}"}
- ec2_asg: {name: a, state: absent, min_size: 5, max_size: 2}
- ec2_lc: {name: a, volumes: [{device_name: sda, volume_size: "{{ n }}"}, "{{ disk }}"]}
- ec2_launch_template: {name: "{{ n }} b", user_data: "{{ data }}", block_device_mappings: [{device_name: "{{ d }}"}]}
- ec2_launch_template: {name: web, network_interfaces: ["{{ nic }}"], tag_specifications: ["{{ tags }}"]}
- ec2_group:
    name: a
    description: b
    rules:
      - "{{ rule }}"
      - {proto: "{{ p }}", cidr_ip: [10.0.0.0/8, "{{ c }}"]}
      - {from_port: 1, to_port: "{{ p }}", group_name: "{{ g }}", rule_desc: "{{ d }}"}
      - {"{{ key }}": 1}
- ec2_scaling_policy: {name: a, asg_name: b, policy_type: StepScaling, step_adjustments: [{lower_bound: "{{ n }}", scaling_adjustment: 1}]}
- ec2_metric_alarm: {name: a, period: "{{ n }}", evaluation_periods: 2, unit: "{{ u }}", alarm_actions: ["{{ policy.arn }}"]}
- autoscaling_scheduled_action:
    {autoscaling_group_name: a, scheduled_action_name: b, recurrence: "0 {{ rest }}", start_time: "{{ t }}", min_size: "{{ n }}"}
`}, "t.yml")
}

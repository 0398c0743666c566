package preview

import (
	"strings"
	"testing"
)

const deployment2017 = `
- ec2_group:
    name: shop-elb
    description: Balancer
    vpc_id: "{{ vpc_id }}"
    rules: [{proto: tcp, ports: [80], cidr_ip: 0.0.0.0/0}]
  register: front
- ec2_group:
    name: shop
    description: Nodes
    vpc_id: "{{ vpc_id }}"
    rules:
      - {proto: tcp, ports: [PORT], group_name: shop-elb}
      - {proto: tcp, ports: [22], group_id: "{{ front.group_id }}"}
      - {proto: all, group_name: shop}
- ec2_elb_lb:
    name: shop
    state: present
    subnets: "{{ subnet_ids }}"
    security_group_names: [shop-elb]
    connection_draining_timeout: 20
    listeners: [{protocol: http, load_balancer_port: 80, instance_port: 80, proxy_protocol: true}]
    health_check: {ping_protocol: tcp, ping_port: 80, response_timeout: 5, interval: 10, unhealthy_threshold: 2, healthy_threshold: 2}
    tags: {release: RELEASE}
  register: elb
- ec2_lc:
    name: shop-RELEASE
    image_id: "{{ image_id }}"
    instance_type: t3.small
    security_groups: [shop]
    user_data: echo the-secret-of-RELEASE
    kind: KIND
  register: config
- ec2_asg:
    name: shop
    launch_config_name: "{{ config.name }}"
    load_balancers: ["{{ elb.elb.name }}"]
    min_size: 2
    max_size: 4
    vpc_zone_identifier: "{{ subnet_ids }}"
    replace_all_instances: true
    tags: [{release: RELEASE}]
- ec2_scaling_policy: {name: up, asg_name: shop, state: present, adjustment_type: ChangeInCapacity, scaling_adjustment: 1, cooldown: PORT}
  register: policy
- ec2_metric_alarm:
    name: busy
    state: present
    namespace: AWS/EC2
    metric: CPUUtilization
    statistic: Average
    comparison: ">="
    threshold: PORT
    period: 300
    evaluation_periods: 2
    dimensions: {AutoScalingGroupName: shop}
    alarm_actions: ["{{ policy.arn }}"]
`

const teardown2017 = `
- ec2_scaling_policy: {name: up, asg_name: shop, state: absent}
- ec2_metric_alarm: {name: busy, state: absent}
- ec2_asg: {name: shop, state: absent}
- ec2_lc: {name: shop-two, state: absent}
- ec2_elb_lb: {name: shop, state: absent}
- ec2_group: {name: shop, state: absent}
- ec2_group: {name: shop-elb, state: absent}
`

const deploymentToday = `
- ec2_key: {name: shop}
  register: key
- iam_role:
    name: shop
    assume_role_policy_document: {Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: "sts:AssumeRole"}]}
    create_instance_profile: false
  register: role
- iam_policy:
    iam_type: role
    iam_name: "{{ role.iam_role.role_name }}"
    policy_name: read
    policy_json: {Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "arn:aws:s3:::RELEASE/*"}]}
- iam_instance_profile: {name: shop, role: shop}
  register: profile
- ec2_security_group:
    name: shop
    description: Shop
    vpc_id: "{{ vpc_id }}"
    rules: [{proto: tcp, ports: [PORT], cidr_ip: 10.0.0.0/8}]
  register: sg
- elb_target_group: {name: shop, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}", deregistration_delay_timeout: PORT}
  register: tg
- elb_application_lb:
    name: shop
    subnets: "{{ subnet_ids }}"
    security_groups: [shop]
    listeners:
      - Protocol: HTTP
        Port: 80
        DefaultActions: [{Type: forward, TargetGroupName: shop}]
        Rules:
          - Priority: 1
            Conditions: [{Field: path-pattern, Values: [/RELEASE]}]
            Actions: [{Type: forward, TargetGroupArn: "{{ tg.target_group_arn }}"}]
- ec2_launch_template:
    name: shop
    image_id: "{{ image_id }}"
    instance_type: t3.small
    key_name: "{{ key.key.name }}"
    iam_instance_profile: "{{ profile.iam_instance_profile.arn }}"
    security_group_ids: ["{{ sg.group_id }}"]
    user_data: ZWNobyB0aGUtc2VjcmV0PORT
  register: lt
- autoscaling_group:
    name: shop
    launch_template: TEMPLATE
    target_group_arns: ["{{ tg.target_group_arn }}"]
    min_size: 2
    max_size: 4
    vpc_zone_identifier: "{{ subnet_ids }}"
    replace_all_instances: true
- autoscaling_policy: {name: up, asg_name: shop, adjustment_type: ChangeInCapacity, scaling_adjustment: 1, cooldown: PORT}
  register: policy
- cloudwatch_metric_alarm:
    name: busy
    namespace: AWS/EC2
    metric_name: CPUUtilization
    statistic: Average
    comparison: GreaterThanThreshold
    threshold: 80
    period: 300
    evaluation_periods: 2
    alarm_actions: ["{{ policy.arn }}"]
- autoscaling_lifecycle_hook:
    autoscaling_group_name: shop
    lifecycle_hook_name: drain
    transition: autoscaling:EC2_INSTANCE_TERMINATING
    heartbeat_timeout: 30
    default_result: CONTINUE
- autoscaling_scheduled_action: {autoscaling_group_name: shop, scheduled_action_name: night, recurrence: 0 22 1 6 *, max_size: PORT}
`

const teardownToday = `
- autoscaling_group: {name: shop, state: absent}
- autoscaling_policy: {name: up, asg_name: shop, state: absent}
- autoscaling_lifecycle_hook: {autoscaling_group_name: shop, lifecycle_hook_name: drain, state: absent}
- cloudwatch_metric_alarm: {name: busy, state: absent}
- ec2_launch_template: {name: shop, state: absent}
- elb_application_lb: {name: shop, state: absent}
- elb_target_group: {name: shop, state: absent}
- ec2_security_group: {name: shop, state: absent}
- iam_role: {name: shop, state: absent}
- iam_instance_profile: {name: shop, state: absent}
- ec2_key: {name: shop, state: absent}
`

// releases returns the tasks for two releases. The words are pairs of what to replace, and with what.
func releases(tasks string, words ...string) (one, two string) {
	tasks = strings.NewReplacer(words...).Replace(tasks)
	one = strings.NewReplacer("RELEASE", "one", "PORT", "1080").Replace(tasks)
	two = strings.NewReplacer("RELEASE", "two", "PORT", "2080").Replace(tasks)
	return one, two
}

func TestPlaybookOf2017(t *testing.T) {
	for _, kind := range []string{"auto", "launch_template"} {
		t.Run(kind, func(t *testing.T) {
			one, two := releases(deployment2017, "KIND", kind)
			const prune = "- ec2_lc: {name: shop-one, state: absent}\n"
			inWorld(t, func(w *world) {
				w.previewThenRun(one, "ccccccc")
				w.previewThenRun(two+prune, ".ccccccc")
				w.previewThenRun(teardown2017, "ccccccc")
			})
			// In one run, every task plans from what earlier ones would have made.
			inWorld(t, func(w *world) {
				w.previewThenRun(one+one+two+prune+two+teardown2017+teardown2017+one,
					"ccccccc"+"......."+".ccccccc"+"......."+"ccccccc"+"......."+"ccccccc")
			})
		})
	}
}

func TestPlaybookOfToday(t *testing.T) {
	templates := map[string]string{
		"registered": `{launch_template_id: "{{ lt.template.launch_template_id }}", version: "{{ lt.latest_template.version_number }}"}`,
		"by name":    `{launch_template_name: shop}`,
		"default":    `{launch_template_name: shop, version: $Default}`,
	}
	for name, template := range templates {
		t.Run(name, func(t *testing.T) {
			one, two := releases(deploymentToday, "TEMPLATE", template)
			const first, same, upgrade, teardown = "ccccccccccccc", ".............", "..c.cccccc..c", "c..cccccccc"
			inWorld(t, func(w *world) {
				w.previewThenRun(one, first)
				w.previewThenRun(two+two, upgrade+same)
				w.previewThenRun(teardownToday, teardown)
			})
			inWorld(t, func(w *world) {
				w.previewThenRun(one+one+two+two+teardownToday+one, first+same+upgrade+same+teardown+first)
			})
		})
	}
}

const group = `
- ec2_launch_template: {name: shop, image_id: "{{ image_id }}", instance_type: t3.small}
- ec2_asg: {name: shop, launch_template: {launch_template_name: shop, version: $Default}, min_size: 2, max_size: 4, vpc_zone_identifier: "{{ subnet_ids }}"}
`

func TestTheDefaultVersionDecidesWhatIsReplaced(t *testing.T) {
	const tasks = `
- ec2_launch_template: {name: shop, instance_type: t3.large, default_version: 1}
- ec2_asg: {name: shop, replace_all_instances: true}
- ec2_launch_template: {name: shop, default_version: 2}
- ec2_asg: {name: shop, replace_all_instances: true}
- ec2_launch_template: {name: shop, state: absent, versions_to_delete: [1]}
- ec2_asg: {name: shop, desired_capacity: 3}
- ec2_asg: {name: shop, replace_all_instances: true, lt_check: false}
`
	inWorld(t, func(w *world) {
		w.newRun().play(group, false)
		w.previewThenRun(tasks, "c.ccccc")
	})
}

const threeVersions = group + `
- ec2_launch_template: {name: shop, instance_type: t3.medium, default_version: 1}
- ec2_launch_template: {name: shop, instance_type: t3.large, default_version: 1}
`

func TestTheNewestVersionCanBeDeletedTwice(t *testing.T) {
	const tasks = `
- ec2_launch_template: {name: shop, state: absent, versions_to_delete: [3]}
- ec2_launch_template: {name: shop, state: absent, versions_to_delete: [3]}
- ec2_launch_template: {name: shop, instance_type: t3.xlarge}
- ec2_asg: {name: shop, launch_template: {launch_template_name: shop, version: 4}}
`
	inWorld(t, func(w *world) {
		w.newRun().play(threeVersions, false)
		w.previewThenRun(tasks, "c.cc")
	})
}

func TestMovingToADeletedVersionIsWarnedOf(t *testing.T) {
	inWorld(t, func(w *world) {
		w.newRun().play(threeVersions, false)
		r := w.newRun()
		r.play(`- ec2_launch_template: {name: shop, state: absent, versions_to_delete: [2]}`, true)
		move := args{"name": "shop", "launch_template": args{"launch_template_name": "shop", "version": 2}}
		warning := r.task("ec2_asg", move.Check()).Get("warnings.0").Str
		if !strings.Contains(warning, `version 2 of launch template "shop" does not exist`) {
			w.Errorf("the preview warned %q", warning)
		}
	})
}

func TestInstanceRefresh(t *testing.T) {
	const tasks = `
- autoscaling_instance_refresh: {name: shop, state: started, wait: true, preferences: {skip_matching: true}}
- ec2_launch_template: {name: shop, instance_type: t3.large}
- autoscaling_instance_refresh: {name: shop, state: started, wait: true, preferences: {skip_matching: true}}
  register: refresh
- autoscaling_instance_refresh_info: {name: shop, ids: ["{{ refresh.instance_refreshes.instance_refresh_id }}"]}
  register: found
- ec2_asg: {name: shop, replace_all_instances: true, tags: [{refresh: "{{ found.instance_refreshes.0.status }}"}]}
- autoscaling_instance_refresh: {name: shop, state: started, wait: true, preferences: {skip_matching: true}}
`
	inWorld(t, func(w *world) { w.previewThenRun(group+tasks, "cc"+".cc.c.") })
	inWorld(t, func(w *world) {
		w.newRun().play(group, false)
		w.previewThenRun(tasks, ".cc.c.")
	})
}

// Each look-up feeds a later task, which stops the test if it found nothing.
func TestLookUpsFindWhatWouldBeMade(t *testing.T) {
	const tasks = `
- ec2_ami: {name: shop-1, instance_id: "{{ instance_ids.0 }}", tags: {role: shop}, wait: true}
  register: baked
- ec2_ami_info: {filters: {name: "shop-*", "tag:role": shop}}
  register: images
- ec2_ami_info: {image_ids: ["{{ baked.image_id }}", "{{ image_id }}"], describe_image_attributes: true}
  register: both
- ec2_security_group: {name: shop, description: Shop, vpc_id: "{{ vpc_id }}"}
- ec2_security_group_info: {filters: {group-name: shop, vpc-id: "{{ vpc_id }}"}}
  register: groups
- elb_target_group: {name: shop, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}"}
- elb_target_group_info: {names: [shop], collect_targets_health: true}
  register: targets
- ec2_launch_template:
    name: shop
    image_id: "{{ images.images.0.image_id }}"
    instance_type: t3.small
    security_group_ids: ["{{ groups.security_groups.0.group_id }}"]
    version_description: "{{ both.images.1.state }}"
- ec2_launch_template_info: {filters: {launch-template-name: shop}}
  register: templates
- ec2_asg:
    name: shop
    launch_template: {launch_template_id: "{{ templates.launch_templates.0.launch_template_id }}"}
    target_group_arns: ["{{ targets.target_groups.0.target_group_arn }}"]
    min_size: 2
    max_size: 4
    vpc_zone_identifier: "{{ subnet_ids }}"
    lifecycle_hooks: [{lifecycle_hook_name: drain, lifecycle_transition: "autoscaling:EC2_INSTANCE_TERMINATING", heartbeat_timeout: 30}]
- autoscaling_group_info: {name: shop}
  register: fleet
- autoscaling_lifecycle_hook: {autoscaling_group_name: shop, lifecycle_hook_name: "{{ fleet.results.0.lifecycle_hooks.0.lifecycle_hook_name }}", heartbeat_timeout: 60}
- ec2_instance_info: {instance_ids: ["{{ fleet.results.0.instances.1.instance_id }}"]}
`
	inWorld(t, func(w *world) { w.previewThenRun(tasks, "c..c.c.c.c.c.") })
}

func TestRegistrations(t *testing.T) {
	const tasks = `
- elb_target_group: {name: shop, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}"}
- elb_target: {target_group_name: shop, target_id: "{{ instance_ids.0 }}", state: present}
- elb_target: {target_group_name: shop, target_id: "{{ instance_ids.0 }}", state: present}
- elb_classic_lb: {name: shop, state: present, subnets: "{{ subnet_ids }}", listeners: [{protocol: http, load_balancer_port: 80, instance_port: 80}]}
- elb_instance: {ec2_elbs: [shop], instance_id: "{{ instance_ids.0 }}", state: present}
- elb_instance: {ec2_elbs: [shop], instance_id: "{{ instance_ids.0 }}", state: present}
- elb_instance: {ec2_elbs: [shop], instance_id: "{{ instance_ids.0 }}", state: absent}
- elb_instance: {ec2_elbs: [shop], instance_id: "{{ instance_ids.0 }}", state: absent}
`
	inWorld(t, func(w *world) { w.previewThenRun(tasks, "cc.cc.c.") })
}

// These modules get ids that AWS would refuse to be asked about.
func TestPlaceholdersGoThroughOtherModules(t *testing.T) {
	const tasks = `
- ec2_ami: {name: shop-1, instance_id: "{{ instance_ids.0 }}"}
  register: baked
- ec2_ami: {image_id: "{{ baked.image_id }}", description: Shop}
- ec2_ami_copy: {source_image_id: "{{ baked.image_id }}", source_region: us-east-1, name: shop-2}
- ec2_ami_find: {name: shop-1, owner: self}
- ec2_security_group: {name: shop, description: Shop, vpc_id: "{{ vpc_id }}"}
  register: sg
- ec2_tag: {resource: "{{ sg.group_id }}", tags: {team: shop}}
- ec2_instance: {name: a, image_id: "{{ baked.image_id }}", instance_type: t3.small, security_group: "{{ sg.group_id }}", vpc_subnet_id: "{{ subnet_ids.0 }}"}
- ec2: {image: "{{ baked.image_id }}", instance_type: t3.small, group_id: "{{ sg.group_id }}", vpc_subnet_id: "{{ subnet_ids.0 }}"}
- ec2_lc: {name: shop, image_id: "{{ baked.image_id }}", instance_type: t3.small, security_groups: ["{{ sg.group_id }}"]}
- elb_classic_lb:
    name: shop
    state: present
    subnets: "{{ subnet_ids }}"
    security_group_ids: ["{{ sg.group_id }}"]
    listeners: [{protocol: http, load_balancer_port: 80, instance_port: 80}]
- ec2_asg: {name: shop, launch_config_name: shop, load_balancers: [shop], min_size: 1, max_size: 4, desired_capacity: 2, vpc_zone_identifier: "{{ subnet_ids }}"}
- elb_classic_lb_info: {names: [shop]}
  register: balancers
- autoscaling_instance: {group_name: shop, instance_ids: ["{{ balancers.elbs.0.instances_inservice.0 }}"], state: standby}
- autoscaling_instance_info: {group_name: shop}
- elb_instance: {instance_id: "{{ balancers.elbs.0.instances_inservice.0 }}", state: absent}
- elb_instance: {instance_id: "{{ balancers.elbs.0.instances_inservice.0 }}", state: present}
- ec2_ami: {image_id: "{{ baked.image_id }}", state: absent, delete_snapshot: true}
`
	inWorld(t, func(w *world) { w.newRun().play(tasks, true) })
}

package preview

import (
	"strings"
	"testing"
	"time"

	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

const balancedGroup = `
- elb_target_group: {name: shop, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}"}
  register: tg
- elb_classic_lb: {name: shop, state: present, subnets: "{{ subnet_ids }}", listeners: [{protocol: http, load_balancer_port: 80, instance_port: 80}]}
- ec2_launch_template: {name: shop, image_id: "{{ image_id }}", instance_type: t3.small}
- ec2_asg:
    name: shop
    launch_template: {launch_template_name: shop}
    load_balancers: [shop]
    target_group_arns: ["{{ tg.target_group_arn }}"]
    min_size: 1
    desired_capacity: 2
    max_size: 4
    vpc_zone_identifier: "{{ subnet_ids }}"
  register: before
`

// A task that polls a balancer must get what the run would come to, or it never ends.
func TestBalancersThatDoNotChangeFollowTheirGroup(t *testing.T) {
	const lookUps = `
- elb_target_group_info: {names: [shop], collect_targets_health: true}
- elb_classic_lb_info: {names: [shop]}
`
	for task, count := range map[string]string{
		`ec2_asg: {name: shop, desired_capacity: 4}`:                                                                         "4",
		`ec2_asg: {name: shop, desired_capacity: 1}`:                                                                         "1",
		`ec2_asg: {name: shop, state: absent}`:                                                                               "0",
		`ec2_asg: {name: shop, load_balancers: [], target_group_arns: []}`:                                                   "0",
		`ec2_asg: {name: shop, detach_instances: FIRST, decrement_desired_capacity: true}`:                                   "1",
		`autoscaling_instance: {group_name: shop, instance_ids: FIRST, state: standby, decrement_desired_capacity: true}`:    "1",
		`autoscaling_instance: {group_name: shop, instance_ids: FIRST, state: detached, decrement_desired_capacity: true}`:   "1",
		`autoscaling_instance: {group_name: shop, instance_ids: FIRST, state: terminated, decrement_desired_capacity: true}`: "1",
	} {
		t.Run(task, func(t *testing.T) {
			inWorld(t, func(w *world) {
				r := w.newRun()
				r.play(balancedGroup, false)
				time.Sleep(time.Hour)
				for _, check := range []bool{true, false} {
					r.play("- "+strings.Replace(task, "FIRST", `["{{ before.instances.0 }}"]`, 1), check)
					time.Sleep(time.Hour)
					found := r.play(lookUps, check)
					modtest.Has(w, found[0], map[string]string{"target_groups.0.targets_health_description.#": count})
					modtest.Has(w, found[1], map[string]string{"elbs.0.instances.#": count, "elbs.0.instances_inservice_count": count})
				}
			})
		})
	}
}

package preview

import (
	"strconv"
	"testing"

	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

const taggedGroup = `
- ec2_launch_template: {name: shop, image_id: "{{ image_id }}", instance_type: t3.small, user_data: RELEASEA, tag_specifications: [{resource_type: instance, tags: {Name: node}}]}
- ec2_asg:
    name: shop
    launch_template: {launch_template_name: shop, version: $Latest}
    min_size: 2
    max_size: 4
    vpc_zone_identifier: "{{ subnet_ids }}"
    replace_all_instances: true
    tags: [{release: RELEASE}, {team: web, propagate_at_launch: false}]
`

const firstNew = "made-in-check-mode:instance/shop/1"

func retried(options args) args { return options.Check().With(args{"_ansible_retried": true}) }

func TestATaskThatWaitsFindsTheInstancesThatWouldBeLaunched(t *testing.T) {
	one, _ := releases(taggedGroup)
	inWorld(t, func(w *world) {
		r := w.newRun()
		r.play(one, true)
		for _, module := range []string{"ec2_instance_info", "ec2_instance_facts", "ec2_remote_facts"} {
			for _, c := range []struct {
				filters args
				count   string
			}{
				{args{"tag:aws:autoscaling:groupName": "shop", "instance-state-name": "running"}, "2"},
				{args{"tag:release": "one", "tag:Name": "no*"}, "2"},
				{args{"tag:release": "one", "vpc-id": "vpc-12345678"}, "2"},
				{args{"tag:release": "one", "instance-state-name": "stopped"}, "0"},
				{args{"tag:team": "web"}, "0"},
				{args{"vpc-id": "vpc-12345678", "instance-state-name": "running"}, "0"},
			} {
				options := args{"filters": c.filters}
				modtest.Has(w, r.task(module, options.Check()), map[string]string{"instances.#": "0"})
				modtest.Has(w, r.task(module, retried(options)), map[string]string{"instances.#": c.count})
			}
		}
		unchecked := r.task("ec2_instance_info", args{"filters": args{"tag:release": "one"}, "_ansible_retried": true})
		modtest.Has(w, unchecked, map[string]string{"instances.#": "0"})
	})
}

func TestANewInstanceHasNoAddressAndBecomesNoHost(t *testing.T) {
	one, _ := releases(taggedGroup)
	inWorld(t, func(w *world) {
		r := w.newRun()
		r.play(one, true)
		found := r.task("ec2_instance_info", args{"instance_ids": firstNew, "include_attributes": "kernel"}.Check())
		for _, key := range []string{"public_dns_name", "private_dns_name", "public_ip_address", "private_ip_address"} {
			modtest.Has(w, found, map[string]string{"instances.#": "1", "instances.0." + key: `"made-in-check-mode:address/shop/1"`})
		}
		inventory := r.task("ec2_inventory_groups", args{"instances": found.Get("instances").Value()}.Check())
		modtest.Has(w, inventory, map[string]string{"hosts.#": "0"})
	})
}

func TestATaskThatWaitsSeesOldInstancesGo(t *testing.T) {
	one, two := releases(taggedGroup)
	old := args{"filters": args{"tag:release": "one", "instance-state-name": "running"}}
	for _, tasks := range []string{two, `- ec2_asg: {name: shop, state: absent}`} {
		inWorld(t, func(w *world) {
			w.newRun().play(one, false)
			r := w.newRun()
			r.play(tasks, true)
			modtest.Has(w, r.task("ec2_instance_info", old.Check()), map[string]string{"instances.#": "2"})
			modtest.Has(w, r.task("ec2_instance_info", retried(old)), map[string]string{"instances.#": "0"})
		})
	}
}

func TestMembersAreListedByID(t *testing.T) {
	one, two := releases(taggedGroup)
	inWorld(t, func(w *world) {
		w.newRun().play(one, false)
		r := w.newRun()
		r.play(two, true)
		for count, options := range map[string]args{"1": {"instance_ids": firstNew}, "2": {}} {
			modtest.Has(w, r.task("autoscaling_instance_info", options.Check()), map[string]string{
				"auto_scaling_instances.#":             count,
				"auto_scaling_instances.0.instance_id": strconv.Quote(firstNew),
			})
		}
	})
}

func TestAScaleInMayLeaveTheOutdatedInstances(t *testing.T) {
	const tasks = `
- ec2_launch_template: {name: shop, instance_type: t3.large}
- ec2_asg: {name: shop, desired_capacity: 4, termination_policies: [NewestInstance]}
- ec2_asg: {name: shop, desired_capacity: 2}
- ec2_asg: {name: shop, replace_all_instances: true}
`
	inWorld(t, func(w *world) {
		w.newRun().play(group, false)
		w.previewThenRun(tasks, "cccc")
	})
}

func TestAWaitFindsNewInstancesByWhatTheyLaunchFrom(t *testing.T) {
	for name, tasks := range map[string]string{"template": group, "configuration": groupOnConfiguration} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				r := w.newRun()
				r.play(tasks, true)
				for _, c := range []struct{ filter, value, count string }{
					{"image-id", w.seeded.ImageID, "2"},
					{"image-id", "ami-00000000000000001", "0"},
					{"instance-type", "t3.small", "2"},
					{"instance-type", "t3.large", "0"},
				} {
					filters := args{"tag:aws:autoscaling:groupName": "shop", c.filter: c.value}
					found := r.task("ec2_instance_info", retried(args{"filters": filters}))
					modtest.Has(w, found, map[string]string{"instances.#": c.count, "warnings": ""})
				}
			})
		})
	}
}

func TestEachNewInstanceHasTheTagsOfItsOwnVersion(t *testing.T) {
	const tasks = `
- ec2_asg: {name: shop, desired_capacity: 3}
- ec2_launch_template: {name: shop, instance_type: t3.large}
- ec2_asg: {name: shop, desired_capacity: 4}
`
	inWorld(t, func(w *world) {
		w.newRun().play(group, false)
		r := w.newRun()
		r.play(tasks, true)
		for version, instanceType := range map[string]string{"1": "t3.small", "2": "t3.large"} {
			filters := args{"tag:aws:ec2launchtemplate:version": version, "instance-id": "made-in-check-mode:*"}
			found := r.task("ec2_instance_info", retried(args{"filters": filters}))
			modtest.Has(w, found, map[string]string{"instances.#": "1", "instances.0.instance_type": strconv.Quote(instanceType)})
		}
	})
}

func TestAWaitSeesOnlyTerminatedInstancesGo(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.newRun().play(group, false)[1].Get("instances.0").Str
		for task, state := range map[string]string{
			"ec2_asg: {name: shop, detach_instances: [" + id + "]}":                                   "running",
			"autoscaling_instance: {group_name: shop, state: terminated, instance_ids: [" + id + "]}": "terminated",
		} {
			r := w.newRun()
			r.play("- "+task, true)
			found := r.task("ec2_instance_info", retried(args{"instance_ids": id}))
			modtest.Has(w, found, map[string]string{"instances.0.state.name": strconv.Quote(state)})
		}
	})
}

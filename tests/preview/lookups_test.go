package preview

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestTheNewestLaunchConfigurationIsTheOneThatWouldBeMade(t *testing.T) {
	const tasks = `
- ec2_lc: {name: shop-RELEASE, image_id: "{{ image_id }}", instance_type: t3.small, kind: KIND}
- ec2_lc_facts: {sort: created_time, sort_order: descending}
  register: found
- ec2_asg:
    name: shop
    launch_config_name: "{{ found.launch_configurations.0.launch_configuration_name }}"
    min_size: 2
    max_size: 4
    vpc_zone_identifier: "{{ subnet_ids }}"
    replace_all_instances: true
`
	for _, kind := range []string{"auto", "launch_template"} {
		one, two := releases(tasks, "KIND", kind)
		inWorld(t, func(w *world) {
			w.previewThenRun(one, "c.c")
			time.Sleep(time.Hour)
			w.previewThenRun(two, "c.c")
		})
	}
}

func TestANewImagePassesFiltersThatCheckModeCannotJudge(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.newRun()
		r.play(`- ec2_ami: {name: shop-1, instance_id: "{{ instance_ids.0 }}"}`, true)
		for _, c := range []struct {
			options args
			listed  bool
			warning string
		}{
			{args{"owners": "123456789012", "filters": args{"name": "shop-*"}}, true, "match owner-id. It is listed."},
			{args{"owners": "self", "filters": args{"name": "shop-*", "architecture": "x86_64"}}, true, "match architecture. It is listed."},
			{args{"owners": "self", "filters": args{"architecture": "x86_64"}}, false, "match architecture. It is left out."},
			{args{"owners": "self", "filters": args{"name": "shop-*", "is-public": "false"}}, true, ""},
			{args{"owners": "amazon", "filters": args{"name": "shop-*"}}, false, ""},
			{args{"owners": "099720109477", "filters": args{"name": "ubuntu/*"}}, false, ""},
		} {
			found := r.task("ec2_ami_info", c.options.Check())
			warning := found.Get("warnings.0").Str
			listed := ansiblemod.HasPlaceholder(found.Get("images").Raw)
			if listed != c.listed || !strings.HasSuffix(warning, c.warning) || c.warning == "" && warning != "" {
				w.Errorf("%v: listed is %v, with the warning %q", c.options, listed, warning)
			}
		}
	})
}

func TestAStrangersImageIsRefusedBesideANewOne(t *testing.T) {
	inWorld(t, func(w *world) {
		images := ec2fake.Of(w.account)
		images.Image(images.AddImage("shop-9", nil)).OwnerId = new("111122223333")
		r := w.newRun()
		r.play(`- ec2_ami: {name: shop-1, instance_id: "{{ instance_ids.0 }}"}`, true)
		found := modtest.Run(r.ctx, w, w.account.Bind(moduleNamed(w, "ec2_ami_info")), args{"filters": args{"name": "shop-*"}}.Check())
		modtest.Has(w, found, map[string]string{"failed": "true"})
	})
}

func TestTagsReachLaterTasks(t *testing.T) {
	const earlier = group + `
- ec2_ami: {name: shop-2, instance_id: "{{ instance_ids.0 }}", wait: true, launch_permissions: {user_ids: ["111122223333"]}}
`
	const tasks = `
- ec2_ami_info: {owners: self, filters: {name: shop-2}}
  register: candidate
- ec2_tag: &promote {resource: "{{ candidate.images.0.image_id }}", tags: {stage: live}}
- ec2_tag: *promote
- ec2_ami_info: {filters: {"tag:stage": live}, describe_image_attributes: true}
  register: live
- ec2_launch_template: {name: shop, image_id: "{{ live.images.0.image_id }}", version_description: "for {{ live.images.0.name }}"}
- ec2_asg: {name: shop, replace_all_instances: true, tags: [{shared: "{{ live.images.0.launch_permissions.0.user_id }}"}]}
- ec2_tag: {resource: "{{ security_group_ids.web }}", tags: {stage: live}}
- ec2_security_group_info: {filters: {"tag:stage": live}}
  register: groups
- ec2_tag: {resource: "{{ groups.security_groups.0.group_id }}", tags: {stage: live}}
`
	inWorld(t, func(w *world) {
		w.newRun().play(earlier, false)
		w.previewThenRun(tasks, ".c..ccc..")
	})
}

func TestABalancersTargetGroupsAndTheirTargets(t *testing.T) {
	const tasks = `
- elb_target_group: {name: shop-RELEASE, state: present, protocol: http, port: 80, vpc_id: "{{ vpc_id }}"}
- elb_application_lb:
    name: shop
    subnets: "{{ subnet_ids }}"
    security_groups: [web]
    listeners: [{Protocol: HTTP, Port: 80, DefaultActions: [{Type: forward, TargetGroupName: shop-RELEASE}]}]
  register: balancer
- elb_target_group_info: {load_balancer_arn: "{{ balancer.load_balancer_arn }}"}
  register: found
- ec2_asg: {name: shop, target_group_arns: ["{{ found.target_groups.0.target_group_arn }}"]}
- elb_target_group_info: {names: [shop-RELEASE], collect_targets_health: true}
  register: health
- ec2_asg: {name: shop, tags: [{RELEASE: "{{ health.target_groups.0.targets_health_description.1.target.port }}"}]}
`
	one, two := releases(tasks)
	inWorld(t, func(w *world) {
		w.newRun().play(group, false)
		w.previewThenRun(one, "cc.c.c")
		w.previewThenRun(two, "cc.c.c")
	})
}

func TestInstancesThatWouldBeLaunchedAreNoError(t *testing.T) {
	const tasks = group + `
- ec2_asg_facts: {name: shop}
  register: found
- ec2_instance_facts: {instance_ids: ["{{ found.results.0.instances.0.instance_id }}"]}
`
	inWorld(t, func(w *world) { w.previewThenRun(tasks, "cc..") })
}

func TestUserDataOfAPreviewIsAPlaceholder(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.newRun()
		r.task("ec2_lc", w.template("t3.small").With(args{"user_data": "echo hello"}).Check())
		encoded := r.task("ec2_lc_facts", args{}.Check()).Get("launch_configurations.0.user_data").Str
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			w.Errorf("b64decode would fail on %q", encoded)
		}
		copied := r.task("ec2_lc", w.template("t3.small").With(args{"user_data": string(decoded)}).Check())
		modtest.Has(w, copied, map[string]string{"changed": "false", "warnings": ""})

		module := w.account.Bind(moduleNamed(w, "ec2_launch_template"))
		modtest.Fails(w, module, w.template("t3.small").With(args{"user_data": encoded}), "holds a placeholder")
	})
}

func TestARealTaskRefusesAPlaceholderInAFile(t *testing.T) {
	const trustingEC2 = `{"Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}]}`
	file := filepath.Join(t.TempDir(), "made")
	content := `{"Statement": [{"Effect": "Allow", "Action": "iam:PassRole", "Resource": "` + ansiblemod.Placeholder("iam-role", "shop") + `"}]}`
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	inWorld(t, func(w *world) {
		w.newRun().task("iam_role", args{"name": "shop", "assume_role_policy_document": trustingEC2})
		for module, options := range map[string]args{
			"ec2_lc":     w.template("t3.small").With(args{"user_data_path": file}),
			"iam_policy": {"iam_type": "role", "iam_name": "shop", "policy_name": "pass", "policy_document": file},
		} {
			modtest.Fails(w, w.account.Bind(moduleNamed(w, module)), options, "the file "+file+" holds a placeholder")
			w.newRun().task(module, options.Check())
		}
	})
}

func TestARealLookUpWarnsThatItMissesThePreview(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.newRun()
		r.task("ec2_launch_template", w.template("t3.small").Check())
		found := r.task("ec2_launch_template_info", args{})
		if found.Get("launch_templates.#").Int() != 0 || !strings.Contains(found.Get("warnings").Raw, "check_mode: false") {
			w.Errorf("want no template and a warning: %s", found)
		}
		modtest.Has(w, r.task("ec2_security_group_info", args{}), map[string]string{"warnings": ""})
		modtest.Has(w, r.task("ec2_launch_template", w.template("t3.small")), map[string]string{"warnings": ""})
	})
}

func TestLookUpsGiveEmptyListsAsAWSDoes(t *testing.T) {
	const tasks = group + `
- ec2_lc: {name: shop, image_id: "{{ image_id }}", instance_type: t3.small}
- ec2_lc_facts: {name: shop}
- ec2_asg_facts: {name: shop}
`
	inWorld(t, func(w *world) {
		results := w.newRun().play(tasks, true)
		modtest.Has(w, results[3].Get("launch_configurations.0"), map[string]string{"security_groups": "[]", "block_device_mappings": "[]"})
		modtest.Has(w, results[4].Get("results.0"), map[string]string{
			"load_balancer_names":                   "[]",
			"suspended_processes":                   "[]",
			"new_instances_protected_from_scale_in": "false",
		})
	})
}

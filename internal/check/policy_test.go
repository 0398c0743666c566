package check

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func policyOf(t *testing.T, result *Result) *Policy {
	t.Helper()
	policy, err := result.Policy()
	must(t, err)
	if !json.Valid([]byte(policy.JSON())) {
		t.Fatalf("not JSON: %s", policy.JSON())
	}
	return policy
}

func TestThePolicyIsNarrowedAndSaysWhatItLeavesOut(t *testing.T) {
	enter(t, files{"site.yml": `- hosts: localhost
  tasks:
    - ansiblego.aws.autoscaling_policy: {name: up, state: absent}
    - ansiblego.aws.autoscaling_lifecycle_hook: {autoscaling_group_name: a, lifecycle_hook_name: b, state: "{{ s }}"}
    - amazon.aws.s3_object:
    - community.aws.sns:
    - include_tasks: "{{ more }}"
`})
	result := Run([]string{"site.yml"}, ansible(t, "2.22.1"))
	policy := policyOf(t, result)
	const want = `{"Version":"2012-10-17","Statement":[` +
		`{"Sid":"autoscaling","Effect":"Allow","Action":["autoscaling:DeleteLifecycleHook","autoscaling:DeletePolicy",` +
		`"autoscaling:DescribeLifecycleHooks","autoscaling:DescribePolicies","autoscaling:PutLifecycleHook"],"Resource":"*"},` +
		`{"Sid":"PassRole","Effect":"Allow","Action":["iam:PassRole"],"Resource":"*",` +
		`"Condition":{"StringLikeIfExists":{"iam:PassedToService":["autoscaling.amazonaws.com*","ec2.amazonaws.com*"]}}}]}`
	if got := gjson.Get(policy.JSON(), "@ugly").Raw; got != want {
		t.Errorf("got %s", got)
	}
	text := result.PolicyText(policy)
	for _, part := range []string{
		"site.yml:6: error: ",
		"covers 2 tasks on Go: 6 actions",
		"pass any role",
		"hides what the task does:\n  site.yml:4\n",
		"run on Python:\n  amazon.aws.s3_object  site.yml:5\n",
		"no module is installed:\n  community.aws.sns  site.yml:6\n",
		"could be read here:\n  site.yml:7\n",
	} {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// policyOfTask returns the policy for one task of our collection, and the remarks on it.
func policyOfTask(t *testing.T, task string) (*Policy, string) {
	t.Helper()
	enter(t, files{"site.yml": "- hosts: localhost\n  tasks:\n    - ansiblego.aws." + task + "\n"})
	result := Run([]string{"site.yml"}, ansible(t, "2.22.1"))
	policy := policyOf(t, result)
	return policy, result.PolicyText(policy)
}

func TestATaskGetsNoRemovalThatItCannotMake(t *testing.T) {
	const role = `iam_role: {name: a, assume_role_policy_document: "{}", `
	const classic = "elb_classic_lb: {name: a, state: present, "
	for _, c := range []struct{ action, task, without, with string }{
		{"autoscaling:DeleteLifecycleHook", "ec2_asg: {name: a, lifecycle_hooks: [], ", "", "purge_lifecycle_hooks: true"},
		{"autoscaling:DeleteWarmPool", "ec2_asg: {name: a, ", "warm_pool: {min_size: 1}", "warm_pool: {state: absent}"},
		{"ec2:DeleteLaunchTemplate", "ec2_launch_template: {name: web, state: absent, ", "versions_to_delete: [1]", ""},
		{"ec2:DeleteTags", "ec2_instance: {name: a, tags: {b: c}, ", "", "purge_tags: true"},
		{"ec2:RevokeSecurityGroupEgress", "ec2_group: {name: a, description: b, rules_egress: [], ", "purge_rules_egress: false", ""},
		{"ec2:RevokeSecurityGroupIngress", "ec2_group: {name: a, description: b, rules: [], ", "purge_rules: false", ""},
		{"elasticloadbalancing:DeleteListener", "elb_application_lb: {name: a, listeners: [], ", "purge_listeners: false", ""},
		{"elasticloadbalancing:DeregisterInstancesFromLoadBalancer", classic + "instance_ids: [i-1], ", "", "purge_instance_ids: true"},
		{"elasticloadbalancing:DeregisterTargets", "elb_target_group: {name: a, state: present, targets: [], ", "modify_targets: false", ""},
		{"elasticloadbalancing:DetachLoadBalancerFromSubnets", classic + "subnets: [subnet-1], ", "", "purge_subnets: true"},
		{"elasticloadbalancing:DisableAvailabilityZonesForLoadBalancer", classic + "zones: [us-east-1a], ", "", "purge_zones: true"},
		{"iam:DeleteRolePermissionsBoundary", role, `boundary: "arn:aws:iam::aws:policy/a"`, `boundary: ""`},
		{"iam:DetachRolePolicy", role + "managed_policies: [a], ", "purge_policies: false", ""},
	} {
		t.Run(c.action, func(t *testing.T) {
			for options, want := range map[string]bool{c.without: false, c.with: true} {
				policy, remarks := policyOfTask(t, c.task+options+"}")
				if slices.Contains(policy.actions(), c.action) != want || strings.Contains(remarks, "error") {
					t.Errorf("with %q: %v\n%s", options, policy.actions(), remarks)
				}
			}
		})
	}
}

func TestALinkedRoleIsOnlyForTheServicesInUse(t *testing.T) {
	for task, want := range map[string]string{
		"elb_target_group: {name: a, state: present}":        `["elasticloadbalancing.amazonaws.com"]`,
		"elb_application_lb: {name: a, subnets: [subnet-1]}": `["elasticloadbalancing.amazonaws.com"]`,
		"ec2_asg: {name: a, launch_config_name: b}":          `["autoscaling.amazonaws.com","spot.amazonaws.com"]`,
		`ec2: {image: ami-1, spot_price: "1"}`:               `["spot.amazonaws.com"]`,
		`ec2_metric_alarm: "{{ options }}"`:                  `["*.alarms.cloudwatch.amazonaws.com","events.amazonaws.com"]`,
	} {
		policy, _ := policyOfTask(t, task)
		services := gjson.Get(policy.JSON(), `Statement.#(Sid=="ServiceLinkedRoles").Condition.StringLike.iam:AWSServiceName|@ugly`)
		if services.Raw != want {
			t.Errorf("%s: got %s", task, policy.JSON())
		}
	}
}

func TestATaskThatCannotBeNarrowedIsNamed(t *testing.T) {
	for task, want := range map[string]bool{
		`ec2_asg: {name: "{{ a }}"}`:                                                  false,
		`ec2_asg_info: "{{ a }}"`:                                                     false, // it only reads, whatever its options
		`ec2_cluster: {action: "{{ a }}", cluster: "{{ b }}"}`:                        true,
		"ec2_asg: {name: a}\n      module_defaults: {group/aws: '{{ login }}'}":       true,
		"ec2_tag: {resource: i-1, state: list, regoin: a}\n      ignore_errors: true": true,
	} {
		if _, remarks := policyOfTask(t, task); strings.Contains(remarks, "allowed too much") != want {
			t.Errorf("%s:\n%s", task, remarks)
		}
	}
}

func TestThereIsNoEmptyPolicy(t *testing.T) {
	if _, err := (&Result{Tasks: []Task{{RunsOn: OnPython}}}).Policy(); err == nil {
		t.Error("no error")
	}
}

// usingEveryOption returns a result with a task for each module, which may give any option.
func usingEveryOption(programs []ansiblemod.Program) *Result {
	var result Result
	for _, module := range programs {
		result.Tasks = append(result.Tasks, Task{Inspection: module.Inspect(ansiblemod.Task{Options: "{}", MoreOptions: true})})
	}
	return &result
}

func TestAPolicyThatCannotFitIsRefused(t *testing.T) {
	if _, err := usingEveryOption(modules.All).Policy(); err == nil || !strings.Contains(err.Error(), "one for each playbook") {
		t.Errorf("got error %v", err)
	}
}

func TestWildcardsMakeALargePolicyFitAndLoseNothing(t *testing.T) {
	isClassic := func(module ansiblemod.Program) bool { return module.Names().Name == "elb_classic_lb" }
	most := slices.DeleteFunc(slices.Clone(modules.All), isClassic)
	result := usingEveryOption(most)
	policy := policyOf(t, result)
	if size := len(gjson.Get(policy.JSON(), "@ugly").Raw); size > 6144 || !strings.Contains(result.PolicyText(policy), "To fit") {
		t.Errorf("%d characters: %s", size, result.PolicyText(policy))
	}
	for _, module := range most {
		description, err := module.Describe()
		must(t, err)
		for _, action := range description.Permissions {
			allows := func(pattern string) bool {
				matches, _ := path.Match(pattern, action)
				return matches
			}
			if !slices.ContainsFunc(policy.actions(), allows) {
				t.Errorf("%s lacks %s", description.Module, action)
			}
		}
	}
}

func TestOurReadOnlyPlaybooksGetOnlyReads(t *testing.T) {
	own := t.TempDir()
	must(t, os.CopyFS(path.Join(own, "ansible_collections/ansiblego/aws/playbooks"), os.DirFS("../../playbooks")))
	for name, wantsWrites := range map[string]bool{"status": false, "inventory": false, "upgrade": true} {
		enter(t, files{"site.yml": "- import_playbook: ansiblego.aws." + name})
		result := Run([]string{"site.yml"}, func() (installed.Ansible, error) { return installed.Ansible{OwnCollections: own}, nil })
		actions := policyOf(t, result).actions()
		if slices.ContainsFunc(actions, awsx.IsWriteAction) != wantsWrites || result.Count(Error) > 0 {
			t.Errorf("%s: %v\n%s", name, actions, result.Text())
		}
	}
}

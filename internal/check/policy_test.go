package check

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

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
		`{"Sid":"PassRole","Effect":"Allow","Action":["iam:PassRole"],"Resource":"*"}]}`
	if got := gjson.Get(policy.JSON(), "@ugly").Raw; got != want {
		t.Errorf("got %s", got)
	}
	text := result.PolicyText(policy)
	for _, part := range []string{
		"site.yml:6: error: ",
		"covers 2 tasks on Go: 6 actions",
		"pass any role",
		"run on Python:\n  amazon.aws.s3_object  site.yml:5\n",
		"no module is installed:\n  community.aws.sns  site.yml:6\n",
		"could be read here:\n  site.yml:7\n",
	} {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestThereIsNoEmptyPolicy(t *testing.T) {
	if _, err := (&Result{Tasks: []Task{{RunsOn: OnPython}}}).Policy(); err == nil {
		t.Error("no error")
	}
}

func TestThePolicyForEveryModuleFitsAndLacksNothing(t *testing.T) {
	var result Result
	for _, module := range modules.All {
		result.Tasks = append(result.Tasks, Task{Inspection: module.Inspect(ansiblemod.Task{Options: "{}", MoreOptions: true})})
	}
	policy := policyOf(t, &result)
	if size := len(gjson.Get(policy.JSON(), "@ugly").Raw); size > 6144 || !strings.Contains(result.PolicyText(policy), "To fit") {
		t.Errorf("%d characters: %s", size, result.PolicyText(policy))
	}
	for _, module := range modules.All {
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

package cases

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// Some modules ask for the details of a thing while they are still asking whether it exists.
// These tests are about those early calls.

// The early call can reach AWS just before the thing exists, and the other call just after.
func TestAnEarlyNotFoundIsAskedAgain(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, operation, code string }{
		{"ec2_asg_facts/by name", "DescribeLifecycleHooks", "ValidationError"},
		{"ec2_launch_template/create", "DescribeLaunchTemplateVersions", "InvalidLaunchTemplateName.NotFoundException"},
		{"ec2_launch_template_info/by id", "DescribeLaunchTemplateVersions", "InvalidLaunchTemplateId.NotFound"},
		{"elb_classic_lb_info/one by name", "DescribeInstanceHealth", "LoadBalancerNotFound"},
		{"elb_classic_lb_info/one by name", "DescribeTags", "LoadBalancerNotFound"},
		{"iam_policy/create", "GetRolePolicy", "NoSuchEntity"},
		{"iam_role/create", "ListInstanceProfilesForRole", "NoSuchEntity"},
		{"iam_role_facts/by name", "ListInstanceProfilesForRole", "NoSuchEntity"},
	} {
		t.Run(c.name+"/"+c.operation, func(t *testing.T) {
			inWorld(t, caseNamed(t, c.name), func(w *world) {
				w.run()
				want := w.run().Raw
				asked := 0
				w.account.Before = func(call awstest.Call) error {
					if call.Operation != c.operation {
						return nil
					}
					asked++
					if asked == 1 {
						return awstest.Refusal(c.code, "It was not found.")
					}
					return nil
				}
				if got := w.run().Raw; got != want || asked != 2 {
					w.t.Errorf("after %d calls, the result is\n%s\nwant two calls and\n%s", asked, got, want)
				}
			})
		})
	}
}

func TestAnEarlyCallThatIsNotNeededCannotFailOrHoldUpTheTask(t *testing.T) {
	t.Parallel()
	type args = ansiblemodtest.Args
	for _, c := range []struct {
		module string
		args   args
		needed string
	}{
		{"ec2_asg_facts", args{"name": "missing", "_ansible_module_name": "autoscaling_group_info"}, "DescribeAutoScalingGroups"},
		{"ec2_launch_template", args{"name": "missing", "state": "absent"}, "DescribeLaunchTemplates"},
		{"ec2_launch_template_info", args{"launch_template_ids": "lt-0123456789abcdef0"}, "DescribeLaunchTemplates"},
		{"ec2_vpc_net_info", args{"vpc_ids": "vpc-0123456789abcdef0", "_ansible_module_name": "ec2_vpc_net_info"}, "DescribeVpcs"},
		{"elb_classic_lb_info", args{"names": "missing"}, "DescribeLoadBalancers"},
		{"iam_policy", args{"iam_type": "role", "iam_name": "missing", "policy_name": "look", "state": "absent"}, "ListRolePolicies"},
		{"iam_role", args{"name": "missing", "state": "absent"}, "GetRole"},
		{"iam_role_facts", args{"name": "missing"}, "GetRole"},
	} {
		t.Run(c.module, func(t *testing.T) {
			inWorld(t, testCase{module: moduleNamed(t, c.module), Args: c.args}, func(w *world) {
				want := w.run().Raw
				for _, refusal := range []error{awstest.Denied, awstest.Refusal("Throttling", "Rate exceeded")} {
					refused := 0
					w.account.Before = func(call awstest.Call) error {
						if call.Operation == c.needed {
							return nil
						}
						refused++
						return refusal
					}
					start := time.Now() // of the fake clock
					if got := w.run().Raw; got != want || refused == 0 {
						w.t.Errorf("after %d times %v, the result is\n%s\nwant\n%s", refused, refusal, got, want)
					}
					if took := time.Since(start); took > time.Second {
						w.t.Errorf("%v held up the task for %v", refusal, took)
					}
				}
			})
		})
	}
}

func TestEarlyVersionsThatDoNotFitTheTemplateAreReadAgain(t *testing.T) {
	t.Parallel()
	for _, stale := range []string{"before the last version", "of a deleted namesake"} {
		t.Run(stale, func(t *testing.T) {
			inWorld(t, caseNamed(t, "ec2_launch_template/add a version and change the tags"), func(w *world) {
				id := w.run().Get("template.launch_template_id").Str
				want := w.run().Raw
				version := types.LaunchTemplateVersion{LaunchTemplateId: &id, VersionNumber: new(int64(1))}
				if stale == "of a deleted namesake" {
					version = types.LaunchTemplateVersion{LaunchTemplateId: new("lt-deleted"), VersionNumber: new(int64(2))}
				}
				w.account.Answer = func(input any) (any, error) {
					if in, ok := input.(*ec2.DescribeLaunchTemplateVersionsInput); ok && in.LaunchTemplateName != nil {
						return &ec2.DescribeLaunchTemplateVersionsOutput{LaunchTemplateVersions: []types.LaunchTemplateVersion{version}}, nil
					}
					return nil, nil
				}
				if got := w.run().Raw; got != want || id == "" {
					w.t.Errorf("the result for template %q is\n%s\nwant\n%s", id, got, want)
				}
			})
		})
	}
}

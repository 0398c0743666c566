package ec2asgfacts

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

// moreThanFilters are so many tags that any further one must be checked by the module.
var moreThanFilters = args{"a": "x", "b": "x", "c": "x", "d": "x"}

func threeGroups(t *testing.T) *asgfake.Cloud {
	cloud := asgfake.New()
	cloud.AddConfiguration("lc", "ami-1")
	groups := map[string]args{
		"compute 10": moreThanFilters.With(args{"serial": "10", "spot": "True"}),
		"compute 9":  moreThanFilters.With(args{"serial": "9"}),
		"compute":    nil,
	}
	for name, given := range groups {
		tags := map[string]asgx.Tag{}
		for key, value := range given {
			tags[key] = asgx.Tag{Value: fmt.Sprint(value)}
		}
		_, err := autoscaling.NewFromConfig(cloud.Config()).CreateAutoScalingGroup(t.Context(), &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName:    &name,
			LaunchConfigurationName: new("lc"),
			MinSize:                 new(int32(0)),
			MaxSize:                 new(int32(0)),
			VPCZoneIdentifier:       new("subnet-a"),
			Tags:                    asgx.TagList(name, tags),
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	cloud.Calls = nil
	return cloud
}

func checkNames(t *testing.T, cloud *asgfake.Cloud, task args, want string) {
	t.Helper()
	result := ansiblemodtest.OK(t, cloud.Bind(Module), task)
	if got := result.Get("results.#.auto_scaling_group_name").Raw; got != want {
		t.Errorf("%v: got %s, want %s", task, got, want)
	}
}

func TestSelection(t *testing.T) {
	cloud := threeGroups(t)
	all := `["compute","compute 9","compute 10"]`
	checkNames(t, cloud, args{}, all)
	checkNames(t, cloud, args{"name": "comp", "tags": args{}}, all)
	checkNames(t, cloud, args{"tags": moreThanFilters.With(args{"serial": 9})}, `["compute 9"]`)
	checkNames(t, cloud, args{"tags": args{"spot": true}}, `["compute 10"]`)
	checkNames(t, cloud, args{"tags": args{"serial": "*"}}, `[]`)
	checkNames(t, cloud, args{"tags": args{"serial": ""}}, `[]`)
}

func TestAPatternForOneNameAsksOnlyForThatGroup(t *testing.T) {
	cloud := threeGroups(t)
	checkNames(t, cloud, args{"name": `^compute\ 9$`}, `["compute 9"]`)
	asked := cloud.Calls[0].Input.(*autoscaling.DescribeAutoScalingGroupsInput).AutoScalingGroupNames
	if len(asked) != 1 || asked[0] != "compute 9" {
		t.Errorf("it asked for %q", asked)
	}
}

func TestRefusedFiltersAreAppliedByTheModule(t *testing.T) {
	cloud := threeGroups(t)
	cloud.Before = func(call awstest.Call) error {
		if in, ok := call.Input.(*autoscaling.DescribeAutoScalingGroupsInput); ok && len(in.Filters) > 0 {
			return awstest.Refusal("ValidationError", "no")
		}
		return nil
	}
	checkNames(t, cloud, args{"tags": args{"serial": "9"}}, `["compute 9"]`)
}

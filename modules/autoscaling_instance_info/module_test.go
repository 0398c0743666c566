package autoscalinginstanceinfo

import (
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestEverySelectorGivesTheSameList(t *testing.T) {
	cloud := asgfake.New()
	cloud.Configurations["web"] = types.LaunchConfiguration{ImageId: new("ami-1")}
	_, err := cloud.CreateAutoScalingGroup(&autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: new("web"), LaunchConfigurationName: new("web"), AvailabilityZones: []string{"us-east-1a"},
		MinSize: new(int32(120)), MaxSize: new(int32(120)),
	})
	if err != nil {
		t.Fatal(err)
	}
	module := cloud.Bind(Module)
	all := modtest.OK(t, module, nil).Get("auto_scaling_instances")
	var ids []string
	for _, id := range all.Get("#.instance_id").Array() {
		ids = append(ids, id.Str)
	}
	if len(ids) != 120 || !slices.IsSorted(ids) {
		t.Fatalf("want 120 sorted ids, got %v", ids)
	}
	for _, args := range []modtest.Args{{"group_name": "web"}, {"instance_ids": append(ids, ids[0], "i-0unknown")}} {
		if got := modtest.OK(t, module, args).Get("auto_scaling_instances"); got.Raw != all.Raw {
			t.Errorf("got %s first, want %s", got.Get("0"), all.Get("0"))
		}
	}
	for _, args := range []modtest.Args{{"group_name": "we"}, {"group_name": ""}, {"instance_ids": []string{}}, {"instance_ids": ""}} {
		if got := modtest.OK(t, module, args).Get("auto_scaling_instances").Raw; got != "[]" {
			t.Errorf("%v matches something", args)
		}
	}
}

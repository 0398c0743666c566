package autoscalinginstancerefreshinfo

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestPages(t *testing.T) {
	cloud := asgfake.New()
	cloud.Configurations["web"] = types.LaunchConfiguration{ImageId: new("ami-1")}
	_, err := cloud.CreateAutoScalingGroup(&autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: new("web"), LaunchConfigurationName: new("web"), AvailabilityZones: []string{"us-east-1a"},
		MinSize: new(int32(0)), MaxSize: new(int32(0)),
	})
	if err != nil {
		t.Fatal(err)
	}
	for n := range 120 {
		refresh := &types.InstanceRefresh{InstanceRefreshId: new(fmt.Sprint("r", n)), Status: types.InstanceRefreshStatusSuccessful}
		cloud.Groups["web"].Refreshes = append(cloud.Groups["web"].Refreshes, refresh)
	}
	module := cloud.Bind(Module)
	expect := func(args modtest.Args, first string, count int64, more bool) string {
		t.Helper()
		result := modtest.OK(t, module, args.With(modtest.Args{"name": "web"}))
		got, token := result.Get("instance_refreshes.#.instance_refresh_id").Array(), result.Get("next_token").Str
		if int64(len(got)) != count || got[0].Str != first || (token != "") != more {
			t.Errorf("%v: %d from %s, token %q", args, len(got), got[0], token)
		}
		return token
	}
	expect(modtest.Args{}, "r119", 120, false)
	expect(modtest.Args{"ids": "r3, r7", "next_token": ""}, "r7", 2, false)
	token := expect(modtest.Args{"max_records": 5}, "r119", 5, true)
	expect(modtest.Args{"max_records": 5, "next_token": token}, "r114", 5, true)
	expect(modtest.Args{"next_token": token}, "r114", 115, false)
	modtest.Fails(t, module, modtest.Args{"name": "wep"}, "not found")
}

package ec2asg

import (
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

var smallGroup = args{"launch_config_name": "old", "min_size": 2, "max_size": 4}

func TestTheLoserOfACreateUpdates(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ReadLag = 2 * time.Second
		w.ok(smallGroup.With(args{"name": "other"}))
		var winner sync.WaitGroup
		winner.Go(func() { ansiblemodtest.Run(w.t.Context(), w.t, w.Module, web(smallGroup)) })
		time.Sleep(time.Second) // the group exists, but no read shows it yet
		result := w.ok(smallGroup.With(args{"max_size": 9}))
		winner.Wait()
		w.equal("creates", w.Count("CreateAutoScalingGroup") > 2, true)
		w.equal("steps", result.Get("steps"), `["update max_size of group \"web\""]`)
		w.equal("viable", result.Get("viable_instances"), 2)
	})
}

func TestTwoRunsCreateAGroupThatIsBeingDeleted(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, nil)
		w.fails(args{"state": "absent", "wait_for_instances": false, "wait_timeout": 0}, "still listed")
		var runs sync.WaitGroup
		for range 2 {
			runs.Go(func() {
				w.equal("message", ansiblemodtest.Run(w.t.Context(), w.t, w.Module, web(smallGroup)).Get("msg"), "")
			})
			time.Sleep(time.Second)
		}
		runs.Wait()
		w.equal("instances", len(w.ids()), 2)
	})
}

func TestSubnetsDecideTheZones(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Before = func(call awstest.Call) error {
			switch in := call.Input.(type) {
			case *autoscaling.CreateAutoScalingGroupInput:
				w.equal("zones at creation", in.AvailabilityZones, []string{})
			case *autoscaling.UpdateAutoScalingGroupInput:
				w.equal("zones in an update", in.AvailabilityZones, []string{})
			}
			return nil
		}
		w.create(0, args{"availability_zones": "us-east-1a,us-east-1b,us-east-1c"})
		w.unchanged(args{"availability_zones": "us-east-1b,us-east-1a"})
		w.fails(args{"availability_zones": "us-east-1c"}, "give the subnets to use in vpc_zone_identifier")
		result := w.converges(args{"availability_zones": "us-east-1a", "vpc_zone_identifier": "subnet-a,subnet-a"})
		w.equal("subnets", result.Get("vpc_zone_identifier"), "subnet-a")
	})
}

func TestPlacementGroupChanges(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(0, args{"placement_group": "near"})
		w.unchanged(args{"placement_group": ""})
		var sent string
		w.Before = func(call awstest.Call) error {
			if in, ok := call.Input.(*autoscaling.UpdateAutoScalingGroupInput); ok {
				sent = *in.PlacementGroup
			}
			return nil
		}
		w.ok(args{"placement_group": "far"})
		w.equal("placement group", sent, "far")
	})
}

package ec2asg

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// One batch drains at a time, zones end balanced, and passing trouble is waited out.

func TestOneBatchDrainsAtATime(t *testing.T) {
	for name, slow := range map[string]func(*world){
		"a long hook": func(w *world) {
			w.group().Hooks = []types.LifecycleHook{{
				LifecycleHookName: new("finish"), LifecycleTransition: new("autoscaling:EC2_INSTANCE_TERMINATING"),
				HeartbeatTimeout: new(int32(1800)), GlobalTimeout: new(int32(172800)), DefaultResult: new("CONTINUE"),
			}}
		},
		"a deregistration delay": func(w *world) { w.Drain = 300 * time.Second },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				g := w.create(5, balanced)
				slow(w)
				most := 0
				w.Watch = func(*asgfake.Group) { most = max(most, draining(g)) }
				w.equal("warnings", w.ok(replaceAll).Get("warnings"), "")
				w.equal("most draining at once", most, 1)
				w.equal("instances", images(g.Members), "ami-new:5")
			})
		})
	}
}

func TestALaunchMayWaitForTheQuotaThatADrainingInstanceHolds(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, withTerminationHook(900))
		w.FailLaunch = func(g *asgfake.Group, _ string) (types.ScalingActivityStatusCode, string) {
			if len(g.Members) < 3 {
				return "", ""
			}
			return "Failed", "You have requested more vCPU capacity than your current vCPU limit of 6 allows"
		}
		w.converges(replaceAll)
	})
}

func TestARetainedInstanceIsNotWaitedFor(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(2, withTerminationHook(60))
		g.InstanceLifecyclePolicy = &types.InstanceLifecyclePolicy{RetentionTriggers: &types.RetentionTriggers{TerminateHookAbandon: "retain"}}
		w.ok(replaceAll)
		w.equal("images", w.images(), "ami-new:2")
		w.equal("state", g.Members[0].LifecycleState, types.LifecycleStateTerminatingRetained)
	})
}

func TestZonesEndAsBalancedAsTheyBegan(t *testing.T) {
	spare := 0
	for seed := range uint64(30) {
		inWorld(t, func(w *world) {
			w.Seed = seed
			zones := 2 + int(seed%2)
			size := zones * (1 + int(seed%3))
			g := w.create(size, args{"vpc_zone_identifier": numbered("subnet-%d", 0, zones)})
			w.neverBelow(int32(size))
			w.equal("warnings", w.ok(replaceAll).Get("warnings"), "")
			w.equal("unbalanced", g.Unbalanced(), false)
			w.pass(time.Hour)
			w.equal("rebalanced", g.Rebalanced, []string{})
			w.equal("at most one spare launch", g.Launched <= 2*size+1, true)
			spare += g.Launched - 2*size
		})
	}
	if spare == 0 {
		t.Error("no seed needed a spare launch")
	}
}

func TestAZoneThatCannotLaunchOnlyWarns(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(2, nil)
		w.FailLaunch = func(_ *asgfake.Group, zone string) (types.ScalingActivityStatusCode, string) {
			if zone == "us-east-1a" {
				return "", ""
			}
			return "Failed", "The requested configuration is currently not supported. Launching EC2 instance failed."
		}
		w.says(w.ok(replaceAll), "less even than before")
		w.equal("images", w.images(), "ami-new:2")
		w.equal("launches", g.Launched, 2+2+1)
	})
}

func TestOutagesAreWaitedOut(t *testing.T) {
	for name, trouble := range map[string]error{
		"unreachable": awstest.Unreachable,
		"throttled":   awstest.Refusal("Throttling", "Rate exceeded"),
		"expired":     awstest.Refusal("ExpiredToken", "The security token included in the request is expired"),
	} {
		for _, length := range []time.Duration{5 * time.Second, 3 * time.Minute} {
			t.Run(name, func(t *testing.T) {
				for _, task := range []args{replaceAll, {"desired_capacity": 4}, {"target_group_arns": numbered(targetGroup, 1, 2)}} {
					inWorld(t, func(w *world) {
						w.Balancers[numbered(targetGroup, 1, 2)[0]] = &asgfake.Balancer{AttachDelay: time.Minute}
						w.create(2, balanced)
						defer w.meanwhile(30*time.Second, func() { w.Outage(length, trouble) })()
						w.ok(task)
					})
				}
			})
		}
	}
}

func TestAFirstLaunchThatHealsIsWaitedOut(t *testing.T) {
	failFor := func(w *world, d time.Duration) {
		heals := time.Now().Add(d)
		w.FailLaunch = func(*asgfake.Group, string) (types.ScalingActivityStatusCode, string) {
			if w.Now().Before(heals) {
				return "Failed", "Authentication Failure. Launching EC2 instance failed."
			}
			return "", ""
		}
	}
	inWorld(t, func(w *world) {
		failFor(w, time.Minute)
		w.create(2, nil)
		failFor(w, time.Minute)
		w.ok(replaceAll)
	})
}

func TestATimeoutGivesTheReasonOfACancelledLaunch(t *testing.T) {
	hook := args{"lifecycle_hooks": []args{{
		"lifecycle_hook_name": "join", "lifecycle_transition": "autoscaling:EC2_INSTANCE_LAUNCHING", "heartbeat_timeout": 60, "default_result": "ABANDON",
	}}}
	for _, task := range []args{replaceAll, {"desired_capacity": 3}} {
		inWorld(t, func(w *world) {
			w.create(2, nil)
			w.says(w.fails(task.With(hook), "timed out"), "the last launch failed: Instance failed to complete user's Lifecycle Action")
		})
	}
}

func TestAnInstanceThatCannotBeTerminatedInItsLaunchHookCostsNoOldOne(t *testing.T) {
	for _, heartbeat := range []int{400, 3600} {
		inWorld(t, func(w *world) {
			w.RefusesPendingWait = true
			w.create(2, nil)
			before := w.ids()
			w.neverBelow(2)
			w.fails(replaceAll.With(args{"lifecycle_hooks": []args{{
				"lifecycle_hook_name": "join", "lifecycle_transition": "autoscaling:EC2_INSTANCE_LAUNCHING", "heartbeat_timeout": heartbeat, "default_result": "CONTINUE",
			}}}), "gone back")
			w.equal("sizes", w.sizeText(), "1/2/4")
			w.pass(2 * time.Hour)
			w.ok(args{"desired_capacity": 2})
			w.equal("instances", w.ids(), before)
			w.equal("protected", w.protected(), []string{})
		})
	}
}

func TestWeightsWhicheverWayAWSDecrements(t *testing.T) {
	for _, byOne := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.DecrementsByOne = byOne
			template := w.AddTemplate("node", "ami-old")
			node := args{"launch_template": args{"launch_template_name": "node"}}
			w.create(12, node.With(args{"mixed_instances_policy": args{"instance_types": "m5.xlarge", "weighted_capacity": args{"m5.xlarge": 4}}}))
			template.Images = append(template.Images, "ami-new")
			w.neverBelow(12)
			w.converges(node.With(args{"replace_all_instances": true}))
			w.pass(time.Hour)
			w.equal("sizes", w.sizeText(), "6/12/14")
			w.equal("images", w.images(), "ami-new:3")
		})
	}
}

func TestInstancesThatFailWhileTheZonesAreEvenedOutFailTheTask(t *testing.T) {
	for seed := range uint64(6) {
		inWorld(t, func(w *world) {
			w.Seed = seed
			g := w.create(2, balanced)
			// The image fails once the last old instance has gone and a spare launch has begun.
			w.Before = func(awstest.Call) error {
				for _, i := range g.Members {
					i.Sick = i.Sick || i.Image == "ami-new" && g.Launched > 4
				}
				return nil
			}
			result := w.try(replaceAll)
			w.equal("succeeded with nothing serving", !result.Get("failed").Bool() && w.Healthy(g) == 0, false)
		})
	}
}

func TestNewSubnetsAndABadImageCostNoGoodInstance(t *testing.T) {
	inWorld(t, func(w *world) {
		w.RebalanceDelay = 30 * time.Second
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(6, balanced)
		w.neverBelow(6)
		w.try(replaceAll.With(args{"vpc_zone_identifier": "subnet-a,subnet-b,subnet-c"}))
	})
}

func TestAnOutageDoesNotUseUpTheBatchsTime(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Boot = 3 * time.Minute
		w.create(2, balanced)
		w.Before = func(call awstest.Call) error {
			if in, ok := call.Input.(*autoscaling.UpdateAutoScalingGroupInput); ok && in.DesiredCapacity != nil {
				w.Before = nil
				w.Outage(130*time.Second, awstest.Unreachable)
			}
			return nil
		}
		w.equal("failed", w.try(replaceAll).Get("failed").Bool(), false)
	})
}

func TestSmallTimeoutsLeaveTheGroupAsItWas(t *testing.T) {
	for _, timeout := range []int{0, 1, 5} {
		for _, pool := range []bool{false, true} {
			inWorld(t, func(w *world) {
				w.LaunchDelay = 3 * time.Second
				g := w.create(4, balanced)
				if pool {
					w.addPool(true)
				}
				w.neverBelow(4)
				w.try(replaceAll.With(args{"wait_timeout": timeout}))
				w.pass(10 * time.Minute)
				w.equal("state", []any{w.sizeText(), w.images(), w.rolloutTags(), strings.Contains(images(g.Warm), "new")}, []any{"2/4/6", "ami-old:4", []string{}, false})
			})
		}
	}
}

func TestWeightedZonesEndSoThatAWSRebalancesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Seed = 53
		template := w.AddTemplate("node", "ami-old")
		weights := args{"a.large": 3, "b.large": 4, "c.large": 2}
		g := w.create(3, weighted("a.large,b.large,c.large", weights).With(args{"vpc_zone_identifier": numbered("subnet-%d", 0, 3), "max_size": 11}))
		w.ok(weighted("b.large,c.large,a.large", weights).With(args{"desired_capacity": 5}))
		w.pass(time.Hour)
		w.equal("rebalanced before", g.Rebalanced, []string{})
		template.Images = append(template.Images, "ami-new")
		w.try(weighted("c.large,a.large,b.large", weights).With(args{"replace_all_instances": true, "replace_batch_size": 3}))
		w.pass(time.Hour)
		w.equal("rebalanced", g.Rebalanced, []string{})
	})
}

func TestAnInstanceThatLeavesAsItIsProtectedDoesNotFailTheRollout(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(3, nil)
		w.Before = func(call awstest.Call) error {
			if call.Operation == "SetInstanceProtection" {
				w.Before = nil
				_, _ = w.TerminateInstanceInAutoScalingGroup(&autoscaling.TerminateInstanceInAutoScalingGroupInput{
					InstanceId: g.Members[0].InstanceId, ShouldDecrementDesiredCapacity: new(false),
				})
			}
			return nil
		}
		w.equal("warnings", w.ok(replaceAll).Get("warnings"), "")
		w.equal("images", w.images(), "ami-new:3")
	})
}

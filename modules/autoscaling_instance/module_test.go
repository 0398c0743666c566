package autoscalinginstance

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = modtest.Args

var web = args{"group_name": "web"}

// world has the group web, whose instances are in service and which has room for two more.
type world struct {
	t         *testing.T
	cloud     *asgfake.Cloud
	group     *asgfake.Group
	module    modtest.Module
	ids       []string
	outsiders []string
}

func inWorld(t *testing.T, size int32, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		account := awstest.New()
		seeded := ec2fake.Of(account).Seed()
		cloud := asgfake.Of(account)
		cloud.Configurations["web"] = types.LaunchConfiguration{LaunchConfigurationName: new("web"), ImageId: &seeded.ImageID}
		_, err := cloud.CreateAutoScalingGroup(&autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: new("web"), LaunchConfigurationName: new("web"), AvailabilityZones: []string{"us-east-1a", "us-east-1b"},
			MinSize: new(int32(1)), DesiredCapacity: &size, MaxSize: new(size + 2),
		})
		if err != nil {
			t.Fatal(err)
		}
		w := &world{t: t, cloud: cloud, group: cloud.Groups["web"], module: account.Bind(Module), outsiders: seeded.InstanceIDs}
		w.pass(2 * time.Minute)
		w.ids = w.members()
		test(w)
	})
}

func (w *world) pass(d time.Duration) {
	w.cloud.Advance()
	time.Sleep(d)
	w.cloud.Advance()
}

func (w *world) members() []string {
	var ids []string
	for _, i := range w.group.Members {
		ids = append(ids, i.ID())
	}
	slices.Sort(ids)
	return ids
}

func (w *world) ok(more args) bool {
	w.t.Helper()
	return modtest.OK(w.t, w.module, web.With(more)).Get("changed").Bool()
}

// refuses expects a failure before any write.
func (w *world) refuses(more args, message string) {
	w.t.Helper()
	before := w.cloud.Writes()
	modtest.Fails(w.t, w.module, web.With(more), message)
	if w.cloud.Writes() != before {
		w.t.Errorf("%v wrote before it failed", more)
	}
}

func (w *world) expectState(id string, want types.LifecycleState) {
	w.t.Helper()
	if got := w.group.Member(id).LifecycleState; got != want {
		w.t.Errorf("%s is %s, want %s", id, got, want)
	}
}

func (w *world) toStandby(ids ...string) {
	w.t.Helper()
	w.ok(args{"instance_ids": ids, "state": "standby", "decrement_desired_capacity": true})
}

func TestOnlyAStateOrIDsEndStandby(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.toStandby(w.ids[0])
		w.ok(args{"protection": true})
		w.ok(args{"state": "attached"})
		w.expectState(w.ids[0], types.LifecycleStateStandby)
		modtest.Converges(w.t, w.module, web.With(args{"state": "present"}), w.cloud.Writes)
		w.expectState(w.ids[0], types.LifecycleStateInService)
	})
}

func TestBadInputChangesNothing(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		for _, ids := range []any{[]string{}, "", " ", []string{w.ids[0], ""}, w.ids[0] + ",,"} {
			w.refuses(args{"instance_ids": ids, "purge_instances": true}, "needs the instances to keep")
		}
		w.refuses(args{"instance_ids": "web-1", "purge_instances": true}, "not an id")
		w.refuses(args{"instance_ids": nil, "state": "terminated"}, "instance_ids")
		w.refuses(args{"instance_ids": w.ids, "state": "detached", "health": "Healthy"}, "health cannot be set")
		w.refuses(args{"instance_ids": w.outsiders, "state": "standby"}, "is not in the group")
		w.refuses(args{"instance_ids": w.ids, "state": "terminated", "decrement_desired_capacity": true}, "min_size is 1")
		w.refuses(args{"instance_ids": append(w.outsiders, "i-0third")}, "max_size is 5")
		w.refuses(args{"group_name": "wep", "protection": true}, "no such Auto Scaling group")
	})
}

func TestWhatSelectsNothingChangesNothing(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		for _, task := range []args{
			{"instance_ids": []string{}, "health": "Unhealthy"},
			{"instance_ids": "", "state": "terminated"},
			{"instance_ids": w.outsiders, "state": "terminated"},
			{"instance_ids": w.ids, "state": "detached", "group_name": "gone"},
			{"purge_instances": true},
			args{"group_name": "planned", "protection": true}.Check(),
		} {
			if w.ok(task) || w.cloud.Writes() > 0 {
				w.t.Errorf("%v changed something", task)
			}
		}
	})
}

func TestAMistypedIDPurgesNothing(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		modtest.Fails(w.t, w.module, web.With(args{"instance_ids": w.ids[0] + "0", "purge_instances": true}), "running")
		if !slices.Equal(w.members(), w.ids) || len(w.group.Counted()) != 3 {
			w.t.Errorf("the group has %v, want %v", w.members(), w.ids)
		}
	})
}

func TestPurgingWaitsForTheNamedInstancesAndSparesThem(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.toStandby(w.ids[0])
		w.cloud.Before = func(call awstest.Call) error {
			if call.Operation == "TerminateInstanceInAutoScalingGroup" {
				w.expectState(w.outsiders[0], types.LifecycleStateInService)
			}
			return nil
		}
		w.ok(args{"instance_ids": w.outsiders, "purge_instances": true, "decrement_desired_capacity": true, "wait": false})
		w.pass(10 * time.Minute)
		if want := slices.Sorted(slices.Values(w.outsiders)); !slices.Equal(w.members(), want) {
			w.t.Errorf("the group has %v, want %v", w.members(), want)
		}
	})
}

func TestLongListsAreSplit(t *testing.T) {
	inWorld(t, 70, func(w *world) {
		some := web.With(args{"instance_ids": w.ids[:60], "decrement_desired_capacity": true})
		for _, task := range []args{{"protection": true}, {"state": "standby"}, {"state": "present"}, {"state": "detached"}} {
			modtest.Converges(w.t, w.module, some.With(task), w.cloud.Writes)
		}
		if !slices.Equal(w.members(), w.ids[60:]) {
			w.t.Errorf("the group has %d instances, want the other 10", len(w.members()))
		}
	})
}

func TestATransitionIsAwaitedFirst(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		first := args{"instance_ids": w.ids[0], "decrement_desired_capacity": true}
		w.ok(first.With(args{"state": "standby", "wait": false}))
		w.refuses(first.With(args{"state": "present", "wait": false}), "is EnteringStandby, so the task has to wait")
		w.ok(first.With(args{"state": "present"}))
		w.expectState(w.ids[0], types.LifecycleStateInService)
	})
}

func TestAnotherMemberThatIsTerminatingIsNoObstacle(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.ok(args{"instance_ids": w.ids[0], "state": "terminated", "wait": false})
		w.refuses(args{"instance_ids": w.ids[0]}, "is Terminating")
		w.toStandby(w.ids[1])
		w.expectState(w.ids[1], types.LifecycleStateStandby)
	})
}

func TestAWaitFailsAtOnceWhenTheInstanceIsLost(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		time.AfterFunc(10*time.Second, func() {
			w.cloud.Do(func() { w.group.Member(w.outsiders[0]).LifecycleState = types.LifecycleStateTerminating })
		})
		began := time.Now()
		modtest.Fails(w.t, w.module, web.With(args{"instance_ids": w.outsiders}), "is Terminating")
		if waited := time.Since(began); waited > 15*time.Second {
			w.t.Errorf("it waited %v", waited)
		}
	})
}

func TestALostReplyLowersTheCapacityOnce(t *testing.T) {
	for _, lag := range []time.Duration{0, 10 * time.Second} {
		t.Run(fmt.Sprint("reads lag by ", lag), func(t *testing.T) {
			inWorld(t, 4, func(w *world) {
				w.cloud.ReadLag = lag
				w.cloud.After = func(call awstest.Call) error {
					if call.Writes() {
						return awstest.LostReply
					}
					return nil
				}
				w.ok(args{"instance_ids": w.ids[0], "state": "terminated", "decrement_desired_capacity": true})
				if *w.group.DesiredCapacity != 3 || !slices.Equal(w.members(), w.ids[1:]) {
					w.t.Errorf("the desired capacity is %d, with %v", *w.group.DesiredCapacity, w.members())
				}
			})
		})
	}
}

func TestTwoRunsAtOnceMoveAnInstanceOnce(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.cloud.Before = func(call awstest.Call) error {
			if input, entering := call.Input.(*autoscaling.EnterStandbyInput); entering {
				_, _ = w.cloud.EnterStandby(input) // the other run is quicker
			}
			return nil
		}
		w.toStandby(w.ids[0])
		if *w.group.DesiredCapacity != 3 {
			w.t.Errorf("the desired capacity is %d, want 3", *w.group.DesiredCapacity)
		}
	})
}

func TestAnUnhealthyInstanceIsReplacedOnce(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		task := args{"instance_ids": w.ids[0], "health": "Unhealthy"}
		if !w.ok(task) || w.ok(task) {
			w.t.Error("want a change, and then none")
		}
		w.pass(5 * time.Minute)
		if w.ok(task) || !slices.Equal(w.group.Replaced, w.ids[:1]) {
			w.t.Errorf("replaced %v", w.group.Replaced)
		}
	})
}

func TestHealthInTheGracePeriodSaysWhatToDo(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.group.HealthCheckGracePeriod = new(int32(3600))
		task := web.With(args{"instance_ids": w.ids[0], "health": "Unhealthy"})
		modtest.Fails(w.t, w.module, task, "set respect_grace_period to false")
		modtest.Converges(w.t, w.module, task.With(args{"respect_grace_period": false}), w.cloud.Writes)
	})
}

func TestProtectionAndPurgingKeepOutOfARollout(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.group.Tags = []types.TagDescription{{Key: new(rollout.RecordKey), Value: new("v2")}}
		w.refuses(args{"protection": true}, "unfinished replacement")
		w.refuses(args{"instance_ids": w.ids[0], "purge_instances": true}, "unfinished replacement")
	})
}

func TestPurgingWaitsUntilTheBalancersUseTheNamedInstances(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.group.LoadBalancerNames = []string{"front"}
		w.cloud.Balancers["front"] = &asgfake.Balancer{}
		w.pass(5 * time.Minute)
		kept := w.group.Member(w.ids[0])
		w.cloud.Balancers["front"].DisabledZones = []string{*kept.AvailabilityZone}
		task := args{"instance_ids": kept.ID(), "purge_instances": true, "decrement_desired_capacity": true}
		w.refuses(task, "in load balancer front")

		w.cloud.Balancers["front"].DisabledZones = nil
		modtest.Converges(w.t, w.module, web.With(task), w.cloud.Writes)
	})
}

func TestPurgingNeverLeavesTheGroupWithoutService(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.toStandby(w.ids[0])
		w.refuses(args{"instance_ids": w.ids[0], "state": "attached", "purge_instances": true}, "none would be left in service")
		w.refuses(args{"instance_ids": w.ids[1], "health": "Unhealthy", "purge_instances": true}, "every instance")

		w.group.SuspendedProcesses = []types.SuspendedProcess{{ProcessName: new("ReplaceUnhealthy")}}
		w.group.Member(w.ids[1]).HealthStatus = new("Unhealthy")
		w.refuses(args{"instance_ids": w.ids[1], "purge_instances": true}, "Unhealthy")
	})
}

func TestRemovingAnInstanceInStandbyCostsNoOther(t *testing.T) {
	for _, state := range []string{terminated, detached} {
		t.Run(state, func(t *testing.T) {
			inWorld(t, 4, func(w *world) {
				w.toStandby(w.ids[0])
				w.ok(args{"instance_ids": w.ids[:2], "state": state, "decrement_desired_capacity": true})
				w.pass(10 * time.Minute)
				if !slices.Equal(w.members(), w.ids[2:]) {
					w.t.Errorf("the group has %v, want %v", w.members(), w.ids[2:])
				}
			})
		})
	}
}

func TestATerminationWaitsForAnActivityThatBlocksIt(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.group.BusyUntil = time.Now().Add(30 * time.Second)
		w.ok(args{"instance_ids": w.ids[0], "state": "terminated"})
	})
}

func TestAnInstanceThatDiesWhileStartingCountsAsTerminated(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		id := w.outsiders[0]
		w.ok(args{"instance_ids": id, "wait": false})
		time.AfterFunc(5*time.Second, func() {
			w.cloud.Do(func() {
				_, _ = w.cloud.TerminateInstanceInAutoScalingGroup(&autoscaling.TerminateInstanceInAutoScalingGroupInput{
					InstanceId: &id, ShouldDecrementDesiredCapacity: new(true),
				})
			})
		})
		w.ok(args{"instance_ids": id, "state": "terminated", "decrement_desired_capacity": true})
		if *w.group.DesiredCapacity != 3 {
			w.t.Errorf("the desired capacity is %d, want 3", *w.group.DesiredCapacity)
		}
	})
}

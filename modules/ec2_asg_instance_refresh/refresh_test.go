package ec2asginstancerefresh

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	test "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = test.Args

var (
	started   = args{"name": "web", "state": "started"}
	cancelled = args{"name": "web", "state": "cancelled"}
	waiting   = started.With(args{"wait": true})
	skipping  = waiting.With(args{"preferences": "skip_matching=yes"})
)

// world has a group of four on version 1 of a template whose version n has the image ami-n.
type world struct {
	*asgfake.Cloud
	t        *testing.T
	Module   test.Module
	group    *asgfake.Group
	template *asgfake.Template
}

func inWorld(t *testing.T, do func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{Cloud: asgfake.New(), t: t}
		w.template = w.AddTemplate("node", "ami-1", "ami-2", "ami-3")
		_, err := w.CreateAutoScalingGroup(&autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: new("web"), LaunchTemplate: version("1"), MinSize: aws.Int32(4), MaxSize: aws.Int32(6), VPCZoneIdentifier: new("subnet-a"),
		})
		w.equal("error", err, nil)
		w.group = w.Groups["web"]
		w.pass(w.Boot)
		w.Module = w.Bind(Module)
		do(w)
	})
}

func version(v string) *types.LaunchTemplateSpecification {
	return &types.LaunchTemplateSpecification{LaunchTemplateName: new("node"), Version: &v}
}

func toVersion(v any) args {
	return args{"desired_configuration": args{"launch_template": args{"launch_template_name": "node", "version": v}}}
}

func preferring(preferences args) args { return args{"preferences": preferences} }

func (w *world) update(in autoscaling.UpdateAutoScalingGroupInput) {
	in.AutoScalingGroupName = new("web")
	w.Do(func() {
		_, err := w.UpdateAutoScalingGroup(&in)
		w.equal("error of the update", err, nil)
	})
}

func (w *world) setVersion(v string) {
	w.update(autoscaling.UpdateAutoScalingGroupInput{LaunchTemplate: version(v)})
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	w.Advance()
}

func (w *world) ok(a args) gjson.Result {
	w.t.Helper()
	return test.OK(w.t, w.Module, a)
}

func (w *world) fails(a args, want string) gjson.Result {
	w.t.Helper()
	return test.Fails(w.t, w.Module, a, want)
}

func (w *world) converges(a args) gjson.Result {
	w.t.Helper()
	return test.Converges(w.t, w.Module, a, w.Writes)
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) expect(result gjson.Result, want string) {
	w.t.Helper()
	w.equal("changed and status", result.Get("[changed,instance_refreshes.status]").Raw, want)
}

// runs checks the images of the instances that are staying, in the group and its warm pool.
func (w *world) runs(want string) {
	w.t.Helper()
	images := map[string]int{}
	for _, list := range [][]*asgfake.Instance{w.group.Members, w.group.Warm} {
		for _, i := range list {
			if !strings.Contains(string(i.LifecycleState), "Terminating") {
				images[i.Image]++
			}
		}
	}
	w.equal("images", images, "map["+want+"]")
}

func (w *world) deny(operation string) {
	w.Before = func(call awstest.Call) error {
		if call.Operation == operation {
			return awstest.Refusal("AccessDenied", "not authorized")
		}
		return nil
	}
}

func TestRerunJoinsTheRefresh(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setVersion("2")
		w.expect(w.converges(started), `[true,"Pending"]`)
		w.expect(w.fails(waiting.With(args{"wait_timeout": 130}), "is InProgress, 50% done"), `[false,"InProgress"]`)
		w.expect(w.ok(waiting), `[false,"Successful"]`)
		w.runs("ami-2:4")
	})
}

func TestJoiningARefreshFromBeforeTheLastChange(t *testing.T) {
	for _, task := range []args{waiting, skipping} {
		inWorld(t, func(w *world) {
			w.setVersion("2")
			w.ok(started)
			w.pass(100 * time.Second)
			w.setVersion("3")
			w.expect(w.ok(task), `[true,"Successful"]`)
			w.runs("ami-3:4")
		})
	}
}

func TestSourceThatChangesDuringTheWaitFailsTheTask(t *testing.T) {
	for start, change := range map[string]func(*world){
		"2":        func(w *world) { w.setVersion("3") },
		"$Latest":  func(w *world) { w.Do(func() { w.template.Images = append(w.template.Images, "ami-4") }) },
		"$Default": func(w *world) { w.Do(func() { w.template.Default = 3 }) },
	} {
		inWorld(t, func(w *world) {
			w.setVersion(start)
			time.AfterFunc(100*time.Second, func() { change(w) })
			w.expect(w.fails(waiting, "is Successful, but the group is not up to date: these instances do not match version"), `[true,"Successful"]`)
			w.equal("replaced by a rerun", len(w.converges(skipping).Get("diff.before.outdated_instances").Array()), 2)
		})
	}
}

func TestLaggingReadStartsNoSecondRefresh(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setVersion("2")
		w.ReadLag = 260 * time.Second // the refresh takes 246
		w.ok(started)
		w.expect(w.ok(waiting), `[false,"Successful"]`)
	})
}

func TestSkipMatchingSeesTheWarmPool(t *testing.T) {
	inWorld(t, func(w *world) {
		_, err := w.PutWarmPool(&autoscaling.PutWarmPoolInput{AutoScalingGroupName: new("web")})
		w.equal("error", err, nil)
		w.pass(w.Boot)
		w.equal("changed", w.ok(skipping).Get("changed"), false)
		w.group.Warm[0].LaunchTemplate = version("0")
		w.group.Warm[0].LaunchTemplate.LaunchTemplateId = &w.template.ID
		w.equal("outdated", w.converges(skipping).Get("diff.before.outdated_instances.#"), 1)
		w.setVersion("2")
		w.converges(skipping)
		w.runs("ami-2:6")
	})
}

func TestProtectedAndStandbyInstances(t *testing.T) {
	held := func(do func(w *world)) {
		inWorld(t, func(w *world) {
			w.group.Members[0].ProtectedFromScaleIn = new(true)
			w.group.Members[1].LifecycleState = types.LifecycleStateStandby
			w.pass(w.Boot)
			w.setVersion("2")
			do(w)
		})
	}
	ignore := preferring(args{"skip_matching": true, "scale_in_protected_instances": "Ignore", "standby_instances": "Ignore"})
	replace := preferring(args{"skip_matching": true, "scale_in_protected_instances": "Refresh", "standby_instances": "Terminate"})
	held(func(w *world) {
		w.fails(waiting, "is protected from scale in or in Standby")
	})
	held(func(w *world) {
		warning := w.converges(waiting.With(ignore)).Get("warnings.0").Str
		w.equal("warned of", strings.Count(warning, "i-"), 2)
		w.runs("ami-1:2 ami-2:3")
	})
	held(func(w *world) {
		w.ok(started.With(ignore))
		w.expect(w.ok(waiting.With(replace)), `[true,"Successful"]`)
		w.runs("ami-2:4")
	})
}

func TestDesiredConfiguration(t *testing.T) {
	inWorld(t, func(w *world) {
		diff := w.converges(skipping.With(toVersion(2))).Get("diff")
		w.equal("diff", diff.Get("[before.desired_configuration.launch_template.version,after.desired_configuration.launch_template.version]"), `["1","2"]`)
		w.equal("version", *w.group.LaunchTemplate.Version, "2")
		w.runs("ami-2:4")

		w.converges(skipping.With(args{"desired_configuration": args{"launch_template": args{"version": "latest"}}}))
		w.converges(skipping.With(toVersion(3))) // no instance is outdated, but the group must be pinned
		w.equal("version and launches", []any{*w.group.LaunchTemplate.Version, w.group.Launched}, "[3 12]")
	})
}

func TestDesiredConfigurationLeavesTheRestAlone(t *testing.T) {
	withTypes := func(overrides ...args) args { return withPolicy(args{"launch_template": args{"overrides": overrides}}) }
	inWorld(t, func(w *world) {
		w.converges(withTypes(args{"instance_type": "m5.large", "weighted_capacity": 1}, args{"instance_type": "m6i.large", "weighted_capacity": 1}))
		w.converges(withPolicy(args{"instances_distribution": args{"spot_allocation_strategy": "capacity-optimized", "spot_max_price": ""}}))
		w.converges(skipping.With(toVersion(2)))
		w.fails(withTypes(args{"instance_type": "m5.large"}, args{"instance_type": "c5.large"}), "lacks a weight for c5.large")
		w.fails(withPolicy(args{"instances_distribution": args{"spot_instance_pools": 3}}), "needs the spot_allocation_strategy lowest-price")
		w.equal("outdated by type", w.converges(withTypes(args{"instance_type": "m6i.large"})).Get("diff.before.outdated_instances.#"), 4)

		policy := w.group.MixedInstancesPolicy
		w.equal("kept", []string{
			*policy.LaunchTemplate.LaunchTemplateSpecification.Version, *policy.LaunchTemplate.Overrides[0].WeightedCapacity, *policy.InstancesDistribution.SpotAllocationStrategy,
		}, "[2 1 capacity-optimized]")
	})
}

func TestRefreshTowardsAnotherConfigurationIsNotJoined(t *testing.T) {
	inWorld(t, func(w *world) {
		w.converges(started.With(toVersion(2)))
		w.expect(w.fails(started.With(toVersion(3)), "with another configuration"), `[false]`)
		w.expect(w.ok(skipping.With(toVersion(3))), `[true,"Successful"]`)
		w.runs("ami-3:4")
	})
}

func TestFailureGivesTheReason(t *testing.T) {
	for status, rollsBack := range map[string]bool{"Failed": false, "RollbackSuccessful": true} {
		inWorld(t, func(w *world) {
			w.template.Images[1] = asgfake.ImageStuck
			task := waiting.With(toVersion(2)).With(args{"wait_timeout": 7200}).With(preferring(args{"auto_rollback": rollsBack}))
			w.expect(w.fails(task, "is "+status+": Instances failed to pass health checks"), `[true,"`+status+`"]`)
			w.equal("version", *w.group.LaunchTemplate.Version, "1")
			w.equal("all serve", w.Healthy(w.group) == 4, rollsBack)
		})
	}
}

func TestAlarmDuringTheBakeTimeRollsBack(t *testing.T) {
	inWorld(t, func(w *world) {
		time.AfterFunc(90*time.Minute, func() { w.Do(func() { w.InAlarm = []string{"errors"} }) })
		preferences := args{"auto_rollback": true, "bake_time": 7200, "alarm_specification": args{"alarms": "latency, errors"}}
		w.fails(waiting.With(toVersion(2)).With(preferring(preferences)), "is RollbackSuccessful: The alarm errors")
		w.runs("ami-1:4")
	})
}

func TestCheckpoints(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setVersion("2")
		result := w.ok(waiting.With(preferring(args{"checkpoint_percentages": []int{25}})))
		w.equal("warned of", strings.Count(result.Get("warnings.0").Str, "i-"), 3)
		w.runs("ami-1:3 ami-2:1")

		start := time.Now()
		w.converges(waiting.With(preferring(args{"checkpoint_percentages": "30, 60, 100", "skip_matching": true})))
		w.equal("hours, which are more than wait_timeout", int(time.Since(start).Hours()), 2)
	})
}

func TestMaintenancePolicyIsNotOverridden(t *testing.T) {
	for _, c := range []struct {
		policy      bool
		preferences args
		want        string
	}{
		{false, args{"instance_warmup": 5}, "[90]"},
		{false, args{"max_healthy_percentage": 150}, "[90,150]"},
		{true, args{"instance_warmup": 5}, "[100,120]"},
		{true, args{"max_healthy_percentage": 200}, "[100,200]"},
		{true, args{"min_healthy_percentage": 50}, "[50,120]"},
	} {
		inWorld(t, func(w *world) {
			if c.policy {
				w.group.InstanceMaintenancePolicy = &types.InstanceMaintenancePolicy{MinHealthyPercentage: aws.Int32(100), MaxHealthyPercentage: aws.Int32(120)}
			}
			result := w.converges(started.With(preferring(c.preferences)))
			w.equal("range", result.Get("instance_refreshes.preferences.[min_healthy_percentage,max_healthy_percentage]"), c.want)
		})
	}
}

func TestCancel(t *testing.T) {
	inWorld(t, func(w *world) {
		w.expect(w.ok(cancelled), `[false]`)
		w.ok(started)
		w.expect(w.converges(cancelled), `[true,"Cancelling"]`)
		w.expect(w.ok(started), `[true,"Pending"]`)
		w.expect(w.converges(cancelled.With(args{"wait": true})), `[true,"Cancelled"]`)
	})
}

func TestLostReplyStartsOneRefresh(t *testing.T) {
	inWorld(t, func(w *world) {
		w.After = func(call awstest.Call) error {
			if call.Writes() {
				return &smithyhttp.RequestSendError{Err: io.ErrUnexpectedEOF}
			}
			return nil
		}
		w.expect(w.ok(waiting), `[true,"Successful"]`)
		w.equal("writes", w.Writes(), 1)
	})
}

func TestOutageAfterTheStartIsWaitedOut(t *testing.T) {
	for _, trouble := range []error{awstest.Unreachable, awstest.Refusal("Throttling", "Rate exceeded")} {
		for _, operation := range []string{"StartInstanceRefresh", "DescribeInstanceRefreshes", "DescribeAutoScalingGroups"} {
			inWorld(t, func(w *world) {
				w.setVersion("$Latest")
				w.After = func(call awstest.Call) error {
					if call.Operation == operation && w.Writes() > 0 {
						w.Outage(10*time.Minute, trouble)
						w.After = nil
					}
					return nil
				}
				w.expect(w.ok(waiting), `[true,"Successful"]`)
			})
		}
	}
}

func TestTwoRunsThatStartAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		// Both runs make their plan before either starts a refresh.
		var planned, runs sync.WaitGroup
		planned.Add(2)
		results := make([]gjson.Result, 2)
		for n := range results {
			m, meet := Module, sync.OnceFunc(func() {
				planned.Done()
				planned.Wait()
			})
			m.Plan = func(ctx context.Context, p params) (*plan, error) {
				defer meet()
				return planRefresh(ctx, w.Config(), p)
			}
			runs.Go(func() { results[n] = test.Run(w.t.Context(), w.t, m, waiting.With(toVersion(2))) })
		}
		runs.Wait()
		for _, result := range results {
			w.equal("outcome", result.Get("[msg,instance_refreshes.status]"), `["Successful"]`)
		}
		w.equal("only one changed", results[0].Get("changed").Bool() != results[1].Get("changed").Bool(), true)
		w.equal("attempts and refreshes", []int{w.Writes(), len(w.group.Refreshes)}, "[2 1]")
	})
}

func TestMissingPermissionToResolveTheVersion(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setVersion("$Latest")
		w.deny("DescribeLaunchTemplates")
		w.expect(w.fails(waiting, "ec2:DescribeLaunchTemplates"), `[false]`)
		w.expect(w.ok(skipping.With(args{"wait": false})), `[true,"Pending"]`)
	})
}

func TestPlainStartReadsNoGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ok(started.With(preferring(args{"instance_warmup": 5})))
		w.equal("calls", len(w.Calls), 3)
	})
}

func TestCheckModeCanFollowPretendedTasks(t *testing.T) {
	inWorld(t, func(w *world) {
		task := skipping.With(args{"desired_configuration": args{"launch_template": args{"launch_template_name": "later"}}})
		w.expect(w.ok(task.Check()), `[true,"Pending"]`)
		w.expect(w.ok(task.With(args{"name": "later"}).Check()), `[true,"Pending"]`)
	})
}

func TestBadInputChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setVersion("$Default")
		for want, task := range map[string]args{
			"name is empty":                          {"name": ""},
			"preferences cannot be given with state": cancelled.With(preferring(args{})),
			"desired_configuration cannot be given":  cancelled.With(toVersion(2)),
			"must be at most 100":                    {"preferences": "min_healthy_percentage=101"},
			"min_healthy_percentage, which is 50":    {"preferences": "min_healthy_percentage=50 max_healthy_percentage=200"},
			"min_healthy_percentage, which is 90":    {"preferences": "max_healthy_percentage=200"},
			"needs desired_configuration":            {"preferences": "auto_rollback=yes"},
			"cannot go back to version $Default":     toVersion(2).With(args{"preferences": "auto_rollback=yes"}),
			"needs checkpoint_percentages":           {"preferences": "checkpoint_delay=5"},
			"which [50 50] does not":                 preferring(args{"checkpoint_percentages": []int{50, 50}}),
			"which [0 100] does not":                 preferring(args{"checkpoint_percentages": []int{0, 100}}),
			"which [101] does not":                   preferring(args{"checkpoint_percentages": []int{101}}),
			"at most 10 alarms":                      preferring(args{"alarm_specification": args{"alarms": "a,b,c,d,e,f,g,h,i,j,k"}}),
			"holds an empty item":                    preferring(args{"alarm_specification": args{"alarms": []string{" "}}}),
			"or mixed_instances_policy, not both":    {"desired_configuration": args{"launch_template": "version=2", "mixed_instances_policy": args{"instances_distribution": "spot_instance_pools=3"}}},
			`or $Default, not "newest"`:              toVersion("newest"),
			`or $Default, not ""`:                    toVersion(""),
		} {
			w.fails(started.With(task), want)
		}
		w.equal("writes", w.Writes(), 0)
		w.fails(started.With(args{"name": "typo"}), "name not found - typo")
	})
}

func TestEmptyDictionariesAreOmitted(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, empty := range []args{{}, {"launch_template": args{}}, {"mixed_instances_policy": args{"instances_distribution": args{}}}} {
			task := args{"desired_configuration": empty, "preferences": args{"skip_matching": true, "alarm_specification": args{}}}
			w.equal("changed", w.ok(waiting.With(task)).Get("changed"), false)
		}
		desired := args{"launch_template": args{"version": 2}, "mixed_instances_policy": args{"launch_template": args{}}}
		w.converges(skipping.With(args{"desired_configuration": desired}))
		w.equal("has a mixed instances policy", w.group.MixedInstancesPolicy != nil, false)
	})
}

func TestAResultCanBeFedBack(t *testing.T) {
	inWorld(t, func(w *world) {
		refresh := w.ok(skipping.With(toVersion(2))).Get("instance_refreshes")
		task := args{"desired_configuration": refresh.Get("desired_configuration").Value(), "preferences": refresh.Get("preferences").Value()}
		w.equal("changed", w.ok(waiting.With(task)).Get("changed"), false)
	})
}

func TestARollbackIsNoRefreshToJoin(t *testing.T) {
	inWorld(t, func(w *world) {
		task := started.With(toVersion(2)).With(preferring(args{"auto_rollback": true, "alarm_specification": args{"alarms": "errors"}}))
		w.ok(task)
		w.pass(150 * time.Second)
		w.Do(func() { w.InAlarm = []string{"errors"} })
		w.pass(time.Second)
		w.fails(task, "is RollbackInProgress: The alarm errors")
	})
}

func TestALaggingReadDoesNotDropTheDesiredConfiguration(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ReadLag = 10 * time.Second
		_, err := autoscaling.NewFromConfig(w.Config()).CreateAutoScalingGroup(w.t.Context(), &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: new("young"), LaunchTemplate: version("1"), MinSize: aws.Int32(1), MaxSize: aws.Int32(1), VPCZoneIdentifier: new("subnet-a"),
		})
		w.equal("error", err, nil)
		result := w.ok(started.With(toVersion(2)).With(args{"name": "young"}))
		w.equal("version", result.Get("instance_refreshes.desired_configuration.launch_template.version"), "2")
		w.fails(started.With(toVersion(2)).With(args{"name": "typo"}), "there is no such group")
	})
}

func withPolicy(policy args) args {
	return skipping.With(args{"desired_configuration": args{"mixed_instances_policy": policy}})
}

func TestNewWeightsCostNoInstance(t *testing.T) {
	only := func(override args) args {
		return withPolicy(args{"launch_template": args{"overrides": []args{override}}})
	}
	inWorld(t, func(w *world) {
		w.ok(only(args{"instance_type": "m6i.xlarge"}))
		before := w.Writes()
		w.fails(only(args{"instance_type": "m6i.xlarge", "weighted_capacity": 4}), "changes the weights of running instances")
		w.equal("writes", w.Writes(), before)
	})
}

func TestALiveDistribution(t *testing.T) {
	shares := func(settings args) args { return withPolicy(args{"instances_distribution": settings}) }
	inWorld(t, func(w *world) {
		optimized := shares(args{"spot_allocation_strategy": "capacity-optimized"})
		w.ok(optimized)
		live := w.group.MixedInstancesPolicy.InstancesDistribution
		live.SpotInstancePools = aws.Int32(2) // left over from another strategy
		w.equal("changed", w.ok(optimized).Get("changed"), false)

		w.group.MixedInstancesPolicy.InstancesDistribution.DistributionSegments = make([]types.DistributionSegment, 1)
		w.converges(shares(args{"on_demand_base_capacity": 2}))
	})
}

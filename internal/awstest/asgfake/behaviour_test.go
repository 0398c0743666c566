package asgfake

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

type update = as.UpdateAutoScalingGroupInput

func TestPollingChangesNothing(t *testing.T) {
	history := func(interval time.Duration) (events []string) {
		inWorld(t, func(w *world) {
			w.LaunchDelay = 700 * time.Millisecond
			w.ok(w.hook(terminating, 45))
			w.ok(w.api.PutWarmPool(w.t.Context(), &as.PutWarmPoolInput{AutoScalingGroupName: web}))
			w.update(update{LaunchTemplate: version("3"), HealthCheckType: new("ELB,EBS"), VPCZoneIdentifier: new("a,b,c"), DesiredCapacity: aws.Int32(5)})
			w.ok(w.api.StartInstanceRefresh(w.t.Context(), &as.StartInstanceRefreshInput{AutoScalingGroupName: web}))
			for range 90 * time.Minute / interval {
				w.pass(interval)
			}
			for _, a := range w.g.Activities {
				events = append(events, fmt.Sprint(*a.StartTime, *a.Description, *a.Details, a.StatusCode, a.EndTime))
			}
		})
		return events
	}
	if rare, often := history(90*time.Minute), history(300*time.Millisecond); len(rare) < 50 || !slices.Equal(rare, often) {
		t.Errorf("%d events without polling differ from %d with it", len(rare), len(often))
	}
}

func TestOnlyTheELBCheckReplacesASickInstance(t *testing.T) {
	for check, replaced := range map[string]int{"EC2": 0, "EBS,ELB": 5} {
		inWorld(t, func(w *world) {
			w.update(update{LaunchTemplate: version("3"), HealthCheckType: &check, DesiredCapacity: aws.Int32(5)})
			w.pass(10 * time.Minute) // each takes a minute to boot, and has a minute's grace
			w.equal("replaced", len(w.g.Replaced), replaced)
			w.equal("serving", w.Healthy(w.g), 4)
		})
	}
}

func TestBalancersThatMisbehave(t *testing.T) {
	for _, c := range []struct {
		balancer Balancer
		states   string
		serving  int
	}{
		{Balancer{}, "map[healthy:3 unhealthy:1]", 3},
		{Balancer{NoListener: true}, "map[unused:4]", 4},
		{Balancer{NoHealthChecks: true}, "map[unavailable:4]", 4},
		{Balancer{Deleted: true}, "map[TargetGroupNotFound:1]", 4},
		{Balancer{FailsAll: true}, "map[unhealthy:4]", 0},
		{Balancer{DisabledZones: zones[:1]}, "map[healthy:1 unhealthy:1 unused:2]", 1},
	} {
		inWorld(t, func(w *world) {
			w.Balancers[blue] = &c.balancer
			where(w.g.Members, func(i *Instance) bool { return *i.AvailabilityZone == zones[1] })[0].Sick = true
			w.equal("targets", w.targetStates(blue), c.states)
			w.equal("serving", w.Healthy(w.g), c.serving)
		})
	}
}

func TestSwappingTargetGroups(t *testing.T) {
	inWorld(t, func(w *world) {
		look := func() string {
			out, err := w.api.DescribeLoadBalancerTargetGroups(w.t.Context(), &as.DescribeLoadBalancerTargetGroupsInput{AutoScalingGroupName: web})
			w.ok(out, err)
			return fmt.Sprintln(*out.LoadBalancerTargetGroups[1].State, w.targetStates(green), w.ServesIn(green, w.g, w.g.Members[0]), w.Healthy(w.g))
		}
		w.Balancers[green] = &Balancer{AttachDelay: time.Minute}
		w.update(update{HealthCheckType: new("ELB")})
		w.ok(w.api.AttachLoadBalancerTargetGroups(w.t.Context(), &as.AttachLoadBalancerTargetGroupsInput{AutoScalingGroupName: web, TargetGroupARNs: []string{green}}))
		for _, want := range []string{"Adding map[] false 4", "Added map[initial:4] false 4", "InService map[healthy:4] true 4"} {
			w.equal("green", look(), want+"\n")
			w.pass(30 * time.Second)
		}
		w.ok(w.api.DetachLoadBalancerTargetGroups(w.t.Context(), &as.DetachLoadBalancerTargetGroupsInput{AutoScalingGroupName: web, TargetGroupARNs: []string{blue}}))
		w.equal("blue", w.targetStates(blue), "map[draining:4]")
		w.pass(w.Drain)
		w.equal("blue", w.targetStates(blue), "map[]")
	})
}

func TestLaunchHook(t *testing.T) {
	for handler, want := range map[time.Duration]string{0: "Terminating Cancelled", 90 * time.Second: "InService Successful"} {
		inWorld(t, func(w *world) {
			w.HookTime, w.RefusesPendingWait = handler, true
			w.equal("a short timeout", code(w.hook(launching, 29)), "ValidationError")
			w.ok(w.hook(launching, 100))
			w.resize(5)
			w.pass(w.Boot)
			i := w.g.Members[4]
			w.equal("state", i.LifecycleState, "Pending:Wait")
			w.equal("terminating it", code(w.remove(i, true)), "ScalingActivityInProgress")
			w.pass(100 * time.Second)
			w.equal("outcome", fmt.Sprintf("%s %s", i.LifecycleState, w.g.Activities[4].StatusCode), want)
		})
	}
}

func TestTerminationHookRetentionAndForcedDelete(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ok(w.hook(terminating, 100))
		w.update(update{InstanceLifecyclePolicy: &types.InstanceLifecyclePolicy{RetentionTriggers: &types.RetentionTriggers{TerminateHookAbandon: "retain"}}})
		i := w.g.Members[0]
		w.ok(w.remove(i, true))
		w.equal("targets", w.targetStates(blue), "map[draining:1 healthy:3]")
		w.pass(w.Drain)
		w.equal("after draining", i.LifecycleState, "Terminating:Wait")
		w.pass(time.Hour)
		w.equal("after the timeout", i.LifecycleState, "Terminating:Retained")

		w.ok(w.api.DeleteAutoScalingGroup(w.t.Context(), &as.DeleteAutoScalingGroupInput{AutoScalingGroupName: web, ForceDelete: new(true)}))
		w.pass(w.Drain)
		w.equal("skipped hooks", len(w.SkippedHooks), 3)
		w.ok(w.api.CreateAutoScalingGroup(w.t.Context(), newGroup()))
		w.equal("same ARN", *w.Groups["web"].AutoScalingGroupARN == *w.g.AutoScalingGroupARN, false)
	})
}

func TestWarmPool(t *testing.T) {
	inWorld(t, func(w *world) {
		reuse := &types.InstanceReusePolicy{ReuseOnScaleIn: new(true)}
		w.ok(w.api.PutWarmPool(w.t.Context(), &as.PutWarmPoolInput{AutoScalingGroupName: web, MinSize: aws.Int32(2), InstanceReusePolicy: reuse}))
		w.update(update{LaunchTemplate: version("2")})
		w.pass(w.Boot)
		w.equal("terminating a warm instance", code(w.remove(w.g.Warm[0], false)), "ValidationError")
		w.resize(5)
		w.equal("group", images(w.g.Members), "map[ami-1:5]")
		w.equal("pool", images(w.g.Warm), "map[ami-1:1 ami-2:1]")
		w.pass(w.Boot)
		w.resize(2)
		w.pass(w.Boot)
		w.equal("pool after a scale-in", images(w.g.Warm), "map[ami-1:3 ami-2:1]")

		w.equal("plain delete", code(w.api.DeleteWarmPool(w.t.Context(), &as.DeleteWarmPoolInput{AutoScalingGroupName: web})), "ResourceInUse")
		w.ok(w.api.DeleteWarmPool(w.t.Context(), &as.DeleteWarmPoolInput{AutoScalingGroupName: web, ForceDelete: new(true)}))
		w.pass(w.Drain)
		w.equal("pool is gone", w.g.WarmPoolConfiguration == nil, true)
	})
}

func TestRebalancingLaunchesFirst(t *testing.T) {
	for process, taken := range map[string]int{"ScheduledActions": 1, "AZRebalance": 0} {
		inWorld(t, func(w *world) {
			w.ok(w.api.SuspendProcesses(w.t.Context(), &as.SuspendProcessesInput{AutoScalingGroupName: web, ScalingProcesses: []string{process}}))
			for _, i := range where(w.g.Members, func(i *Instance) bool { return *i.AvailabilityZone == zones[0] }) {
				w.ok(w.remove(i, true))
			}
			w.Watch = func(g *Group) { w.equal("two in service", capacityOf(g.Members, (*Instance).healthy), 2) }
			w.pass(10 * time.Minute)
			w.equal("taken", len(w.g.Rebalanced), taken)
			w.equal("unbalanced", w.g.Unbalanced(), taken == 0)
		})
	}
}

func TestSeedBreaksTiesAndScaleInTakesOutdatedInstances(t *testing.T) {
	chosen := map[string]bool{}
	for seed := range uint64(8) {
		inWorld(t, func(w *world) {
			w.Seed = seed
			w.update(update{LaunchTemplate: version("2"), DesiredCapacity: aws.Int32(6)})
			chosen[*w.g.Members[4].AvailabilityZone] = true
			w.resize(2)
			w.equal("left", images(w.g.Counted()), "map[ami-2:2]")
		})
	}
	if len(chosen) != 2 {
		t.Errorf("every seed chose %v", chosen)
	}
}

func TestFailedLaunchesAreTriedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		heals := time.Now().Add(time.Minute)
		w.FailLaunch = func(_ *Group, zone string) (types.ScalingActivityStatusCode, string) {
			if w.Now().Before(heals) {
				return "Failed", "Authentication Failure"
			}
			if zone == zones[0] {
				return "Cancelled", "The requested configuration is currently not supported"
			}
			return "", ""
		}
		w.resize(6)
		w.pass(10 * time.Minute)
		w.equal("first reason", *w.g.Activities[4].StatusMessage, "Authentication Failure")
		w.equal("zones", w.g.perZone(), "map[us-east-1a:2 us-east-1b:4]")

		w.Templates[0].Deleted = []int{1}
		w.ok(w.remove(w.g.Members[0], false))
		w.pass(10 * time.Minute)
		w.equal("serving, with the version deleted", w.Healthy(w.g), 5)
	})
}

func TestDecrements(t *testing.T) {
	for byOne, want := range map[bool]int{false: 2, true: 5} {
		inWorld(t, func(w *world) {
			w.DecrementsByOne = byOne
			w.resize(6)
			w.pass(w.Boot)
			i := w.g.Members[0]
			ids := []string{i.ID()}
			w.ok(w.api.EnterStandby(w.t.Context(), &as.EnterStandbyInput{AutoScalingGroupName: web, InstanceIds: ids, ShouldDecrementDesiredCapacity: new(false)}))
			w.pass(w.Drain)
			i.WeightedCapacity = new("4")
			w.ok(w.api.DetachInstances(w.t.Context(), &as.DetachInstancesInput{AutoScalingGroupName: web, InstanceIds: ids, ShouldDecrementDesiredCapacity: new(true)}))
			w.equal("desired", *w.g.DesiredCapacity, want)
		})
	}
}

func TestRefusedUpdates(t *testing.T) {
	inWorld(t, func(w *world) {
		someWeights := &types.LaunchTemplate{LaunchTemplateSpecification: version("1"), Overrides: []types.LaunchTemplateOverrides{{WeightedCapacity: new("2")}, {}}}
		for what, in := range map[string]update{
			"check type":    {HealthCheckType: new("ELB, EBS")},
			"half a policy": {InstanceMaintenancePolicy: &types.InstanceMaintenancePolicy{MinHealthyPercentage: aws.Int32(90)}},
			"a wide policy": {InstanceMaintenancePolicy: &types.InstanceMaintenancePolicy{MinHealthyPercentage: aws.Int32(9), MaxHealthyPercentage: aws.Int32(110)}},
			"some weights":  {MixedInstancesPolicy: &types.MixedInstancesPolicy{LaunchTemplate: someWeights}},
		} {
			in.AutoScalingGroupName = web
			w.equal(what, code(w.api.UpdateAutoScalingGroup(w.t.Context(), &in)), "ValidationError")
		}
	})
}

func TestTags(t *testing.T) {
	inWorld(t, func(w *world) {
		var tags []types.Tag
		for n := range 26 {
			tags = append(tags, types.Tag{ResourceId: web, Key: new(fmt.Sprint(n)), Value: new("v"), PropagateAtLaunch: new(true)})
		}
		w.equal("26 tags", code(w.api.CreateOrUpdateTags(w.t.Context(), &as.CreateOrUpdateTagsInput{Tags: tags})), "ValidationError")
		w.ok(w.api.CreateOrUpdateTags(w.t.Context(), &as.CreateOrUpdateTagsInput{Tags: tags[:3]}))
		w.ok(w.api.DeleteTags(w.t.Context(), &as.DeleteTagsInput{Tags: []types.Tag{
			{ResourceId: web, Key: new("0")}, {ResourceId: web, Key: new("1"), Value: new("v")}, {ResourceId: web, Key: new("2"), Value: new("other")},
		}}))
		w.equal("left", fmt.Sprint(len(w.g.Tags), " ", *w.g.Tags[0].Key), "1 2")
	})
}

func TestOutageMeetsEveryActor(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Calls = nil
		w.Outage(time.Minute, awstest.Unreachable)
		var actors sync.WaitGroup
		for _, actor := range []string{"a", "b"} {
			actors.Go(func() {
				api := as.NewFromConfig(w.ConfigFor(actor))
				_, err := api.DescribeAutoScalingGroups(w.t.Context(), nil)
				w.equal("a passing error", awsx.IsPassing(err), true)
				time.Sleep(time.Minute)
				_, err = api.DescribeAutoScalingGroups(w.t.Context(), nil)
				w.equal("error afterwards", err, nil)
			})
		}
		w.Do(func() { w.g.DesiredCapacity = aws.Int32(5) })
		actors.Wait()
		w.equal("different actors", len(w.Calls) == 2 && w.Calls[0].Actor != w.Calls[1].Actor, true)
		w.equal("in service", capacityOf(w.g.Members, (*Instance).healthy), 5)
	})
}

func TestRefreshKeepsToItsBounds(t *testing.T) {
	for _, c := range []struct {
		preferences types.RefreshPreferences
		least, most int32
	}{
		{types.RefreshPreferences{}, 3, 4},
		{types.RefreshPreferences{MinHealthyPercentage: aws.Int32(50)}, 2, 4},
		{types.RefreshPreferences{MinHealthyPercentage: aws.Int32(100), MaxHealthyPercentage: aws.Int32(100)}, 4, 5},
		{types.RefreshPreferences{MinHealthyPercentage: aws.Int32(100), MaxHealthyPercentage: aws.Int32(150)}, 4, 6},
	} {
		inWorld(t, func(w *world) {
			least, most := int32(4), int32(4)
			w.Watch = func(g *Group) { least, most = min(least, w.Healthy(g)), max(most, g.capacity()) }
			desired := &types.DesiredConfiguration{LaunchTemplate: version("2")}
			w.ok(w.api.StartInstanceRefresh(w.t.Context(), &as.StartInstanceRefreshInput{AutoScalingGroupName: web, Preferences: &c.preferences, DesiredConfiguration: desired}))
			w.pass(time.Hour)
			w.equal("bounds", []int32{least, most}, []int32{c.least, c.most})
			w.equal("outcome", []any{w.g.Refreshes[0].Status, *w.g.LaunchTemplate.Version, images(w.g.Members), w.g.Launched}, "[Successful 2 map[ami-2:4] 8]")
		})
	}
}

func TestHTTP(t *testing.T) {
	cloud := New()
	cloud.AddTemplate("node", "ami-1")
	server := httptest.NewServer(cloud)
	defer server.Close()
	w := &world{Cloud: cloud, t: t}
	w.api = as.New(as.Options{Region: "us-east-1", BaseEndpoint: &server.URL, RetryMaxAttempts: 1})

	in := newGroup()
	in.LifecycleHookSpecificationList = []types.LifecycleHookSpecification{{LifecycleHookName: new("drain"), LifecycleTransition: new(terminating)}}
	w.ok(w.api.CreateAutoScalingGroup(t.Context(), in))
	hooks, err := w.api.DescribeLifecycleHooks(t.Context(), &as.DescribeLifecycleHooksInput{AutoScalingGroupName: web})
	w.ok(hooks, err)
	w.equal("defaults", []any{*hooks.LifecycleHooks[0].DefaultResult, *hooks.LifecycleHooks[0].HeartbeatTimeout}, "[ABANDON 3600]")

	w.ok(w.api.PutWarmPool(t.Context(), &as.PutWarmPoolInput{AutoScalingGroupName: web, MaxGroupPreparedCapacity: aws.Int32(55)}))
	pool, err := w.api.DescribeWarmPool(t.Context(), &as.DescribeWarmPoolInput{AutoScalingGroupName: web})
	w.ok(pool, err)
	w.equal("first page", []any{len(pool.Instances), pool.NextToken != nil, pool.Instances[0].LifecycleState}, "[50 true Warmed:Pending]")

	cloud.Outage(time.Minute, awstest.Unreachable)
	_, err = w.api.DescribeAutoScalingGroups(t.Context(), nil)
	w.equal("the connection drops", strings.Contains(fmt.Sprint(err), "request send failed"), true)
}

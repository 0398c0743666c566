package asgfake

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

const (
	blue  = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/blue/01"
	green = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/green/01"
)

var web = new("web")

// world has a group "web" of four instances in two zones and the target group
// blue, on version 1 of a template. Version 2 is good, and version 3 sick.
type world struct {
	*Cloud
	t   *testing.T
	api *as.Client
	g   *Group
}

func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{Cloud: New(), t: t}
		w.api = as.NewFromConfig(w.Config())
		w.Warm = 20 * time.Second
		w.AddTemplate("node", "ami-1", "ami-2", ImageSick)
		w.ok(w.api.CreateAutoScalingGroup(t.Context(), newGroup()))
		w.g = w.Groups["web"]
		w.pass(5 * time.Minute)
		test(w)
	})
}

func newGroup() *as.CreateAutoScalingGroupInput {
	return &as.CreateAutoScalingGroupInput{
		AutoScalingGroupName: web, LaunchTemplate: version("1"), VPCZoneIdentifier: new("subnet-a,subnet-b"), TargetGroupARNs: []string{blue},
		MinSize: aws.Int32(0), DesiredCapacity: aws.Int32(4), MaxSize: aws.Int32(6), HealthCheckGracePeriod: aws.Int32(59),
	}
}

func version(v string) *types.LaunchTemplateSpecification {
	return &types.LaunchTemplateSpecification{LaunchTemplateName: new("node"), Version: &v}
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	w.Advance()
}

func (w *world) ok(_ any, err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func code(_ any, err error) string { return awsx.Code(err) }

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) update(in as.UpdateAutoScalingGroupInput) {
	w.t.Helper()
	in.AutoScalingGroupName = web
	w.ok(w.api.UpdateAutoScalingGroup(w.t.Context(), &in))
}

func (w *world) resize(desired int32) {
	w.t.Helper()
	w.ok(w.api.SetDesiredCapacity(w.t.Context(), &as.SetDesiredCapacityInput{AutoScalingGroupName: web, DesiredCapacity: &desired}))
}

func (w *world) remove(i *Instance, decrement bool) (any, error) {
	in := &as.TerminateInstanceInAutoScalingGroupInput{InstanceId: i.InstanceId, ShouldDecrementDesiredCapacity: &decrement}
	return w.api.TerminateInstanceInAutoScalingGroup(w.t.Context(), in)
}

func (w *world) hook(transition string, timeout int32) (any, error) {
	in := &as.PutLifecycleHookInput{AutoScalingGroupName: web, LifecycleHookName: new("hook"), LifecycleTransition: &transition, HeartbeatTimeout: &timeout}
	return w.api.PutLifecycleHook(w.t.Context(), in)
}

// targetStates counts the targets in each state.
func (w *world) targetStates(arn string) map[string]int {
	out, err := elbv2.NewFromConfig(w.Config()).DescribeTargetHealth(w.t.Context(), &elbv2.DescribeTargetHealthInput{TargetGroupArn: &arn})
	if err != nil {
		return map[string]int{awsx.Code(err): 1}
	}
	states := map[string]int{}
	for _, target := range out.TargetHealthDescriptions {
		states[string(target.TargetHealth.State)]++
	}
	return states
}

func images(instances []*Instance) map[string]int {
	counts := map[string]int{}
	for _, i := range instances {
		counts[i.Image]++
	}
	return counts
}

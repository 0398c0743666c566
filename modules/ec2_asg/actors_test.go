package ec2asg

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go/middleware"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// This file holds what others do to a group during a rollout, and what the fake knows to be true.

var (
	replaceAll = args{"launch_config_name": "new", "replace_all_instances": true}
	frontEnd   = fmt.Sprintf(targetGroup, 0)
	balanced   = args{"target_group_arns": frontEnd}
)

// meanwhile changes the account after a delay, while the test's task runs. The result waits until that is done.
func (w *world) meanwhile(delay time.Duration, do func()) (wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		time.Sleep(delay)
		w.Do(do)
	}()
	return func() { <-done }
}

// otherTask runs a task as the actor "other" after a delay. The result waits for its result.
func (w *world) otherTask(delay time.Duration, a args) (wait func() gjson.Result) {
	done := make(chan gjson.Result, 1)
	go func() {
		time.Sleep(delay)
		done <- ansiblemodtest.Run(w.t.Context(), w.t, moduleFor(w.Cloud, "other"), web(a))
	}()
	return func() gjson.Result { return <-done }
}

// update changes the group as a person would in the console.
func (w *world) update(in autoscaling.UpdateAutoScalingGroupInput) {
	in.AutoScalingGroupName = new("web")
	if _, err := w.UpdateAutoScalingGroup(&in); err != nil {
		w.t.Errorf("the operator's update: %v", err)
	}
}

// killed runs a task whose process dies after a delay, and returns at that moment.
func (w *world) killed(delay time.Duration, a args) {
	dies := time.Now().Add(delay)
	w.Before = func(call awstest.Call) error {
		if call.Actor == "victim" && !call.At.Before(dies) {
			return errDead
		}
		return nil
	}
	ansiblemodtest.Run(w.t.Context(), w.t, moduleFor(w.Cloud, "victim"), web(a))
	w.Before = nil
}

var errDead = awstest.Refusal("Killed", "a dead process makes no calls")

// neverBelow fails the test if, at any moment, less than this capacity serves.
func (w *world) neverBelow(floor int32) {
	w.Watch = func(g *asgfake.Group) {
		if serving := w.Healthy(g); serving < floor {
			w.Watch = nil
			w.t.Errorf("at %s the serving capacity is %d, below %d", w.Now().Format(time.TimeOnly), serving, floor)
		}
	}
}

// images counts the images of the instances: "ami-new:3 ami-old:1".
func images(instances []*asgfake.Instance) string {
	counts := map[string]int{}
	for _, i := range instances {
		counts[i.Image]++
	}
	return strings.Trim(strings.TrimPrefix(fmt.Sprint(counts), "map"), "[]")
}

func (w *world) images() string { return images(w.group().Counted()) }

// sizeText gives the minimum, desired and maximum sizes: "2/4/6".
func (w *world) sizeText() string {
	g := w.group()
	return fmt.Sprintf("%d/%d/%d", *g.MinSize, *g.DesiredCapacity, *g.MaxSize)
}

// launchesImage returns the image that the group would launch now.
func (w *world) launchesImage() string {
	g := w.group()
	spec := g.LaunchTemplate
	if g.MixedInstancesPolicy != nil {
		spec = g.MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification
	}
	if spec == nil {
		return *w.Configurations[*g.LaunchConfigurationName].ImageId
	}
	t := w.Templates[slices.IndexFunc(w.Templates, func(t *asgfake.Template) bool { return t.ID == *spec.LaunchTemplateId })]
	number := map[string]int{"$Latest": len(t.Images), "$Default": t.Default}[*spec.Version]
	if number == 0 {
		_, _ = fmt.Sscan(*spec.Version, &number)
	}
	return t.Images[number-1]
}

func (w *world) rolloutTags() (keys []string) {
	for _, tag := range w.group().Tags {
		if strings.HasPrefix(*tag.Key, "ansiblego:rollout") {
			keys = append(keys, *tag.Key)
		}
	}
	return keys
}

func (w *world) writesBy(actor string) (n int) {
	for _, call := range w.Calls {
		if call.Actor == actor && call.Writes() {
			n++
		}
	}
	return n
}

func (w *world) says(result gjson.Result, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if text := result.Get("msg").Str + result.Get("warnings").String(); !strings.Contains(text, phrase) {
			w.t.Errorf("want %q in: %s", phrase, text)
		}
	}
}

func withTerminationHook(seconds int) args {
	return args{"lifecycle_hooks": []args{{
		"lifecycle_hook_name": "finish", "lifecycle_transition": "autoscaling:EC2_INSTANCE_TERMINATING", "heartbeat_timeout": seconds,
	}}}
}

func draining(g *asgfake.Group) (n int) {
	for _, i := range g.Members {
		if strings.HasPrefix(string(i.LifecycleState), "Terminating") && !strings.HasSuffix(string(i.LifecycleState), "Retained") {
			n++
		}
	}
	return n
}

var (
	secondGroup = fmt.Sprintf(targetGroup, 1)
	thirdGroup  = fmt.Sprintf(targetGroup, 2)
)

// try runs a task, and logs how it ended.
func (w *world) try(a args) gjson.Result {
	w.t.Helper()
	began := time.Now()
	result := ansiblemodtest.Run(w.t.Context(), w.t, w.Module, web(a))
	w.t.Logf("after %v: failed=%v %s %s\n\tsizes %s, images %s, serving %d, launches %s, launched %d", time.Since(began), result.Get("failed").Bool(),
		result.Get("msg").Str, result.Get("warnings"), w.sizeText(), w.images(), w.Healthy(w.group()), w.launchesImage(), w.group().Launched)
	return result
}

// tamper passes each of the module's calls through a function, which may delay it or change its reply.
func (w *world) tamper(f func(ctx context.Context, operation string, call func() (any, error)) (any, error)) {
	cfg := w.Config()
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
		wrap := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (out middleware.InitializeOutput, meta middleware.Metadata, err error) {
			out.Result, err = f(ctx, middleware.GetOperationName(ctx), func() (any, error) {
				reply, _, err := next.HandleInitialize(ctx, in)
				return reply.Result, err
			})
			return out, meta, err
		}
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("Tamper", wrap), middleware.After)
	})
	w.Module = awstest.Audited(Module, cfg)
}

var followsLatest = args{"launch_template": args{"launch_template_name": "node", "version": "$Latest"}}

// killedAt runs a task whose process dies at its first call of an operation.
func (w *world) killedAt(operation string, a args) {
	dead := false
	w.Before = func(call awstest.Call) error {
		if dead = dead || call.Operation == operation; dead {
			return errDead
		}
		return nil
	}
	ansiblemodtest.Run(w.t.Context(), w.t, w.Module, web(a))
	w.Before = nil
}

func weighted(types string, weights args) args {
	return followsLatest.With(args{"mixed_instances_policy": args{"instance_types": types, "weighted_capacity": weights}})
}

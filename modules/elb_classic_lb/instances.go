package elbclassiclb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (e *edit) addInstances() {
	added, removed := sets.Diff(e.now.instances, e.want.instances)
	if len(added) == 0 {
		return
	}
	e.write(func(ctx context.Context) error { return elbx.Register(ctx, e.api, e.Name, added...) }, "register %s with", asgx.Listed(added))
	if !e.Wait {
		return
	}
	removalsFollow := len(removed) > 0 || len(sets.Without(e.now.zones, e.want.zones)) > 0
	e.steps.Await(func(ctx context.Context) error {
		err := e.awaitService(ctx, added, len(added))
		// A new balancer's instances often get their application later in the play.
		if _, timedOut := errors.AsType[*wait.TimeoutError](err); timedOut && !removalsFollow {
			ansiblemod.Warnf(ctx, "The wait for the instances added to load balancer %s %v.", e.Name, err)
			return nil
		}
		return err
	}, "wait for the instances added to load balancer %s", e.Name)
}

func (e *edit) removeInstances() {
	removed := sets.Without(e.now.instances, e.want.instances)
	if len(removed) == 0 {
		return
	}
	serves := func(id string) bool { return elbx.Serving(elbx.StateOf(e.now.read.health, id)) }
	// Even without wait: the task means to replace the instances, and not to stop the service.
	// One that served when the plan was made may not after the steps so far.
	if slices.ContainsFunc(removed, serves) && len(e.want.instances) > 0 {
		e.awaitHealthCheck()
		e.steps.Await(func(ctx context.Context) error { return e.awaitService(ctx, e.want.instances, 1) },
			"wait for a listed instance to serve, before the last ones that do leave load balancer %s", e.Name)
	}
	e.write(func(ctx context.Context) error { return elbx.Deregister(ctx, e.api, e.Name, removed...) }, "deregister %s from", asgx.Listed(removed))
}

// awaitZones comes before a step that leaves only these zones, since AWS at once takes the
// instances of any other out of service. It waits until one of the ids serves in them.
func (e *edit) awaitZones(zones, ids []string) {
	if len(ids) == 0 || !slices.ContainsFunc(e.now.read.health, elbx.Serving) {
		return
	}
	e.awaitHealthCheck()
	e.steps.Await(func(ctx context.Context) error {
		instances, err := ec2x.Instances(ctx, e.ec2, ec2x.Search{IDs: ids})
		if awsx.IsDenied(err) { // then any of them may be the one that stays
			if pending := e.awaitService(ctx, ids, len(ids)); pending != nil {
				return fmt.Errorf("%w. Without ec2:DescribeInstances to show their zones, every instance must be in service", pending)
			}
			return nil
		}
		if err != nil {
			return err
		}
		var staying []string
		for _, instance := range instances {
			if slices.Contains(zones, aws.ToString(elbx.Value(instance.Placement).AvailabilityZone)) {
				staying = append(staying, aws.ToString(instance.InstanceId))
			}
		}
		if len(staying) == 0 {
			ansiblemod.Warnf(ctx, "Load balancer %s has no instance in %s, so the change of its subnets or zones interrupts its service.", e.Name, listed(zones))
			return nil
		}
		return e.awaitService(ctx, staying, 1)
	}, "wait for an instance in %s to serve, before load balancer %s leaves another zone", listed(zones), e.Name)
}

// awaitHealthCheck lets one check pass, as until then AWS may still report the health from before a change.
func (e *edit) awaitHealthCheck() {
	if e.healthIsStale {
		e.healthIsStale = false
		interval := time.Duration(e.now.healthCheck.Interval) * time.Second
		e.steps.Await(func(ctx context.Context) error { return wait.Sleep(ctx, interval) }, "wait for a health check of load balancer %s", e.Name)
	}
}

// awaitService waits until enough of the instances are in service.
func (e *edit) awaitService(ctx context.Context, ids []string, enough int) error {
	return awsx.Until(ctx, e.timeout(), func(ctx context.Context) (string, error) {
		states, err := elbx.Health(ctx, e.api, e.Name)
		if awsx.IsCode(err, elbx.NotFound) {
			return "the balancer does not show yet", nil
		}
		if err != nil {
			return "", err
		}
		idle := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return elbx.Serving(elbx.StateOf(states, id)) })
		serving := len(ids) - len(idle)
		if serving >= enough {
			return "", nil
		}
		return fmt.Sprintf("%d of %d in service; %s is %s", serving, len(ids), idle[0], elbx.Explain(elbx.StateOf(states, idle[0]))), nil
	})
}

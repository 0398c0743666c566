package elbclassiclb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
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
	takesTheLast := slices.ContainsFunc(removed, serves) && !slices.ContainsFunc(e.want.instances, serves)
	// Even without wait: the task means to replace the instances, and not to stop the service.
	if takesTheLast && len(e.want.instances) > 0 {
		e.steps.Await(func(ctx context.Context) error { return e.awaitService(ctx, e.want.instances, 1) },
			"wait for a listed instance to serve, before the last ones that do leave load balancer %s", e.Name)
	}
	e.write(func(ctx context.Context) error { return elbx.Deregister(ctx, e.api, e.Name, removed...) }, "deregister %s from", asgx.Listed(removed))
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

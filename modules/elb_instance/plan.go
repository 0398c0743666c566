package elbinstance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	usualTimeout = 5 * time.Minute
	// longestDrain is the most that a balancer's draining timeout can be.
	longestDrain = time.Hour
)

func (t *task) Want(ctx context.Context, have *state) (*state, error) {
	if err := t.findRest(ctx, *have); isMissing(err) {
		t.missing = err
	} else if err != nil {
		return nil, err
	}
	want := slices.Clone(*have)
	for i, m := range want {
		m.listed = t.State == "present"
		m.health = types.InstanceState{}
		if t.lacksZone((*have)[i]) {
			m.zones = sets.Sorted(m.zones, []string{t.zone})
		}
		want[i] = m
	}
	return &want, nil
}

func (t *task) lacksZone(m membership) bool {
	return t.zone != "" && !elbx.Serving(m.health) && !slices.Contains(m.zones, t.zone)
}

// Plan makes every write before the first wait, so that the balancers check or drain side by side.
func (t *task) Plan(ctx context.Context, steps *resource.Steps, have, _ *state) error {
	if t.missing != nil {
		steps.Append(resource.Require(ctx, t.missing, func(ctx context.Context) error {
			now, err := t.Find(ctx)
			if err != nil {
				return err
			}
			return t.findRest(ctx, *now)
		}))
	}
	for _, m := range *have {
		if t.lacksZone(m) {
			steps.Add(func(ctx context.Context) error { return elbx.EnableZones(ctx, t.api, m.balancer, t.zone) },
				"enable zone %s on load balancer %s", t.zone, m.balancer)
		}
	}
	for _, m := range *have {
		switch {
		case t.State == "present" && !m.registered():
			steps.Add(func(ctx context.Context) error { return elbx.Register(ctx, t.api, m.balancer, t.InstanceID) },
				"register %s with load balancer %s", t.InstanceID, m.balancer)
		case t.State == "absent" && m.registered():
			steps.Add(func(ctx context.Context) error { return elbx.Deregister(ctx, t.api, m.balancer, t.InstanceID) },
				"deregister %s from load balancer %s", t.InstanceID, m.balancer)
		}
	}
	if !t.Wait {
		// The read-back must look at these balancers, even once they no longer hold the instance.
		t.Balancers = have.names()
		return nil
	}
	steps.ReadBack.Skip = true
	for _, m := range *have {
		switch {
		case t.State == "present" && !elbx.Serving(m.health):
			steps.Await(func(ctx context.Context) error { return t.awaitService(ctx, m.balancer) },
				"wait for %s to be in service in load balancer %s", t.InstanceID, m.balancer)
		case t.State == "absent" && !m.drained():
			steps.Await(func(ctx context.Context) error { return t.awaitDrain(ctx, m.balancer) },
				"wait for %s to drain from load balancer %s", t.InstanceID, m.balancer)
		}
	}
	return nil
}

func (t *task) timeout() time.Duration {
	if t.WaitTimeout == 0 {
		return usualTimeout
	}
	return time.Duration(t.WaitTimeout) * time.Second
}

func (t *task) awaitService(ctx context.Context, balancer string) error {
	return awsx.Until(ctx, t.timeout(), func(ctx context.Context) (string, error) {
		health, err := elbx.HealthOf(ctx, t.api, balancer, t.InstanceID)
		if err != nil || elbx.Serving(health) {
			return "", err
		}
		return "it is " + elbx.Explain(health), nil
	})
}

func (t *task) awaitDrain(ctx context.Context, balancer string) error {
	var last types.InstanceState
	probe := func(ctx context.Context) (string, error) {
		health, err := elbx.HealthOf(ctx, t.api, balancer, t.InstanceID)
		if err != nil {
			return "", err
		}
		last = health
		if mayHaveRequests(health) {
			return "it is " + elbx.Explain(health), nil
		}
		b, err := elbx.Find(ctx, t.api, balancer)
		if b != nil && t.listedBy(*b) {
			return "it is still registered, and " + elbx.Explain(health), nil
		}
		return "", err
	}
	err := awsx.Until(ctx, t.timeout(), probe)
	// AWS's usual draining timeout equals our usual wait, and a balancer may have a longer one.
	_, timedOut := errors.AsType[*wait.TimeoutError](err)
	if timedOut && t.WaitTimeout == 0 && elbx.Draining(last) {
		return awsx.Until(ctx, longestDrain, probe)
	}
	return err
}

func (t *task) Pending(_, want, now *state) string {
	for i, m := range *now {
		if m.registered() != (*want)[i].registered() {
			return fmt.Sprintf("load balancer %s does not show the change", m.balancer)
		}
	}
	return ""
}

func (s state) names() []string {
	names := []string{}
	for _, m := range s {
		names = append(names, m.balancer)
	}
	return names
}

// View lists the balancers that have the instance registered, with their zones.
func (t *task) View(s *state) any {
	balancers := map[string]any{}
	for _, m := range *s {
		if m.registered() {
			balancers[m.balancer] = map[string]any{"zones": sets.Sorted(m.zones)}
		}
	}
	return map[string]any{"instance_id": t.InstanceID, "registered_with": balancers}
}

func (t *task) Result(ctx context.Context, before, _ *state) (*result, error) {
	r := &result{}
	for _, m := range *before {
		if m.registered() != (t.State == "present") || t.lacksZone(m) {
			r.Updated = append(r.Updated, m.balancer)
		}
	}
	// A fact would hide an inventory variable of the same name, which today's playbooks do not expect.
	if !ansiblemod.Qualified(ctx) {
		r.Facts = &facts{before.names()}
	}
	return r, nil
}

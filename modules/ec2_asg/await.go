package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// awaitsBalancers reports whether the task also waits for instances to be healthy in the balancers.
func (c *change) awaitsBalancers() bool {
	asked := c.WaitForBalancers != "" || len(c.LoadBalancers)+len(c.TargetGroups) > 0
	return asked && c.want.usesBalancerHealth() && c.neededInBalancers(c.want) > 0
}

func (c *change) neededInBalancers(g *group) int32 {
	if c.WaitForBalancers == "desired_capacity" {
		return g.sizes().desired
	}
	return g.sizes().min
}

func (c *change) planWait(ctx context.Context) {
	c.activities.marked = c.creating // a new group has no history
	if c.writes() {
		c.await(c.awaitVisible, "read back")
	}
	switch short := capacity(c.have.Instances, viable) < c.want.sizes().desired; {
	case !c.WaitForInstances:
	case c.want.suspends("Launch") && c.launches():
		ansiblemod.Warnf(ctx, "Not waiting for the instances of group %q, because its Launch process is suspended.", c.Name)
	case short || c.writes() || c.awaitsBalancers():
		c.await(c.awaitCapacity, "wait for the instances of")
		if c.replaced != nil {
			c.await(c.awaitReplacedGone, "wait for the replaced instances of")
		}
	}
}

// fingerprint covers the settings that later tasks act on, and that a lagging read must not hide.
func fingerprint(g *group) []byte {
	s := g.sizes()
	return ansiblemod.Marshal([]any{s.min, s.desired, s.max, launchOf(g), g.tags(), set(g.LoadBalancerNames), set(g.TargetGroupARNs)})
}

// awaitVisible waits until a read shows the writes, and keeps that read in have.
func (c *change) awaitVisible(ctx context.Context) error {
	before := fingerprint(c.have)
	changed := !c.creating && !bytes.Equal(before, fingerprint(c.want))
	var seen *group
	err := wait.Until(ctx, awsx.ReadLag, func(ctx context.Context) (_ string, err error) {
		if seen, err = c.find(ctx); seen == nil || changed && bytes.Equal(before, fingerprint(seen)) {
			return "AWS does not show the change yet", err
		}
		return "", nil
	})
	if _, late := errors.AsType[*wait.TimeoutError](err); late && seen != nil {
		ansiblemod.Warnf(ctx, "AWS accepted the change to group %q, but still shows the old settings.", c.Name)
		err = nil
	}
	c.have = seen
	return err
}

// watch is wait.Until for a probe of the group. It begins with the read in have, and keeps the last one there.
func (c *change) watch(ctx context.Context, probe func(context.Context, *group) (string, error)) error {
	first := true
	return wait.Until(ctx, c.timeout(), func(ctx context.Context) (_ string, err error) {
		if !first {
			if c.have, err = c.get(ctx); err != nil {
				return "", err
			}
		}
		first = false
		return probe(ctx, c.have)
	})
}

func (c *change) awaitCapacity(ctx context.Context) error {
	err := c.watch(ctx, func(ctx context.Context, g *group) (_ string, err error) {
		desired, trouble := g.sizes().desired, ""
		if capacity(g.Instances, counts) < desired {
			trouble, err = c.activities.launchTrouble(ctx)
		}
		return shortfall(g, nil, desired, trouble), err
	})
	if err != nil || !c.awaitsBalancers() {
		return err
	}
	return c.watch(ctx, func(ctx context.Context, g *group) (string, error) {
		h, err := c.readHealth(ctx, c.want)
		return shortfall(g, h, c.neededInBalancers(g), ""), err
	})
}

// shortfall describes what keeps the group from the needed healthy capacity, or is empty.
func shortfall(g *group, h health, needed int32, trouble string) string {
	healthy := capacity(g.Instances, h.healthy)
	if healthy >= needed {
		return ""
	}
	if complaints := h.complaints(g.counted()); complaints != nil {
		trouble = "; " + listed(complaints) + trouble
	}
	return fmt.Sprintf("%d of %d healthy%s", healthy, needed, trouble)
}

// awaitReplacedGone does not fail a finished rollout over a long drain.
func (c *change) awaitReplacedGone(ctx context.Context) error {
	err := c.watch(ctx, func(_ context.Context, g *group) (string, error) {
		left := slices.DeleteFunc(slices.Clone(g.Instances), func(i types.Instance) bool {
			_, replaced := slices.BinarySearch(c.replaced, instanceID(i))
			return !replaced
		})
		return listed(collect(left, stateOf)), nil
	})
	if late, ok := errors.AsType[*wait.TimeoutError](err); ok {
		ansiblemod.Warnf(ctx, "The replacement is complete, but after %v: %s.", late.Waited, late.Pending)
		return nil
	}
	return err
}

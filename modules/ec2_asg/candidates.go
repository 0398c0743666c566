package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// unfinishedRollout returns the marker of an earlier run, if this task is to
// finish or wind up its work. One that leaves the sizes alone keeps out of it,
// since that run may still be going.
func (c *change) unfinishedRollout(ctx context.Context) (*marker, error) {
	stored, found := c.have.tags()[markerKey]
	if !found {
		return nil, nil
	}
	if !c.replaces() && !c.resizes() && len(c.DetachInstances) == 0 {
		ansiblemod.Warnf(ctx, "Group %q has a replacement that is running or was killed. If it was killed, run its task again.", c.Name)
		return nil, nil
	}
	m, err := parseMarker(stored.Value)
	if err != nil {
		return nil, err
	}
	if len(c.DetachInstances) > 0 {
		return nil, fmt.Errorf("group %q has an unfinished replacement: run its task again before detaching instances", c.Name)
	}
	m.adopt(c.have.sizes(), sizes{-1, -1, -1})
	return &m, nil
}

// newRollout returns nil when there is nothing to replace and nothing to finish.
func (c *change) newRollout(ctx context.Context, unfinished *marker) (*rollout, error) {
	if !c.replaces() && unfinished == nil {
		return nil, nil
	}
	r := &rollout{change: c, arrival: map[string]int{}, candidates: map[string]bool{}, gone: map[string]bool{}, warmed: map[string]bool{}}
	r.marker = marker{low: c.want.sizes().desired, healthy: -1}
	r.before = c.have.sizes()
	r.before.desired -= c.freedCapacity()
	r.before.min = min(r.before.min, r.before.desired)
	var launched []string
	if unfinished != nil {
		r.marker, r.before, r.resumed = *unfinished, unfinished.sizes, true
		var err error
		if launched, err = c.activities.launchedAfter(ctx, unfinished.since); err != nil {
			return nil, fmt.Errorf("resume the replacement in group %q: %w", c.Name, err)
		}
	}
	r.sizes = c.want.sizes()
	for _, id := range launched {
		r.arrival[id] = len(r.arrival) + 1
	}
	for _, i := range c.have.Instances {
		// Without the history, any instance may be one that the earlier run launched.
		if _, fresh := r.arrival[instanceID(i)]; !fresh && (unfinished == nil || !c.activities.denied) {
			r.arrival[instanceID(i)] = 0
		}
	}
	if c.replaces() {
		if err := r.chooseCandidates(ctx); err != nil {
			return nil, err
		}
	}
	if c.replaced == nil && unfinished == nil {
		return nil, nil
	}
	tags := c.want.tags()
	delete(tags, markerKey)
	c.want.setTags(tags)
	return r, r.checkFeasible()
}

func (r *rollout) chooseCandidates(ctx context.Context) error {
	outdated, err := r.outdated(ctx)
	if err != nil {
		return err
	}
	check := r.LCCheck
	if t := r.want.template(); t != nil && !launchconfig.StandsIn(aws.ToString(t.LaunchTemplateName)) {
		check = r.LTCheck
	}
	var standby []string
	for _, i := range r.have.Instances {
		id := instanceID(i)
		switch named := slices.Contains(r.ReplaceInstances, id); {
		case !r.ReplaceAll && !named, slices.Contains(r.detached, id):
		case !outdated(i) && (check || !named && r.arrival[id] > 0):
		case counts(i):
			r.candidates[id] = true
			r.replaced = append(r.replaced, id)
		case i.LifecycleState == types.LifecycleStateStandby || i.LifecycleState == types.LifecycleStateEnteringStandby:
			standby = append(standby, id)
		}
	}
	slices.Sort(r.replaced)
	if standby != nil {
		ansiblemod.Warnf(ctx, "Not replacing instances in Standby: %s.", listed(standby))
	}
	if absent := without(set(r.ReplaceInstances), collect(r.have.Instances, instanceID)); len(absent) > 0 {
		ansiblemod.Warnf(ctx, "Not in group %q, so not replaced: %s.", r.Name, listed(absent))
	}
	return nil
}

func (r *rollout) checkFeasible() error {
	if r.replaced == nil {
		return nil
	}
	needed := []string{"Launch", "Terminate"}
	if len(r.want.LoadBalancerNames)+len(r.want.TargetGroupARNs) > 0 {
		needed = append(needed, "AddToLoadBalancer")
	}
	if blocked := slices.DeleteFunc(needed, func(process string) bool { return !r.want.suspends(process) }); len(blocked) > 0 {
		return fmt.Errorf("cannot replace instances while group %q has %s suspended: leave that out of suspend_processes", r.Name, strings.Join(blocked, " and "))
	}
	if ownTags(r.want.tags()) >= maxTags {
		return fmt.Errorf("cannot replace instances: group %q has %d tags, which leaves no room for %s", r.Name, maxTags, markerKey)
	}
	return nil
}

package autoscalinginstance

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// changes lists, by instance id, what a task has to do.
type changes struct {
	// selected are the instances that the task is about, and goal is their state, or "" if they stay where they are.
	selected []string
	goal     string
	// unsettled must end a transition before they can be moved.
	unsettled []string

	attach, exitStandby, enterStandby, detach, terminate, purge []string
	setProtection, setHealth                                    []string
}

// decide compares the group with the options, and refuses what cannot be done.
func decide(p *params, group *types.AutoScalingGroup) (*changes, error) {
	have := membersOf(group)
	c := &changes{selected: p.InstanceIDs, goal: cmp.Or(p.State, present)}
	switch {
	case p.InstanceIDs == nil:
		c.selected, c.goal = have.staying(have.ids()), p.State
	case p.State == "" && p.Health == unhealthy && !p.Purge:
		// After the first run the group has replaced the instance, and the second must not try to attach it.
		c.selected = have.staying(p.InstanceIDs)
	}
	if err := c.chooseMoves(have); err != nil {
		return nil, fmt.Errorf("state %s is not possible in group %q: %w", c.goal, p.GroupName, err)
	}
	if !p.Wait && len(c.unsettled) > 0 {
		return nil, fmt.Errorf("%s, so the task has to wait first; set wait to true", have.describe(c.unsettled))
	}
	if p.Purge {
		c.purge = have.staying(sets.Without(have.ids(), c.selected))
	}
	if !p.removes() {
		c.chooseSettings(p, group)
	}
	return c, errors.Join(c.checkPurge(have), c.checkSizes(p, group), c.checkRollout(p, group))
}

func (c *changes) chooseMoves(have members) error {
	var impossible []string
	switch c.goal {
	case present:
		impossible = have.in(c.selected, terminating)
		c.unsettled = have.in(c.selected, enteringStandby, detaching)
		c.attach = have.in(c.selected, outside, detaching)
		c.exitStandby = have.in(c.selected, enteringStandby, inStandby)
	case attached:
		impossible = have.in(c.selected, terminating)
		c.unsettled = have.in(c.selected, detaching)
		c.attach = have.in(c.selected, outside, detaching)
	case standby:
		impossible = have.in(c.selected, outside, detaching, terminating)
		c.unsettled = have.in(c.selected, starting)
		c.enterStandby = have.in(c.selected, starting, inService)
	case detached:
		c.unsettled = have.in(c.selected, starting, enteringStandby)
		c.detach = have.staying(c.selected)
	case terminated:
		c.unsettled = have.in(c.selected, starting, enteringStandby)
		c.terminate = have.staying(c.selected)
	}
	if len(impossible) > 0 {
		return errors.New(have.describe(impossible))
	}
	return nil
}

func (c *changes) chooseSettings(p *params, group *types.AutoScalingGroup) {
	have := membersOf(group)
	for _, id := range c.selected {
		newcomer := slices.Contains(c.attach, id)
		protected := have.protected(id)
		if newcomer {
			protected = aws.ToBool(group.NewInstancesProtectedFromScaleIn)
		}
		if p.Protection != nil && protected != *p.Protection {
			c.setProtection = append(c.setProtection, id)
		}
		// An instance joins a group as healthy.
		if newcomer && p.Health == unhealthy || !newcomer && p.Health != "" && !have.hasHealth(id, p.Health) {
			c.setHealth = append(c.setHealth, id)
		}
	}
}

// checkPurge refuses to terminate what is in service for the sake of instances that stay in Standby.
func (c *changes) checkPurge(have members) error {
	resting := have.in(c.selected, enteringStandby, inStandby)
	if c.goal == attached && len(resting) == len(c.selected) && len(counted(have, c.purge)) > 0 {
		return fmt.Errorf("%s, so after the purge none would be left in service; state present ends Standby first", have.describe(resting))
	}
	return nil
}

// checkSizes refuses what AWS would refuse only at some later batch. It counts each
// instance as 1, the least that it can weigh, and so never refuses what would work.
func (c *changes) checkSizes(p *params, group *types.AutoScalingGroup) error {
	sizes := asgx.SizesOf(group)
	added := int32(len(c.attach) + len(c.exitStandby))
	if added > 0 && sizes.Desired+added > sizes.Max {
		return fmt.Errorf("that would raise the desired capacity of group %q from %d to %d, and its max_size is %d; raise that first",
			p.GroupName, sizes.Desired, sizes.Desired+added, sizes.Max)
	}
	removed := int32(len(counted(membersOf(group), slices.Concat(c.enterStandby, c.detach, c.terminate, c.purge))))
	lowest := sizes.Desired + added - removed
	if p.Decrement && removed > 0 && lowest < sizes.Min {
		return fmt.Errorf("that would lower the desired capacity of group %q from %d to %d, and its min_size is %d; lower that first",
			p.GroupName, sizes.Desired, lowest, sizes.Min)
	}
	return nil
}

// counted returns those of the ids that are part of the desired capacity. Lowering that
// for an instance in Standby would have the group scale in one that is in service.
func counted(have members, ids []string) []string { return have.in(ids, starting, inService) }

// checkRollout keeps out of the way of ec2_asg, which protects instances while it replaces
// others, lifts that protection at its end, and would see its new instances purged.
func (c *changes) checkRollout(p *params, group *types.AutoScalingGroup) error {
	_, replacing := asgx.LookUpTag(group, rollout.RecordKey)
	if replacing && (len(c.purge) > 0 || p.Protection != nil && !p.removes()) {
		return fmt.Errorf("group %q has an unfinished replacement: wait for it, or run its task again, before purging or setting protection", p.GroupName)
	}
	return nil
}

func (c *changes) movesAny() bool {
	return len(slices.Concat(c.attach, c.exitStandby, c.enterStandby, c.detach, c.terminate, c.purge)) > 0
}

// predict returns the members as they will be, without any that the group launches as replacements.
func (c *changes) predict(p *params, group *types.AutoScalingGroup) members {
	want := membersOf(group)
	edit := func(ids []string, change func(*types.Instance)) {
		for _, id := range ids {
			i := want[id]
			change(&i)
			want[id] = i
		}
	}
	for _, id := range c.attach {
		want[id] = types.Instance{
			InstanceId:           &id,
			HealthStatus:         new("Healthy"),
			ProtectedFromScaleIn: new(aws.ToBool(group.NewInstancesProtectedFromScaleIn)),
		}
	}
	edit(slices.Concat(c.attach, c.exitStandby), func(i *types.Instance) { i.LifecycleState = types.LifecycleStateInService })
	edit(c.enterStandby, func(i *types.Instance) { i.LifecycleState = types.LifecycleStateStandby })
	edit(c.setProtection, func(i *types.Instance) { i.ProtectedFromScaleIn = p.Protection })
	edit(c.setHealth, func(i *types.Instance) { i.HealthStatus = &p.Health })
	for _, id := range slices.Concat(c.detach, c.terminate, c.purge) {
		delete(want, id)
	}
	return want
}

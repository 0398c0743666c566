package state

import (
	"context"
	"fmt"

	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Find reads all that a task needs to know of its group. It is nil when there is no such group.
// One that is being deleted, or that the task deletes, comes as AWS shows it.
func (c *Client) Find(ctx context.Context, o *options.Options) (*Group, error) {
	g, err := c.Read(ctx)
	if g == nil || g.Deleting() || o.Absent() {
		return g, err
	}
	g, err = c.watchOtherRollout(ctx, o, g)
	if g == nil || g.Deleting() {
		return g, err
	}
	if o.NotificationTopic != "" {
		g.Notifications, err = c.readNotifications(ctx, o.NotificationTopic)
		if err != nil {
			return nil, err
		}
	}
	if o.Hooks != nil {
		g.Hooks, err = c.ReadHooks(ctx)
		if err != nil {
			return nil, err
		}
	}
	if g.Rollout.Dead != nil {
		return g, nil // see Baseline
	}
	return g.AtRest(), nil
}

// watchOtherRollout watches another rollout's heartbeat, if the task could get in its way.
// It returns the group as it then is, or nil with an error or if the group has gone.
func (c *Client) watchOtherRollout(ctx context.Context, o *options.Options, g *Group) (*Group, error) {
	record, unreadable := rollout.Find(&g.ASG)
	if record == nil && unreadable == nil {
		return g, nil
	}
	takesOver := o.Replaces() || o.NamesSizes()
	mayClash := o.NamesSource() || o.LoadBalancers != nil || o.TargetGroups != nil || o.WarmPool != nil
	if !takesOver && !o.Detaches() && !mayClash {
		ansiblemod.Warnf(ctx, "Group %q has a replacement that is running or was killed. If it was killed, run its task again.", c.Name)
		return g, nil
	}
	if unreadable != nil {
		return nil, unreadable
	}
	if o.Detaches() {
		return nil, fmt.Errorf("group %q has an unfinished replacement: wait for it, or run its task again, before detaching instances", c.Name)
	}

	now, alive, err := rollout.Watch(ctx, c.API, &g.ASG, record, o.Timeout())
	if err != nil {
		return nil, fmt.Errorf("watch the replacement in group %q: %w", c.Name, err)
	}
	if now == nil {
		return nil, nil
	}
	record, err = rollout.Find(now)
	if err != nil {
		return nil, err
	}
	g = &Group{ASG: *now}
	switch {
	case record == nil: // it has ended meanwhile
	case alive && o.Replaces():
		return nil, fmt.Errorf("group %q: %w", c.Name, rollout.ErrRunning)
	case alive:
		g.Rollout.Running = record
	case takesOver:
		g.Rollout.Dead = record
	default:
		ansiblemod.Warnf(ctx, "Group %q has a replacement that was killed. Run its task again.", c.Name)
	}
	return g, nil
}

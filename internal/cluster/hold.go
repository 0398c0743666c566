package cluster

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// A new generation has little load at first, so its rules would shrink it before it has taken over. Until the old
// one has gone it is held: its minimum is raised to its size, and its schedules, which could lower that, are
// suspended until the old one starts to drain. Its policies can still add nodes. The tag holds what to go back to, as JSON.
const (
	tagHeld          = "ansiblego:held"
	holdVersion      = 1
	scheduledActions = "ScheduledActions"
)

// hold is the value of tagHeld.
type hold struct {
	Version int   `json:"version"`
	MinSize int32 `json:"min_size"`
	// Resume is false if someone had suspended the schedules of the old group.
	Resume bool `json:"resume_schedules"`
}

// held may be asked of a nil group.
func (g *group) held() bool { return g != nil && g.tag(tagHeld) != "" }

// hold returns the zero value for a group that is not held.
func (g *group) hold() (h hold, err error) {
	if g.held() && (json.Unmarshal([]byte(g.tag(tagHeld)), &h) != nil || h.Version != holdVersion) {
		return h, errUnknownFormat(g, tagHeld)
	}
	return h, nil
}

func (g *group) suspends(process string) bool {
	return slices.ContainsFunc(g.asg.SuspendedProcesses, func(p types.SuspendedProcess) bool {
		return aws.ToString(p.ProcessName) == process
	})
}

// planHold holds a new group, which goes back to minSize later. old is nil if it replaces none.
func (r *run) planHold(name string, old *group, minSize int32) error {
	want := hold{Version: holdVersion, MinSize: minSize, Resume: true}
	if old != nil {
		earlier, err := old.hold()
		if err != nil {
			return err
		}
		want.Resume = earlier.Resume || !old.suspends(scheduledActions)
	}
	if live := r.fleet.find(name); live != nil {
		have, err := live.hold()
		if err != nil || have == want && live.suspends(scheduledActions) && !live.unfinished() {
			return err
		}
	}
	r.holding = append(r.holding, name)
	r.addStep(func(ctx context.Context, _ fleet) error {
		g, err := r.awaitShown(ctx, name, 0)
		if err != nil {
			return err
		}
		if err := r.account.setHold(ctx, name, want); err != nil {
			return err
		}
		sizes := asgx.SizesOf(&g.asg)
		raised := sizes
		raised.Min = sizes.Desired
		if err := asgx.Resize(ctx, r.account.scaling, name, sizes, raised); err != nil {
			return err
		}
		in := &autoscaling.SuspendProcessesInput{AutoScalingGroupName: &name, ScalingProcesses: []string{scheduledActions}}
		_, err = r.account.scaling.SuspendProcesses(ctx, in)
		return err
	}, "keep the rules of %s from shrinking it", name)
	return nil
}

// passSchedulesOn is for the moment before a group starts to drain. Its held successor gets the limits that
// schedules have raised so far, and runs its own from now on: AWS does not make up for one that was missed.
func (r *run) passSchedulesOn(ctx context.Context, leaving string) error {
	f, err := r.readFleetWithRetries(ctx)
	if err != nil {
		return err
	}
	for _, g := range f.live() {
		if !g.held() || g.tag(tagReplaces) != leaving || slices.Contains(r.toDelete, g.name) {
			continue
		}
		h, err := g.hold()
		if err != nil {
			return err
		}
		limits, err := r.scheduledSizes(ctx, NodeGroup{Name: g.nodeGroup, MinSize: h.MinSize, MaxSize: g.maxSize()}, f.find(leaving))
		if err != nil {
			return err
		}
		if limits.MinSize != h.MinSize {
			h.MinSize = limits.MinSize
			if err := r.account.setHold(ctx, g.name, h); err != nil {
				return err
			}
		}
		have := asgx.SizesOf(&g.asg)
		want := have
		want.Max = limits.MaxSize
		if err := asgx.Resize(ctx, r.account.scaling, g.name, have, want); err != nil {
			return err
		}
		if err := r.account.resumeSchedules(ctx, g.name, h); err != nil {
			return err
		}
	}
	return nil
}

// planRelease ends the hold on a group, if there is or will be one. The group may be nil.
func (r *run) planRelease(ctx context.Context, planned *group) error {
	if planned == nil || !planned.held() && !slices.Contains(r.holding, planned.name) {
		return nil
	}
	// This refuses a damaged tag, and reads the schedules while their next runs are still to come.
	if _, err := r.minimumAfterHold(ctx, planned); err != nil {
		return err
	}
	r.addStep(func(ctx context.Context, f fleet) error {
		if g := f.find(planned.name); g.held() {
			return r.release(ctx, g)
		}
		return nil
	}, "let the rules of %s shrink it again", planned.name)
	return nil
}

func (r *run) release(ctx context.Context, g *group) error {
	h, err := g.hold()
	if err != nil {
		return err
	}
	minSize, err := r.minimumAfterHold(ctx, g)
	if err != nil {
		return err
	}
	have := asgx.SizesOf(&g.asg)
	want := have
	want.Min = min(minSize, have.Max)
	want.Desired = max(have.Desired, want.Min)
	if err := asgx.Resize(ctx, r.account.scaling, g.name, have, want); err != nil {
		return err
	}
	if err := r.account.resumeSchedules(ctx, g.name, h); err != nil {
		return err
	}
	return r.account.deleteTag(ctx, g.name, tagHeld)
}

func (a *account) setHold(ctx context.Context, name string, h hold) error {
	return a.setTag(ctx, name, tagHeld, string(ansiblemod.Marshal(h)))
}

func (a *account) resumeSchedules(ctx context.Context, name string, h hold) error {
	if !h.Resume {
		return nil
	}
	in := &autoscaling.ResumeProcessesInput{AutoScalingGroupName: &name, ScalingProcesses: []string{scheduledActions}}
	_, err := a.scaling.ResumeProcesses(ctx, in)
	return err
}

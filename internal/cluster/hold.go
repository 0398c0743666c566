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
// suspended. Its policies can still add nodes. The tag holds what to go back to, as JSON.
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

// scheduledSizes returns the file's entry with the minimum and maximum that schedules have raised in a
// group, which may be nil. Going back to the file's would undo the morning's scale-out until the next morning.
func (r *run) scheduledSizes(ctx context.Context, file NodeGroup, g *group) (*NodeGroup, error) {
	if g == nil || r.request.AllowShrink {
		return &file, nil
	}
	live := asgx.SizesOf(&g.asg)
	if record := g.rollout(); record != nil {
		live = record.FinalSizes(&g.asg)
	}
	if h, err := g.hold(); err == nil && g.held() {
		live.Min = h.MinSize
	}
	if live.Min <= file.MinSize && live.Max <= file.MaxSize {
		return &file, nil
	}
	set, err := r.rulesOf(ctx, g.name)
	if err != nil {
		return nil, err
	}
	for _, ru := range set.rules {
		if ru.schedule == nil {
			continue
		}
		if aws.ToInt32(ru.schedule.MinSize) == live.Min {
			file.MinSize = max(file.MinSize, live.Min)
		}
		if aws.ToInt32(ru.schedule.MaxSize) == live.Max {
			file.MaxSize = max(file.MaxSize, live.Max)
		}
	}
	file.MinSize = min(file.MinSize, file.MaxSize)
	return &file, nil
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
		if err := r.account.setTag(ctx, name, tagHeld, string(ansiblemod.Marshal(want))); err != nil {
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

// planRelease ends the hold on a group, if there is or will be one. The group may be nil.
func (r *run) planRelease(planned *group) error {
	if planned == nil || !planned.held() && !slices.Contains(r.holding, planned.name) {
		return nil
	}
	if _, err := planned.hold(); err != nil {
		return err
	}
	r.addStep(func(ctx context.Context, f fleet) error {
		if g := f.find(planned.name); g.held() {
			return r.account.release(ctx, g)
		}
		return nil
	}, "let the rules of %s shrink it again", planned.name)
	return nil
}

func (a *account) release(ctx context.Context, g *group) error {
	h, err := g.hold()
	if err != nil {
		return err
	}
	have := asgx.SizesOf(&g.asg)
	want := have
	want.Min = min(h.MinSize, have.Max)
	want.Desired = max(have.Desired, want.Min)
	if err := asgx.Resize(ctx, a.scaling, g.name, have, want); err != nil {
		return err
	}
	if h.Resume {
		in := &autoscaling.ResumeProcessesInput{AutoScalingGroupName: &g.name, ScalingProcesses: []string{scheduledActions}}
		if _, err := a.scaling.ResumeProcesses(ctx, in); err != nil {
			return err
		}
	}
	return a.deleteTag(ctx, g.name, tagHeld)
}

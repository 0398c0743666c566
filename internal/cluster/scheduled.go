package cluster

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// AWS does not say who set a group's minimum or maximum. One that a schedule would set is taken to be that schedule's.

// schedulesOf returns a group's schedules as they were when the run was planned.
// It adds the limits of the file's that the group lacks, since AWS deletes a schedule after its last run.
func (r *run) schedulesOf(ctx context.Context, g *group) ([]scaling.ScheduledAction, error) {
	set, err := r.rulesOf(ctx, g.name)
	if err != nil {
		return nil, err
	}
	record, err := g.ruleRecord()
	var schedules []scaling.ScheduledAction
	for _, ru := range set.rules {
		if ru.schedule != nil {
			schedules = append(schedules, *ru.schedule)
		}
	}
	for _, d := range r.declared[g.nodeGroup] {
		if d.id.kind == scheduleKind && record.has(d.id) && set.find(d.id) == nil {
			schedules = append(schedules, scaling.ScheduledAction{MinSize: d.size("min_size"), MaxSize: d.size("max_size")})
		}
	}
	return schedules, err
}

// size returns nil if the option is not given. The rule's module refuses one that is no number.
func (d *declaration) size(option string) *int32 {
	size, err := strconv.ParseFloat(strings.TrimSpace(ansiblemod.Text(d.options[option])), 64)
	if err != nil {
		return nil
	}
	return new(int32(size))
}

// scheduledSizes returns the file's entry with the minimum and maximum that schedules have raised in a
// group, which may be nil. Going back to the file's would undo the morning's scale-out until the next morning.
func (r *run) scheduledSizes(ctx context.Context, file NodeGroup, g *group) (_ *NodeGroup, err error) {
	if g == nil || r.request.AllowShrink {
		return &file, nil
	}
	live := asgx.SizesOf(&g.asg)
	if record := g.rollout(); record != nil {
		live = record.FinalSizes(&g.asg)
	}
	if g.held() {
		if live.Min, err = r.minimumAfterHold(ctx, g); err != nil {
			return nil, err
		}
	}
	if live.Min <= file.MinSize && live.Max <= file.MaxSize {
		return &file, nil
	}
	schedules, err := r.schedulesOf(ctx, g)
	if err != nil {
		return nil, err
	}
	for _, schedule := range schedules {
		if aws.ToInt32(schedule.MinSize) == live.Min {
			file.MinSize = max(file.MinSize, live.Min)
		}
		if aws.ToInt32(schedule.MaxSize) == live.Max {
			file.MaxSize = max(file.MaxSize, live.Max)
		}
	}
	file.MinSize = min(file.MinSize, file.MaxSize)
	return &file, nil
}

// minimumAfterHold returns the minimum in a held group's tag, or the one that a schedule has set since they were resumed.
func (r *run) minimumAfterHold(ctx context.Context, g *group) (int32, error) {
	h, err := g.hold()
	if err != nil {
		return 0, err
	}
	schedules, err := r.schedulesOf(ctx, g)
	if err != nil {
		return 0, err
	}
	// If an interrupted run resumed them, any may have run since.
	planned := r.fleet.find(g.name)
	resumedEarlier := planned.held() && !planned.suspends(scheduledActions) && !slices.Contains(r.holding, g.name)
	liveMin := aws.ToInt32(g.asg.MinSize)
	for _, schedule := range schedules {
		fellDue := schedule.StartTime != nil && schedule.StartTime.Before(time.Now()) // StartTime is its next run
		if (fellDue || resumedEarlier) && schedule.MinSize != nil && *schedule.MinSize == liveMin {
			return liveMin, nil
		}
	}
	return h.MinSize, nil
}

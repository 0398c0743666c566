package rollout

import (
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// This file words a rollout's progress lines. Nothing here affects a decision.

// progress says how far the rollout has come and what it waits for, after Next has seen the snapshot:
// "2 of 5 replaced; waiting for i-0ab to pass target group web". It is empty if Next did not wait.
func (s State) progress(snap Snapshot) string {
	switch {
	case s.Phase == Done:
		return ""
	case s.clock.pendingAt.Equal(snap.Now) && s.clock.pending != "":
		return s.stage() + "; " + s.awaited(snap)
	case snap.Err != nil:
		return s.progressDespite(snap.Err)
	}
	return ""
}

// progressDespite is progress after a failure.
func (s State) progressDespite(err error) string {
	text := s.stage() + "; " + wait.Summary(err)
	if awsx.IsPassing(err) {
		text += "; trying again"
	}
	return text
}

func (s State) stage() string {
	count := fmt.Sprintf("%d of %d replaced", len(s.Replaced()), len(s.Task.Candidates))
	switch {
	case s.Task.GiveUp:
		return "cleaning up after a killed replacement"
	case s.outcome.failure != nil:
		return "stopped with " + count + ", cleaning up"
	case s.Phase == Balancing:
		return count + ", evening out the zones"
	}
	return count
}

// awaited names the new instances that hold a batch up. Any other wait has only its own words.
func (s State) awaited(snap Snapshot) string {
	if !s.clock.forBatch {
		return s.clock.pending
	}
	var goals []string
	idsByGoal := map[string][]string{}
	f := s.fleet(snap)
	for _, i := range f.fresh {
		goal := s.goal(snap, i)
		if goal == "" {
			continue
		}
		if idsByGoal[goal] == nil {
			goals = append(goals, goal)
		}
		idsByGoal[goal] = append(idsByGoal[goal], asgx.ID(i))
	}
	var parts []string
	for _, goal := range goals {
		parts = append(parts, asgx.Listed(idsByGoal[goal])+" to "+goal)
	}
	if missing := snap.sizes().Desired - f.capacity(); missing > 0 {
		launch := fmt.Sprintf("AWS to launch %d more", missing)
		if s.source.lastFailure != "" {
			launch += "; the last launch failed: " + s.source.lastFailure
		}
		parts = append(parts, launch)
	}
	if len(parts) == 0 {
		return s.clock.pending
	}
	return "waiting for " + strings.Join(parts, ", and for ")
}

// goal says what a new instance has to do next, or is empty if it is ready.
func (s State) goal(snap Snapshot, i types.Instance) string {
	switch {
	case i.LifecycleState == types.LifecycleStatePendingWait:
		return "finish the launch lifecycle hook"
	case !asgx.InService(i):
		return "start"
	case !asgx.Viable(i):
		return "pass the group's health check"
	}
	if b := s.balancers.deciding.FirstNotRouting(i); b != nil {
		if target := b.Targets[asgx.ID(i)]; target.State == serving.Unrouted {
			return fmt.Sprintf("pass %s, which says %s", b.Label, target.Detail)
		}
		return "pass " + b.Label
	}
	if known := s.info(i); !known.passed && snap.Now.Sub(known.servingSince) < s.clock.pause {
		return fmt.Sprintf("stay healthy for %.0f s", s.clock.pause.Seconds())
	}
	return ""
}

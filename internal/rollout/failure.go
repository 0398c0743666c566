package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// This file holds the waits, and what becomes of a rollout when one times out or a call fails.

const (
	// firstPoll catches a lagging read, and an emulator's instant launch.
	firstPoll = time.Second
	// poll sees a boot of a minute under 5% late.
	poll = 2500 * time.Millisecond
	// cleanupTimeout is the least time that a clean-up gets, whatever the task's timeout.
	cleanupTimeout = 5 * time.Minute
	// cleanupTries is how often a clean-up makes a call that AWS refuses for good.
	cleanupTries = 3
)

// timeLimit is how long the present wait may take.
func (s *State) timeLimit() time.Duration {
	switch {
	case s.Phase < Replacing:
		return max(s.Task.Timeout, awsx.ProfileLag)
	case !s.Phase.isCleanup():
		return s.Task.Timeout + s.clock.pause
	}
	return max(s.Task.Timeout, cleanupTimeout)
}

func (s *State) timedOut(now time.Time) bool { return now.Sub(s.clock.started) >= s.timeLimit() }

// makesNoProgress ends a phase that never waits, and so never times out. An outage alone ends sooner, by its timeout.
func (s *State) makesNoProgress(now time.Time) bool {
	return now.Sub(s.clock.started) >= 2*s.timeLimit()+cleanupTimeout
}

// wait returns the move that waits for something, or fails the phase if its time is up.
func (s *State) wait(now time.Time, pending string) []Move {
	s.clock.pending = pending
	s.clock.pendingAt = now
	s.clock.forBatch = false
	return s.waitDespite(now, nil)
}

func (s *State) waitDespite(now time.Time, trouble error) []Move {
	if s.timedOut(now) {
		pending := cmp.Or(s.clock.pending, "AWS has not answered")
		s.fail(&wait.TimeoutError{Waited: s.timeLimit(), Pending: pending, Err: trouble}, now)
		return nil
	}
	if trouble == nil && now.Sub(s.writes.resizedAt) < firstPoll {
		return []Move{waitMove(firstPoll)}
	}
	return []Move{waitMove(poll)}
}

// noteError waits out trouble that may pass. Any other fails the rollout, but a clean-up first tries again.
func (s *State) noteError(kind Kind, err error, now time.Time) []Move {
	switch {
	case errors.Is(err, asgx.ErrGone):
		s.loseOwnership(err)
		return nil
	case mayPass(kind, err):
		return s.waitDespite(now, err)
	case !s.Phase.isCleanup():
		s.stop(err, now)
		return nil
	}
	s.writes.refusals[kind]++
	if s.retriesExhausted(kind) {
		s.fail(err, now)
		return nil
	}
	return []Move{waitMove(firstPoll)}
}

func mayPass(kind Kind, err error) bool {
	switch {
	case awsx.IsPassing(err), awsx.IsCode(err, "ScalingActivityInProgress"):
		return true
	case kind == Configure:
		return awsx.IsProfileUnseen(err)
	}
	// The group has changed since the snapshot, and the next will show how.
	return (kind == Terminate || kind == Resize) && awsx.IsCode(err, "ValidationError")
}

// retriesExhausted reports whether the clean-up has stopped trying a kind of move.
func (s *State) retriesExhausted(kind Kind) bool { return s.writes.refusals[kind] >= cleanupTries }

func (s *State) interrupt(snap Snapshot) {
	if s.clock.pending == "" {
		s.stop(snap.Stop, snap.Now)
		return
	}
	s.stop(fmt.Errorf("%w while waiting: %s", snap.Stop, s.clock.pending), snap.Now)
}

// stop ends the rollout for a reason that says nothing about its source. That stays if a batch has passed.
func (s *State) stop(err error, now time.Time) {
	if !s.Record.Passed || s.Phase == Starting {
		s.fail(err, now)
		return
	}
	s.outcome.failure = err
	s.revertFinalSizes()
	s.enter(CleaningUp, now)
}

// fail ends the present phase badly.
func (s *State) fail(err error, now time.Time) {
	switch {
	case s.Phase == Starting:
		s.outcome.failure = err
		s.outcome.untouched = true
		s.Phase = Done
	case s.Phase == Balancing && s.zones.onlySparesFail:
		s.warnUnbalanced(err.Error())
		s.enter(CleaningUp, now)
	case !s.Phase.isCleanup():
		s.outcome.failure = err
		s.revertFinalSizes()
		s.enter(Restoring, now)
	case s.Phase == Restoring:
		s.outcome.sourceNote = fmt.Sprintf("It still launches from %v, so give it a good source before it scales: %v", s.source.live, err)
		s.enter(CleaningUp, now)
	default:
		s.outcome.cleanupFailure = err
		s.Phase = Done
	}
}

// revertFinalSizes goes back to the sizes from before the task, if the task has not
// got as far as its settings, or was to grow the group and has no batch that passed.
func (s *State) revertFinalSizes() {
	grows := s.Task.Sizes.Desired > s.Task.SizesBefore.Desired
	unprovenGrowth := grows && !s.Record.Passed
	if s.Record.Final == s.Task.Sizes && (s.Phase < Replacing || unprovenGrowth) {
		s.Record.Final = s.Task.SizesBefore
	}
}

// loseOwnership ends the rollout without another write, since the group is no longer ours.
func (s *State) loseOwnership(reason error) {
	s.outcome.failure = errors.Join(s.outcome.failure, reason)
	s.outcome.untouched = s.Phase == Starting
	s.outcome.lost = true
	s.Phase = Done
}

func (s *State) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.outcome.warnings, warning) {
		s.outcome.warnings = append(s.outcome.warnings, warning)
	}
}

package rollout

import (
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// After takes note of how a move went. If it failed, the moves after it are dropped, and those returned take their place.
func After(before State, move Move, err error, now time.Time) (State, []Move) {
	if move.Kind == Wait {
		return before, nil
	}
	s := before.clone()
	if err == nil || awsx.IsUncertain(err) {
		s.noteAttempt(move, now)
	}
	if err != nil {
		moves := s.noteRefusal(move, err, now)
		return s, moves
	}
	s.noteSuccess(move, now)
	return s, nil
}

// noteAttempt is for a move that has or may have taken effect.
func (s *State) noteAttempt(move Move, now time.Time) {
	switch move.Kind {
	case Save:
		if s.Phase == Starting {
			s.writes.seenAt = now
		}
	case Configure:
		s.writes.configuredAt = now
	case Resize, Terminate:
		s.writes.resizedAt = now
	case Protect:
		if move.Protected {
			s.setProtectedByUs(move.Instances, true)
		}
	}
}

func (s *State) noteSuccess(move Move, now time.Time) {
	switch move.Kind {
	case Save:
		s.writes.saved.Beat = move.Record.Beat
		if s.writes.saved != move.Record {
			s.writes.lastChange = move.Record.Beat
		}
		s.writes.saved = move.Record
		s.writes.savedAt = now
		if s.Phase == Starting {
			s.enter(Claiming, now)
			s.writes.terminatedAt = now // for those that were draining already
		}
	case Configure:
		s.source.configured = true
		s.Record.To = hash(s.Task.Source.Pinned.Key())
	case Terminate:
		s.updateInfo(move.Instances[0], func(i *instanceInfo) {
			i.removed = true
			i.gone = true
		})
		s.writes.terminatedAt = now
		if !s.Phase.isCleanup() {
			s.clock.started = now // for the next batch
			s.clock.capacityRaised = false
			s.source.lastFailure = ""
			s.zones.tried = s.zones.misplaced > 0
		}
	case Resize:
		if move.To.Desired > move.From.Desired && !s.clock.capacityRaised {
			s.clock.started = now
			s.clock.capacityRaised = true
		}
	case Protect:
		s.setProtectedByUs(move.Instances, move.Protected)
	case RefillPool:
		s.Record.Pool = PoolSizes{}
		s.writes.refilled = true
	case Restore:
		s.noteRestored(move.Source)
		s.source.live = asgx.Resolved{Source: move.Source, Pinned: move.Source}
		s.enter(CleaningUp, now)
	case Finish:
		s.Phase = Done
	}
}

// noteRefusal lets a clean-up get past what it can do without. The rest is for noteError.
func (s *State) noteRefusal(move Move, err error, now time.Time) []Move {
	lastTry := !mayPass(move.Kind, err) && (s.writes.refusals[move.Kind] == cleanupTries-1 || awsx.IsDenied(err))
	switch {
	case move.Kind == Terminate && awsx.IsCode(err, "ValidationError", "ScalingActivityInProgress"):
		s.updateInfo(move.Instances[0], func(i *instanceInfo) { i.terminationRefused = true })
	case move.Kind == Restore && awsx.IsCode(err, "ValidationError"):
		s.source.unusable = append(s.source.unusable, move.Source.Key())
		return nil
	case move.Kind == Protect && move.Protected && lastTry:
		// IAM policies written for the Python module do not allow it.
		s.writes.refusals[Protect] = cleanupTries
		s.warnf("Good instances cannot be protected while AWS may scale in or rebalance, so it may take one: %v.", err)
		return nil
	case move.Kind == Protect && move.Protected && !mayPass(Protect, err):
		// AWS refuses the whole call if one instance has left service since the snapshot.
		s.writes.refusals[Protect]++
		return []Move{waitMove(firstPoll)}
	case move.Kind == EmptyPool && s.Phase == CleaningUp && lastTry:
		s.writes.refusals[EmptyPool] = cleanupTries
		s.warnf("The warm pool of group %q still holds instances from the source that failed: %v.", s.Task.Group, err)
		return nil
	}
	return s.noteError(move.Kind, err, now)
}

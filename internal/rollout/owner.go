package rollout

import (
	"errors"
	"slices"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/lease"
)

// This file keeps the record ours, and notices when it is not.

// ErrRunning says that a group has another rollout, whose owner is alive.
var ErrRunning = errors.New("another run is replacing the instances of this group; run the task again when that has ended")

// checkOwner reports whether the record is still ours. If not, the moves only wait.
func (s *State) checkOwner(snap Snapshot) (owner bool, moves []Move) {
	found, unreadable := Find(snap.Group)
	absent := found == nil && unreadable == nil
	fromBeforeClaim := unreadable == nil && (absent || sameWrite(found, s.Task.Unfinished))
	switch {
	case found != nil && found.Run == s.Task.Run:
		s.writes.seenAt = snap.Now
		if snap.Now.Sub(s.writes.savedAt) >= lease.Lapse {
			// Another run may be taking over this very moment, so claim again.
			return false, []Move{s.save(), waitMove(lease.ClaimDelay)}
		}
		return true, nil
	case s.Phase == Finishing:
		s.Phase = Done // the removal went through, though its reply was lost
		return false, nil
	case fromBeforeClaim && snap.Now.Sub(s.writes.seenAt) < awsx.ReadLag:
		return false, []Move{waitMove(time.Second)} // the read lags
	case s.Phase == Claiming && !absent:
		s.outcome.failure = ErrRunning
		s.outcome.untouched = true
	case absent:
		s.loseOwnership(errors.New("the tag " + RecordKey + " has been removed"))
	default:
		s.loseOwnership(errors.New("another run has taken the rollout over"))
	}
	s.Phase = Done
	return false, nil
}

// saveFirst puts a save before the moves, if the record has changed or a heartbeat is due.
func (s *State) saveFirst(now time.Time, moves []Move) []Move {
	due := s.Record != s.writes.saved || now.Sub(s.writes.savedAt) >= lease.Heartbeat
	if !due || s.Phase >= Finishing {
		return moves
	}
	return slices.Insert(moves, 0, s.save())
}

func (s *State) save() Move {
	s.Record.Beat++
	return Move{Kind: Save, Record: s.Record}
}

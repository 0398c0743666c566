package rollout

import (
	"fmt"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/lease"
)

var never time.Time

// Next decides what to do after a snapshot of the group. The moves are to be made in
// order, until one fails. No moves mean "look again", unless the phase is Done.
func Next(before State, snap Snapshot) (State, []Move) {
	s := before.clone()
	moves := s.next(snap)
	return s, moves
}

func (s *State) next(snap Snapshot) []Move {
	if s.Phase == Starting {
		return s.start(snap)
	}
	if snap.Stop != nil && !s.Phase.isCleanup() {
		s.interrupt(snap)
	}
	if snap.Group == nil {
		return s.noteError(read, snap.Err, snap.Now)
	}
	if owner, moves := s.checkOwner(snap); !owner {
		return moves
	}
	return s.saveFirst(snap.Now, s.decide(snap))
}

// decide is next for a group that is ours.
func (s *State) decide(snap Snapshot) []Move {
	// Going by the last reading of the balancers is better than leaving a bad source set, or the sizes raised.
	if snap.Err != nil && !s.Phase.isCleanup() {
		return s.noteError(read, snap.Err, snap.Now)
	}
	if lag := s.readLag(snap); lag != "" {
		return s.wait(snap.Now, lag)
	}
	s.observe(snap)
	if s.makesNoProgress(snap.Now) {
		s.fail(fmt.Errorf("no progress in %v, as AWS or someone else undoes each change", snap.Now.Sub(s.clock.started).Round(time.Second)), snap.Now)
		return nil
	}
	switch s.Phase {
	case Claiming:
		s.enter(Configuring, snap.Now)
		return s.configure(snap)
	case Configuring:
		return s.configure(snap)
	case Replacing:
		return s.replace(snap)
	case Balancing:
		return s.balance(snap)
	case Restoring:
		return s.restore(snap)
	}
	return s.cleanUp(snap)
}

func (s *State) enter(phase Phase, now time.Time) {
	s.Phase = phase
	s.clock.started = now
	s.clock.pending = ""
	s.clock.capacityRaised = false
	clear(s.writes.refusals)
}

// start takes stock of the group, and writes the record.
func (s *State) start(snap Snapshot) []Move {
	var found *Record
	err := snap.Err
	if err == nil {
		found, err = Find(snap.Group)
	}
	switch {
	case found != nil && found.Run == s.Task.Run:
		// The save went through, though its reply was lost.
		s.enter(Claiming, snap.Now)
		s.writes.savedAt = snap.Now
		return nil
	case snap.Stop != nil:
		s.interrupt(snap)
		return nil
	case err != nil:
		return s.noteError(read, err, snap.Now)
	case !sameWrite(found, s.Task.Unfinished):
		s.fail(ErrRunning, snap.Now)
		return nil
	}
	for _, id := range s.Task.Detached {
		s.updateInfo(id, func(i *instanceInfo) { i.removed = true })
	}
	if lag := s.readLag(snap); lag != "" {
		return s.wait(snap.Now, lag)
	}
	s.initRecord(snap)
	return []Move{s.save(), waitMove(lease.ClaimDelay)}
}

// configure gives the group the task's settings. Only the owner does so, and only now can a failure be undone.
func (s *State) configure(snap Snapshot) []Move {
	if s.Task.Settings != nil && !s.source.configured {
		return []Move{{
			Kind:     Configure,
			Settings: s.Task.Settings,
			Report:   fmt.Sprintf("apply the settings, and launch from %v", s.Task.Source.Source),
		}}
	}
	s.source.failuresAfter = snap.Launches.Newest()
	switch {
	case !s.Task.GiveUp:
		s.enter(Replacing, snap.Now)
		return s.replace(snap)
	case s.givesUpSource():
		s.enter(Restoring, snap.Now)
	default:
		if !s.Record.Passed && s.Task.Unfinished.onTrial(s.Task.Source.Pinned) {
			s.warnf("Group %q keeps launching from %v, as this task says, though no batch of the killed replacement had passed on it.", s.Task.Group, s.Task.Source.Pinned)
		}
		s.enter(CleaningUp, snap.Now)
	}
	return nil
}

// givesUpSource reports whether a task that only cleans up after a dead run also goes back from that run's source.
func (s *State) givesUpSource() bool { return s.Task.GiveUp && !s.Record.Passed && !s.Task.KeepSource }

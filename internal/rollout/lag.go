package rollout

import (
	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// This file tells a read that lags from a change that someone else has made.

// readLag says which of our writes the snapshot does not show yet, or is empty.
func (s *State) readLag(snap Snapshot) string {
	for _, i := range snap.Group.Instances {
		if s.info(i).removed && asgx.Counts(i) {
			return "AWS still lists " + asgx.ID(i) + " as running"
		}
	}
	if found, _ := Find(snap.Group); found != nil && found.Run == s.Task.Run && found.Beat < s.writes.lastChange {
		return "AWS does not show the latest record yet"
	}
	r := s.Record
	if snap.sizes() == r.Was && r.Was != r.Wrote && snap.Now.Sub(s.writes.resizedAt) < awsx.ReadLag {
		return "AWS does not show the new sizes yet"
	}
	if s.Phase >= CleaningUp || s.onWantedSource(snap) {
		return ""
	}
	if snap.Source.Pinned.Key() == s.source.previous.Key() && snap.Now.Sub(s.writes.configuredAt) < awsx.ReadLag {
		return "AWS does not show the new launch source yet"
	}
	// EC2's reads lag too, so $Latest may for a moment be the version before.
	if snap.Source.Key() == s.Task.Source.Key() && snap.Now.Sub(s.source.wantedAt) < awsx.ReadLag {
		return "EC2 does not show the template's new version yet"
	}
	return ""
}

func (s *State) onWantedSource(snap Snapshot) bool {
	if !snap.resolved() {
		return snap.Source.Key() == s.Task.Source.Key()
	}
	return snap.Source.Pinned.Key() == s.Task.Source.Pinned.Key()
}

package rollout

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// This file brings the state up to date with a snapshot. It decides on no move.

// initRecord fills in the record at the first snapshot.
func (s *State) initRecord(snap Snapshot) {
	for _, id := range s.Task.Members {
		s.updateInfo(id, func(*instanceInfo) {}) // known from the start, and so no arrival
	}
	for n, id := range s.Task.Arrivals {
		s.updateInfo(id, func(i *instanceInfo) { i.arrival = n + 1 })
	}
	for _, id := range s.Task.Candidates {
		s.updateInfo(id, func(i *instanceInfo) { i.candidate = true })
	}
	s.observeArrivals(snap)
	if dead := s.Task.Unfinished; dead != nil {
		s.Record.Used = dead.Used
	}
	s.observeBalancers(snap)
	s.markUnhealthyForShrink(snap, s.Task.SizesBefore.Desired-s.Task.Sizes.Desired)
	s.source.previous = snap.Source.Pinned
	s.source.live = snap.Source

	counted := asgx.Select(snap.Group.Instances, asgx.Counts)
	s.source.origins = s.goodOrigins(snap)
	s.Record = Record{
		Group:   identity(snap.Group),
		Run:     s.Task.Run,
		Beat:    s.Record.Beat,
		Final:   s.Task.Sizes,
		Was:     s.Task.SizesSeen,
		Wrote:   s.Task.SizesSeen,
		Used:    s.Record.Used,
		Healthy: asgx.Capacity(asgx.Select(counted, s.good)),
		Spread:  spread(snap.Group, counted),
		Since:   snap.Launches.Newest(),
		From:    hash(snap.Source.Pinned.Key()),
		To:      hash(s.Task.Source.Pinned.Key()),
	}
	s.Record.Ack, _ = findRequest(snap.Group) // the task's sizes include it, or it is left from long ago
	s.adoptSizes(snap)
	if s.Task.Unfinished != nil {
		s.inherit(snap, *s.Task.Unfinished)
	}
}

// markUnhealthyForShrink makes candidates of instances that do not serve, as far as the group is to
// shrink. Some must go anyway, and these would otherwise take the place of good ones.
func (s *State) markUnhealthyForShrink(snap Snapshot, shrink int32) {
	if shrink <= 0 {
		return
	}
	for _, i := range s.fleet(snap).others {
		if !s.good(i) && asgx.Weight(i) <= shrink {
			shrink -= asgx.Weight(i)
			s.updateInfo(asgx.ID(i), func(i *instanceInfo) { i.candidate = true })
		}
	}
}

// inherit carries over what a dead run knew.
func (s *State) inherit(snap Snapshot, dead Record) {
	r := &s.Record
	r.Healthy = dead.Healthy
	r.Spread = dead.Spread
	r.Since = dead.Since
	r.From = dead.From
	r.Pool = dead.Pool
	r.Guard = dead.Guard
	switch {
	case dead.onTrial(s.Task.Source.Pinned):
		r.Passed = dead.Passed
	case dead.Run == runV1:
		// That format does not say. More new instances than the surge means that an old one was given up.
		fresh := asgx.Select(s.fleet(snap).fresh, s.serves)
		r.Passed = asgx.Capacity(fresh) > max(snap.sizes().Desired-dead.Final.Desired, 0)
	case s.Task.GiveUp:
		r.Passed = true // someone has set another source since, and that one is not on trial
	}
	live := snap.Source.Pinned
	if !dead.Passed && dead.onTrial(live) && !r.onTrial(live) {
		r.To += "," + hash(live.Key()) // it stays on trial until this run has set its own source
	}
	s.inheritProtection(snap)
}

func (s *State) observe(snap Snapshot) {
	s.observeArrivals(snap)
	s.observeCandidates(snap)
	s.observeBalancers(snap)
	s.observeServing(snap)
	s.adoptSizes(snap)
	if s.Record.Guard != protectedNone && !s.Phase.isCleanup() {
		s.observeProtection(s.fleet(snap))
	}
	if !s.source.restored && snap.resolved() {
		s.source.live = snap.Source
	}
	if s.onWantedSource(snap) {
		s.source.wantedAt = snap.Now
	}
	reason := snap.Launches.After(s.source.failuresAfter).LastFailure()
	if reason != "" && s.Phase >= Replacing {
		s.source.lastFailure = reason
	}
}

func (s *State) observeArrivals(snap Snapshot) {
	for _, i := range snap.Group.Instances {
		if _, known := s.instances[asgx.ID(i)]; !known {
			s.instances[asgx.ID(i)] = instanceInfo{arrival: len(s.instances) + 1}
			if !s.Task.Source.Launched(i) {
				s.source.outdatedArrivals++
			}
		}
	}
}

// observeCandidates notes which candidates have gone, and which have been put out of our reach.
func (s *State) observeCandidates(snap Snapshot) {
	staying := map[string]bool{}
	for _, i := range slices.Concat(snap.Group.Instances, snap.Warm) {
		staying[asgx.ID(i)] = !asgx.Leaving(i)
	}
	for _, id := range s.Task.Candidates {
		s.updateInfo(id, func(i *instanceInfo) { i.gone = !staying[id] })
	}
	if s.Phase == CleaningUp && s.outcome.failure == nil {
		standby := asgx.Select(snap.Group.Instances, func(i types.Instance) bool {
			return s.info(i).candidate && asgx.InStandby(i)
		})
		if len(standby) > 0 {
			s.warnf("Not replacing instances in Standby: %s.", asgx.Listed(asgx.IDs(standby)))
		}
	}
}

// observeServing notes since when each instance on the wanted source has served.
//
// One that stops again shows that serving for a moment proves nothing of this
// source. Its successors must outlast it by half, so that an image which crashes
// after 20 seconds cannot pass batch after batch.
func (s *State) observeServing(snap Snapshot) {
	onTrial := map[string]bool{}
	for _, i := range asgx.Select(snap.Group.Instances, s.serves) {
		s.updateInfo(asgx.ID(i), func(i *instanceInfo) { i.hasServed = true })
		onTrial[asgx.ID(i)] = s.Task.Source.Launched(i)
	}
	for id, known := range s.instances {
		switch {
		case known.candidate || known.removed:
			continue
		case onTrial[id] && known.servingSince.IsZero():
			known.servingSince = snap.Now
		case !onTrial[id] && !known.servingSince.IsZero():
			lasted := snap.Now.Sub(known.servingSince)
			speaksForSource := known.arrival > 0 || !s.Record.Passed
			if speaksForSource && lasted < s.Task.Timeout {
				s.clock.pause = max(s.clock.pause, (lasted + lasted/2).Round(time.Second))
			}
			known.servingSince = never
		}
		s.instances[id] = known
	}
}

package rollout

import (
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// This file tells the rollout's own changes of size from those of others.

// explains reports whether the owner's last write accounts for the live sizes:
// it shows in full, or not yet, or some of a row of decrements show.
func (r Record) explains(live asgx.Sizes) bool {
	if live == r.Was || live == r.Wrote {
		return true
	}
	midway := r.Wrote.Desired <= live.Desired && live.Desired <= r.Was.Desired
	return midway && live.Min == r.Wrote.Min && live.Max == r.Wrote.Max
}

// othersChanges returns the live sizes that someone else has set.
func (r Record) othersChanges(live asgx.Sizes) Request {
	if r.explains(live) {
		return Request{}
	}
	// A run that was killed may not have made its last write. The sizes that are nearer tell.
	afterWrite := Request(asgx.DiffSizes(r.Wrote, live))
	beforeWrite := Request(asgx.DiffSizes(r.Was, live))
	if beforeWrite.count() < afterWrite.count() {
		return beforeWrite
	}
	return afterWrite
}

// FinalSizes returns the sizes that the rollout is to end at, with what others have set or asked for since the record was saved.
func (r Record) FinalSizes(g *types.AutoScalingGroup) asgx.Sizes {
	changes := r.othersChanges(asgx.SizesOf(g))
	// A scaling policy stays within the final maximum. Whoever also set the minimum is a person, and means the number.
	if changes.Min != nil && changes.Desired != nil && changes.Max == nil && *changes.Desired > r.Final.Max {
		changes.Max = changes.Desired
	}
	final := changes.Over(r.Final)
	if id, request := findRequest(g); id != none && id != r.Ack {
		final = request.Over(final)
	}
	return final
}

// adoptSizes makes the sizes that others have set or asked for the final ones.
func (s *State) adoptSizes(snap Snapshot) {
	r := &s.Record
	final := r.FinalSizes(snap.Group)
	if final.Desired > r.Final.Desired && s.Phase == Replacing {
		s.clock.started = snap.Now // the added instances get their time to boot
	}
	s.markUnhealthyForShrink(snap, r.Final.Desired-final.Desired)
	r.Final = final
	if id, _ := findRequest(snap.Group); id != none {
		r.Ack = id
	}

	// One read may show a write and the next may not, so remember for a while what the
	// sizes were before. A read from before a decrement is known by its instances instead.
	live := snap.sizes()
	decremented := r.Wrote.Desired < r.Was.Desired && s.Phase < CleaningUp
	if live != r.Wrote || decremented || snap.Now.Sub(s.writes.resizedAt) >= awsx.ReadLag {
		r.Was, r.Wrote = live, live
	}
}

// resize returns the move that sets the sizes, and accounts for it in the record.
func (s *State) resize(from, to asgx.Sizes) Move {
	s.recordResize(from, to)
	return resizeMove(from, to)
}

// recordResize notes in the record the sizes that the next moves will lead to.
func (s *State) recordResize(from, to asgx.Sizes) {
	s.Record.Was, s.Record.Wrote = from, to
	s.writes.resizedAt = never
}

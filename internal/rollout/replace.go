package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// replace runs batches. It ends well only when no candidate is left, in the
// group or in its warm pool, and every new instance serves.
func (s *State) replace(snap Snapshot) []Move {
	if !s.onWantedSource(snap) {
		s.fail(fmt.Errorf("someone has made the group launch from %v meanwhile", snap.Source.Pinned), snap.Now)
		return nil
	}
	// A scale-out draws on the warm pool first, so its outdated instances go before anything else.
	outdated := func(i types.Instance) bool { return s.info(i).candidate || !s.Task.Source.Launched(i) }
	if moves, left := s.emptyPool(snap, outdated); left {
		return moves
	}
	f := s.fleet(snap)
	if err := cmp.Or(s.balancers.swapError, s.checkArrivals(f)); err != nil {
		s.fail(err, snap.Now)
		return nil
	}
	if len(f.old) > 0 {
		batch := f.pick(f.old, s.cost, func(picked []types.Instance) bool { return len(picked) == s.Task.BatchSize })
		return s.runBatch(snap, f, batch, f.old)
	}
	if pending := s.pendingForBatch(snap, f); pending != "" {
		return s.waitForLaunches(snap, pending)
	}
	if !s.Record.Passed && len(f.all()) == 0 && s.Task.Sizes.Desired > 0 {
		s.fail(errors.New("someone has scaled the group to 0 before a batch could pass"), snap.Now)
		return nil
	}
	s.Record.Passed = true
	s.enter(Balancing, snap.Now)
	return s.balance(snap)
}

// checkArrivals returns an error if outdated instances keep joining. More than the group
// holds cannot have been on their way when the source changed, so launching more would not help.
func (s *State) checkArrivals(f fleet) error {
	joined := asgx.Select(f.old, func(i types.Instance) bool { return !s.info(i).candidate && s.info(i).arrival > 0 })
	if len(joined) == 0 || s.source.outdatedArrivals <= max(s.Record.Final.Desired, s.Task.SizesSeen.Desired)+1 {
		return nil
	}
	return fmt.Errorf("new instances keep coming up outdated: %s runs %v", asgx.ID(joined[0]), asgx.OriginOf(joined[0]))
}

// runBatch makes room for the batch's replacements, waits until they serve and
// the batch before has drained, and then retires instances from among some.
func (s *State) runBatch(snap Snapshot, f fleet, batch, among []types.Instance) []Move {
	if s.needsProtection(f) {
		proven := asgx.Select(f.all(), func(i types.Instance) bool {
			return s.good(i) && (s.info(i).arrival == 0 || s.info(i).passed)
		})
		if moves := s.protect(f, proven); moves != nil {
			return moves
		}
	}
	live := snap.sizes()
	target := s.Record.Final.Desired + asgx.Capacity(batch)
	// With the minimum raised too, a scaling policy cannot take the batch's room back, and old instances with it.
	raised := asgx.Sizes{Min: target, Desired: max(live.Desired, target), Max: max(live.Max, s.Record.Final.Max, target)}
	if live.Desired < target && f.capacity() < target {
		return []Move{s.resize(live, raised), waitMove(firstPoll)}
	}

	pending := s.pendingForBatch(snap, f)
	draining := asgx.Select(snap.Group.Instances, func(i types.Instance) bool {
		return asgx.Draining(i) && (s.info(i).removed || s.info(i).arrival == 0)
	})
	if pending == "" && len(draining) == 0 {
		return s.retire(snap, f, among)
	}
	if live.Min < target && live.Desired >= target {
		return []Move{s.resize(live, raised)}
	}
	// AWS bounds draining itself, so that time is not ours. Until an instance
	// has gone it also counts against quotas, and so may hold up a launch.
	heldUp := len(draining) > 0 && (pending == "" || belowDesired(snap.Group))
	if heldUp && snap.Now.Sub(s.writes.terminatedAt) < asgx.LongestDrain {
		s.clock.started = snap.Now
	}
	if pending == "" {
		return s.wait(snap.Now, "the last batch is still draining: "+asgx.Listed(asgx.IDs(draining)))
	}
	return s.waitForLaunches(snap, pending)
}

// pendingForBatch says what the new instances still lack, or is empty once all have served for the pause.
func (s *State) pendingForBatch(snap Snapshot, f fleet) string {
	complaints := s.balancers.deciding.Complaints(f.fresh)
	if missing := snap.sizes().Desired - f.capacity(); missing > 0 {
		complaints = append(complaints, fmt.Sprintf("%d not launched yet", missing))
	}
	if len(complaints) > 0 {
		return "new instances are not healthy: " + asgx.Listed(complaints)
	}
	if silent := s.silentBalancers(snap.Now); len(silent) > 0 && len(f.old) > 0 {
		return "no instance is healthy just now in " + silent.Labels()
	}
	onTrial := f.fresh
	if !s.Record.Passed {
		// An earlier task may have launched these a moment ago, and a group that shrinks relies on them in place of new ones.
		onTrial = slices.Concat(f.fresh, f.others)
	}
	warming := asgx.Select(onTrial, func(i types.Instance) bool {
		return !s.info(i).passed && snap.Now.Sub(s.info(i).servingSince) < s.clock.pause
	})
	if len(warming) > 0 {
		return fmt.Sprintf("new instances have not stayed healthy for %v: %s", s.clock.pause, asgx.Listed(asgx.IDs(warming)))
	}
	return ""
}

// waitForLaunches waits, unless AWS has given a reason that is known to last.
func (s *State) waitForLaunches(snap Snapshot, pending string) []Move {
	if err := snap.Launches.After(s.source.failuresAfter).Hopeless(); err != nil && belowDesired(snap.Group) {
		s.fail(err, snap.Now)
		return nil
	}
	if s.source.lastFailure != "" {
		pending += "; the last launch failed: " + s.source.lastFailure
	}
	moves := s.wait(snap.Now, pending)
	s.clock.forBatch = true
	return moves
}

// retire gives up instances for the new ones, which have passed.
func (s *State) retire(snap Snapshot, f fleet, among []types.Instance) []Move {
	toTerminate := s.retirable(snap, f, among)
	if len(toTerminate) == 0 {
		complaints := asgx.Listed(s.balancers.deciding.Complaints(f.all()))
		return s.wait(snap.Now, fmt.Sprintf("terminating another instance would leave fewer than %d healthy: %s", s.floor(), complaints))
	}
	for _, i := range f.fresh {
		s.updateInfo(asgx.ID(i), func(i *instanceInfo) { i.passed = true })
		s.Record.Passed = true
	}
	return s.terminate(snap, toTerminate)
}

// terminate returns the moves that end instances, decrementing while the desired capacity is above the final one.
func (s *State) terminate(snap Snapshot, toTerminate []types.Instance) []Move {
	var moves []Move
	live := snap.sizes()
	final := s.Record.Final
	after := live
	if live.Desired > final.Desired && live.Min != final.Desired {
		// With the minimum at the final capacity, AWS itself refuses one decrement too many.
		after.Min = final.Desired
		moves = append(moves, resizeMove(live, after))
	}
	for _, i := range toTerminate {
		move := Move{Kind: Terminate, Instances: []string{asgx.ID(i)}, Report: "terminate old instance " + asgx.ID(i)}
		if s.info(i).arrival > 0 && s.Task.Source.Launched(i) {
			move.Report = "terminate new instance " + asgx.ID(i)
		}
		if after.Desired-asgx.Weight(i) >= final.Desired {
			move.Decrement = true
			after.Desired -= asgx.Weight(i)
		}
		moves = append(moves, move)
	}
	s.recordResize(live, after)
	if !moves[len(moves)-1].Decrement {
		moves = append(moves, waitMove(firstPoll)) // AWS may launch in its place
	}
	return moves
}

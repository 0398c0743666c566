package rollout

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

const (
	// A launch that AWS has begun shows in its history within launchShows, and has an instance within launchLands.
	launchShows = 4 * time.Second
	launchLands = time.Minute
)

// cleanUp takes the next step towards a group at its final sizes, with nothing of ours left on it.
func (s *State) cleanUp(snap Snapshot) []Move {
	f := s.fleet(snap)
	live := snap.sizes()
	final := s.Record.Final
	toTerminate := s.surplus(f)
	if len(toTerminate) > 0 || live.Desired > final.Desired {
		if moves := s.protectSurvivors(f, toTerminate); moves != nil {
			return moves
		}
	}
	if live != final && s.resizesFirst(live, toTerminate) {
		if final.Desired < live.Desired && belowDesired(snap.Group) {
			s.writes.droppedAt = snap.Now
		}
		return []Move{s.resize(live, final)}
	}
	if len(toTerminate) > 0 {
		if belowDesired(snap.Group) {
			s.writes.droppedAt = snap.Now
		}
		return s.terminate(snap, toTerminate)
	}
	if s.launchUnderWay(snap) {
		return s.wait(snap.Now, "a launch is still under way")
	}
	joining := s.overshooting(f)
	if joining != nil && snap.Stop == nil && !s.timedOut(snap.Now) {
		return s.wait(snap.Now, "new instances do not serve yet: "+asgx.Listed(asgx.IDs(joining)))
	}
	if moves := s.unprotect(snap); moves != nil {
		return moves
	}
	if moves, left := s.emptyPoolAfterFailure(snap); left {
		return moves
	}
	if moves := s.refillPool(snap); moves != nil {
		return moves
	}
	s.Phase = Finishing
	return []Move{{Kind: Finish}}
}

// resizesFirst reports whether the final sizes are set now, and not after the surplus has been terminated.
func (s *State) resizesFirst(live asgx.Sizes, toTerminate []types.Instance) bool {
	if len(toTerminate) == 0 {
		return true
	}
	// An instance that weighs more than the desired capacity may fall cannot go with a decrement, and without one AWS would replace it.
	raised := live.Desired - s.Record.Final.Desired
	if 0 < raised && raised < asgx.Weight(toTerminate[0]) {
		return true
	}
	// AWS may refuse to terminate an instance that waits on a launch hook. With the good instances protected, the sizes need not wait for that.
	refused := slices.ContainsFunc(toTerminate, func(i types.Instance) bool { return s.info(i).terminationRefused })
	return refused && !s.retriesExhausted(Protect)
}

// failedSource reports whether an instance is on a source that this run or the dead one tried, and that the group has left.
func (s *State) failedSource(i types.Instance) bool {
	dead := s.Task.Unfinished
	tried := s.Task.Source.Launched(i) || dead != nil && dead.onTrial(asgx.OriginOf(i))
	return tried && !s.source.live.Launched(i)
}

// The order in which a clean-up takes instances.
const (
	failedNew = iota
	notGood
	unprovenNew
	passedNew
	// One that is no candidate goes only in a group that shrinks, and only where a good old instance would go otherwise.
	doubtfulOther
	goodOld
)

func (s *State) cleanupOrder(i types.Instance) int {
	known := s.info(i)
	unproven := known.arrival > 0 && !known.passed
	switch {
	case known.arrival == 0 && !known.candidate && s.Task.Source.Launched(i):
		return doubtfulOther
	case unproven && !s.serves(i):
		return failedNew
	case !s.good(i):
		return notGood
	case unproven:
		return unprovenNew
	case known.arrival > 0:
		return passedNew
	}
	return goodOld
}

// surplus returns the instances to terminate so that the group fits its final
// size. Good old ones come last, and so go only if the group is to shrink.
func (s *State) surplus(f fleet) []types.Instance {
	doubtful := asgx.Select(f.others, func(i types.Instance) bool {
		return s.Task.Source.Launched(i) && (!s.good(i) || s.failedSource(i))
	})
	var toTerminate []types.Instance
	excess := f.capacity() - s.Record.Final.Desired
	for _, i := range f.inOrder(slices.Concat(f.fresh, f.old, doubtful), s.cleanupOrder) {
		excess -= asgx.Weight(i)
		// One that has never served, from a source that the group has left, goes even beyond the surplus. AWS launches a good one for it.
		known := s.info(i)
		abandoned := !s.source.live.Launched(i) || known.arrival <= s.source.lastBadArrival
		bad := known.arrival > 0 && !known.hasServed && abandoned
		if excess >= 0 || bad {
			toTerminate = append(toTerminate, i)
		}
	}
	return toTerminate
}

// protectSurvivors protects the instances that are to stay, and returns nil once they are.
// If a launch lands as the desired capacity falls, AWS scales in by its
// termination policy, which may take a good instance.
func (s *State) protectSurvivors(f fleet, toTerminate []types.Instance) []Move {
	leaving := asgx.IDs(toTerminate)
	rest := asgx.Select(f.all(), func(i types.Instance) bool { return !slices.Contains(leaving, asgx.ID(i)) })
	excess := asgx.Capacity(rest) - s.Record.Final.Desired
	if slices.ContainsFunc(f.others, func(i types.Instance) bool { return asgx.Weight(i) <= excess }) {
		return nil // the group is to shrink further, and that choice is the policy's
	}
	return s.protect(f, rest)
}

// overshooting returns the new instances that do not serve yet, if they put a group with weights
// above its desired capacity. Without protection, AWS would scale lighter, good ones in for them.
func (s *State) overshooting(f fleet) []types.Instance {
	excess := f.capacity() - s.Record.Final.Desired
	atRisk := slices.ContainsFunc(f.all(), func(i types.Instance) bool {
		return s.info(i).protectedByUs && asgx.Weight(i) <= excess
	})
	if !atRisk {
		return nil
	}
	return asgx.Select(f.all(), func(i types.Instance) bool { return s.info(i).arrival > 0 && !s.serves(i) })
}

// launchUnderWay reports whether a launch from before the capacity fell may yet add an instance.
func (s *State) launchUnderWay(snap Snapshot) bool {
	waited := snap.Now.Sub(s.writes.droppedAt)
	unseen := slices.ContainsFunc(snap.Launches, func(l asgx.Launch) bool {
		_, known := s.instances[l.Instance]
		return l.Running && !known
	})
	return waited < launchShows || unseen && waited < launchLands
}

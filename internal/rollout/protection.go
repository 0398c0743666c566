package rollout

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// This file protects instances from scale-in, for as long as AWS might take one of its own accord.

// protectionBatch is how many instances one call can protect.
const protectionBatch = 50

func protected(i types.Instance) bool { return aws.ToBool(i.ProtectedFromScaleIn) }

// needsProtection reports whether AWS might take a good instance for one that has not passed.
//
// It prefers old instances when a schedule or a person lowers the sizes, and when it
// rebalances the zones. With weights it also scales light ones in when a heavy one overshoots.
func (s *State) needsProtection(f fleet) bool {
	weighted := slices.ContainsFunc(f.all(), func(i types.Instance) bool { return i.WeightedCapacity != nil })
	return weighted || !s.Record.Passed
}

// protect protects the instances, and returns nil once they are, or if AWS does not let us.
func (s *State) protect(f fleet, instances []types.Instance) []Move {
	exposed := asgx.Select(instances, func(i types.Instance) bool {
		return asgx.InService(i) && !protected(i) && !s.info(i).protectedByUs // AWS protects only those in service
	})
	if len(exposed) == 0 || s.retriesExhausted(Protect) {
		return nil
	}
	s.Record.Guard = max(s.Record.Guard, protectedAll)
	s.observeProtection(f)
	return protectMoves(exposed, true)
}

// observeProtection notes in the record when not all the protection is ours, so that a run which takes over leaves it alone.
func (s *State) observeProtection(f fleet) {
	theirs := func(i types.Instance) bool { return protected(i) && !s.info(i).protectedByUs }
	if s.Record.Guard == protectedAll && slices.ContainsFunc(f.all(), theirs) {
		s.Record.Guard = protectedSome
	}
}

// unprotect removes the protection that we have set, and returns nil once there is none.
func (s *State) unprotect(snap Snapshot) []Move {
	shielded := asgx.Select(snap.Group.Instances, func(i types.Instance) bool {
		return s.info(i).protectedByUs && (asgx.InService(i) || asgx.InStandby(i))
	})
	return protectMoves(shielded, false)
}

// inheritProtection takes over the protection that a dead run had set.
func (s *State) inheritProtection(snap Snapshot) {
	switch {
	case s.Record.Guard == protectedAll && !aws.ToBool(snap.Group.NewInstancesProtectedFromScaleIn):
		s.setProtectedByUs(asgx.IDs(asgx.Select(snap.Group.Instances, protected)), true)
		// A new instance may have protected itself since the kill. The record cannot tell.
		if unsure := asgx.Select(s.fleet(snap).fresh, protected); len(unsure) > 0 {
			s.warnf("Removing the scale-in protection of %s, which a killed run may have set.", asgx.Listed(asgx.IDs(unsure)))
		}
	case s.Record.Guard != protectedNone:
		s.warnf("A killed run may have left instances of group %q protected from scale-in.", s.Task.Group)
	}
}

func (s *State) setProtectedByUs(ids []string, shielded bool) {
	for _, id := range ids {
		s.updateInfo(id, func(i *instanceInfo) { i.protectedByUs = shielded })
	}
}

func protectMoves(instances []types.Instance, on bool) []Move {
	var moves []Move
	for batch := range slices.Chunk(asgx.IDs(instances), protectionBatch) {
		moves = append(moves, Move{Kind: Protect, Instances: batch, Protected: on})
	}
	return moves
}

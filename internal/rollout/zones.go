package rollout

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// balance evens out the zones, or AZRebalance would later take an instance of its own choice.
//
// AWS picks a new instance's zone. With one instance in each of two zones, both
// replacements may land in the first. A spare launch then goes to the emptiest
// zone, and a new instance in the fullest makes way for it.
func (s *State) balance(snap Snapshot) []Move {
	f := s.fleet(snap)
	if len(f.old) > 0 || !s.onWantedSource(snap) {
		s.enter(Replacing, snap.Now)
		return s.replace(snap)
	}
	raised := snap.sizes().Desired - s.Record.Final.Desired
	batchUnderWay := raised > 0
	failing := asgx.Select(f.fresh, func(i types.Instance) bool { return !s.serves(i) })
	unlaunched := max(snap.sizes().Desired-f.capacity(), 0)
	s.zones.onlySparesFail = asgx.Capacity(failing)+unlaunched <= raised
	spare := asgx.Capacity(s.retirable(snap, f, f.fresh))
	if batchUnderWay && (belowDesired(snap.Group) || 0 < spare && spare <= raised) {
		return s.runBatch(snap, f, nil, f.fresh)
	}
	// The rollout ends well only if every new instance still serves.
	if pending := s.pendingForBatch(snap, f); pending != "" {
		return s.waitForLaunches(snap, pending)
	}
	misplaced := s.misplaced(snap.Group, f)
	switch {
	case len(misplaced) == 0:
	case batchUnderWay || s.zones.tried && len(misplaced) >= s.zones.misplaced:
		s.warnUnbalanced("AWS did not launch into the emptiest zone")
	default:
		s.zones.misplaced = len(misplaced)
		s.zones.tried = false
		return s.runBatch(snap, f, misplaced[:min(len(misplaced), s.Task.BatchSize)], f.fresh)
	}
	s.enter(CleaningUp, snap.Now)
	return s.cleanUp(snap)
}

func (s *State) warnUnbalanced(reason string) {
	s.warnf("All instances of group %q were replaced, but its zones are less even than before, so AWS may rebalance them: %s.", s.Task.Group, reason)
}

// misplaced returns the new instances that must move for the zones to be as even as at the start.
func (s *State) misplaced(g *types.AutoScalingGroup, f fleet) []types.Instance {
	if len(g.AvailabilityZones) == 0 {
		return nil
	}
	load := loadByZone(f.all())
	var misplaced []types.Instance
	for _, i := range f.inOrder(f.fresh, s.cost) {
		zone := aws.ToString(i.AvailabilityZone)
		emptiest := slices.MinFunc(g.AvailabilityZones, func(a, b string) int { return int(load[a] - load[b]) })
		// A move that only swaps the two zones' places gains nothing.
		if load[zone]-load[emptiest] <= max(s.Record.Spread, asgx.Weight(i)) {
			continue
		}
		load[zone] -= asgx.Weight(i)
		load[emptiest] += asgx.Weight(i)
		misplaced = append(misplaced, i)
	}
	return misplaced
}

func loadByZone(instances []types.Instance) map[string]int32 {
	load := map[string]int32{}
	for _, i := range instances {
		load[aws.ToString(i.AvailabilityZone)] += asgx.Weight(i)
	}
	return load
}

// spread is by how much the fullest of a group's zones exceeds the emptiest. It is 0 if that is no more than one instance weighs.
func spread(g *types.AutoScalingGroup, instances []types.Instance) int32 {
	load := loadByZone(instances)
	var loads []int32
	for _, zone := range g.AvailabilityZones {
		loads = append(loads, load[zone])
	}
	if len(loads) == 0 {
		return 0
	}
	difference := slices.Max(loads) - slices.Min(loads)
	if slices.ContainsFunc(instances, func(i types.Instance) bool { return asgx.Weight(i) >= difference }) {
		return 0
	}
	return difference
}

package rollout

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// fleet holds the instances that count towards a group's capacity, by their part in the rollout.
type fleet struct {
	// old are to be replaced. That includes one that joined on an outdated source, as from a warm pool.
	old []types.Instance
	// fresh joined during the rollout, on the wanted source.
	fresh []types.Instance
	// others were there before, and are no candidates.
	others []types.Instance
}

func (s *State) fleet(snap Snapshot) fleet {
	var f fleet
	for _, i := range asgx.Select(snap.Group.Instances, asgx.Counts) {
		known := s.info(i)
		outdated := !s.Task.Source.Launched(i)
		switch {
		case known.candidate, outdated && (s.Task.All || known.arrival > 0):
			f.old = append(f.old, i)
		case known.arrival > 0:
			f.fresh = append(f.fresh, i)
		default:
			f.others = append(f.others, i)
		}
	}
	return f
}

func (f fleet) all() []types.Instance { return slices.Concat(f.old, f.fresh, f.others) }

func (f fleet) capacity() int32 { return asgx.Capacity(f.all()) }

// cost ranks an instance by what its loss would cost, from 0.
func (s *State) cost(i types.Instance) int {
	switch {
	case !s.good(i):
		return 0
	case !s.serves(i):
		return 1
	case s.info(i).arrival > 0:
		return 2 // an outdated newcomer goes before the instance that it was meant to replace
	}
	return 3
}

// pick returns instances from among some in the order in which they should go, until
// it has enough: the cheapest first, and of those the one in the fullest zone.
func (f fleet) pick(among []types.Instance, cost func(types.Instance) int, enough func(picked []types.Instance) bool) []types.Instance {
	type option struct {
		instance types.Instance
		cost     int
		zone     string
	}
	var options []option
	for _, i := range among {
		options = append(options, option{instance: i, cost: cost(i), zone: aws.ToString(i.AvailabilityZone)})
	}
	load := loadByZone(f.all())
	var picked []types.Instance
	for len(options) > 0 && !enough(picked) {
		best := 0
		for n := range options {
			o := &options[n]
			b := &options[best]
			inFullerZone := o.cost == b.cost && o.zone != b.zone && load[o.zone] > load[b.zone]
			if o.cost < b.cost || inFullerZone {
				best = n
			}
		}
		picked = append(picked, options[best].instance)
		load[options[best].zone] -= asgx.Weight(options[best].instance)
		options = slices.Delete(options, best, best+1)
	}
	return picked
}

// inOrder is pick for all of the instances.
func (f fleet) inOrder(among []types.Instance, cost func(types.Instance) int) []types.Instance {
	return f.pick(among, cost, func([]types.Instance) bool { return false })
}

// floor is the capacity that must go on serving.
func (s *State) floor() int32 { return min(s.Record.Healthy, s.Record.Final.Desired) }

// retirable returns the instances, from among some, that can go now: as many as
// the group has above its final size, and as leave the floor standing.
func (s *State) retirable(snap Snapshot, f fleet, among []types.Instance) []types.Instance {
	excess := f.capacity() - s.Record.Final.Desired
	room := excess
	if raised := snap.sizes().Desired - s.Record.Final.Desired; raised > 0 {
		room = min(excess, raised) // the rest is AWS's own, as while it rebalances
	}
	aboveFloor := asgx.Capacity(asgx.Select(f.all(), s.good)) - s.floor()
	picked := f.pick(among, s.cost, func(picked []types.Instance) bool { return asgx.Capacity(picked) >= room })
	for n, i := range picked {
		excess -= asgx.Weight(i)
		if excess < 0 {
			return picked[:n]
		}
		if !s.good(i) {
			continue
		}
		aboveFloor -= asgx.Weight(i)
		if aboveFloor < 0 {
			return picked[:n]
		}
	}
	return picked
}

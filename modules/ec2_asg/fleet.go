package main

import (
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// fleet is one look at a group during a rollout. Its methods only decide.
type fleet struct {
	marker
	live   sizes
	health health
	// The instances that count: to be replaced, launched during the rollout (newest first), and neither.
	old, fresh, bystanders []types.Instance
}

func (f *fleet) all() []types.Instance { return slices.Concat(f.old, f.fresh, f.bystanders) }

func (f *fleet) capacity() int32 { return capacity(f.all(), counts) }

// retirementOrder puts unhealthy instances first, as they cost nothing. Then it
// takes from the fullest zone, or AWS would launch more to rebalance.
func (f *fleet) retirementOrder(limit func(taken []types.Instance) bool) (order []types.Instance) {
	perZone := map[string]int{}
	for _, i := range f.all() {
		perZone[aws.ToString(i.AvailabilityZone)]++
	}
	priority := func(i types.Instance) int {
		if f.health.healthy(i) {
			return perZone[aws.ToString(i.AvailabilityZone)]
		}
		return 1 << 30
	}
	for left := slices.Clone(f.old); len(left) > 0 && !limit(order); {
		at, best := 0, priority(left[0])
		for n, i := range left {
			if p := priority(i); p > best {
				at, best = n, p
			}
		}
		order = append(order, left[at])
		perZone[aws.ToString(left[at].AvailabilityZone)]--
		left = slices.Delete(left, at, at+1)
	}
	return order
}

// target is the desired capacity that makes room for the next batch.
func (f *fleet) target(batchSize int) int32 {
	batch := f.retirementOrder(func(taken []types.Instance) bool { return len(taken) == batchSize })
	return f.desired + capacity(batch, counts)
}

// unready says what the new instances still lack, or is empty.
func (f *fleet) unready() string {
	complaints := f.health.complaints(f.fresh)
	if missing := f.live.desired - f.capacity(); missing > 0 {
		complaints = append(complaints, fmt.Sprintf("%d not launched yet", missing))
	}
	return listed(complaints)
}

// retirable returns the old instances that can go now: as many as the desired
// capacity is raised by, and as leave the floor standing.
func (f *fleet) retirable() (victims []types.Instance) {
	room := f.live.desired - f.desired
	spare := capacity(f.all(), f.health.healthy) - f.floor()
	for _, i := range f.retirementOrder(func(taken []types.Instance) bool { return capacity(taken, counts) >= room }) {
		if room -= weight(i); f.health.healthy(i) {
			if spare -= weight(i); spare < 0 {
				break
			}
		}
		if room < 0 {
			break
		}
		victims = append(victims, i)
	}
	return victims
}

// surplus returns the instances to remove so that the group fits its final
// size. Healthy old ones come last, and so go only if the task shrinks the group.
func (f *fleet) surplus() (victims []types.Instance) {
	ranked := slices.Concat(f.fresh, f.old)
	slices.SortStableFunc(ranked, func(a, b types.Instance) int {
		return oneIf(f.health.healthy(a)) - oneIf(f.health.healthy(b))
	})
	excess := f.capacity() - f.desired
	for _, i := range ranked {
		if excess -= weight(i); excess < 0 {
			break
		}
		victims = append(victims, i)
	}
	return victims
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

package asgfake

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// scaleOut launches until the desired capacity is met, even if a heavy instance overshoots it (WeightedCapacity [G]).
func (c *Cloud) scaleOut(g *Group) {
	have, want := g.comingCapacity(), g.wantedCapacity()
	if have >= want {
		return
	}
	cause := fmt.Sprintf("an instance was started in response to a difference between desired and actual capacity, increasing the capacity from %d to %d", have, want)
	for have < want && c.mayLaunch(g) {
		if i := c.addInstance(g, cause); i != nil {
			have += i.Weight()
		}
	}
	if have >= want {
		g.failedZones = nil
	}
}

// scaleIn takes instances by the termination policy, but never goes below the desired capacity [U].
func (c *Cloud) scaleIn(g *Group) {
	want := g.wantedCapacity()
	if g.rebalancer != nil {
		want += g.rebalancer.Weight()
	}
	for have := g.capacity(); have > want; have = g.capacity() {
		i := c.surplusInstance(g, have-want)
		if i == nil {
			return
		}
		g.ScaledIn = append(g.ScaledIn, i.ID())
		cause := fmt.Sprintf("an instance was taken out of service in response to a difference between desired and actual capacity, shrinking the capacity from %d to %d", have, want)
		if !c.returnToWarmPool(g, i, cause) {
			c.terminate(g, i, cause)
		}
	}
}

// surplusInstance returns the instance that AWS would take from a group that has too much, or nil.
func (c *Cloud) surplusInstance(g *Group, surplus int32) *Instance {
	open := where(g.Members, func(i *Instance) bool { return i.Counts() && !*i.ProtectedFromScaleIn && i.Weight() <= surplus })
	if len(open) == 0 || g.suspends("Terminate") {
		return nil
	}
	return c.firstToGo(g, open, g.perZone())
}

// firstToGo follows "Configure termination policies" [U]: the fullest zone comes
// before any policy, and chance settles a tie. Health plays no part.
func (c *Cloud) firstToGo(g *Group, instances []*Instance, perZone map[string]int32) *Instance {
	model := c.blueprint(g)
	fullness := func(i *Instance) int32 {
		if !slices.Contains(g.AvailabilityZones, *i.AvailabilityZone) {
			return math.MaxInt32
		}
		return perZone[*i.AvailabilityZone]
	}
	return slices.MinFunc(instances, func(a, b *Instance) int {
		if order := cmp.Compare(fullness(b), fullness(a)); order != 0 {
			return order
		}
		for _, policy := range g.TerminationPolicies {
			if order := c.compareByPolicy(policy, model, a, b); order != 0 {
				return order
			}
		}
		return cmp.Compare(c.draw(a.ID(), 0), c.draw(b.ID(), 0))
	})
}

// compareByPolicy is negative if the policy takes a before b.
func (c *Cloud) compareByPolicy(policy string, model, a, b *Instance) int {
	bySource := cmp.Compare(sourceRank(a, model), sourceRank(b, model))
	byBillingHour := cmp.Compare(c.now.Sub(b.launched)%time.Hour, c.now.Sub(a.launched)%time.Hour)
	switch policy {
	case "Default":
		return cmp.Or(bySource, byBillingHour)
	case "OldestLaunchConfiguration", "OldestLaunchTemplate":
		return bySource
	case "ClosestToNextInstanceHour":
		return byBillingHour
	case "OldestInstance":
		return a.launched.Compare(b.launched)
	case "NewestInstance":
		return b.launched.Compare(a.launched)
	}
	return 0
}

// sourceRank is lowest for the most outdated source: a launch configuration,
// then another template, then the versions of the group's template, oldest first.
// The source that the group launches now comes last, even if it is an older version.
func sourceRank(i, model *Instance) int {
	switch {
	case sameSource(i, model):
		return math.MaxInt
	case i.LaunchTemplate == nil:
		return -1
	case model.LaunchTemplate == nil || *i.LaunchTemplate.LaunchTemplateId != *model.LaunchTemplate.LaunchTemplateId:
		return 0
	}
	version, _ := strconv.Atoi(*i.LaunchTemplate.Version)
	return version
}

func sameSource(a, b *Instance) bool {
	if a.LaunchTemplate == nil || b.LaunchTemplate == nil {
		return a.LaunchConfigurationName != nil && *a.LaunchConfigurationName == aws.ToString(b.LaunchConfigurationName)
	}
	return *a.LaunchTemplate.LaunchTemplateId == *b.LaunchTemplate.LaunchTemplateId && *a.LaunchTemplate.Version == *b.LaunchTemplate.Version
}

// perZone returns the capacity in each zone, launches under way included.
func (g *Group) perZone() map[string]int32 {
	return zoneCapacity((*Instance).Counts, g.Members, g.launching)
}

func zoneCapacity(counts func(*Instance) bool, lists ...[]*Instance) map[string]int32 {
	perZone := map[string]int32{}
	for _, list := range lists {
		for _, i := range list {
			if counts(i) {
				perZone[*i.AvailabilityZone] += i.Weight()
			}
		}
	}
	return perZone
}

// emptiestZone is where AWS launches ("Instance distribution" [U]). It does not say how it breaks a tie.
func (c *Cloud) emptiestZone(g *Group, perZone map[string]int32) string {
	open := g.openZones()
	if len(open) == 0 {
		open = g.AvailabilityZones
	}
	return slices.MinFunc(open, func(a, b string) int {
		return cmp.Or(cmp.Compare(perZone[a], perZone[b]), cmp.Compare(c.draw(a, g.Launched), c.draw(b, g.Launched)))
	})
}

// Unbalanced reports whether AZRebalance has work to do: whether moving an
// unprotected instance to the emptiest zone would make the zones more even.
func (g *Group) Unbalanced() bool {
	perZone := g.perZone()
	least := int32(math.MaxInt32)
	for _, zone := range g.AvailabilityZones {
		least = min(least, perZone[zone])
	}
	for zone, capacity := range perZone {
		excess := capacity - least
		if !slices.Contains(g.AvailabilityZones, zone) {
			excess = math.MaxInt32
		}
		movable := func(i *Instance) bool {
			return *i.AvailabilityZone == zone && i.Counts() && !*i.ProtectedFromScaleIn && i.Weight() < excess
		}
		if excess > 1 && slices.ContainsFunc(g.Members, movable) {
			return true
		}
	}
	return false
}

// rebalance is the AZRebalance process ("Rebalancing activities" [U]). It launches
// first, past the maximum size if need be, and terminates once the new instance is in service.
func (c *Cloud) rebalance(g *Group) {
	if i := g.rebalancer; i != nil {
		if i.pending() {
			return
		}
		g.rebalancer = nil
		if old := c.surplusInstance(g, g.capacity()-g.wantedCapacity()); old != nil && i.LifecycleState == types.LifecycleStateInService {
			g.Rebalanced = append(g.Rebalanced, old.ID())
			c.terminate(g, old, "an instance was taken out of service to balance the group's zones")
		}
	}
	if g.suspends("AZRebalance") || !g.Unbalanced() {
		g.unbalancedSince = time.Time{}
		return
	}
	if g.unbalancedSince.IsZero() {
		g.unbalancedSince = c.now
	}
	// Ordinary scaling goes first, since it may mend the balance by itself.
	if !c.due(g.unbalancedSince.Add(max(c.RebalanceDelay, time.Second))) || g.capacity() < g.wantedCapacity() || !c.mayLaunch(g) {
		return
	}
	g.failedZones, g.unbalancedSince = nil, time.Time{}
	g.rebalancer = c.addInstance(g, "an instance was launched to aid in balancing the group's zones")
	g.failedZones = nil
}

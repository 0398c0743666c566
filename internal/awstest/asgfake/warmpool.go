package asgfake

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// This file follows "Decrease latency for applications with long boot times using warm pools" [U].

func (i *Instance) warming() bool {
	return i.LifecycleState == types.LifecycleStateWarmedPending || i.LifecycleState == types.LifecycleStateWarmedPendingWait
}

func (i *Instance) warmed() bool {
	state := i.LifecycleState
	return state == types.LifecycleStateWarmedStopped || state == types.LifecycleStateWarmedRunning || state == types.LifecycleStateWarmedHibernated
}

// pooled reports whether the instance counts towards the size of the warm pool.
func (i *Instance) pooled() bool { return i.warming() || i.warmed() }

func (g *Group) hasWarmPool() bool {
	return g.WarmPoolConfiguration != nil && g.WarmPoolConfiguration.Status != types.WarmPoolStatusPendingDelete
}

// resizeWarmPool keeps the pool at the size that PutWarmPoolInput describes [G].
// It fills it from the group's present source, and replaces nothing for being outdated.
func (c *Cloud) resizeWarmPool(g *Group) {
	if !g.hasWarmPool() {
		if len(g.Warm) == 0 {
			g.WarmPoolConfiguration = nil
		}
		return
	}
	pool := g.WarmPoolConfiguration
	want := int(max(aws.ToInt32(pool.MinSize), *cmp.Or(pool.MaxGroupPreparedCapacity, g.MaxSize)-*g.DesiredCapacity))
	have := len(where(g.Warm, (*Instance).pooled))
	for ; have < want && c.mayLaunch(g); have++ {
		zone := c.emptiestZone(g, zoneCapacity((*Instance).pooled, g.Warm))
		if i := c.launch(g, zone, types.LifecycleStateWarmedPending, "an instance was started in response to a difference between desired and actual warm pool size"); i != nil {
			g.Warm = append(g.Warm, i)
		}
	}
	for ; have > want && !g.suspends("Terminate"); have-- {
		i := c.firstToGo(g, where(g.Warm, (*Instance).pooled), zoneCapacity((*Instance).pooled, g.Warm))
		c.terminate(g, i, "an instance was taken out of service in response to a difference between desired and actual warm pool size")
	}
}

// drawFromWarmPool starts a warmed instance, in the zone if it has one there,
// whatever source it came from. That takes half the time of a cold start.
func (c *Cloud) drawFromWarmPool(g *Group, zone, cause string) *Instance {
	ready := where(g.Warm, (*Instance).warmed)
	if len(ready) == 0 {
		return nil
	}
	i := ready[max(slices.IndexFunc(ready, func(i *Instance) bool { return *i.AvailabilityZone == zone }), 0)]
	g.Warm = where(g.Warm, func(other *Instance) bool { return other != i })
	g.Members = append(g.Members, i)
	i.ProtectedFromScaleIn = new(aws.ToBool(g.NewInstancesProtectedFromScaleIn))
	c.enter(i, types.LifecycleStatePending, c.now.Add(c.Boot/2))
	c.beginActivity(g, i, "Launching a new EC2 instance from warm pool: "+i.ID(), cause)
	return i
}

// returnToWarmPool keeps an instance that the group scales in, if the reuse policy says so [G].
func (c *Cloud) returnToWarmPool(g *Group, i *Instance, cause string) bool {
	if !g.hasWarmPool() || !i.healthy() {
		return false
	}
	if reuse := g.WarmPoolConfiguration.InstanceReusePolicy; reuse == nil || !aws.ToBool(reuse.ReuseOnScaleIn) {
		return false
	}
	c.takeOut(g, i, types.LifecycleStateWarmedPending, "Moving EC2 instance to warm pool: "+i.ID(), cause)
	i.returning = true
	g.Members = where(g.Members, func(other *Instance) bool { return other != i })
	g.Warm = append(g.Warm, i)
	return true
}

// PutWarmPool gives an omitted field its default, except MaxGroupPreparedCapacity, which only -1 clears [G].
func (c *Cloud) PutWarmPool(in *as.PutWarmPoolInput) (*as.PutWarmPoolOutput, error) {
	return change[as.PutWarmPoolOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		old := cmp.Or(g.WarmPoolConfiguration, &types.WarmPoolConfiguration{})
		pool := &types.WarmPoolConfiguration{
			MinSize:                  new(aws.ToInt32(in.MinSize)),
			MaxGroupPreparedCapacity: nilIf(-1, cmp.Or(in.MaxGroupPreparedCapacity, old.MaxGroupPreparedCapacity)),
			PoolState:                cmp.Or(in.PoolState, types.WarmPoolStateStopped),
			InstanceReusePolicy:      in.InstanceReusePolicy,
		}
		switch {
		case old.Status == types.WarmPoolStatusPendingDelete:
			return invalid("The warm pool is pending delete.")
		case *pool.MinSize < 0 || aws.ToInt32(pool.MaxGroupPreparedCapacity) < 0:
			return invalid("MinSize must be at least 0, and MaxGroupPreparedCapacity at least -1.")
		case !slices.Contains(pool.PoolState.Values(), pool.PoolState):
			return invalid("Value '%s' at 'poolState' failed to satisfy constraint: Member must satisfy enum value set", pool.PoolState)
		case rulesOutWarmPool(g.MixedInstancesPolicy):
			return invalid("You can't add a warm pool to an Auto Scaling group that uses Spot Instances or instance weights.")
		}
		g.WarmPoolConfiguration = pool
		return nil
	})
}

// rulesOutWarmPool follows the guide's "Limitations". The wording of our refusals is not AWS's.
func rulesOutWarmPool(mixed *types.MixedInstancesPolicy) bool {
	return mixed != nil && (usesSpot(mixed) || slices.ContainsFunc(mixed.LaunchTemplate.Overrides, hasWeight))
}

// DeleteWarmPool needs ForceDelete while the pool has instances ("Delete a warm pool" [U]).
func (c *Cloud) DeleteWarmPool(in *as.DeleteWarmPoolInput) (*as.DeleteWarmPoolOutput, error) {
	return change[as.DeleteWarmPoolOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		if g.WarmPoolConfiguration == nil {
			return invalid("No warm pool found for Auto Scaling group %s", *g.AutoScalingGroupName)
		}
		if err := c.busy(g); err != nil {
			return err
		}
		if !aws.ToBool(in.ForceDelete) {
			if err := stillInUse(g.Warm, "a warm pool"); err != nil {
				return err
			}
		}
		pool := *g.WarmPoolConfiguration
		pool.Status = types.WarmPoolStatusPendingDelete
		g.WarmPoolConfiguration = &pool
		c.forceOut(g, g.Warm)
		return nil
	})
}

func (c *Cloud) DescribeWarmPool(in *as.DescribeWarmPoolInput) (*as.DescribeWarmPoolOutput, error) {
	g, err := c.Group(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	if aws.ToInt32(in.MaxRecords) > 50 { // [G]
		return nil, invalid("MaxRecords must be between 1 and 50")
	}
	instances, next, err := page(described(g.Warm), in.NextToken, in.MaxRecords, 50)
	return &as.DescribeWarmPoolOutput{WarmPoolConfiguration: g.WarmPoolConfiguration, Instances: instances, NextToken: next}, err
}

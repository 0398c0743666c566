package state

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// This file reads settings in a normal form: sets are sorted, and "off" is nil.

// Suspended returns the suspended processes.
func (g *Group) Suspended() []string {
	var names []string
	for _, process := range g.ASG.SuspendedProcesses {
		names = append(names, aws.ToString(process.ProcessName))
	}
	return sets.Sorted(names)
}

// Suspends reports whether a process is suspended.
func (g *Group) Suspends(process string) bool { return slices.Contains(g.Suspended(), process) }

// Metrics returns the metrics that are collected.
func (g *Group) Metrics() []string {
	var names []string
	for _, metric := range g.ASG.EnabledMetrics {
		names = append(names, aws.ToString(metric.Metric))
	}
	return sets.Sorted(names)
}

// Subnets returns the ids of the subnets.
func (g *Group) Subnets() []string { return commaSeparated(g.ASG.VPCZoneIdentifier) }

// HealthCheckTypes returns where health comes from.
func (g *Group) HealthCheckTypes() []string { return commaSeparated(g.ASG.HealthCheckType) }

// Balancers returns the load balancers and target groups, in the order in which the group lists them.
func (g *Group) Balancers() []string { return serving.Attached(&g.ASG) }

// InstanceWarmup is nil if there is none.
func (g *Group) InstanceWarmup() *int32 { return NilIf(g.ASG.DefaultInstanceWarmup, Cleared) }

// MaxInstanceLifetime is nil if there is no limit.
func (g *Group) MaxInstanceLifetime() *int32 { return NilIf(g.ASG.MaxInstanceLifetime, 0) }

// Maintenance returns nil for no policy, which AWS may also show as a cleared one.
func (g *Group) Maintenance() *types.InstanceMaintenancePolicy {
	policy := g.ASG.InstanceMaintenancePolicy
	if policy == nil || NilIf(policy.MinHealthyPercentage, Cleared) == nil {
		return nil
	}
	return policy
}

// Pool returns the warm pool with AWS's defaults filled in. It is nil when there is none, or only one that is being deleted.
func (g *Group) Pool() *types.WarmPoolConfiguration {
	pool := asgx.WarmPoolOf(&g.ASG)
	if pool == nil {
		return nil
	}
	return WithPoolDefaults(*pool)
}

// WithPoolDefaults fills in what AWS gives a warm pool that does not say.
func WithPoolDefaults(pool types.WarmPoolConfiguration) *types.WarmPoolConfiguration {
	pool.MinSize = cmp.Or(pool.MinSize, aws.Int32(0))
	pool.PoolState = cmp.Or(pool.PoolState, types.WarmPoolStateStopped)
	pool.MaxGroupPreparedCapacity = NilIf(pool.MaxGroupPreparedCapacity, Cleared)
	reuses := pool.InstanceReusePolicy != nil && aws.ToBool(pool.InstanceReusePolicy.ReuseOnScaleIn)
	pool.InstanceReusePolicy = &types.InstanceReusePolicy{ReuseOnScaleIn: &reuses}
	return &pool
}

// MaxHooks is how many lifecycle hooks one group can have.
const MaxHooks = 50

// SortedHooks returns the hooks in the order of their names, or nil when they were not read.
func (g *Group) SortedHooks() []Hook {
	if g.Hooks == nil {
		return nil
	}
	hooks := []Hook{}
	for _, name := range slices.Sorted(maps.Keys(g.Hooks)) {
		hooks = append(hooks, g.Hooks[name])
	}
	return hooks
}

package ec2asg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

type override = asgx.Override

const maxInstanceTypes = 40

func typeOf(o override) string { return aws.ToString(o.InstanceType) }

func (g *group) overrides() []override { return g.source().Overrides() }

func (g *group) distribution() types.InstancesDistribution {
	return *cmp.Or(g.source().Distribution(), &types.InstancesDistribution{})
}

func (g *group) buysSpot() bool {
	onDemand := g.distribution().OnDemandPercentageAboveBaseCapacity
	return onDemand != nil && *onDemand < 100
}

// picksByAttributes reports whether AWS chooses the instance types, from requirements such as a number of vCPUs.
func (g *group) picksByAttributes() bool {
	return slices.ContainsFunc(g.overrides(), func(o override) bool { return o.InstanceRequirements != nil })
}

// omitted also holds for a policy with nothing in it, as Ansible's omit leaves it.
func (m *mixedPolicy) omitted() bool {
	return m == nil || m.InstanceTypes == nil && len(m.Weights) == 0 && m.Distribution.Omitted()
}

func (m *mixedPolicy) removes() bool {
	return !m.omitted() && m.InstanceTypes != nil && len(m.InstanceTypes) == 0 && m.Distribution.Omitted()
}

// needsTemplate is the error for a policy on a group that has no launch template.
func (m *mixedPolicy) needsTemplate() error {
	if m.omitted() || m.removes() {
		return nil
	}
	return errors.New("mixed_instances_policy needs launch_template")
}

// overlay returns the policy to have, or nil for none. What the options cannot
// express, such as an instance type's own launch template, is kept.
func (m *mixedPolicy) overlay(have *group, template *asgx.Template) (*types.MixedInstancesPolicy, error) {
	if m.removes() || m.omitted() && have.MixedInstancesPolicy == nil {
		return nil, nil
	}
	want := *cmp.Or(have.MixedInstancesPolicy, &types.MixedInstancesPolicy{})
	want.LaunchTemplate = &types.LaunchTemplate{LaunchTemplateSpecification: template, Overrides: have.overrides()}
	if m.omitted() {
		return &want, nil
	}
	overrides, err := withWeights(m.overlayTypes(have.overrides()), m.Weights)
	if err != nil {
		return nil, err
	}
	want.LaunchTemplate.Overrides = overrides
	live := want.InstancesDistribution
	want.InstancesDistribution = m.Distribution.AppliedTo(live)
	return &want, m.Distribution.Check(live)
}

func (m *mixedPolicy) overlayTypes(live []override) (overrides []override) {
	if m.InstanceTypes == nil {
		return live
	}
	for _, name := range distinct(m.InstanceTypes) {
		overrides = append(overrides, asgx.OverrideFor(name, live))
	}
	return overrides
}

// checkMixed refuses a policy that clashes with what the group keeps.
func (c *change) checkMixed() error {
	d := c.want.distribution()
	ordered := aws.ToString(d.OnDemandAllocationStrategy) == "prioritized" || aws.ToString(d.SpotAllocationStrategy) == "capacity-optimized-prioritized"
	unit := cmp.Or(aws.ToString(c.have.DesiredCapacityType), "units")
	switch {
	case c.Mixed.omitted():
	case len(c.want.overrides()) > maxInstanceTypes:
		return fmt.Errorf("mixed_instances_policy has %d instance types, and AWS allows %d", len(c.want.overrides()), maxInstanceTypes)
	case c.want.picksByAttributes() && ordered:
		return errors.New("the group picks its instance types by their attributes, so a prioritized allocation strategy needs instance_types")
	case c.have.picksByAttributes() && !c.want.picksByAttributes() && unit != "units":
		return fmt.Errorf("the group's sizes are in %s, which AWS allows only while it picks instance types by their attributes: leave out instance_types", unit)
	}
	return nil
}

// mixedForDiff fills in AWS's defaults, so that a predicted policy looks as a read will show it.
func mixedForDiff(g *group) *types.MixedInstancesPolicy {
	if g.MixedInstancesPolicy == nil {
		return nil
	}
	d := g.distribution()
	d.OnDemandAllocationStrategy = cmp.Or(d.OnDemandAllocationStrategy, aws.String("prioritized"))
	d.OnDemandBaseCapacity = cmp.Or(d.OnDemandBaseCapacity, aws.Int32(0))
	d.OnDemandPercentageAboveBaseCapacity = cmp.Or(d.OnDemandPercentageAboveBaseCapacity, aws.Int32(100))
	d.SpotAllocationStrategy = cmp.Or(d.SpotAllocationStrategy, aws.String(asgx.PoolStrategy))
	d.SpotMaxPrice = nilIfEmpty(d.SpotMaxPrice)
	if asgx.TakesPools(d) {
		d.SpotInstancePools = cmp.Or(d.SpotInstancePools, aws.Int32(2))
	}
	return &types.MixedInstancesPolicy{LaunchTemplate: g.MixedInstancesPolicy.LaunchTemplate, InstancesDistribution: &d}
}

package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

func (g *group) overrides() []types.LaunchTemplateOverrides {
	if g.MixedInstancesPolicy == nil || g.MixedInstancesPolicy.LaunchTemplate == nil {
		return nil
	}
	return g.MixedInstancesPolicy.LaunchTemplate.Overrides
}

func (m *mixedPolicy) removes() bool {
	return m != nil && len(m.InstanceTypes) == 0 && m.Distribution == nil
}

// needsTemplate is the error for a policy on a group that has no launch template.
func (m *mixedPolicy) needsTemplate() error {
	if m == nil || m.removes() {
		return nil
	}
	return errors.New("mixed_instances_policy needs launch_template")
}

// overlay returns the policy to have, or nil for none. What the options cannot
// express, such as the weight of an instance type, is kept.
func (m *mixedPolicy) overlay(have *types.MixedInstancesPolicy, template *templateSpec) *types.MixedInstancesPolicy {
	if m.removes() || m == nil && have == nil {
		return nil
	}
	want := *cmp.Or(have, &types.MixedInstancesPolicy{})
	overrides := cmp.Or(want.LaunchTemplate, &types.LaunchTemplate{}).Overrides
	want.LaunchTemplate = &types.LaunchTemplate{LaunchTemplateSpecification: template, Overrides: overrides}
	if m == nil {
		return &want
	}
	if m.InstanceTypes != nil {
		want.LaunchTemplate.Overrides = collect(m.InstanceTypes, func(name string) types.LaunchTemplateOverrides {
			if at := slices.IndexFunc(overrides, func(o types.LaunchTemplateOverrides) bool { return aws.ToString(o.InstanceType) == name }); at >= 0 {
				return overrides[at]
			}
			return types.LaunchTemplateOverrides{InstanceType: &name}
		})
	}
	if given := m.Distribution; given != nil {
		d := *cmp.Or(want.InstancesDistribution, &types.InstancesDistribution{})
		d.OnDemandAllocationStrategy = cmp.Or(given.OnDemandStrategy, d.OnDemandAllocationStrategy)
		d.OnDemandBaseCapacity = cmp.Or(given.OnDemandBase, d.OnDemandBaseCapacity)
		d.OnDemandPercentageAboveBaseCapacity = cmp.Or(given.OnDemandPercent, d.OnDemandPercentageAboveBaseCapacity)
		d.SpotAllocationStrategy = cmp.Or(given.SpotStrategy, d.SpotAllocationStrategy)
		d.SpotMaxPrice = overlayClearable(given.SpotMaxPrice, d.SpotMaxPrice, "")
		if aws.ToString(d.SpotAllocationStrategy) != "lowest-price" {
			d.SpotInstancePools = nil // AWS refuses pools with any other strategy
		}
		d.SpotInstancePools = cmp.Or(given.SpotPools, d.SpotInstancePools)
		if given.OnDemandBase != nil || given.OnDemandPercent != nil {
			d.DistributionSegments = nil // as AWS drops them
		}
		want.InstancesDistribution = &d
	}
	return &want
}

// mixedForRequest is forRequest for each template in a policy.
func mixedForRequest(g *group) *types.MixedInstancesPolicy {
	if g.MixedInstancesPolicy == nil {
		return nil
	}
	policy := *g.MixedInstancesPolicy
	policy.LaunchTemplate = &types.LaunchTemplate{
		LaunchTemplateSpecification: forRequest(g.template()),
		Overrides: collect(g.overrides(), func(o types.LaunchTemplateOverrides) types.LaunchTemplateOverrides {
			o.LaunchTemplateSpecification = forRequest(o.LaunchTemplateSpecification)
			return o
		}),
	}
	return &policy
}

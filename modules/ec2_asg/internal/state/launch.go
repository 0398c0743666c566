package state

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

// Template returns the launch template, be it inside a mixed instances policy.
func (g *Group) Template() *asgx.Template {
	if mixed := g.ASG.MixedInstancesPolicy; mixed != nil && mixed.LaunchTemplate != nil {
		return mixed.LaunchTemplate.LaunchTemplateSpecification
	}
	return g.ASG.LaunchTemplate
}

// SameSource reports whether two groups launch the same, in the same instance types and purchase options.
func SameSource(a, b *Group) bool { return resource.Same(a.Source().Request(), b.Source().Request()) }

// Overrides returns the instance types of the mixed instances policy, with their settings.
func (g *Group) Overrides() []asgx.Override { return g.Source().Overrides() }

// InstanceTypes returns the name of each override. It is never nil.
func InstanceTypes(overrides []asgx.Override) []string {
	names := []string{}
	for _, override := range overrides {
		names = append(names, aws.ToString(override.InstanceType))
	}
	return names
}

// Distribution returns the shares of On-Demand and Spot instances. It is empty if there are none.
func (g *Group) Distribution() types.InstancesDistribution {
	return *cmp.Or(g.Source().Distribution(), &types.InstancesDistribution{})
}

// Weighted reports whether the instance types have weights.
func (g *Group) Weighted() bool { return asgx.Weighted(g.Overrides()) }

// BuysSpot reports whether the mixed instances policy asks for any Spot instances.
func (g *Group) BuysSpot() bool {
	onDemand := g.Distribution().OnDemandPercentageAboveBaseCapacity
	return onDemand != nil && *onDemand < 100
}

// PicksByAttributes reports whether AWS chooses the instance types, from requirements such as a number of vCPUs.
func (g *Group) PicksByAttributes() bool {
	return slices.ContainsFunc(g.Overrides(), func(o asgx.Override) bool { return o.InstanceRequirements != nil })
}

package asgx

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Override is one instance type of a mixed instances policy.
type Override = types.LaunchTemplateOverrides

// Distribution is the option instances_distribution. Its fields have the API's names, so that a diff can show it.
type Distribution struct {
	OnDemandAllocationStrategy          *string `arg:"on_demand_allocation_strategy" doc:"How to choose among On-Demand instance types: lowest-price or prioritized."`
	OnDemandBaseCapacity                *int32  `arg:"on_demand_base_capacity" min:"0" doc:"Capacity that is always On-Demand."`
	OnDemandPercentageAboveBaseCapacity *int32  `arg:"on_demand_percentage_above_base_capacity" min:"0" max:"100" doc:"Percentage of the remaining capacity that is On-Demand."`
	SpotAllocationStrategy              *string `arg:"spot_allocation_strategy" doc:"How to choose among Spot pools: capacity-optimized, capacity-optimized-prioritized, lowest-price or price-capacity-optimized."`
	SpotInstancePools                   *int32  `arg:"spot_instance_pools" min:"1" max:"20" doc:"Number of Spot pools, for the lowest-price strategy."`
	SpotMaxPrice                        *string `arg:"spot_max_price" doc:"Highest hourly price; empty removes the limit."`
}

var (
	onDemandStrategies = []string{"lowest-price", "prioritized"}
	spotStrategies     = []string{"capacity-optimized", "capacity-optimized-prioritized", "lowest-price", "price-capacity-optimized"}
)

// Omitted also holds for a dictionary with nothing in it, as Ansible's omit leaves it.
func (d *Distribution) Omitted() bool { return d == nil || *d == Distribution{} }

// AppliedTo returns the live distribution, which may be nil, with the given settings on top.
func (d *Distribution) AppliedTo(live *types.InstancesDistribution) *types.InstancesDistribution {
	if d.Omitted() {
		return live
	}
	want := *cmp.Or(live, &types.InstancesDistribution{})
	want.OnDemandAllocationStrategy = cmp.Or(d.OnDemandAllocationStrategy, want.OnDemandAllocationStrategy)
	want.OnDemandBaseCapacity = cmp.Or(d.OnDemandBaseCapacity, want.OnDemandBaseCapacity)
	want.OnDemandPercentageAboveBaseCapacity = cmp.Or(d.OnDemandPercentageAboveBaseCapacity, want.OnDemandPercentageAboveBaseCapacity)
	want.SpotAllocationStrategy = cmp.Or(d.SpotAllocationStrategy, want.SpotAllocationStrategy)
	want.SpotInstancePools = cmp.Or(d.SpotInstancePools, want.SpotInstancePools)
	if !TakesPools(want) {
		want.SpotInstancePools = nil
	}
	// An empty price removes the limit, so it is no change where there is none.
	if want.SpotMaxPrice != nil || aws.ToString(d.SpotMaxPrice) != "" {
		want.SpotMaxPrice = cmp.Or(d.SpotMaxPrice, want.SpotMaxPrice)
	}
	if d.OnDemandBaseCapacity != nil || d.OnDemandPercentageAboveBaseCapacity != nil {
		want.DistributionSegments = nil // as AWS drops them
	}
	return &want
}

// Check refuses settings that AWS would refuse on top of the live distribution, which may be nil.
func (d *Distribution) Check(live *types.InstancesDistribution) error {
	if d.Omitted() {
		return nil
	}
	live = cmp.Or(live, &types.InstancesDistribution{})
	err := cmp.Or(
		checkStrategy("on_demand_allocation_strategy", d.OnDemandAllocationStrategy, live.OnDemandAllocationStrategy, onDemandStrategies),
		checkStrategy("spot_allocation_strategy", d.SpotAllocationStrategy, live.SpotAllocationStrategy, spotStrategies),
	)
	want := d.AppliedTo(live)
	if err == nil && d.SpotInstancePools != nil && !TakesPools(*want) {
		return fmt.Errorf("spot_instance_pools needs the spot_allocation_strategy %s, but that would be %s", PoolStrategy, *want.SpotAllocationStrategy)
	}
	return err
}

// checkStrategy also accepts the live strategy, which may be one that AWS has added since.
func checkStrategy(option string, given, live *string, known []string) error {
	if given == nil || slices.Contains(known, *given) || live != nil && *given == *live {
		return nil
	}
	return fmt.Errorf("%s must be one of %s, but is %q", option, strings.Join(known, ", "), *given)
}

// Overrides returns the source's instance types, if it is a mixed instances policy.
func (s Source) Overrides() []Override {
	if s.Mixed == nil || s.Mixed.LaunchTemplate == nil {
		return nil
	}
	return s.Mixed.LaunchTemplate.Overrides
}

// Distribution returns the source's shares of On-Demand and Spot instances, or nil.
func (s Source) Distribution() *types.InstancesDistribution {
	if s.Mixed == nil {
		return nil
	}
	return s.Mixed.InstancesDistribution
}

// OverrideFor returns the live override of an instance type, so that it keeps its other settings, or else a new one.
func OverrideFor(instanceType string, live []Override) Override {
	for _, o := range live {
		if aws.ToString(o.InstanceType) == instanceType {
			return o
		}
	}
	return Override{InstanceType: &instanceType}
}

// Weighted reports whether the instance types have weights.
func Weighted(overrides []Override) bool {
	return slices.ContainsFunc(overrides, func(o Override) bool { return o.WeightedCapacity != nil })
}

// CheckWeights refuses weights that only some instance types have.
func CheckWeights(overrides []Override) error {
	var unweighted []string
	for _, o := range overrides {
		if o.WeightedCapacity == nil {
			unweighted = append(unweighted, aws.ToString(o.InstanceType))
		}
	}
	if len(unweighted) > 0 && Weighted(overrides) {
		return fmt.Errorf("weighted_capacity lacks a weight for %s: AWS takes one for every instance type or for none", Listed(unweighted))
	}
	return nil
}

// Reweighs reports whether a running instance of the group would count for more or less with the wanted instance types.
func Reweighs(g *types.AutoScalingGroup, want []Override) bool {
	have := SourceOf(g).Overrides()
	for _, i := range Select(g.Instances, Counts) {
		weight := OverrideFor(aws.ToString(i.InstanceType), want).WeightedCapacity
		if Weighted(have) && !Weighted(want) {
			weight = aws.String("1")
		}
		if weight != nil && *weight != strconv.Itoa(int(Weight(i))) {
			return true
		}
	}
	return false
}

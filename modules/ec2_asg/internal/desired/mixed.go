package desired

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

const maxInstanceTypes = 40

// refuseWithoutTemplate refuses a policy for a group that has no launch template.
func refuseWithoutTemplate(given *options.MixedPolicy) error {
	if given.Omitted() || given.Removes() {
		return nil
	}
	return errors.New("mixed_instances_policy needs launch_template")
}

// mixedPolicy returns the policy to have, or nil for none. What the options cannot
// express, such as an instance type's own launch template, is kept.
func mixedPolicy(given *options.MixedPolicy, have *state.Group, template *asgx.Template) (*types.MixedInstancesPolicy, error) {
	live := have.ASG.MixedInstancesPolicy
	if given.Removes() || given.Omitted() && live == nil {
		return nil, nil
	}
	want := *cmp.Or(live, &types.MixedInstancesPolicy{})
	want.LaunchTemplate = &types.LaunchTemplate{LaunchTemplateSpecification: template, Overrides: have.Overrides()}
	if given.Omitted() {
		return &want, nil
	}
	overrides := withInstanceTypes(have.Overrides(), given.InstanceTypes)
	overrides, err := withWeights(overrides, given.Weights)
	if err != nil {
		return nil, err
	}
	if err := given.Distribution.Check(want.InstancesDistribution); err != nil {
		return nil, err
	}
	want.LaunchTemplate.Overrides = overrides
	want.InstancesDistribution = given.Distribution.AppliedTo(want.InstancesDistribution)
	return &want, nil
}

// withInstanceTypes returns an override for each given type, or the live ones if the option is omitted.
func withInstanceTypes(live []asgx.Override, given []string) []asgx.Override {
	if given == nil {
		return live
	}
	var overrides []asgx.Override
	for _, name := range sets.Distinct(given) {
		overrides = append(overrides, asgx.OverrideFor(name, live))
	}
	return overrides
}

// withWeights returns the overrides with the given weights on top of those that they have.
func withWeights(overrides []asgx.Override, weights map[string]int32) ([]asgx.Override, error) {
	names := state.InstanceTypes(overrides)
	unknown := sets.Without(slices.Sorted(maps.Keys(weights)), names)
	if len(unknown) > 0 {
		return nil, fmt.Errorf("mixed_instances_policy.weighted_capacity names %s, which instance_types does not hold", asgx.Listed(unknown))
	}
	overrides = slices.Clone(overrides)
	for n, name := range names {
		weight, given := weights[name]
		switch {
		case weight > 0:
			overrides[n].WeightedCapacity = aws.String(strconv.Itoa(int(weight)))
		case given:
			overrides[n].WeightedCapacity = nil
		}
	}
	return overrides, asgx.CheckWeights(overrides)
}

// checkMixed refuses a policy that clashes with what the group keeps.
func checkMixed(o *options.Options, have, want *state.Group) error {
	if o.Mixed.Omitted() {
		return nil
	}
	d := want.Distribution()
	prioritized := aws.ToString(d.OnDemandAllocationStrategy) == "prioritized" ||
		aws.ToString(d.SpotAllocationStrategy) == "capacity-optimized-prioritized"
	unit := cmp.Or(aws.ToString(have.ASG.DesiredCapacityType), "units")
	switch {
	case len(want.Overrides()) > maxInstanceTypes:
		return fmt.Errorf("mixed_instances_policy has %d instance types, and AWS allows %d", len(want.Overrides()), maxInstanceTypes)
	case want.PicksByAttributes() && prioritized:
		return errors.New("the group picks its instance types by their attributes, so a prioritized allocation strategy needs instance_types")
	case have.PicksByAttributes() && !want.PicksByAttributes() && unit != "units":
		return fmt.Errorf("the group's sizes are in %s, which AWS allows only while it picks instance types by their attributes: "+
			"leave out instance_types", unit)
	}
	return nil
}

// checkWeights guards the sizes, whose unit the weights are. Four instances that each
// get the weight 4 are a capacity of 16, and at a desired capacity of 4 AWS would terminate three.
func checkWeights(o *options.Options, have, want *state.Group) error {
	if resource.Same(have.Overrides(), want.Overrides()) || !asgx.Reweighs(&have.ASG, want.Overrides()) {
		return nil
	}
	switch {
	case o.Replaces() || o.Detaches():
		return errors.New("the task changes the weights of running instances: replace or detach instances in a task of its own")
	case o.DesiredCapacity == nil:
		return errors.New("the task changes the weights of running instances, and so the unit of the group's sizes: " +
			"give desired_capacity in the new unit")
	case !have.Weighted() && *o.DesiredCapacity == have.Sizes().Desired:
		return fmt.Errorf("the task gives weights to running instances, but desired_capacity is still %d, so AWS would terminate some: "+
			"give it in the new unit, and lower it in a later task if you mean to", *o.DesiredCapacity)
	}
	return nil
}

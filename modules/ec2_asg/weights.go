package ec2asg

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

func (g *group) weighted() bool { return asgx.Weighted(g.overrides()) }

// withWeights returns the overrides with the given weights on top of those that they have.
func withWeights(overrides []override, weights map[string]int32) ([]override, error) {
	if unknown := without(slices.Sorted(maps.Keys(weights)), collect(overrides, typeOf)); len(unknown) > 0 {
		return nil, fmt.Errorf("mixed_instances_policy.weighted_capacity names %s, which instance_types does not hold", asgx.Listed(unknown))
	}
	overrides = slices.Clone(overrides)
	for n := range overrides {
		o := &overrides[n]
		if weight, given := weights[typeOf(*o)]; weight > 0 {
			o.WeightedCapacity = aws.String(strconv.Itoa(int(weight)))
		} else if given {
			o.WeightedCapacity = nil
		}
	}
	return overrides, asgx.CheckWeights(overrides)
}

// checkWeights guards the sizes, whose unit the weights are. Four instances that each
// get the weight 4 are a capacity of 16, and at a desired capacity of 4 AWS would terminate three.
func (c *change) checkWeights() error {
	switch {
	case same(c.have.overrides(), c.want.overrides()) || !asgx.Reweighs(&c.have.AutoScalingGroup, c.want.overrides()):
		return nil
	case c.replaces() || len(c.DetachInstances) > 0:
		return errors.New("the task changes the weights of running instances: replace or detach instances in a task of its own")
	case c.DesiredCapacity == nil:
		return errors.New("the task changes the weights of running instances, and so the unit of the group's sizes: give desired_capacity in the new unit")
	case !c.have.weighted() && *c.DesiredCapacity == c.have.sizes().Desired:
		return fmt.Errorf("the task gives weights to running instances, but desired_capacity is still %d, so AWS would terminate some: "+
			"give it in the new unit, and lower it in a later task if you mean to", *c.DesiredCapacity)
	}
	return nil
}

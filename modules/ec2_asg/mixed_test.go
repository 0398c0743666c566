package ec2asg

import (
	"reflect"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

var nodeTemplate = args{"launch_template": args{"launch_template_name": "node"}}

func mixed(policy args) args { return args{"mixed_instances_policy": policy} }

func TestOnlyAnEmptyListRemovesTheMixedPolicy(t *testing.T) {
	empties := []args{{}, {"instance_types": nil}, {"instances_distribution": args{}}}
	inWorld(t, func(w *world) {
		w.AddTemplate("node", "ami-1")
		w.create(1, nodeTemplate.With(mixed(args{"instance_types": "m5.large"})))
		for _, empty := range empties {
			w.unchanged(mixed(empty))
			w.unchanged(mixed(empty).With(nodeTemplate))
		}
		w.fails(args{"launch_config_name": "old"}, "remove the policy with mixed_instances_policy: {instance_types: []}")
		w.converges(mixed(args{"instance_types": []string{}}).With(args{"launch_config_name": "old"}))
		for _, empty := range empties {
			w.unchanged(mixed(empty))
		}
	})
}

func TestMixedPolicyClashes(t *testing.T) {
	shares := func(settings args) args { return mixed(args{"instances_distribution": settings}) }
	inWorld(t, func(w *world) {
		w.AddTemplate("node", "ami-1")
		g := w.create(0, nodeTemplate.With(mixed(args{"instance_types": "m5.large,m5.large", "instances_distribution": args{"spot_allocation_strategy": "capacity-optimized"}})))
		w.equal("types", len(g.MixedInstancesPolicy.LaunchTemplate.Overrides), 1)
		w.fails(shares(args{"spot_instance_pools": 3}), "needs the spot_allocation_strategy lowest-price")
		w.fails(shares(args{"spot_instance_pools": 21}), "at most 20")
		w.fails(mixed(args{"instance_types": numbered("m%d.large", 0, 41)}), "AWS allows 40")

		g.DesiredCapacityType = new("vcpu")
		g.MixedInstancesPolicy.LaunchTemplate.Overrides = []asgx.Override{{InstanceRequirements: &types.InstanceRequirements{}}}
		w.fails(shares(args{"on_demand_allocation_strategy": "prioritized"}), "a prioritized allocation strategy needs instance_types")
		w.fails(mixed(args{"instance_types": "m5.large"}), "sizes are in vcpu")
		w.fails(mixed(args{"instance_types": []string{}}), "sizes are in vcpu")
		w.equal("writes", w.Writes(), 0)
	})
}

func TestALivePolicyIsSentInTheFormThatAWSTakes(t *testing.T) {
	var g types.AutoScalingGroup
	g.MixedInstancesPolicy = &types.MixedInstancesPolicy{InstancesDistribution: &types.InstancesDistribution{
		SpotAllocationStrategy: new("capacity-optimized"), SpotInstancePools: aws.Int32(2),
		DistributionSegments: make([]types.DistributionSegment, 1), OnDemandBaseCapacity: aws.Int32(0), OnDemandPercentageAboveBaseCapacity: aws.Int32(100),
	}}
	want := &types.InstancesDistribution{SpotAllocationStrategy: new("capacity-optimized"), DistributionSegments: make([]types.DistributionSegment, 1)}
	if got := asgx.SourceOf(&g).Request().MixedInstancesPolicy.InstancesDistribution; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want no pools and no On-Demand shares", got)
	}
}

func TestAMisspeltStrategyChangesNothing(t *testing.T) {
	shares := func(settings args) args { return mixed(args{"instances_distribution": settings}) }
	tags := args{"tags": []args{{"role": "web"}}}
	inWorld(t, func(w *world) {
		w.AddTemplate("node", "ami-1")
		g := w.create(0, nodeTemplate.With(mixed(args{"instance_types": "m5.large"})))
		w.fails(shares(args{"spot_allocation_strategy": "capacity_optimized"}).With(tags), "spot_allocation_strategy must be one of capacity-optimized,")
		w.fails(shares(args{"on_demand_allocation_strategy": "prioritised"}).With(tags), "on_demand_allocation_strategy must be one of lowest-price, prioritized")
		w.equal("writes", w.Writes(), 0)

		g.MixedInstancesPolicy.InstancesDistribution.OnDemandAllocationStrategy = new("newly-invented")
		w.unchanged(shares(args{"on_demand_allocation_strategy": "newly-invented"}))
	})
}

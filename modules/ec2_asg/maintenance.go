package ec2asg

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

type maintenancePolicy struct {
	MinHealthy *int32 `arg:"min_healthy_percentage" min:"-1" max:"100" doc:"Share of the desired capacity that stays in service, from 0 to 100; -1 removes the policy."`
	MaxHealthy *int32 `arg:"max_healthy_percentage" min:"-1" max:"200" doc:"Share of the desired capacity that may run meanwhile, from 100 to 200 and at most 100 above the minimum; -1 removes the policy."`
}

// cleared is the number with which AWS removes a setting.
const cleared = -1

// maintenance returns nil for no policy, which AWS may also show as a cleared one.
func (g *group) maintenance() *types.InstanceMaintenancePolicy {
	policy := g.InstanceMaintenancePolicy
	if policy == nil || policy.MinHealthyPercentage == nil || *policy.MinHealthyPercentage == cleared {
		return nil
	}
	return policy
}

func (m *maintenancePolicy) overlay(want *group) error {
	if m == nil || *m == (maintenancePolicy{}) {
		return nil
	}
	if aws.ToInt32(m.MinHealthy) == cleared || aws.ToInt32(m.MaxHealthy) == cleared {
		if *cmp.Or(m.MinHealthy, m.MaxHealthy) != *cmp.Or(m.MaxHealthy, m.MinHealthy) {
			return errors.New("instance_maintenance_policy: -1 removes the whole policy, so the other percentage must be -1 or omitted")
		}
		want.InstanceMaintenancePolicy = nil
		return nil
	}
	live := cmp.Or(want.maintenance(), &types.InstanceMaintenancePolicy{})
	low := cmp.Or(m.MinHealthy, live.MinHealthyPercentage)
	high := cmp.Or(m.MaxHealthy, live.MaxHealthyPercentage)
	switch {
	case low == nil || high == nil:
		return errors.New("a new instance_maintenance_policy needs both min_healthy_percentage and max_healthy_percentage")
	case *high < 100 || *high-*low > 100:
		return fmt.Errorf("instance_maintenance_policy would be %d to %d percent: the maximum must be at least 100, and at most 100 above the minimum", *low, *high)
	}
	want.InstanceMaintenancePolicy = &types.InstanceMaintenancePolicy{MinHealthyPercentage: low, MaxHealthyPercentage: high}
	return nil
}

// maintenanceUpdate is what to send, or nil for no change. AWS takes both percentages or neither.
func maintenanceUpdate(have, want *group) *types.InstanceMaintenancePolicy {
	if same(have.maintenance(), want.maintenance()) {
		return nil
	}
	removal := &types.InstanceMaintenancePolicy{MinHealthyPercentage: aws.Int32(cleared), MaxHealthyPercentage: aws.Int32(cleared)}
	return cmp.Or(want.maintenance(), removal)
}

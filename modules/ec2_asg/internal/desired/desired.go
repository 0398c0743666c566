// Package desired works out the group that an ec2_asg task wants, and refuses one that AWS would.
// An omitted option leaves the live setting alone. It may read, and never writes.
package desired

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// Group returns have with the task's options on top. have is nil for a group that does not exist.
func Group(ctx context.Context, cfg aws.Config, o *options.Options, have *state.Group) (*state.Group, error) {
	if have == nil {
		return newGroup(ctx, cfg, o)
	}
	have = have.Baseline()
	want, err := applyOptions(ctx, cfg, o, have)
	if err != nil {
		return nil, err
	}
	if err := checkBesideRollout(o, have, want); err != nil {
		return nil, err
	}
	if err := applyDetaching(o, have, want); err != nil {
		return nil, err
	}
	return want, nil
}

// Defaults returns what a new group starts from.
func Defaults(name string) *state.Group {
	return &state.Group{ASG: types.AutoScalingGroup{
		AutoScalingGroupName:   &name,
		HealthCheckType:        new("EC2"),
		HealthCheckGracePeriod: aws.Int32(300),
		DefaultCooldown:        aws.Int32(300),
		TerminationPolicies:    defaultTermination,
	}}
}

func newGroup(ctx context.Context, cfg aws.Config, o *options.Options) (*state.Group, error) {
	if missing := missingForCreation(o); len(missing) > 0 {
		return nil, fmt.Errorf("group %q does not exist, and creating it needs %s", o.Name, strings.Join(missing, ", "))
	}
	want, err := applyOptions(ctx, cfg, o, Defaults(o.Name))
	if err != nil {
		return nil, err
	}
	if len(want.Subnets()) == 0 && len(want.ASG.AvailabilityZones) == 0 {
		want.ASG.AvailabilityZones, err = regionZones(ctx, cfg)
		if err != nil {
			return nil, fmt.Errorf("list the zones for group %q: %w", o.Name, err)
		}
	}
	return want, nil
}

func missingForCreation(o *options.Options) []string {
	var missing []string
	if o.LaunchConfigName == "" && o.LaunchTemplate == nil {
		missing = append(missing, "launch_config_name or launch_template")
	}
	if o.MaxSize == nil {
		missing = append(missing, "max_size")
	}
	if o.MinSize == nil {
		missing = append(missing, "min_size")
	}
	return missing
}

// regionZones leaves out Local Zones.
func regionZones(ctx context.Context, cfg aws.Config) ([]string, error) {
	out, err := ec2.NewFromConfig(cfg).DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{
		Filters: []ec2types.Filter{{Name: new("zone-type"), Values: []string{"availability-zone"}}},
	})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, zone := range out.AvailabilityZones {
		names = append(names, aws.ToString(zone.ZoneName))
	}
	return names, nil
}

// applyOptions returns a changed copy of have.
func applyOptions(ctx context.Context, cfg aws.Config, o *options.Options, have *state.Group) (*state.Group, error) {
	want := new(*have)
	applySettings(o, &want.ASG)
	applyHealthChecks(o.HealthCheckTypes, want)
	applyWarmPool(o.WarmPool, want)
	applyMetrics(ctx, o, want)
	applyNotifications(ctx, o, want)
	err := errors.Join(
		applySizes(o, want),
		applyPlacement(o, want),
		applyTags(o, want),
		applyHooks(o, want),
		applyMaintenance(o.Maintenance, want),
	)
	if err != nil {
		return nil, err
	}

	err = ApplySource(ctx, cfg, o, have, want)
	if IsSourceMissing(err) {
		want.MissingSource = err
		return want, nil
	}
	return want, err
}

// checkBesideRollout refuses to change what a running rollout depends on: its source,
// the balancers that tell it which instances serve, and the pool that it will refill.
func checkBesideRollout(o *options.Options, have, want *state.Group) error {
	if have.Rollout.Running == nil {
		return nil
	}
	const rolloutTags = 2 // its record, and the sizes that this task would hand over
	switch {
	case !state.SameSource(have, want):
		return fmt.Errorf("group %q is being moved to %v, and this task would make it launch from %v: %w",
			o.Name, have.Source(), want.Source(), rollout.ErrRunning)
	case !sets.Equal(have.Balancers(), want.Balancers()):
		return fmt.Errorf("this task would change the balancers of group %q: %w", o.Name, rollout.ErrRunning)
	case !resource.Same(have.Pool(), want.Pool()):
		return fmt.Errorf("this task would change the warm pool of group %q: %w", o.Name, rollout.ErrRunning)
	case have.Sizes() != want.Sizes() && state.CountTags(want.UserTags())+rolloutTags > state.MaxTags:
		return fmt.Errorf("group %q has no room for the tag %s, in which this task would hand over its sizes: %w",
			o.Name, rollout.RequestKey, rollout.ErrRunning)
	}
	return nil
}

package elbinstance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
)

type task struct {
	params
	cfg aws.Config
	api *elb.Client
	// zone is the instance's, if a balancer may need it enabled.
	zone string
	// missing says which balancer or instance was not found, if any.
	missing error
}

// state is where the instance stands in each of the task's balancers.
type state []membership

// membership is where the instance stands in one balancer.
type membership struct {
	balancer string
	exists   bool
	zones    []string
	// listed says that the balancer's description names the instance.
	listed bool
	health types.InstanceState
}

// registered asks both reads, since either may lag.
func (m membership) registered() bool {
	return !elbx.Draining(m.health) && (m.listed || elbx.Serving(m.health))
}

// drained reports whether the balancer is done with the instance. OutOfService alone does not say
// so: an instance that fails its health checks keeps its open requests, and may come back.
func (m membership) drained() bool {
	return !m.listed && !mayHaveRequests(m.health)
}

func mayHaveRequests(health types.InstanceState) bool {
	unsure := strings.Contains(aws.ToString(health.Description), "transient error")
	return unsure || elbx.Serving(health) || elbx.Draining(health)
}

var errMissing = errors.New("does not exist")

func isMissing(err error) bool { return errors.Is(err, errMissing) }

func (t *task) Find(ctx context.Context) (*state, error) {
	// To register with no balancer would tell the play that the instance is back in service.
	emptyIsOmitted := t.State == "present"
	names, _ := query.List(ctx, "ec2_elbs", t.Balancers, emptyIsOmitted)
	var found state
	var err error
	switch {
	case len(names) > 0:
		found, err = t.inBalancers(ctx, names)
	case t.Balancers == nil || emptyIsOmitted:
		found, err = t.discover(ctx)
	default:
		err = t.checkInNone(ctx)
	}
	return &found, err
}

// checkInNone is for an empty ec2_elbs. It selects no balancer, but
// to succeed would tell the play that a serving instance can be restarted.
func (t *task) checkInNone(ctx context.Context) error {
	holders, err := t.holders(ctx)
	if err == nil && len(holders) > 0 {
		return fmt.Errorf("ec2_elbs is empty, but %s is in load balancer %s: name the balancers, or leave the option out", t.InstanceID, holders[0].balancer)
	}
	return err
}

// discover returns the balancers of the instance's group, or else those that hold the instance.
func (t *task) discover(ctx context.Context) (state, error) {
	names, err := t.balancersOfGroup(ctx)
	if err != nil {
		return nil, err
	}
	found, err := t.inBalancers(ctx, names)
	// A group may still name a balancer that was deleted.
	found = slices.DeleteFunc(found, func(m membership) bool { return !m.exists })
	if err != nil || len(found) > 0 {
		return found, err
	}
	found, err = t.holders(ctx)
	if err == nil && t.State == "present" && len(found) == 0 {
		return nil, fmt.Errorf("%s is in no classic load balancer, and in no Auto Scaling group that has one: name the balancers in ec2_elbs", t.InstanceID)
	}
	return found, err
}

func (t *task) balancersOfGroup(ctx context.Context) ([]string, error) {
	for _, planned := range asgx.PlannedGroups.All(ctx) {
		if slices.Contains(asgx.IDs(planned.Instances), t.InstanceID) {
			return planned.LoadBalancerNames, nil
		}
	}
	api := autoscaling.NewFromConfig(t.cfg)
	out, err := api.DescribeAutoScalingInstances(ctx, &autoscaling.DescribeAutoScalingInstancesInput{InstanceIds: []string{t.InstanceID}})
	if err != nil {
		return nil, fmt.Errorf("look for the Auto Scaling group of %s, since ec2_elbs is not given: %w", t.InstanceID, err)
	}
	if len(out.AutoScalingInstances) == 0 {
		return nil, nil
	}
	group, err := asgx.Find(ctx, api, aws.ToString(out.AutoScalingInstances[0].AutoScalingGroupName))
	if group == nil {
		return nil, err
	}
	return group.LoadBalancerNames, nil
}

// holders returns the balancers that hold the instance.
func (t *task) holders(ctx context.Context) (state, error) {
	all, err := elbx.All(ctx, t.api)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(all), func(b elbx.Balancer) bool { return !t.listedBy(b) })
	if len(candidates) == 0 {
		// An earlier run may have left it draining, which only each balancer's health report is sure to show.
		candidates = all
	}
	found, err := awsx.Map(ctx, candidates, func(ctx context.Context, b elbx.Balancer) (membership, error) {
		health, err := elbx.HealthOf(ctx, t.api, elbx.Name(b), t.InstanceID)
		return t.membershipOf(b, health), awsx.Ignore(err, elbx.NotFound)
	})
	holdsNot := func(m membership) bool { return !m.registered() && !elbx.Draining(m.health) }
	return slices.DeleteFunc(found, holdsNot), err
}

// inBalancers returns a membership for each name, whether or not the balancer exists.
func (t *task) inBalancers(ctx context.Context, names []string) (state, error) {
	var balancers []elbx.Balancer
	var health []types.InstanceState
	err := awsx.Together(ctx,
		func(ctx context.Context) (err error) {
			balancers, err = elbx.Named(ctx, t.api, names)
			return err
		},
		func(ctx context.Context) (err error) {
			health, err = awsx.Map(ctx, names, func(ctx context.Context, name string) (types.InstanceState, error) {
				health, err := elbx.HealthOf(ctx, t.api, name, t.InstanceID)
				return health, awsx.Ignore(err, elbx.NotFound)
			})
			return err
		},
	)
	if err != nil {
		return nil, err
	}
	found := make(state, len(names))
	for i, name := range names {
		found[i].balancer = name
		if at := slices.IndexFunc(balancers, func(b elbx.Balancer) bool { return elbx.Name(b) == name }); at >= 0 {
			found[i] = t.membershipOf(balancers[at], health[i])
		}
	}
	return found, nil
}

func (t *task) listedBy(b elbx.Balancer) bool {
	return slices.Contains(elbx.InstanceIDs(b), t.InstanceID)
}

func (t *task) membershipOf(b elbx.Balancer, health types.InstanceState) membership {
	return membership{balancer: elbx.Name(b), exists: true, zones: b.AvailabilityZones, listed: t.listedBy(b), health: health}
}

// findZone looks up the instance's zone if a balancer that does not use the instance yet may lack it.
func (t *task) findZone(ctx context.Context, have state) error {
	idle := slices.ContainsFunc(have, func(m membership) bool { return !elbx.Serving(m.health) })
	if t.State == "absent" || !t.EnableZone || !idle {
		return nil
	}
	instances, err := ec2x.Instances(ctx, ec2.NewFromConfig(t.cfg), ec2x.Search{IDs: []string{t.InstanceID}})
	if err != nil {
		return err
	}
	if len(instances) == 0 {
		return fmt.Errorf("instance %s %w (InvalidInstanceID.NotFound)", t.InstanceID, errMissing)
	}
	t.zone = aws.ToString(elbx.Value(instances[0].Placement).AvailabilityZone)
	return nil
}

// findRest fails if a balancer is missing, and otherwise finds the instance's zone.
func (t *task) findRest(ctx context.Context, have state) error {
	for _, m := range have {
		if !m.exists {
			return fmt.Errorf("classic load balancer %q %w in %s", m.balancer, errMissing, t.cfg.Region)
		}
	}
	return t.findZone(ctx, have)
}

package elbfake

import (
	"maps"
	"slices"
	"time"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// Member is an instance's history in a balancer. Drained is zero until it is deregistered.
type Member struct{ Registered, Drained time.Time }

// State says what a balancer makes of an instance, whatever a client has been told.
func (s *Service) State(balancer, id string) asgfake.TargetState {
	return s.state(s.Balancers[balancer], id)
}

func (s *Service) state(b *Balancer, id string) asgfake.TargetState {
	member, isOurs := b.Members[id]
	instance := s.network.Instance(id)
	switch {
	case !isOurs:
		return s.groups.Targets(*b.LoadBalancerName, []string{id})[0].State
	case time.Now().Before(member.Drained):
		return asgfake.TargetDraining
	case !member.Drained.IsZero() || instance == nil:
		return asgfake.TargetUnregistered
	case !slices.Contains(b.AvailabilityZones, *instance.Placement.AvailabilityZone):
		return asgfake.TargetUnused
	// A zone's instances go OutOfService when its subnet is detached [G], so they must pass their checks again.
	case time.Since(member.Registered) < s.Warm, time.Since(b.Attached[*instance.Placement.AvailabilityZone]) < s.Warm:
		return asgfake.TargetInitial
	case slices.Contains(s.Sick, id):
		return asgfake.TargetUnhealthy
	}
	return asgfake.TargetHealthy
}

// listed returns the instances that a balancer lists, those of Auto Scaling groups included.
func (s *Service) listed(b *Balancer) []string {
	ids := slices.Collect(maps.Keys(b.Members))
	for _, target := range s.groups.Targets(*b.LoadBalancerName, nil) {
		ids = append(ids, *target.ID)
	}
	return slices.DeleteFunc(sets.Sorted(ids), func(id string) bool {
		state := s.state(b, id)
		return state == asgfake.TargetUnregistered || state == asgfake.TargetDraining && s.HidesDraining
	})
}

func noInstance(id string) error {
	return awstest.Refusal("InvalidInstance", "Could not find EC2 instance %s.", id)
}

// DescribeInstanceHealth also reports named instances that are not registered [G].
func (s *Service) DescribeInstanceHealth(in *elb.DescribeInstanceHealthInput) (*elb.DescribeInstanceHealthOutput, error) {
	b, err := find(s.visible(), in.LoadBalancerName)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, instance := range in.Instances {
		if s.network.Instance(*instance.InstanceId) == nil {
			return nil, noInstance(*instance.InstanceId)
		}
		ids = append(ids, *instance.InstanceId)
	}
	if ids == nil {
		ids = s.listed(b)
	}
	out := &elb.DescribeInstanceHealthOutput{}
	for _, id := range ids {
		out.InstanceStates = append(out.InstanceStates, s.state(b, id).Classic(id))
	}
	return out, nil
}

// RegisterInstancesWithLoadBalancer takes instances of the balancer's VPC [G].
func (s *Service) RegisterInstancesWithLoadBalancer(in *elb.RegisterInstancesWithLoadBalancerInput) (*elb.RegisterInstancesWithLoadBalancerOutput, error) {
	return &elb.RegisterInstancesWithLoadBalancerOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		for _, named := range in.Instances {
			id := *named.InstanceId
			if instance := s.network.Instance(id); instance == nil || instance.VpcId != nil && *instance.VpcId != *b.VPCId {
				return noInstance(id)
			}
			if state := s.state(b, id); state == asgfake.TargetUnregistered || state == asgfake.TargetDraining {
				b.Members[id] = Member{Registered: time.Now()}
			}
		}
		return nil
	})
}

// DeregisterInstancesFromLoadBalancer drains for the whole timeout, as if a connection stayed open ("Connection draining" [U]).
func (s *Service) DeregisterInstancesFromLoadBalancer(in *elb.DeregisterInstancesFromLoadBalancerInput) (*elb.DeregisterInstancesFromLoadBalancerOutput, error) {
	return &elb.DeregisterInstancesFromLoadBalancerOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		drained := time.Now()
		if draining := b.Attributes.ConnectionDraining; draining.Enabled {
			drained = drained.Add(time.Duration(*draining.Timeout) * time.Second)
		}
		for _, named := range in.Instances {
			id := *named.InstanceId
			if s.network.Instance(id) == nil {
				return noInstance(id)
			}
			if state := s.state(b, id); state != asgfake.TargetUnregistered && state != asgfake.TargetDraining {
				b.Members[id] = Member{Drained: drained}
			}
		}
		return nil
	})
}

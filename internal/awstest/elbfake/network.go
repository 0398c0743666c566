package elbfake

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// attach allows one subnet in a zone [G], all in one VPC [M]. Subnets[i] is in AvailabilityZones[i].
func (s *Service) attach(b *Balancer, ids []string) error {
	for _, id := range ids {
		subnet := s.network.Subnet(id)
		switch {
		case subnet == nil:
			return awstest.Refusal("SubnetNotFound", "One or more subnets were not found")
		case slices.Contains(b.Subnets, id):
			continue
		case b.VPCId != nil && *b.VPCId != *subnet.VpcId:
			return awstest.Refusal("InvalidSubnet", "%s is in another VPC", id)
		case slices.Contains(b.AvailabilityZones, *subnet.AvailabilityZone):
			return misconfigured("ELB cannot be attached to multiple subnets in the same AZ")
		}
		if b.Attached == nil {
			b.Attached = map[string]time.Time{}
		}
		b.Attached[*subnet.AvailabilityZone] = time.Now()
		b.VPCId = subnet.VpcId
		b.Subnets = append(b.Subnets, id)
		b.AvailabilityZones = append(b.AvailabilityZones, *subnet.AvailabilityZone)
	}
	return nil
}

// detach refuses to take the last zone [G].
func (b *Balancer) detach(subnetsOrZones []string) error {
	for i := len(b.Subnets) - 1; i >= 0; i-- {
		if slices.Contains(subnetsOrZones, b.Subnets[i]) || slices.Contains(subnetsOrZones, b.AvailabilityZones[i]) {
			b.Subnets = slices.Delete(b.Subnets, i, i+1)
			b.AvailabilityZones = slices.Delete(b.AvailabilityZones, i, i+1)
		}
	}
	if len(b.Subnets) == 0 {
		return misconfigured("Requested configuration change is invalid because you attempted to detach all the subnets")
	}
	return nil
}

// defaultSubnets turns zones into subnets, which works only in a default VPC [G].
func (s *Service) defaultSubnets(zones []string) (ids []string, err error) {
	for _, zone := range zones {
		i := slices.IndexFunc(s.network.Subnets, func(n ec2types.Subnet) bool { return aws.ToBool(n.DefaultForAz) && *n.AvailabilityZone == zone })
		if i < 0 {
			return nil, misconfigured("There is no default subnet in %s", zone)
		}
		ids = append(ids, *s.network.Subnets[i].SubnetId)
	}
	return ids, nil
}

func (s *Service) AttachLoadBalancerToSubnets(in *elb.AttachLoadBalancerToSubnetsInput) (*elb.AttachLoadBalancerToSubnetsOutput, error) {
	return &elb.AttachLoadBalancerToSubnetsOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error { return s.attach(b, in.Subnets) })
}

func (s *Service) DetachLoadBalancerFromSubnets(in *elb.DetachLoadBalancerFromSubnetsInput) (*elb.DetachLoadBalancerFromSubnetsOutput, error) {
	return &elb.DetachLoadBalancerFromSubnetsOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error { return b.detach(in.Subnets) })
}

func (s *Service) EnableAvailabilityZonesForLoadBalancer(in *elb.EnableAvailabilityZonesForLoadBalancerInput) (*elb.EnableAvailabilityZonesForLoadBalancerOutput, error) {
	return &elb.EnableAvailabilityZonesForLoadBalancerOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		subnets, err := s.defaultSubnets(in.AvailabilityZones)
		if err != nil {
			return err
		}
		return s.attach(b, subnets)
	})
}

func (s *Service) DisableAvailabilityZonesForLoadBalancer(in *elb.DisableAvailabilityZonesForLoadBalancerInput) (*elb.DisableAvailabilityZonesForLoadBalancerOutput, error) {
	return &elb.DisableAvailabilityZonesForLoadBalancerOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error { return b.detach(in.AvailabilityZones) })
}

// setFirstGroups gives a new balancer its VPC's default group if none is named ("Security groups" [U]).
func (s *Service) setFirstGroups(b *Balancer, ids []string) error {
	if len(ids) > 0 {
		return s.setGroups(b, ids)
	}
	for _, group := range s.network.SecurityGroups {
		if *group.GroupName == "default" && aws.ToString(group.VpcId) == *b.VPCId {
			b.SecurityGroups = []string{*group.GroupId}
		}
	}
	return nil
}

// setGroups takes up to five ("Quotas" [U]), by id only [G].
func (s *Service) setGroups(b *Balancer, ids []string) error {
	if len(ids) == 0 || len(ids) > 5 {
		return misconfigured("Give 1 to 5 security groups")
	}
	for _, id := range ids {
		fits := func(g ec2types.SecurityGroup) bool { return *g.GroupId == id && aws.ToString(g.VpcId) == *b.VPCId }
		if !slices.ContainsFunc(s.network.SecurityGroups, fits) {
			return awstest.Refusal("InvalidSecurityGroup", "One or more of the specified security groups do not exist")
		}
	}
	b.SecurityGroups = slices.Clone(ids)
	return nil
}

// ApplySecurityGroupsToLoadBalancer replaces the groups [G].
func (s *Service) ApplySecurityGroupsToLoadBalancer(in *elb.ApplySecurityGroupsToLoadBalancerInput) (*elb.ApplySecurityGroupsToLoadBalancerOutput, error) {
	return &elb.ApplySecurityGroupsToLoadBalancerOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error { return s.setGroups(b, in.SecurityGroups) })
}

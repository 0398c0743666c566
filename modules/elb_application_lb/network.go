package elbapplicationlb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// wantNetwork puts the task's subnets and security groups into want, which starts with the live ones.
func (b *balancer) wantNetwork(ctx context.Context, want *state) error {
	if ids := b.params.Subnets; ids != nil && !sets.Equal(ids, want.subnets()) {
		if err := b.wantSubnets(ctx, want); err != nil {
			return err
		}
	}
	groups := b.params.SecurityGroups
	if groups == nil {
		return nil
	}
	if len(groups) == 0 {
		groups = []string{"default"}
	}
	ids, err := ec2x.SecurityGroupIDs(ctx, b.ec2, aws.ToString(want.VpcId), groups)
	if err != nil {
		ids = groups // what check mode shows
	}
	if !sets.Equal(ids, want.SecurityGroups) {
		want.SecurityGroups = ids
	}
	return err
}

func (b *balancer) wantSubnets(ctx context.Context, want *state) error {
	subnets, err := ec2x.Subnets(ctx, b.ec2, b.params.Subnets)
	if err != nil {
		return err
	}
	vpc := subnets[0].VpcId
	if want.VpcId != nil && *want.VpcId != aws.ToString(vpc) {
		return fmt.Errorf("load balancer %s cannot move from %s to %s: make a balancer with another name", b.params.Name, *want.VpcId, aws.ToString(vpc))
	}
	want.VpcId = vpc
	want.AvailabilityZones = nil
	for _, subnet := range subnets {
		if hasZone(want, subnet.AvailabilityZone) {
			return fmt.Errorf("subnets has two in %s, and a balancer takes one in each zone", aws.ToString(subnet.AvailabilityZone))
		}
		want.AvailabilityZones = append(want.AvailabilityZones, types.AvailabilityZone{SubnetId: subnet.SubnetId, ZoneName: subnet.AvailabilityZone})
	}
	// One subnet is enough on an Outpost, and in a Local Zone such as us-west-2-lax-1a.
	zone := aws.ToString(subnets[0].AvailabilityZone)
	if len(subnets) == 1 && subnets[0].OutpostArn == nil && strings.Count(zone, "-") < 4 {
		return fmt.Errorf("subnets must be in at least two zones, but has only %s", zone)
	}
	return nil
}

func hasZone(s *state, name *string) bool {
	return slices.ContainsFunc(s.AvailabilityZones, func(z types.AvailabilityZone) bool { return aws.ToString(z.ZoneName) == aws.ToString(name) })
}

// planSubnets enters the new zones before it leaves the old ones.
func (b *balancer) planSubnets(steps *resource.Steps, have, want *state) {
	if sets.Equal(have.subnets(), want.subnets()) {
		return
	}
	set := func(subnets []string) {
		elbv2x.Write(steps, func(ctx context.Context) error {
			_, err := b.client.SetSubnets(ctx, &elbv2.SetSubnetsInput{LoadBalancerArn: want.LoadBalancerArn, Subnets: subnets})
			return err
		}, "set the subnets of load balancer %s to %s", b.params.Name, strings.Join(subnets, ", "))
	}
	leaving := slices.DeleteFunc(slices.Clone(have.AvailabilityZones), func(z types.AvailabilityZone) bool { return hasZone(want, z.ZoneName) })
	both := sets.Sorted(want.subnets(), subnetIDs(leaving))
	if len(leaving) > 0 && !sets.Equal(both, have.subnets()) {
		set(both)
	}
	set(want.subnets())
}

func (b *balancer) planSecurityGroups(steps *resource.Steps, have, want *state) {
	if sets.Equal(have.SecurityGroups, want.SecurityGroups) {
		return
	}
	elbv2x.Write(steps, func(ctx context.Context) error {
		_, err := b.client.SetSecurityGroups(ctx, &elbv2.SetSecurityGroupsInput{LoadBalancerArn: want.LoadBalancerArn, SecurityGroups: want.SecurityGroups})
		return err
	}, "set the security groups of load balancer %s to %s", b.params.Name, strings.Join(want.SecurityGroups, ", "))
}

func (b *balancer) planAddressType(steps *resource.Steps, have, want *state) {
	if cmp.Or(have.IpAddressType, types.IpAddressTypeIpv4) == cmp.Or(want.IpAddressType, types.IpAddressTypeIpv4) {
		return
	}
	elbv2x.Write(steps, func(ctx context.Context) error {
		_, err := b.client.SetIpAddressType(ctx, &elbv2.SetIpAddressTypeInput{LoadBalancerArn: want.LoadBalancerArn, IpAddressType: want.IpAddressType})
		return err
	}, "set the address type of load balancer %s to %s", b.params.Name, want.IpAddressType)
}

// planNetwork changes the subnets and the address type. IPv6 needs subnets that have it, for as long as it is on.
func (b *balancer) planNetwork(steps *resource.Steps, have, want *state) {
	if want.IpAddressType == types.IpAddressTypeIpv4 {
		b.planAddressType(steps, have, want)
		b.planSubnets(steps, have, want)
	} else {
		b.planSubnets(steps, have, want)
		b.planAddressType(steps, have, want)
	}
}

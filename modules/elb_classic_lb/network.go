package elbclassiclb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func isMissing(err error) bool { return errors.Is(err, ec2x.ErrNotFound) }

// wantNetwork sets the subnets, zones and security groups. If one is missing, want holds the best guess.
func (t *task) wantNetwork(ctx context.Context, have, want *state) error {
	want.subnets = wantList(have.subnets, t.Subnets, t.PurgeSubnets)
	want.zones = wantList(have.zones, t.Zones, t.PurgeZones)
	if t.Subnets != nil && t.PurgeSubnets && len(want.subnets) == 0 || t.Zones != nil && t.PurgeZones && len(want.zones) == 0 {
		return errors.New("a load balancer must keep at least one subnet or zone, but the task would purge them all")
	}
	// AWS cannot remove the last security group, so an empty list leaves them alone.
	if groups := slices.Concat(t.GroupIDs, t.GroupNames); len(groups) > 0 {
		want.groups = groups
	}

	vpc := aws.ToString(have.read.balancer.VPCId)
	if !sets.Equal(have.subnets, want.subnets) {
		subnets, err := ec2x.Subnets(ctx, t.ec2, slices.Concat(have.subnets, want.subnets))
		if err != nil {
			return err
		}
		vpc = aws.ToString(subnets[0].VpcId)
		t.vpc = vpc
		if err := t.wantZonesOfSubnets(want, subnets); err != nil {
			return err
		}
	}
	if len(t.GroupNames) == 0 {
		return nil
	}
	return t.wantNamedGroups(ctx, want, vpc)
}

func (t *task) wantZonesOfSubnets(want *state, subnets []ec2types.Subnet) error {
	t.zoneOf = map[string]string{}
	for _, subnet := range subnets {
		t.zoneOf[aws.ToString(subnet.SubnetId)] = aws.ToString(subnet.AvailabilityZone)
	}
	want.zones = nil
	for _, subnet := range want.subnets {
		zone := t.zoneOf[subnet]
		if i := slices.Index(want.zones, zone); i >= 0 {
			return fmt.Errorf("a load balancer can have one subnet in each zone, but %s and %s are both in %s (purge_subnets lets one replace the other)", want.subnets[i], subnet, zone)
		}
		want.zones = append(want.zones, zone)
	}
	return nil
}

// wantNamedGroups takes an empty vpc for that of a new balancer with zones, which is the default VPC.
func (t *task) wantNamedGroups(ctx context.Context, want *state, vpc string) error {
	if vpc == "" {
		out, err := t.ec2.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: []ec2types.Filter{ec2x.Filter("default-for-az", "true")}})
		if err != nil {
			return fmt.Errorf("look for the default VPC: %w", err)
		}
		if len(out.Subnets) == 0 {
			return fmt.Errorf("zones needs a default VPC, and %s has none: give subnets", t.region)
		}
		vpc = aws.ToString(out.Subnets[0].VpcId)
	}
	ids, err := ec2x.SecurityGroupIDs(ctx, t.ec2, vpc, t.GroupNames)
	if err != nil {
		return err
	}
	want.groups = ids
	return nil
}

// addZones gives the balancer the zones that it lacks.
func (e *edit) addZones() {
	if e.Zones != nil {
		if zones := sets.Without(e.want.zones, e.now.zones); len(zones) > 0 {
			e.write(func(ctx context.Context) error { return elbx.EnableZones(ctx, e.api, e.Name, zones...) }, "enable zones %s on", listed(zones))
		}
		return
	}
	added := sets.Without(e.want.subnets, e.now.subnets)
	added = slices.DeleteFunc(added, func(subnet string) bool { return e.inZoneOf(subnet) != "" })
	if len(added) > 0 {
		e.write(func(ctx context.Context) error { return e.attach(ctx, added...) }, "attach subnets %s to", listed(added))
		e.now.subnets = slices.Concat(e.now.subnets, added)
	}
}

// inZoneOf returns the balancer's subnet in the zone of another, or "".
func (e *edit) inZoneOf(subnet string) string {
	for _, attached := range e.now.subnets {
		if zone := e.zoneOf[attached]; zone != "" && zone == e.zoneOf[subnet] {
			return attached
		}
	}
	return ""
}

// replaceSubnets goes zone by zone, and lets another zone serve meanwhile.
func (e *edit) replaceSubnets() error {
	for _, subnet := range sets.Without(e.want.subnets, e.now.subnets) {
		old := e.inZoneOf(subnet)
		if len(e.now.subnets) == 1 {
			return fmt.Errorf("%s cannot replace %s, the only subnet of load balancer %s, in the same zone: add a subnet of another zone too, and purge it afterwards", subnet, old, e.Name)
		}
		others := sets.Without(sets.Sorted(e.now.zones, e.want.zones), []string{e.zoneOf[old]})
		e.awaitZones(others, sets.Sorted(e.now.instances, e.want.instances))
		e.add(func(ctx context.Context) error { return e.swapSubnet(ctx, old, subnet) }, "replace subnet %s with %s in", old, subnet)
		e.now.subnets = append(sets.Without(e.now.subnets, []string{old}), subnet)
		e.healthIsStale = true
	}
	return nil
}

// swapSubnet must detach first, since AWS allows one subnet in a zone.
func (e *edit) swapSubnet(ctx context.Context, old, subnet string) error {
	ctx = context.WithoutCancel(ctx) // an interruption must not leave the zone out
	if err := e.detach(ctx, old); err != nil {
		return err
	}
	ansiblemod.Didf(ctx, "detach subnet %s from load balancer %s", old, e.Name)
	err := e.attach(ctx, subnet)
	if err == nil {
		return nil
	}
	return undone(err, e.attach(ctx, old), "subnet "+old)
}

func (e *edit) removeNetwork() {
	if len(sets.Without(e.now.zones, e.want.zones)) > 0 {
		e.awaitZones(e.want.zones, e.want.instances)
	}
	if e.Zones != nil {
		if zones := sets.Without(e.now.zones, e.want.zones); len(zones) > 0 {
			e.write(func(ctx context.Context) error {
				_, err := e.api.DisableAvailabilityZonesForLoadBalancer(ctx, &elb.DisableAvailabilityZonesForLoadBalancerInput{LoadBalancerName: &e.Name, AvailabilityZones: zones})
				return err
			}, "disable zones %s on", listed(zones))
		}
	} else if subnets := sets.Without(e.now.subnets, e.want.subnets); len(subnets) > 0 {
		e.write(func(ctx context.Context) error { return e.detach(ctx, subnets...) }, "detach subnets %s from", listed(subnets))
	}
}

func (e *edit) attach(ctx context.Context, subnets ...string) error {
	_, err := e.api.AttachLoadBalancerToSubnets(ctx, &elb.AttachLoadBalancerToSubnetsInput{LoadBalancerName: &e.Name, Subnets: subnets})
	return err
}

func (e *edit) detach(ctx context.Context, subnets ...string) error {
	_, err := e.api.DetachLoadBalancerFromSubnets(ctx, &elb.DetachLoadBalancerFromSubnetsInput{LoadBalancerName: &e.Name, Subnets: subnets})
	return err
}

// addGroups keeps the old security groups for as long as old listeners or instances may need them.
func (e *edit) addGroups() {
	both := sets.Distinct(slices.Concat(e.now.groups, e.want.groups))
	sameTraffic := maps.Equal(e.now.listeners, e.want.listeners) && e.now.healthCheck == e.want.healthCheck && sets.Equal(e.now.instances, e.want.instances)
	if sameTraffic || len(both) > mostGroups {
		e.setGroups(e.want.groups)
	} else {
		e.setGroups(both)
	}
}

func (e *edit) setGroups(groups []string) {
	if sets.Equal(e.now.groups, groups) {
		return
	}
	e.now.groups = groups
	e.write(func(ctx context.Context) error {
		_, err := e.api.ApplySecurityGroupsToLoadBalancer(ctx, &elb.ApplySecurityGroupsToLoadBalancerInput{LoadBalancerName: &e.Name, SecurityGroups: groups})
		return err
	}, "apply security groups %s to", listed(groups))
}

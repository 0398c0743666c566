package elbv2fake

import (
	"cmp"
	"slices"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Balancer is a load balancer.
type Balancer struct {
	types.LoadBalancer
	Attributes map[string]string
}

func (s *Service) balancer(arnOrName string) (*Balancer, error) {
	for _, b := range s.Balancers {
		if (*b.LoadBalancerArn == arnOrName || *b.LoadBalancerName == arnOrName) && time.Since(*b.CreatedTime) >= s.Lag {
			return b, nil
		}
	}
	return nil, notFound("LoadBalancer")
}

// zones needs subnets in two zones or more, one in each [M].
func (s *Service) zones(subnets []string) (zones []types.AvailabilityZone, vpc *string, err error) {
	seen := map[string]bool{}
	for _, id := range subnets {
		subnet := s.ec2.Subnet(id)
		if subnet == nil {
			return nil, nil, notFound("Subnet")
		}
		if seen[*subnet.AvailabilityZone] {
			return nil, nil, awstest.Refusal("InvalidConfigurationRequest", "two subnets in one Availability Zone")
		}
		seen[*subnet.AvailabilityZone] = true
		zones = append(zones, types.AvailabilityZone{SubnetId: &id, ZoneName: subnet.AvailabilityZone})
		vpc = subnet.VpcId
	}
	if len(zones) < 2 {
		return nil, nil, invalid("At least two subnets in two different Availability Zones must be specified")
	}
	return zones, vpc, nil
}

// CreateLoadBalancer succeeds again with the same settings [M].
func (s *Service) CreateLoadBalancer(in *elbv2.CreateLoadBalancerInput) (*elbv2.CreateLoadBalancerOutput, error) {
	zones, vpc, err := s.zones(in.Subnets)
	if err != nil {
		return nil, err
	}
	b := &Balancer{LoadBalancer: types.LoadBalancer{
		LoadBalancerName: in.Name, LoadBalancerArn: s.newARN("loadbalancer/app/" + *in.Name), DNSName: new(*in.Name + ".elb.invalid"), CreatedTime: new(time.Now()),
		Type: cmp.Or(in.Type, "application"), Scheme: cmp.Or(in.Scheme, "internet-facing"), IpAddressType: cmp.Or(in.IpAddressType, "ipv4"),
		VpcId: vpc, AvailabilityZones: zones, SecurityGroups: slices.Clone(in.SecurityGroups), State: &types.LoadBalancerState{Code: "provisioning"},
	}, Attributes: map[string]string{
		"access_logs.s3.enabled": "false", "access_logs.s3.bucket": "", "access_logs.s3.prefix": "", "deletion_protection.enabled": "false",
		"idle_timeout.timeout_seconds": "60", "client_keep_alive.seconds": "3600", "routing.http2.enabled": "true", "waf.fail_open.enabled": "false",
		"routing.http.desync_mitigation_mode": "defensive", "routing.http.drop_invalid_header_fields.enabled": "false",
		"routing.http.x_amzn_tls_version_and_cipher_suite.enabled": "false", "routing.http.xff_client_port.enabled": "false",
		"routing.http.xff_header_processing.mode": "append",
	}}
	if at := slices.IndexFunc(s.Balancers, func(other *Balancer) bool { return *other.LoadBalancerName == *in.Name }); at < 0 {
		s.Balancers = append(s.Balancers, b)
	} else if s.Balancers[at].Scheme == b.Scheme && slices.Equal(s.Balancers[at].SecurityGroups, b.SecurityGroups) {
		b = s.Balancers[at]
	} else {
		return nil, awstest.Refusal("DuplicateLoadBalancerName", "the name exists, with different settings")
	}
	return &elbv2.CreateLoadBalancerOutput{LoadBalancers: []types.LoadBalancer{awstest.Copy[types.LoadBalancer](b)}}, s.tag(*b.LoadBalancerArn, in.Tags)
}

// DescribeLoadBalancers takes 20 ARNs [M], and fails for one that it does not know.
func (s *Service) DescribeLoadBalancers(in *elbv2.DescribeLoadBalancersInput) (*elbv2.DescribeLoadBalancersOutput, error) {
	keys := slices.Concat(in.Names, in.LoadBalancerArns)
	if len(keys) > 20 {
		return nil, invalid("at most 20 load balancers")
	}
	for _, key := range keys {
		if _, err := s.balancer(key); err != nil {
			return nil, err
		}
	}
	var found []types.LoadBalancer
	for _, b := range s.Balancers {
		if time.Since(*b.CreatedTime) >= s.Provisioning && b.State.Code == "provisioning" {
			b.State.Code = "active"
		}
		if len(keys) == 0 || slices.Contains(keys, *b.LoadBalancerName) || slices.Contains(keys, *b.LoadBalancerArn) {
			found = append(found, b.LoadBalancer)
		}
	}
	found, next, err := page(found, in.Marker, in.PageSize)
	return &elbv2.DescribeLoadBalancersOutput{LoadBalancers: found, NextMarker: next}, err
}

// DeleteLoadBalancer takes the listeners along, and succeeds for a balancer that is gone [M].
func (s *Service) DeleteLoadBalancer(in *elbv2.DeleteLoadBalancerInput) (*elbv2.DeleteLoadBalancerOutput, error) {
	b, _ := s.balancer(*in.LoadBalancerArn)
	if b != nil && b.Attributes["deletion_protection.enabled"] == "true" {
		return nil, awstest.Refusal("OperationNotPermitted", "deletion protection is enabled")
	}
	s.Balancers = slices.DeleteFunc(s.Balancers, func(other *Balancer) bool { return other == b })
	s.Listeners = slices.DeleteFunc(s.Listeners, func(l *Listener) bool { return *l.LoadBalancerArn == *in.LoadBalancerArn })
	return &elbv2.DeleteLoadBalancerOutput{}, nil
}

func withBalancer[Out any](s *Service, arn *string, do func(*Balancer, *Out) error) (*Out, error) {
	b, err := s.balancer(*arn)
	if err != nil {
		return nil, err
	}
	out := new(Out)
	return out, do(b, out)
}

func (s *Service) SetSubnets(in *elbv2.SetSubnetsInput) (*elbv2.SetSubnetsOutput, error) {
	return withBalancer(s, in.LoadBalancerArn, func(b *Balancer, _ *elbv2.SetSubnetsOutput) error {
		zones, _, err := s.zones(in.Subnets)
		if err == nil {
			b.AvailabilityZones = zones
		}
		return err
	})
}

func (s *Service) SetSecurityGroups(in *elbv2.SetSecurityGroupsInput) (*elbv2.SetSecurityGroupsOutput, error) {
	return withBalancer(s, in.LoadBalancerArn, func(b *Balancer, _ *elbv2.SetSecurityGroupsOutput) error {
		b.SecurityGroups = slices.Clone(in.SecurityGroups)
		return nil
	})
}

//nolint:revive // the name is that of the operation
func (s *Service) SetIpAddressType(in *elbv2.SetIpAddressTypeInput) (*elbv2.SetIpAddressTypeOutput, error) {
	return withBalancer(s, in.LoadBalancerArn, func(b *Balancer, _ *elbv2.SetIpAddressTypeOutput) error {
		b.IpAddressType = in.IpAddressType
		return nil
	})
}

func (s *Service) DescribeLoadBalancerAttributes(in *elbv2.DescribeLoadBalancerAttributesInput) (*elbv2.DescribeLoadBalancerAttributesOutput, error) {
	return withBalancer(s, in.LoadBalancerArn, func(b *Balancer, out *elbv2.DescribeLoadBalancerAttributesOutput) error {
		out.Attributes = listAttributes[types.LoadBalancerAttribute](b.Attributes)
		return nil
	})
}

func (s *Service) ModifyLoadBalancerAttributes(in *elbv2.ModifyLoadBalancerAttributesInput) (*elbv2.ModifyLoadBalancerAttributesOutput, error) {
	return withBalancer(s, in.LoadBalancerArn, func(b *Balancer, _ *elbv2.ModifyLoadBalancerAttributesOutput) error {
		return setAttributes(b.Attributes, in.Attributes)
	})
}

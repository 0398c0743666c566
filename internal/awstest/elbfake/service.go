// Package elbfake is a strict, in-memory service of classic load balancers for tests. Unlike moto
// it checks listeners and subnets, gives secure listeners a TLS policy, takes time to check and
// drain instances, and can lag.
//
// It is written from AWS's documents, never from our modules. [G] marks a comment in the AWS SDK
// for Go, [M] the API model, and [U] the User Guide for Classic Load Balancers.
package elbfake

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
)

// Service holds the account's classic load balancers.
type Service struct {
	Balancers map[string]*Balancer
	// Lag is how long after a write the reads still show the balancers as they were.
	Lag time.Duration
	// Warm is how long a registered instance takes to pass its checks.
	Warm time.Duration
	// Linger is how long a deleted balancer's network interfaces stay.
	Linger time.Duration
	// Sick lists the instances that fail every health check.
	Sick []string
	// HidesDraining leaves a draining instance out of every reply that does not name it. AWS's documents leave that open.
	HidesDraining bool

	account *awstest.Account
	network *ec2fake.Service
	groups  *asgfake.Cloud
	history []snapshot
	deleted map[string]time.Time
}

// Balancer is a stored balancer. Reads fill in the description's Instances and Policies.
type Balancer struct {
	types.LoadBalancerDescription
	Attributes types.LoadBalancerAttributes
	Tags       map[string]string
	Described  []types.PolicyDescription
	// Members are the instances that were registered or deregistered through this service.
	Members map[string]Member
	// Attached is when each zone got its subnet.
	Attached map[string]time.Time
}

// snapshot is the state that a write at the time ended.
type snapshot struct {
	ended     time.Time
	balancers map[string]*Balancer
}

// Of returns the account's service, which it adds on first use, with EC2 and Auto Scaling.
func Of(a *awstest.Account) *Service {
	return awstest.Service(a, func() *Service {
		s := &Service{Balancers: map[string]*Balancer{}, deleted: map[string]time.Time{}, account: a, network: ec2fake.Of(a), groups: asgfake.Of(a)}
		others := s.groups.FindBalancer
		s.groups.FindBalancer = func(name string) *asgfake.Balancer {
			switch {
			case !strings.HasPrefix(name, "arn:") && s.Balancers[name] == nil:
				return &asgfake.Balancer{Deleted: true}
			case others != nil:
				return others(name)
			}
			return nil
		}
		return s
	})
}

// BeforeWrite keeps the balancers as they are, for reads to show until Lag has passed.
func (s *Service) BeforeWrite() {
	if s.Lag > 0 {
		s.history = append(s.history, snapshot{time.Now(), awstest.Copy[map[string]*Balancer](s.Balancers)})
	}
}

// visible returns the balancers as reads show them.
func (s *Service) visible() map[string]*Balancer {
	for _, old := range s.history {
		if time.Since(old.ended) < s.Lag {
			return old.balancers
		}
	}
	return s.Balancers
}

func find(balancers map[string]*Balancer, name *string) (*Balancer, error) {
	if b := balancers[aws.ToString(name)]; b != nil {
		return b, nil
	}
	return nil, awstest.Refusal("LoadBalancerNotFound", "There is no ACTIVE Load Balancer named '%s'", aws.ToString(name))
}

// change applies edit to a copy of a balancer, and keeps it unless edit refuses.
func (s *Service) change(name *string, edit func(*Balancer) error) error {
	b, err := find(s.Balancers, name)
	if err != nil {
		return err
	}
	edited := awstest.Copy[Balancer](b)
	if err := edit(&edited); err != nil {
		return err
	}
	*b = edited
	return nil
}

func invalid(format string, args ...any) error {
	return awstest.Refusal("ValidationError", format, args...)
}

func misconfigured(format string, args ...any) error {
	return awstest.Refusal("InvalidConfigurationRequest", format, args...)
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9]+(-+[a-zA-Z0-9]+)*$`)

// CreateLoadBalancer takes a name of up to 32 letters, digits and inner hyphens [G].
func (s *Service) CreateLoadBalancer(in *elb.CreateLoadBalancerInput) (*elb.CreateLoadBalancerOutput, error) {
	name := *in.LoadBalancerName
	switch {
	case len(name) > 32 || !validName.MatchString(name):
		return nil, invalid("LoadBalancer name '%s' is not valid", name)
	case s.Balancers[name] != nil:
		return nil, awstest.Refusal("DuplicateLoadBalancerName", "Load Balancer named %s already exists", name)
	case len(in.Listeners) == 0:
		return nil, invalid("Listeners cannot be empty")
	case (len(in.Subnets) == 0) == (len(in.AvailabilityZones) == 0):
		return nil, invalid("Either AvailabilityZones or SubnetIds must be specified")
	}
	b := s.newBalancer(name, cmp.Or(aws.ToString(in.Scheme), "internet-facing"), *in.Listeners[0].InstancePort)
	subnets, err := s.defaultSubnets(in.AvailabilityZones)
	if err != nil {
		return nil, err
	}
	if err := s.attach(b, slices.Concat(in.Subnets, subnets)); err != nil {
		return nil, err
	}
	if err := cmp.Or(b.addListeners(in.Listeners), b.addTags(in.Tags), s.setFirstGroups(b, in.SecurityGroups)); err != nil {
		return nil, err
	}
	s.Balancers[name] = b
	return &elb.CreateLoadBalancerOutput{DNSName: b.DNSName}, nil
}

// newBalancer has the defaults of "Health checks", "Idle connection timeout", "Connection draining" and "Cross-zone load balancing" [U].
func (s *Service) newBalancer(name, scheme string, instancePort int32) *Balancer {
	dnsName := fmt.Sprintf("%s-%s.%s.elb.example", name, s.account.NextUUID()[:8], awstest.Region)
	b := &Balancer{
		LoadBalancerDescription: types.LoadBalancerDescription{
			LoadBalancerName:          &name,
			Scheme:                    &scheme,
			DNSName:                   &dnsName,
			CanonicalHostedZoneNameID: new("Z35SXDOTRQ7X7K"),
			CreatedTime:               new(time.Now().UTC().Truncate(time.Second)),
			HealthCheck: &types.HealthCheck{
				Target: new(fmt.Sprint("TCP:", instancePort)), Interval: aws.Int32(30), Timeout: aws.Int32(5),
				UnhealthyThreshold: aws.Int32(2), HealthyThreshold: aws.Int32(10),
			},
			BackendServerDescriptions: []types.BackendServerDescription{},
		},
		Attributes: types.LoadBalancerAttributes{
			AccessLog:              &types.AccessLog{},
			CrossZoneLoadBalancing: &types.CrossZoneLoadBalancing{},
			ConnectionDraining:     &types.ConnectionDraining{Timeout: aws.Int32(300)},
			ConnectionSettings:     &types.ConnectionSettings{IdleTimeout: aws.Int32(60)},
			AdditionalAttributes:   []types.AdditionalAttribute{{Key: new("elb.http.desyncmitigationmode"), Value: new("defensive")}},
		},
		Tags:    map[string]string{},
		Members: map[string]Member{},
	}
	if scheme != "internal" {
		b.CanonicalHostedZoneName = &dnsName
	}
	return b
}

// DeleteLoadBalancer succeeds for a balancer that does not exist [G].
func (s *Service) DeleteLoadBalancer(in *elb.DeleteLoadBalancerInput) (*elb.DeleteLoadBalancerOutput, error) {
	if name := *in.LoadBalancerName; s.Balancers[name] != nil {
		delete(s.Balancers, name)
		s.deleted[name] = time.Now()
	}
	return &elb.DeleteLoadBalancerOutput{}, nil
}

// DescribeNetworkInterfaces knows only the balancers' own, by their description "ELB name".
func (s *Service) DescribeNetworkInterfaces(in *ec2.DescribeNetworkInterfacesInput) (*ec2.DescribeNetworkInterfacesOutput, error) {
	if len(in.Filters) != 1 || *in.Filters[0].Name != "description" {
		return nil, awstest.Refusal("InvalidParameterValue", "the fake finds network interfaces only by description")
	}
	out := &ec2.DescribeNetworkInterfacesOutput{}
	for _, description := range in.Filters[0].Values {
		name, isOurs := strings.CutPrefix(description, "ELB ")
		if isOurs && (s.Balancers[name] != nil || time.Since(s.deleted[name]) < s.Linger) {
			out.NetworkInterfaces = append(out.NetworkInterfaces, ec2types.NetworkInterface{Description: &description})
		}
	}
	return out, nil
}

// DescribeLoadBalancers gives 400 a page [G], and fails for one unknown name [M].
func (s *Service) DescribeLoadBalancers(in *elb.DescribeLoadBalancersInput) (*elb.DescribeLoadBalancersOutput, error) {
	balancers := s.visible()
	names := slices.Sorted(slices.Values(in.LoadBalancerNames))
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(balancers))
	}
	page, next, err := awstest.Page(awstest.Paging{Usual: 400, Most: 400, Code: "ValidationError"}, names, in.Marker, in.PageSize)
	if err != nil {
		return nil, err
	}
	out := &elb.DescribeLoadBalancersOutput{NextMarker: next}
	for _, name := range page {
		b, err := find(balancers, &name)
		if err != nil {
			return nil, err
		}
		description := awstest.Copy[types.LoadBalancerDescription](b.LoadBalancerDescription)
		description.Policies = b.policies()
		description.Instances = []types.Instance{}
		for _, id := range s.listed(b) {
			description.Instances = append(description.Instances, types.Instance{InstanceId: &id})
		}
		out.LoadBalancerDescriptions = append(out.LoadBalancerDescriptions, description)
	}
	return out, nil
}

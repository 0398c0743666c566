package elbapplicationlb

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// balancer is one task's view of its balancer.
type balancer struct {
	client elbv2x.Client
	ec2    *ec2.Client
	params params
	// missing says what the task refers to that does not exist.
	missing error
	// newSecrets are where the task gives client secrets that AWS may not have.
	newSecrets []secretUse
}

type state struct {
	types.LoadBalancer
	attributes elbv2x.Attributes
	tags       map[string]string
	listeners  []*listener // by port
	// wanted tells the task's aim from what was read.
	wanted bool
}

type listener struct {
	types.Listener
	// additional are the ARNs of the certificates beside the default one. They are read only if the task gives certificates.
	additional  []string
	rules       []rule
	defaultRule types.Rule
}

func (s *state) listener(port int32) *listener {
	for _, l := range s.listeners {
		if *l.Port == port {
			return l
		}
	}
	return nil
}

func (s *state) subnets() []string { return subnetIDs(s.AvailabilityZones) }

func subnetIDs(zones []types.AvailabilityZone) []string {
	var ids []string
	for _, zone := range zones {
		ids = append(ids, aws.ToString(zone.SubnetId))
	}
	return sets.Sorted(ids)
}

// certificate returns the ARN of the default certificate, or "".
func (l *listener) certificate() string {
	if len(l.Certificates) == 0 {
		return ""
	}
	return aws.ToString(l.Certificates[0].CertificateArn)
}

func (b *balancer) Find(ctx context.Context) (*state, error) {
	found, err := b.client.BalancersNamed(ctx, b.params.Name)
	if len(found) == 0 {
		return nil, err
	}
	s := &state{LoadBalancer: found[0]}
	if s.Type != types.LoadBalancerTypeEnumApplication {
		return nil, fmt.Errorf("%s is a %s load balancer, not an application load balancer", b.params.Name, s.Type)
	}
	arn := s.LoadBalancerArn
	err = awsx.Together(ctx, func(ctx context.Context) (err error) {
		s.attributes, err = b.client.BalancerAttributes(ctx, arn)
		return err
	}, func(ctx context.Context) error {
		tags, err := b.client.Tags(ctx, *arn)
		s.tags = tags[*arn]
		return err
	}, func(ctx context.Context) error {
		listeners, err := b.client.Listeners(ctx, arn)
		if err != nil {
			return err
		}
		s.listeners, err = awsx.Map(ctx, listeners, b.readListener)
		s.listeners = slices.DeleteFunc(s.listeners, func(l *listener) bool { return l == nil })
		return err
	})
	if err != nil {
		return nil, awsx.Ignore(err, elbv2x.BalancerNotFound)
	}
	return s, nil
}

// readListener returns nil for a listener that was just deleted.
func (b *balancer) readListener(ctx context.Context, stored types.Listener) (*listener, error) {
	l := &listener{Listener: stored}
	err := awsx.Together(ctx,
		func(ctx context.Context) error { return b.readRules(ctx, l) },
		func(ctx context.Context) error { return b.readCertificates(ctx, l) })
	if err != nil {
		return nil, awsx.Ignore(err, elbv2x.ListenerNotFound)
	}
	return l, nil
}

func (b *balancer) readRules(ctx context.Context, l *listener) error {
	stored, err := b.client.Rules(ctx, l.ListenerArn)
	if err != nil {
		return err
	}
	l.rules = storedRules(stored)
	var arns []string
	for _, s := range stored {
		if aws.ToBool(s.IsDefault) {
			l.defaultRule = s
		} else {
			arns = append(arns, *s.RuleArn)
		}
	}
	// An edit that was interrupted with a temporary copy in place has left a rule among the last priorities.
	const parkedFrom = elbv2x.LastPriority - 1000
	if len(l.rules) == 0 || l.rules[len(l.rules)-1].priority < parkedFrom {
		return nil
	}
	tags, err := b.client.Tags(ctx, arns...)
	for i, r := range l.rules {
		l.rules[i].copyOf = tags[*r.arn][copyTag]
	}
	return err
}

func (b *balancer) readCertificates(ctx context.Context, l *listener) error {
	given := b.countCertificates(l)
	if l.Protocol != types.ProtocolEnumHttps || given == 0 {
		return nil
	}
	if planned, known := elbv2x.PlannedCertificates.Lookup(ctx, aws.ToString(l.ListenerArn)); known {
		l.additional = planned
		return nil
	}
	pages := elbv2.NewDescribeListenerCertificatesPaginator(b.client, &elbv2.DescribeListenerCertificatesInput{ListenerArn: l.ListenerArn})
	all, err := awsx.All(ctx, pages, func(page *elbv2.DescribeListenerCertificatesOutput) []types.Certificate { return page.Certificates })
	if given == 1 && awsx.IsDenied(err) {
		return nil // the additional ones stay, so they were wanted only for a warning
	}
	if err != nil {
		return fmt.Errorf("list the certificates of listener %d: %w", *l.Port, err)
	}
	for _, certificate := range all {
		if !aws.ToBool(certificate.IsDefault) {
			l.additional = append(l.additional, aws.ToString(certificate.CertificateArn))
		}
	}
	return nil
}

// countCertificates says how many certificates the task lists for the listener.
func (b *balancer) countCertificates(l *listener) int {
	for _, option := range b.params.Listeners {
		if option.Port == *l.Port {
			return len(option.Certificates)
		}
	}
	return 0
}

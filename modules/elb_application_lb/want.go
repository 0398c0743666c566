package elbapplicationlb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (b *balancer) Want(ctx context.Context, have *state) (*state, error) {
	p := b.params
	if p.State == "absent" {
		return nil, nil
	}
	if have == nil {
		if p.Subnets == nil || p.SecurityGroups == nil {
			return nil, fmt.Errorf("load balancer %s does not exist, and creating it needs subnets and security_groups", p.Name)
		}
		placeholder := elbv2x.PlannedBalancers.Placeholder(p.Name)
		have = &state{LoadBalancer: types.LoadBalancer{
			LoadBalancerName: &p.Name, LoadBalancerArn: placeholder, DNSName: placeholder, CanonicalHostedZoneId: placeholder,
			Type: types.LoadBalancerTypeEnumApplication, Scheme: types.LoadBalancerSchemeEnum(cmp.Or(p.Scheme, "internet-facing")),
		}}
	}
	if p.Scheme != "" && p.Scheme != string(have.Scheme) {
		return nil, fmt.Errorf("scheme of load balancer %s cannot change from %s to %s: make a balancer with another name", p.Name, have.Scheme, p.Scheme)
	}
	want := &state{
		wanted:       true,
		LoadBalancer: have.LoadBalancer,
		attributes:   have.attributes.With(p.attributes()),
		tags:         resource.WantTags(have.tags, p.Tags, p.PurgeTags),
	}
	if aws.ToBool(p.AccessLogs) && want.attributes["access_logs.s3.bucket"] == "" {
		return nil, errors.New("access_logs_enabled needs access_logs_s3_bucket")
	}
	want.IpAddressType = cmp.Or(types.IpAddressType(p.AddressType), have.IpAddressType)

	var groups *destinations
	var missingNetwork error
	err := awsx.Together(ctx, func(ctx context.Context) error {
		err := b.wantNetwork(ctx, want)
		if errors.Is(err, ec2x.ErrNotFound) {
			missingNetwork = err
			return nil
		}
		return err
	}, func(ctx context.Context) (err error) {
		groups, err = b.findDestinations(ctx, have)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := groups.check(want.VpcId); err != nil {
		return nil, err
	}
	b.missing = errors.Join(missingNetwork, groups.missing)
	if want.listeners, err = b.wantListeners(ctx, have, groups.arns); err != nil {
		return nil, err
	}
	b.newSecrets, err = b.findNewSecrets(ctx, have, want)
	return want, err
}

func (b *balancer) wantListeners(ctx context.Context, have *state, groups map[string]*string) ([]*listener, error) {
	var listeners []*listener
	listed := map[int32]bool{}
	for _, option := range b.params.Listeners {
		listed[option.Port] = true
		l, err := b.wantListener(ctx, have.listener(option.Port), option, groups)
		if err != nil {
			return nil, fmt.Errorf("listener %d: %w", option.Port, err)
		}
		listeners = append(listeners, l)
	}
	for _, l := range have.listeners {
		if !listed[*l.Port] && (b.params.Listeners == nil || !b.params.PurgeListeners) {
			listeners = append(listeners, l)
		}
	}
	sorting.SortFunc(listeners, func(a, b *listener) int { return cmp.Compare(*a.Port, *b.Port) })
	return listeners, nil
}

func (b *balancer) wantListener(ctx context.Context, have *listener, option listenerOption, groups map[string]*string) (*listener, error) {
	l := &listener{}
	if have != nil {
		*l = *have
	}
	l.Port = &option.Port
	if l.Protocol != option.protocol() {
		l.Protocol = option.protocol()
		l.SslPolicy = nil
		l.Certificates = nil
		l.additional = nil
	}
	l.DefaultActions = toActions(option.DefaultActions, groups)
	if err := l.wantTLS(ctx, option); err != nil || option.Rules == nil {
		return l, err
	}
	var given []rule
	for _, r := range option.Rules {
		given = append(given, r.rule(groups))
	}
	var err error
	l.rules, err = wantRules(l.rules, given, b.params.PurgeRules)
	return l, err
}

func (l *listener) wantTLS(ctx context.Context, option listenerOption) error {
	if l.Protocol != types.ProtocolEnumHttps {
		return nil
	}
	l.SslPolicy = cmp.Or(option.SSLPolicy, l.SslPolicy)
	var arns []string
	for _, certificate := range option.Certificates {
		arns = append(arns, strings.TrimSpace(certificate.ARN))
	}
	if len(arns) > 0 {
		l.Certificates = []types.Certificate{{CertificateArn: &arns[0]}}
	}
	if len(arns) > 1 {
		l.additional = sets.Distinct(arns[1:])
	} else if kept := sets.Without(l.additional, arns); len(kept) > 0 {
		// The Python module manages one certificate, so its users add the others by other means.
		ansiblemod.Warnf(ctx, "Listener %d keeps its additional certificates %s. List them, or list the default certificate twice to remove them.", *l.Port, strings.Join(kept, ", "))
	}
	if l.SslPolicy == nil || l.certificate() == "" {
		return errors.New("HTTPS needs SslPolicy and Certificates")
	}
	return nil
}

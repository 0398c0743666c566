package elbclassiclb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

const (
	mostGroups      = 5
	proxyPolicyType = "ProxyProtocolPolicyType"
)

// state is a balancer. Its lists are replaced and never edited, so that copies can share them.
type state struct {
	scheme                            string
	subnets, zones, groups, instances []string
	healthCheck                       healthCheck
	attributes                        attributes
	tags                              map[string]string

	// These are by the balancer's port.
	listeners map[int32]listener
	// sticky holds the name of a listener's stickiness policy, and tls the names of its other policies.
	sticky map[int32]string
	tls    map[int32][]string
	// notes holds the policies and the certificate that a killed run had yet to restore.
	notes map[int32][]string

	// backends holds the names of each instance port's policies.
	backends map[int32][]string
	// cookies holds the stickiness policies, by name.
	cookies map[string]cookie
	// proxyPolicies names the policies that turn the proxy protocol on.
	proxyPolicies []string

	// read is what AWS said. A wanted state shares that of the state it was made from.
	read reading
}

type reading struct {
	balancer   elbx.Balancer
	attributes types.LoadBalancerAttributes
	policies   []types.PolicyDescription
	health     []types.InstanceState
}

type listener struct {
	Protocol         string
	InstanceProtocol string
	InstancePort     int32
	Certificate      string
}

// cookie is the application's if it has a Name, and otherwise the balancer's own.
type cookie struct {
	Name       string
	Expiration int64
}

type healthCheck struct {
	Target                                                  string
	Interval, Timeout, UnhealthyThreshold, HealthyThreshold int32
}

// attributes has a draining of 0 and an empty accessLog for "off".
type attributes struct {
	crossZone             bool
	draining, idleTimeout int32
	accessLog             accessLog
}

type accessLog struct {
	Bucket, Prefix string
	Interval       int32
}

func isHTTP(protocol string) bool   { return protocol == "HTTP" || protocol == "HTTPS" }
func isSecure(protocol string) bool { return protocol == "HTTPS" || protocol == "SSL" }
func isProtocol(protocol string) bool {
	return isHTTP(protocol) || protocol == "TCP" || protocol == "SSL"
}

// clashes reports whether AWS refuses to have both listeners at once.
func (l listener) clashes(other listener) bool {
	return l.InstancePort == other.InstancePort && isSecure(l.InstanceProtocol) != isSecure(other.InstanceProtocol)
}

// sameRoute reports whether two listeners differ in their certificates at most.
func (l listener) sameRoute(other listener) bool {
	other.Certificate = l.Certificate
	return l == other
}

func (l listener) request(port int32) types.Listener {
	request := types.Listener{LoadBalancerPort: port, Protocol: &l.Protocol, InstancePort: &l.InstancePort, InstanceProtocol: &l.InstanceProtocol}
	if l.Certificate != "" {
		request.SSLCertificateId = &l.Certificate
	}
	return request
}

func (h healthCheck) request() *types.HealthCheck {
	return &types.HealthCheck{Target: &h.Target, Interval: &h.Interval, Timeout: &h.Timeout, UnhealthyThreshold: &h.UnhealthyThreshold, HealthyThreshold: &h.HealthyThreshold}
}

// blank returns a balancer with nothing but AWS's default attributes.
func blank() *state {
	return &state{
		attributes: attributes{idleTimeout: 60},
		listeners:  map[int32]listener{},
		sticky:     map[int32]string{},
		tls:        map[int32][]string{},
		backends:   map[int32][]string{},
		cookies:    map[string]cookie{},
	}
}

func (s *state) clone() *state {
	c := *s
	c.listeners = maps.Clone(s.listeners)
	c.sticky = maps.Clone(s.sticky)
	c.tls = maps.Clone(s.tls)
	c.backends = maps.Clone(s.backends)
	c.cookies = maps.Clone(s.cookies)
	return &c
}

func (s *state) ports() []int32 { return slices.Sorted(maps.Keys(s.listeners)) }

// policiesOf returns the names of all a listener's policies.
func (s *state) policiesOf(port int32) []string {
	names := append([]string{}, s.tls[port]...)
	if s.sticky[port] != "" {
		names = append(names, s.sticky[port])
	}
	return names
}

// setListener replaces a listener, and keeps those of its policies that the new one can have.
func (s *state) setListener(port int32, l listener) {
	s.listeners[port] = l
	if !isSecure(l.Protocol) {
		delete(s.tls, port)
	}
	if !isHTTP(l.Protocol) {
		delete(s.sticky, port)
	}
}

func (s *state) removeListener(port int32) {
	delete(s.listeners, port)
	delete(s.tls, port)
	delete(s.sticky, port)
}

// usesCookie reports whether a listener has the stickiness policy.
func (s *state) usesCookie(name string) bool {
	return slices.Contains(slices.Collect(maps.Values(s.sticky)), name)
}

func (s *state) hasProxyProtocol(instancePort int32) bool {
	return slices.ContainsFunc(s.backends[instancePort], func(name string) bool { return slices.Contains(s.proxyPolicies, name) })
}

// freeName returns name, with a number after it if a policy already has it.
func (s *state) freeName(name string) string {
	others := elbx.Value(s.read.balancer.Policies).OtherPolicies
	free := name
	for n := 2; ; n++ {
		if _, taken := s.cookies[free]; !taken && !slices.Contains(others, free) {
			return free
		}
		free = fmt.Sprintf("%s-%d", name, n)
	}
}

func (t *task) Find(ctx context.Context) (*state, error) {
	b, err := elbx.Find(ctx, t.api, t.Name)
	if b == nil {
		return nil, err
	}
	read := reading{balancer: *b}
	var tags map[string]map[string]string
	err = awsx.Together(ctx,
		func(ctx context.Context) (err error) {
			read.attributes, err = elbx.Attributes(ctx, t.api, t.Name)
			return err
		},
		func(ctx context.Context) (err error) {
			tags, err = elbx.Tags(ctx, t.api, []string{t.Name})
			return err
		},
		func(ctx context.Context) (err error) {
			if len(b.Instances) > 0 {
				read.health, err = elbx.Health(ctx, t.api, t.Name)
			}
			return err
		},
		func(ctx context.Context) (err error) {
			read.policies, err = t.readPolicies(ctx, elbx.Value(b.Policies))
			return err
		},
	)
	if err != nil {
		return nil, awsx.Ignore(err, elbx.NotFound)
	}
	s := stateOf(read)
	s.takeTags(tags[t.Name])
	return s, nil
}

func (t *task) readPolicies(ctx context.Context, listed types.Policies) ([]types.PolicyDescription, error) {
	if planned, _ := elbx.PlannedDetails.Lookup(ctx, t.Name); planned != nil {
		return planned.Policies, nil
	}
	if len(listed.OtherPolicies)+len(listed.AppCookieStickinessPolicies)+len(listed.LBCookieStickinessPolicies) == 0 {
		return nil, nil
	}
	out, err := t.api.DescribeLoadBalancerPolicies(ctx, &elb.DescribeLoadBalancerPoliciesInput{LoadBalancerName: &t.Name})
	if err != nil {
		return nil, fmt.Errorf("read the policies of load balancer %s: %w", t.Name, err)
	}
	return out.PolicyDescriptions, nil
}

func stateOf(read reading) *state {
	b := read.balancer
	s := blank()
	s.read = read
	s.scheme = aws.ToString(b.Scheme)
	s.subnets = b.Subnets
	s.zones = b.AvailabilityZones
	s.groups = b.SecurityGroups
	s.attributes = attributesOf(read.attributes)
	s.healthCheck = healthCheckOf(elbx.Value(b.HealthCheck))

	var draining []string
	for _, health := range read.health {
		if elbx.Draining(health) {
			draining = append(draining, aws.ToString(health.InstanceId))
		}
	}
	s.instances = sets.Without(elbx.InstanceIDs(b), draining)

	policies := elbx.Value(b.Policies)
	for _, policy := range policies.AppCookieStickinessPolicies {
		s.cookies[aws.ToString(policy.PolicyName)] = cookie{Name: aws.ToString(policy.CookieName)}
	}
	for _, policy := range policies.LBCookieStickinessPolicies {
		s.cookies[aws.ToString(policy.PolicyName)] = cookie{Expiration: aws.ToInt64(policy.CookieExpirationPeriod)}
	}
	for _, policy := range read.policies {
		if turnsProxyProtocolOn(policy) {
			s.proxyPolicies = append(s.proxyPolicies, aws.ToString(policy.PolicyName))
		}
	}
	for _, backend := range b.BackendServerDescriptions {
		s.backends[aws.ToInt32(backend.InstancePort)] = backend.PolicyNames
	}
	for _, description := range b.ListenerDescriptions {
		s.addListener(elbx.Value(description.Listener), description.PolicyNames)
	}
	return s
}

func (s *state) addListener(l types.Listener, policies []string) {
	port := l.LoadBalancerPort
	s.listeners[port] = listener{
		Protocol:         upper(aws.ToString(l.Protocol)),
		InstanceProtocol: upper(aws.ToString(l.InstanceProtocol)),
		InstancePort:     aws.ToInt32(l.InstancePort),
		Certificate:      aws.ToString(l.SSLCertificateId),
	}
	for _, name := range policies {
		if _, isSticky := s.cookies[name]; isSticky {
			s.sticky[port] = name
		} else {
			s.tls[port] = append(s.tls[port], name)
		}
	}
}

func turnsProxyProtocolOn(policy types.PolicyDescription) bool {
	isOff := func(a types.PolicyAttributeDescription) bool {
		return strings.EqualFold(aws.ToString(a.AttributeValue), "false")
	}
	return aws.ToString(policy.PolicyTypeName) == proxyPolicyType && !slices.ContainsFunc(policy.PolicyAttributeDescriptions, isOff)
}

func healthCheckOf(h types.HealthCheck) healthCheck {
	return healthCheck{
		Target:             aws.ToString(h.Target),
		Interval:           aws.ToInt32(h.Interval),
		Timeout:            aws.ToInt32(h.Timeout),
		UnhealthyThreshold: aws.ToInt32(h.UnhealthyThreshold),
		HealthyThreshold:   aws.ToInt32(h.HealthyThreshold),
	}
}

func attributesOf(read types.LoadBalancerAttributes) attributes {
	a := attributes{
		crossZone:   elbx.Value(read.CrossZoneLoadBalancing).Enabled,
		idleTimeout: aws.ToInt32(elbx.Value(read.ConnectionSettings).IdleTimeout),
	}
	if draining := elbx.Value(read.ConnectionDraining); draining.Enabled {
		a.draining = aws.ToInt32(draining.Timeout)
	}
	if log := elbx.Value(read.AccessLog); log.Enabled {
		a.accessLog = accessLog{Bucket: aws.ToString(log.S3BucketName), Prefix: aws.ToString(log.S3BucketPrefix), Interval: aws.ToInt32(log.EmitInterval)}
	}
	return a
}

// changesFrom returns the attributes that differ from old, in the API's form.
func (a attributes) changesFrom(old attributes) types.LoadBalancerAttributes {
	var changes types.LoadBalancerAttributes
	if a.crossZone != old.crossZone {
		changes.CrossZoneLoadBalancing = &types.CrossZoneLoadBalancing{Enabled: a.crossZone}
	}
	if a.idleTimeout != old.idleTimeout {
		changes.ConnectionSettings = &types.ConnectionSettings{IdleTimeout: &a.idleTimeout}
	}
	if a.draining != old.draining {
		changes.ConnectionDraining = &types.ConnectionDraining{}
		if a.draining > 0 {
			changes.ConnectionDraining = &types.ConnectionDraining{Enabled: true, Timeout: &a.draining}
		}
	}
	if log := a.accessLog; log != old.accessLog {
		changes.AccessLog = &types.AccessLog{}
		if log.Bucket != "" {
			changes.AccessLog = &types.AccessLog{Enabled: true, S3BucketName: &log.Bucket, S3BucketPrefix: &log.Prefix, EmitInterval: &log.Interval}
		}
	}
	return changes
}

package elbclassiclb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The names that the Python modules give their policies.
const (
	proxyPolicyName = "ProxyProtocol-policy"
	appCookieName   = "ec2-elb-lb-AppCookieStickinessPolicyType"
	lbCookieName    = "ec2-elb-lb-LBCookieStickinessPolicyType"
)

// isOurCookie reports whether this module, or a Python one, made a stickiness policy.
func isOurCookie(name string) bool {
	return strings.HasPrefix(name, "ec2-elb-lb-") || strings.HasPrefix(name, "elb-classic-lb-")
}

// isStandIn reports whether a stickiness policy was made to serve only while ours is replaced.
func isStandIn(name string) bool {
	return strings.HasPrefix(name, appCookieName+"-") || strings.HasPrefix(name, lbCookieName+"-")
}

func (t *task) Want(ctx context.Context, have *state) (*state, error) {
	if t.State == "absent" {
		return nil, nil
	}
	isNew := have == nil
	if isNew {
		if len(t.Listeners) == 0 || len(t.Subnets)+len(t.Zones) == 0 {
			return nil, fmt.Errorf("load balancer %s does not exist, and to create it the task needs listeners, and subnets or zones", t.Name)
		}
		have = blank()
		have.scheme = cmp.Or(t.Scheme, "internet-facing")
	}
	if t.Scheme != "" && t.Scheme != have.scheme {
		return nil, fmt.Errorf("load balancer %s is %s, and its scheme cannot be changed to %s: create another one, which gets its own DNS name", t.Name, have.scheme, t.Scheme)
	}
	want := have.clone()
	want.instances = wantList(have.instances, t.Instances, t.PurgeInstances)
	want.attributes = t.wantAttributes(have.attributes)
	want.tags = resource.WantTags(have.tags, t.Tags, t.PurgeTags)
	if t.HealthCheck != nil {
		want.healthCheck = t.HealthCheck.healthCheck()
	}
	if err := resource.CheckTagCount("tags", want.tags); err != nil {
		return nil, err
	}
	if err := t.wantListeners(ctx, want, isNew); err != nil {
		return nil, err
	}
	want.followNotes()
	t.wantProxyProtocol(ctx, have, want)
	t.wantStickiness(ctx, have, want)

	err := t.wantNetwork(ctx, have, want)
	if isMissing(err) {
		t.missing = err
		return want, nil
	}
	return want, err
}

// wantList adds the given items to have. With purge it drops the others, unless none are given.
func wantList[T comparable](have, given []T, purge bool) []T {
	add, others := sets.Diff(have, given)
	if purge && given != nil {
		have = sets.Without(have, others)
	}
	return slices.Concat(have, add)
}

func (t *task) wantAttributes(a attributes) attributes {
	if t.CrossZone != nil {
		a.crossZone = *t.CrossZone
	}
	if t.IdleTimeout != nil {
		a.idleTimeout = *t.IdleTimeout
	}
	if t.Draining != nil {
		a.draining = *t.Draining
	}
	if t.AccessLogs != nil {
		a.accessLog = t.AccessLogs.accessLog(a.accessLog)
	}
	return a
}

func (t *task) wantListeners(ctx context.Context, want *state, isNew bool) error {
	var given []int32
	for _, option := range t.Listeners {
		l := option.listener()
		old := want.listeners[option.Port]
		if option.InstanceProtocol == "" && l.Protocol == old.Protocol && l.InstancePort == old.InstancePort {
			l.InstanceProtocol = old.InstanceProtocol
		}
		if isSecure(l.Protocol) {
			l.Certificate = cmp.Or(l.Certificate, old.Certificate, want.notedCertificate(option.Port))
		}
		if isSecure(l.Protocol) && l.Certificate == "" && l != old {
			// Roles default the option to "". For a new balancer nothing is at stake, so the endpoint decides.
			if !isNew || option.Certificate == nil {
				return fmt.Errorf("the %s listener on port %d needs ssl_certificate_id", l.Protocol, option.Port)
			}
			ansiblemod.Warnf(ctx, "The %s listener on port %d has an empty ssl_certificate_id, and AWS needs a certificate.", l.Protocol, option.Port)
		}
		want.setListener(option.Port, l)
		given = append(given, option.Port)
	}
	if t.Listeners != nil && t.PurgeListeners {
		for _, port := range sets.Without(want.ports(), given) {
			want.removeListener(port)
		}
	}
	for _, port := range given {
		for _, other := range want.ports() {
			if l := want.listeners[port]; l.clashes(want.listeners[other]) {
				return fmt.Errorf("the listeners on ports %d and %d share instance port %d, so both or neither must use TLS as their instance_protocol", port, other, l.InstancePort)
			}
		}
	}
	return nil
}

// wantProxyProtocol leaves a port's other policies, which authenticate the instances.
func (t *task) wantProxyProtocol(ctx context.Context, have, want *state) {
	for _, option := range t.Listeners {
		port := option.InstancePort
		switch {
		case option.ProxyProtocol == nil || *option.ProxyProtocol == want.hasProxyProtocol(port):
		case *option.ProxyProtocol:
			if len(want.proxyPolicies) == 0 {
				want.proxyPolicies = []string{have.freeName(proxyPolicyName)}
			}
			want.backends[port] = slices.Concat(want.backends[port], want.proxyPolicies[:1])
		default:
			want.backends[port] = sets.Without(want.backends[port], want.proxyPolicies)
		}
	}
	for _, option := range t.Listeners {
		oldPort := have.listeners[option.Port].InstancePort
		moved := oldPort != option.InstancePort
		if moved && option.ProxyProtocol == nil && have.hasProxyProtocol(oldPort) && !want.hasProxyProtocol(option.InstancePort) {
			ansiblemod.Warnf(ctx, "The listener on port %d moves from instance port %d, which gets the proxy protocol, to %d, which does not. Set proxy_protocol to keep it.",
				option.Port, oldPort, option.InstancePort)
		}
	}
}

func (t *task) wantStickiness(ctx context.Context, have, want *state) {
	if t.Stickiness == nil {
		return
	}
	if t.Stickiness.Enabled {
		want.makeSticky(t.Stickiness.cookie(have))
		if len(want.sticky) == 0 {
			ansiblemod.Warnf(ctx, "stickiness has no effect, since load balancer %s has no HTTP or HTTPS listener.", t.Name)
		}
	} else {
		clear(want.sticky)
	}
	for name := range have.cookies {
		if !want.usesCookie(name) && (isStandIn(name) || isOurCookie(name) && have.usesCookie(name)) {
			delete(want.cookies, name)
		}
	}
}

// makeSticky gives each HTTP and HTTPS listener a policy with the cookie, unless it has one.
func (s *state) makeSticky(c cookie) {
	name := lbCookieName
	if c.Name != "" {
		name = appCookieName
	}
	for _, existing := range slices.Sorted(maps.Keys(s.cookies)) {
		if s.cookies[existing] == c && !isStandIn(existing) {
			name = existing
		}
	}
	var lacking []int32
	for port, l := range s.listeners {
		current, isSticky := s.cookies[s.sticky[port]]
		if isHTTP(l.Protocol) && (!isSticky || current != c || isStandIn(s.sticky[port])) {
			lacking = append(lacking, port)
		}
	}
	for _, port := range lacking {
		s.sticky[port] = name
		s.cookies[name] = c
	}
}

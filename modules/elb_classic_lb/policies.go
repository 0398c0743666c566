package elbclassiclb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

func (e *edit) addProxyPolicy() {
	for _, name := range sets.Without(e.want.proxyPolicies, e.now.proxyPolicies) {
		e.write(func(ctx context.Context) error {
			_, err := e.api.CreateLoadBalancerPolicy(ctx, &elb.CreateLoadBalancerPolicyInput{
				LoadBalancerName: &e.Name,
				PolicyName:       &name,
				PolicyTypeName:   new(proxyPolicyType),
				PolicyAttributes: []types.PolicyAttribute{{AttributeName: new("ProxyProtocol"), AttributeValue: new("true")}},
			})
			return awsx.PlanAgainOn(err, "DuplicatePolicyName")
		}, "create policy %s for", name)
	}
}

// setBackend gives an instance port its wanted policies.
func (e *edit) setBackend(port int32) {
	names := e.want.backends[port]
	if !sets.Equal(e.now.backends[port], names) {
		e.add(func(ctx context.Context) error { return e.putBackend(ctx, port, names) }, "set the proxy protocol for instance port %d of", port)
		e.now.backends[port] = names
	}
}

func (e *edit) putBackend(ctx context.Context, port int32, names []string) error {
	in := &elb.SetLoadBalancerPoliciesForBackendServerInput{LoadBalancerName: &e.Name, InstancePort: &port, PolicyNames: append([]string{}, names...)}
	return despiteLag(ctx, func(ctx context.Context) error {
		_, err := e.api.SetLoadBalancerPoliciesForBackendServer(ctx, in)
		return err
	})
}

// setStickiness gives each listener the wanted cookie. AWS can neither edit a policy nor delete one
// that is in use. So if the wanted name is in use, a stand-in keeps sessions sticky until removeCookies.
func (e *edit) setStickiness() {
	standIns := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(e.want.cookies)) {
		c := e.want.cookies[name]
		if old, exists := e.now.cookies[name]; exists && old != c && e.now.usesCookie(name) {
			standIns[name] = e.now.standInFor(name, c)
			e.putCookie(standIns[name], c)
		} else {
			e.putCookie(name, c)
		}
	}
	for _, port := range e.want.ports() {
		name := e.want.sticky[port]
		e.setSticky(port, cmp.Or(standIns[name], name))
	}
}

// standInFor names a stand-in with the cookie. An interrupted run may have left one.
func (s *state) standInFor(name string, c cookie) string {
	for existing, has := range s.cookies {
		if isStandIn(existing) && has == c {
			return existing
		}
	}
	return s.freeName(name)
}

// removeCookies moves the listeners off any stand-in, and deletes the policies that are no longer wanted.
func (e *edit) removeCookies() {
	for _, name := range slices.Sorted(maps.Keys(e.want.cookies)) {
		e.putCookie(name, e.want.cookies[name])
	}
	for _, port := range e.want.ports() {
		e.setSticky(port, e.want.sticky[port])
	}
	for _, name := range slices.Sorted(maps.Keys(e.now.cookies)) {
		if _, wanted := e.want.cookies[name]; !wanted {
			e.deleteCookie(name)
		}
	}
}

// putCookie makes a stickiness policy, in place of a different one of that name, which must be unused.
func (e *edit) putCookie(name string, c cookie) {
	old, exists := e.now.cookies[name]
	if exists && old == c {
		return
	}
	if exists {
		e.deleteCookie(name)
	}
	e.now.cookies[name] = c
	e.write(func(ctx context.Context) error {
		return awsx.PlanAgainOn(e.createCookie(ctx, name, c), "DuplicatePolicyName")
	}, "create policy %s for", name)
}

func (e *edit) createCookie(ctx context.Context, name string, c cookie) error {
	if c.Name != "" {
		_, err := e.api.CreateAppCookieStickinessPolicy(ctx, &elb.CreateAppCookieStickinessPolicyInput{LoadBalancerName: &e.Name, PolicyName: &name, CookieName: &c.Name})
		return err
	}
	in := &elb.CreateLBCookieStickinessPolicyInput{LoadBalancerName: &e.Name, PolicyName: &name}
	if c.Expiration > 0 {
		in.CookieExpirationPeriod = &c.Expiration
	}
	_, err := e.api.CreateLBCookieStickinessPolicy(ctx, in)
	return err
}

func (e *edit) deleteCookie(name string) {
	delete(e.now.cookies, name)
	e.write(func(ctx context.Context) error {
		_, err := e.api.DeleteLoadBalancerPolicy(ctx, &elb.DeleteLoadBalancerPolicyInput{LoadBalancerName: &e.Name, PolicyName: &name})
		// The policy is in use, so another run has attached it.
		return awsx.PlanAgainOn(awsx.Ignore(err, "PolicyNotFound"), "InvalidConfigurationRequest")
	}, "delete policy %s of", name)
}

// setSticky gives a listener the stickiness policy, or none for "".
func (e *edit) setSticky(port int32, name string) {
	if e.now.sticky[port] == name {
		return
	}
	e.now.sticky[port] = name
	after := e.now.clone()
	e.add(func(ctx context.Context) error { return e.putPolicies(ctx, after, port) }, "set the stickiness on port %d of", port)
}

// putPolicies gives a listener the policies that it has in s. AWS replaces them all at once, the TLS policy included.
func (e *edit) putPolicies(ctx context.Context, s *state, port int32) error {
	names := s.policiesOf(port)
	if l := s.listeners[port]; isSecure(l.Protocol) && len(s.tls[port]) == 0 {
		assigned, err := e.assignedTLS(ctx, port)
		if err != nil {
			return err
		}
		names = append(names, assigned...)
	}
	return despiteLag(ctx, func(ctx context.Context) error {
		_, err := e.api.SetLoadBalancerPoliciesOfListener(ctx, &elb.SetLoadBalancerPoliciesOfListenerInput{LoadBalancerName: &e.Name, LoadBalancerPort: port, PolicyNames: names})
		return err
	})
}

// assignedTLS reads the TLS policy that AWS gave a new secure listener.
func (e *edit) assignedTLS(ctx context.Context, port int32) (names []string, err error) {
	err = awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		b, err := elbx.Find(ctx, e.api, e.Name)
		live := stateOf(reading{balancer: elbx.Value(b)})
		if !isSecure(live.listeners[port].Protocol) {
			return fmt.Sprintf("the new listener on port %d does not show yet", port), err
		}
		names = live.tls[port]
		return "", nil
	})
	return names, err
}

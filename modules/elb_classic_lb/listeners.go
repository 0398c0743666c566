package elbclassiclb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// requests returns the listeners on those of the ports that have one.
func (s *state) requests(ports []int32) []types.Listener {
	var requests []types.Listener
	for _, port := range ports {
		if l, exists := s.listeners[port]; exists {
			requests = append(requests, l.request(port))
		}
	}
	return requests
}

// addListeners makes every wanted listener, starting with the changes that interrupt nothing.
func (e *edit) addListeners() {
	entangled := e.entangledPorts()
	var replaced []int32
	for _, port := range e.want.ports() {
		l := e.want.listeners[port]
		old, exists := e.now.listeners[port]
		// Even for a listener that is to be replaced: so AWS checks the certificate while the old one still serves.
		if isSecure(old.Protocol) && isSecure(l.Protocol) && old.Certificate != l.Certificate {
			e.setCertificate(port, l.Certificate)
		}
		switch {
		case slices.Contains(entangled, port):
		case !exists:
			e.write(func(ctx context.Context) error { return e.createListeners(ctx, e.want, port) }, "add the listener on port %d to", port)
			e.now.setListener(port, l)
			e.setBackend(l.InstancePort)
		case old.sameRoute(l):
			e.setBackend(l.InstancePort)
		default:
			replaced = append(replaced, port)
		}
	}
	for _, port := range replaced {
		e.replaceListeners([]int32{port})
	}
	if len(entangled) > 0 {
		e.replaceListeners(entangled)
	}
}

// entangledPorts returns the ports whose listeners must change together. When an instance port
// turns from plain to TLS, AWS refuses each new listener until all the old ones are gone.
func (e *edit) entangledPorts() []int32 {
	var ports []int32
	for port, l := range e.want.listeners {
		for oldPort, old := range e.now.listeners {
			if port != oldPort && l.clashes(old) && l != e.now.listeners[port] {
				ports = append(ports, port, oldPort)
			}
		}
	}
	return sets.Sorted(ports)
}

func (e *edit) setCertificate(port int32, certificate string) {
	e.write(func(ctx context.Context) error {
		_, err := e.api.SetLoadBalancerListenerSSLCertificate(ctx, &elb.SetLoadBalancerListenerSSLCertificateInput{
			LoadBalancerName: &e.Name, LoadBalancerPort: port, SSLCertificateId: &certificate,
		})
		return err
	}, "set the certificate on port %d of", port)
	l := e.now.listeners[port]
	l.Certificate = certificate
	e.now.listeners[port] = l
}

// replaceListeners gives the ports their wanted listeners, in one step so that nothing comes between.
func (e *edit) replaceListeners(ports []int32) {
	before := e.now.clone()
	for _, port := range ports {
		if l, wanted := e.want.listeners[port]; wanted {
			e.now.setListener(port, l)
			e.now.backends[l.InstancePort] = e.want.backends[l.InstancePort]
		} else {
			e.now.removeListener(port)
		}
	}
	after := e.now.clone()
	e.add(func(ctx context.Context) error { return e.swapListeners(ctx, before, after, ports) }, "replace the listener on port %s of", listed(ports))
}

func (e *edit) swapListeners(ctx context.Context, before, after *state, ports []int32) error {
	notes, err := e.writeNotes(ctx, after, ports)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // an interruption must not leave a port closed
	occupied := slices.DeleteFunc(slices.Clone(ports), func(port int32) bool { return before.listeners[port] == listener{} })
	if err := e.deleteListeners(ctx, occupied...); err != nil {
		return err
	}
	ansiblemod.Didf(ctx, "delete the listener on port %s of load balancer %s", listed(occupied), e.Name)

	// A refusal is not waited out, as the port is closed meanwhile.
	if refusal := e.createListeners(ctx, after, ports...); refusal != nil {
		if errors.Is(refusal, ansiblemod.ErrPlanAgain) {
			return refusal
		}
		err := e.createListeners(ctx, before, ports...)
		if err == nil {
			err = e.restorePolicies(ctx, before, ports)
		}
		if err == nil {
			_ = e.untag(ctx, notes) // else the next run does
		}
		return undone(refusal, err, "the old listener")
	}
	if err := e.restorePolicies(ctx, after, ports); err != nil {
		return err
	}
	for _, l := range after.requests(ports) {
		if port := *l.InstancePort; !sets.Equal(before.backends[port], after.backends[port]) {
			if err := e.putBackend(ctx, port, after.backends[port]); err != nil {
				return err
			}
		}
	}
	return e.removeNotes(ctx, notes)
}

// restorePolicies gives listeners that were just made the policies that they have in s.
func (e *edit) restorePolicies(ctx context.Context, s *state, ports []int32) error {
	for _, port := range ports {
		if names := s.policiesOf(port); len(names) > 0 {
			if err := e.putPolicies(ctx, s, port); err != nil {
				return fmt.Errorf("give the listener on port %d its policies %s again: %w", port, listed(names), err)
			}
		}
	}
	return nil
}

func (e *edit) removeListeners() {
	for _, port := range sets.Without(e.now.ports(), e.want.ports()) {
		e.write(func(ctx context.Context) error { return e.deleteListeners(ctx, port) }, "remove the listener on port %d from", port)
		e.now.removeListener(port)
	}
}

func (e *edit) createListeners(ctx context.Context, s *state, ports ...int32) error {
	_, err := e.api.CreateLoadBalancerListeners(ctx, &elb.CreateLoadBalancerListenersInput{LoadBalancerName: &e.Name, Listeners: s.requests(ports)})
	return awsx.PlanAgainOn(err, "DuplicateListener")
}

func (e *edit) deleteListeners(ctx context.Context, ports ...int32) error {
	_, err := e.api.DeleteLoadBalancerListeners(ctx, &elb.DeleteLoadBalancerListenersInput{LoadBalancerName: &e.Name, LoadBalancerPorts: ports})
	return err
}

package elbfake

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// DefaultTLSPolicy is what a secure listener gets when it is created ("SSL negotiation configurations" [U]).
const DefaultTLSPolicy = "ELBSecurityPolicy-2016-08"

func isHTTP(protocol *string) bool   { return *protocol == "HTTP" || *protocol == "HTTPS" }
func isSecure(protocol *string) bool { return *protocol == "SSL" || *protocol == "HTTPS" }

// Listener returns the listener on a port, or nil.
func (b *Balancer) Listener(port int32) *types.ListenerDescription {
	for i, l := range b.ListenerDescriptions {
		if l.Listener.LoadBalancerPort == port {
			return &b.ListenerDescriptions[i]
		}
	}
	return nil
}

// checkCertificate knows every ARN that does not end in "missing".
func checkCertificate(arn *string) error {
	if !strings.HasPrefix(aws.ToString(arn), "arn:") || strings.HasSuffix(*arn, "missing") {
		return awstest.Refusal("CertificateNotFound", "Server Certificate not found for the key: %s", aws.ToString(arn))
	}
	return nil
}

// addListeners has the rules of Listener, and accepts one that exists if it is the same [G].
func (b *Balancer) addListeners(listeners []types.Listener) error {
	for _, l := range awstest.Copy[[]types.Listener](listeners) {
		l.Protocol = new(strings.ToUpper(*l.Protocol))
		l.InstanceProtocol = new(strings.ToUpper(*cmp.Or(l.InstanceProtocol, l.Protocol)))
		if !isSecure(l.Protocol) {
			l.SSLCertificateId = nil // hashicorp/terraform#3301
		}
		if old := b.Listener(l.LoadBalancerPort); old != nil {
			if !reflect.DeepEqual(*old.Listener, l) {
				return awstest.Refusal("DuplicateListener", "A listener already exists with LoadBalancerPort %d", l.LoadBalancerPort)
			}
			continue
		}
		if err := b.checkListener(l); err != nil {
			return err
		}
		description := types.ListenerDescription{Listener: &l, PolicyNames: []string{}}
		if isSecure(l.Protocol) {
			description.PolicyNames = []string{DefaultTLSPolicy}
			if b.Policy(DefaultTLSPolicy) == nil {
				b.Described = append(b.Described, types.PolicyDescription{PolicyName: new(DefaultTLSPolicy), PolicyTypeName: new(TLSType)})
			}
		}
		b.ListenerDescriptions = append(b.ListenerDescriptions, description)
	}
	return nil
}

func (b *Balancer) checkListener(l types.Listener) error {
	if isHTTP(l.Protocol) != isHTTP(l.InstanceProtocol) {
		return invalid("Protocol %s cannot go with InstanceProtocol %s", *l.Protocol, *l.InstanceProtocol)
	}
	for _, other := range b.ListenerDescriptions {
		if *other.Listener.InstancePort == *l.InstancePort && isSecure(other.Listener.InstanceProtocol) != isSecure(l.InstanceProtocol) {
			return misconfigured("Listeners cannot talk to InstancePort %d with secure and insecure protocols at the same time", *l.InstancePort)
		}
	}
	if isSecure(l.Protocol) {
		return checkCertificate(l.SSLCertificateId)
	}
	return nil
}

func (s *Service) CreateLoadBalancerListeners(in *elb.CreateLoadBalancerListenersInput) (*elb.CreateLoadBalancerListenersOutput, error) {
	return &elb.CreateLoadBalancerListenersOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error { return b.addListeners(in.Listeners) })
}

// DeleteLoadBalancerListeners has no error for a port without a listener [M].
func (s *Service) DeleteLoadBalancerListeners(in *elb.DeleteLoadBalancerListenersInput) (*elb.DeleteLoadBalancerListenersOutput, error) {
	return &elb.DeleteLoadBalancerListenersOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		b.ListenerDescriptions = slices.DeleteFunc(b.ListenerDescriptions, func(l types.ListenerDescription) bool {
			return slices.Contains(in.LoadBalancerPorts, l.Listener.LoadBalancerPort)
		})
		return nil
	})
}

func (s *Service) changeListener(name *string, port int32, edit func(*Balancer, *types.ListenerDescription) error) error {
	return s.change(name, func(b *Balancer) error {
		l := b.Listener(port)
		if l == nil {
			return awstest.Refusal("ListenerNotFound", "There is no listener on port %d", port)
		}
		return edit(b, l)
	})
}

func (s *Service) SetLoadBalancerListenerSSLCertificate(in *elb.SetLoadBalancerListenerSSLCertificateInput) (*elb.SetLoadBalancerListenerSSLCertificateOutput, error) {
	return &elb.SetLoadBalancerListenerSSLCertificateOutput{}, s.changeListener(in.LoadBalancerName, in.LoadBalancerPort, func(_ *Balancer, l *types.ListenerDescription) error {
		if !isSecure(l.Listener.Protocol) {
			return misconfigured("The listener is not secure")
		}
		l.Listener.SSLCertificateId = new(*in.SSLCertificateId)
		return checkCertificate(in.SSLCertificateId)
	})
}

package elbv2fake

import (
	"cmp"
	"reflect"
	"slices"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Listener is a listener with its rules.
type Listener struct {
	types.Listener
	// Additional are the ARNs in its certificate list.
	Additional []string
	// Rules are in order of priority, without the default rule.
	Rules []*Rule
}

func withListener[Out any](s *Service, arn *string, do func(*Listener, *Out) error) (*Out, error) {
	for _, l := range s.Listeners {
		if *l.ListenerArn == *arn {
			out := new(Out)
			return out, do(l, out)
		}
	}
	return nil, notFound("Listener")
}

// checkTLS wants exactly one certificate for HTTPS, and none for HTTP [M].
func checkTLS(l types.Listener) error {
	if l.Protocol == "HTTPS" && len(l.Certificates) != 1 || l.Protocol != "HTTPS" && (len(l.Certificates) > 0 || l.SslPolicy != nil) {
		return invalid("the certificates or the policy do not suit %s", l.Protocol)
	}
	return nil
}

// CreateListener succeeds again with the same settings [M].
func (s *Service) CreateListener(in *elbv2.CreateListenerInput) (*elbv2.CreateListenerOutput, error) {
	return withBalancer(s, in.LoadBalancerArn, func(b *Balancer, out *elbv2.CreateListenerOutput) (err error) {
		l := awstest.Copy[types.Listener](in)
		l.DefaultActions, err = s.storeActions(l.Protocol, in.DefaultActions, nil)
		if err := cmp.Or(err, checkTLS(l)); err != nil {
			return err
		}
		for _, other := range s.Listeners {
			if *other.LoadBalancerArn != *l.LoadBalancerArn || *other.Port != *l.Port {
				continue
			}
			l.ListenerArn = other.ListenerArn
			if !reflect.DeepEqual(l, other.Listener) {
				return awstest.Refusal("DuplicateListener", "a listener has this port")
			}
		}
		if l.ListenerArn == nil {
			l.ListenerArn = s.newARN("listener/app/" + *b.LoadBalancerName)
			s.Listeners = append(s.Listeners, &Listener{Listener: l})
			s.storeSecret(*l.ListenerArn, in.DefaultActions)
		}
		out.Listeners = []types.Listener{awstest.Copy[types.Listener](l)}
		return nil
	})
}

// ModifyListener keeps what is not given, but a change to HTTP removes the policy and certificate [M].
func (s *Service) ModifyListener(in *elbv2.ModifyListenerInput) (*elbv2.ModifyListenerOutput, error) {
	return withListener(s, in.ListenerArn, func(l *Listener, _ *elbv2.ModifyListenerOutput) (err error) {
		next := l.Listener
		if in.Protocol == "HTTP" {
			next.SslPolicy = nil
			next.Certificates = nil
		}
		next.Protocol = cmp.Or(in.Protocol, next.Protocol)
		next.SslPolicy = cmp.Or(in.SslPolicy, next.SslPolicy)
		if in.Certificates != nil {
			next.Certificates = awstest.Copy[[]types.Certificate](in.Certificates)
		}
		if in.DefaultActions != nil {
			next.DefaultActions, err = s.storeActions(next.Protocol, in.DefaultActions, l.DefaultActions)
		}
		if err := cmp.Or(err, checkTLS(next)); err != nil {
			return err
		}
		if next.Protocol == "HTTP" && (len(next.DefaultActions) > 1 || slices.ContainsFunc(l.Rules, func(r *Rule) bool { return len(r.Actions) > 1 })) {
			return errNeedsHTTPS
		}
		l.Listener = next
		s.storeSecret(*l.ListenerArn, in.DefaultActions)
		return nil
	})
}

func (s *Service) DeleteListener(in *elbv2.DeleteListenerInput) (*elbv2.DeleteListenerOutput, error) {
	return withListener(s, in.ListenerArn, func(l *Listener, _ *elbv2.DeleteListenerOutput) error {
		s.Listeners = slices.DeleteFunc(s.Listeners, func(other *Listener) bool { return other == l })
		return nil
	})
}

func (s *Service) DescribeListeners(in *elbv2.DescribeListenersInput) (*elbv2.DescribeListenersOutput, error) {
	return withBalancer(s, in.LoadBalancerArn, func(b *Balancer, out *elbv2.DescribeListenersOutput) (err error) {
		for _, l := range s.Listeners {
			if *l.LoadBalancerArn == *b.LoadBalancerArn {
				out.Listeners = append(out.Listeners, l.Listener)
			}
		}
		out.Listeners, out.NextMarker, err = page(out.Listeners, in.Marker, in.PageSize)
		return err
	})
}

// DescribeListenerCertificates shows the default certificate twice if it is in the list too [M].
func (s *Service) DescribeListenerCertificates(in *elbv2.DescribeListenerCertificatesInput) (*elbv2.DescribeListenerCertificatesOutput, error) {
	return withListener(s, in.ListenerArn, func(l *Listener, out *elbv2.DescribeListenerCertificatesOutput) (err error) {
		for _, certificate := range l.Certificates {
			out.Certificates = append(out.Certificates, types.Certificate{CertificateArn: certificate.CertificateArn, IsDefault: new(true)})
		}
		for _, arn := range l.Additional {
			out.Certificates = append(out.Certificates, types.Certificate{CertificateArn: &arn, IsDefault: new(false)})
		}
		out.Certificates, out.NextMarker, err = page(out.Certificates, in.Marker, in.PageSize)
		return err
	})
}

// AddListenerCertificates takes one certificate a call [M].
func (s *Service) AddListenerCertificates(in *elbv2.AddListenerCertificatesInput) (*elbv2.AddListenerCertificatesOutput, error) {
	return withListener(s, in.ListenerArn, func(l *Listener, _ *elbv2.AddListenerCertificatesOutput) error {
		if len(in.Certificates) != 1 || l.Protocol != "HTTPS" {
			return invalid("give one certificate, for an HTTPS listener")
		}
		if arn := *in.Certificates[0].CertificateArn; !slices.Contains(l.Additional, arn) {
			l.Additional = append(l.Additional, arn)
		}
		return nil
	})
}

// RemoveListenerCertificates takes one certificate a call [M], and not the default one.
func (s *Service) RemoveListenerCertificates(in *elbv2.RemoveListenerCertificatesInput) (*elbv2.RemoveListenerCertificatesOutput, error) {
	return withListener(s, in.ListenerArn, func(l *Listener, _ *elbv2.RemoveListenerCertificatesOutput) error {
		if len(in.Certificates) != 1 || l.Protocol != "HTTPS" || *in.Certificates[0].CertificateArn == *l.Certificates[0].CertificateArn {
			return awstest.Refusal("OperationNotPermitted", "give one certificate, other than the default")
		}
		l.Additional = slices.DeleteFunc(l.Additional, func(arn string) bool { return arn == *in.Certificates[0].CertificateArn })
		return nil
	})
}

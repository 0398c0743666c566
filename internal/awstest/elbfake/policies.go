package elbfake

import (
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Types of policy.
const (
	AppCookieType = "AppCookieStickinessPolicyType"
	LBCookieType  = "LBCookieStickinessPolicyType"
	TLSType       = "SSLNegotiationPolicyType"
)

// Policy returns the policy with the name, or nil.
func (b *Balancer) Policy(name string) *types.PolicyDescription {
	for i, policy := range b.Described {
		if *policy.PolicyName == name {
			return &b.Described[i]
		}
	}
	return nil
}

// policies lists the policies as a balancer's description does.
func (b *Balancer) policies() *types.Policies {
	listed := &types.Policies{}
	for _, policy := range awstest.Copy[[]types.PolicyDescription](b.Described) {
		switch *policy.PolicyTypeName {
		case AppCookieType:
			listed.AppCookieStickinessPolicies = append(listed.AppCookieStickinessPolicies,
				types.AppCookieStickinessPolicy{PolicyName: policy.PolicyName, CookieName: policy.PolicyAttributeDescriptions[0].AttributeValue})
		case LBCookieType:
			cookie := types.LBCookieStickinessPolicy{PolicyName: policy.PolicyName}
			if seconds, _ := strconv.ParseInt(*policy.PolicyAttributeDescriptions[0].AttributeValue, 10, 64); seconds > 0 {
				cookie.CookieExpirationPeriod = &seconds
			}
			listed.LBCookieStickinessPolicies = append(listed.LBCookieStickinessPolicies, cookie)
		default:
			listed.OtherPolicies = append(listed.OtherPolicies, *policy.PolicyName)
		}
	}
	return listed
}

// CreateLoadBalancerPolicy needs a name that the balancer does not have [G].
func (s *Service) CreateLoadBalancerPolicy(in *elb.CreateLoadBalancerPolicyInput) (*elb.CreateLoadBalancerPolicyOutput, error) {
	return &elb.CreateLoadBalancerPolicyOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		if !validName.MatchString(*in.PolicyName) {
			return invalid("The policy name %s is not valid", *in.PolicyName)
		}
		if b.Policy(*in.PolicyName) != nil {
			return awstest.Refusal("DuplicatePolicyName", "Policy %s already exists", *in.PolicyName)
		}
		policy := awstest.Copy[types.PolicyDescription](in)
		policy.PolicyAttributeDescriptions = awstest.Copy[[]types.PolicyAttributeDescription](in.PolicyAttributes)
		b.Described = append(b.Described, policy)
		return nil
	})
}

func (s *Service) createCookie(balancer, name *string, kind, attribute, value string) error {
	_, err := s.CreateLoadBalancerPolicy(&elb.CreateLoadBalancerPolicyInput{
		LoadBalancerName: balancer, PolicyName: name, PolicyTypeName: &kind,
		PolicyAttributes: []types.PolicyAttribute{{AttributeName: &attribute, AttributeValue: &value}},
	})
	return err
}

func (s *Service) CreateAppCookieStickinessPolicy(in *elb.CreateAppCookieStickinessPolicyInput) (*elb.CreateAppCookieStickinessPolicyOutput, error) {
	return &elb.CreateAppCookieStickinessPolicyOutput{}, s.createCookie(in.LoadBalancerName, in.PolicyName, AppCookieType, "CookieName", *in.CookieName)
}

func (s *Service) CreateLBCookieStickinessPolicy(in *elb.CreateLBCookieStickinessPolicyInput) (*elb.CreateLBCookieStickinessPolicyOutput, error) {
	seconds := strconv.FormatInt(aws.ToInt64(in.CookieExpirationPeriod), 10)
	return &elb.CreateLBCookieStickinessPolicyOutput{}, s.createCookie(in.LoadBalancerName, in.PolicyName, LBCookieType, "CookieExpirationPeriod", seconds)
}

// DeleteLoadBalancerPolicy refuses a policy that a listener has [G].
func (s *Service) DeleteLoadBalancerPolicy(in *elb.DeleteLoadBalancerPolicyInput) (*elb.DeleteLoadBalancerPolicyOutput, error) {
	return &elb.DeleteLoadBalancerPolicyOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		for _, l := range b.ListenerDescriptions {
			if slices.Contains(l.PolicyNames, *in.PolicyName) {
				return misconfigured("Cannot delete policy %s while it is enabled", *in.PolicyName)
			}
		}
		b.Described = slices.DeleteFunc(b.Described, func(p types.PolicyDescription) bool { return *p.PolicyName == *in.PolicyName })
		return nil
	})
}

func (s *Service) DescribeLoadBalancerPolicies(in *elb.DescribeLoadBalancerPoliciesInput) (*elb.DescribeLoadBalancerPoliciesOutput, error) {
	b, err := find(s.visible(), in.LoadBalancerName)
	if err != nil {
		return nil, err
	}
	return &elb.DescribeLoadBalancerPoliciesOutput{PolicyDescriptions: awstest.Copy[[]types.PolicyDescription](b.Described)}, nil
}

func (b *Balancer) checkPolicies(names []string) error {
	for _, name := range names {
		if b.Policy(name) == nil {
			return awstest.Refusal("PolicyNotFound", "There is no policy with name %s", name)
		}
	}
	return nil
}

// SetLoadBalancerPoliciesOfListener replaces all the listener's policies, and allows stickiness only for HTTP and HTTPS [G].
func (s *Service) SetLoadBalancerPoliciesOfListener(in *elb.SetLoadBalancerPoliciesOfListenerInput) (*elb.SetLoadBalancerPoliciesOfListenerOutput, error) {
	return &elb.SetLoadBalancerPoliciesOfListenerOutput{}, s.changeListener(in.LoadBalancerName, in.LoadBalancerPort, func(b *Balancer, l *types.ListenerDescription) error {
		if err := b.checkPolicies(in.PolicyNames); err != nil {
			return err
		}
		var tls, cookies int
		for _, name := range in.PolicyNames {
			if *b.Policy(name).PolicyTypeName == TLSType {
				tls++
			} else {
				cookies++
			}
		}
		if tls > 1 || cookies > 1 || tls > 0 && !isSecure(l.Listener.Protocol) || cookies > 0 && !isHTTP(l.Listener.Protocol) {
			return misconfigured("A %s listener cannot have the policies %v", *l.Listener.Protocol, in.PolicyNames)
		}
		l.PolicyNames = append([]string{}, in.PolicyNames...)
		return nil
	})
}

// SetLoadBalancerPoliciesForBackendServer replaces all the port's policies [G].
func (s *Service) SetLoadBalancerPoliciesForBackendServer(in *elb.SetLoadBalancerPoliciesForBackendServerInput) (*elb.SetLoadBalancerPoliciesForBackendServerOutput, error) {
	return &elb.SetLoadBalancerPoliciesForBackendServerOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		b.BackendServerDescriptions = slices.DeleteFunc(b.BackendServerDescriptions, func(d types.BackendServerDescription) bool { return *d.InstancePort == *in.InstancePort })
		if len(in.PolicyNames) > 0 {
			b.BackendServerDescriptions = append(b.BackendServerDescriptions, awstest.Copy[types.BackendServerDescription](in))
		}
		return b.checkPolicies(in.PolicyNames)
	})
}

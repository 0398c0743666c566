package elbv2fake

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

var errNeedsHTTPS = awstest.Refusal("InvalidLoadBalancerAction", "authentication is only for HTTPS listeners") // [M]

// storeActions checks actions that replace old, and pads them as AWS does (ansible-collections/amazon.aws#8).
func (s *Service) storeActions(protocol types.ProtocolEnum, given, old []types.Action) ([]types.Action, error) {
	actions := awstest.Copy[[]types.Action](given)
	if len(actions) > 1 && slices.ContainsFunc(actions, func(a types.Action) bool { return a.Order == nil }) {
		return nil, invalid("several actions need an order") // [M]
	}
	if len(actions) > 1 && protocol != "HTTPS" {
		return nil, errNeedsHTTPS
	}
	for i := range actions {
		var err error
		switch action := &actions[i]; action.Type {
		case "forward":
			err = s.padForward(action)
		case "redirect": // [U]
			c := action.RedirectConfig
			c.Protocol = cmp.Or(c.Protocol, new("#{protocol}"))
			if !slices.Contains([]string{"HTTP", "HTTPS", "#{protocol}"}, *c.Protocol) { // [M]
				err = invalid("the redirect's protocol %q is not valid", *c.Protocol)
			}
			c.Host = cmp.Or(c.Host, new("#{host}"))
			c.Port = cmp.Or(c.Port, new("#{port}"))
			c.Path = cmp.Or(c.Path, new("/#{path}"))
			c.Query = cmp.Or(c.Query, new("#{query}"))
		case "authenticate-oidc":
			err = padOIDC(action.AuthenticateOidcConfig, old)
		default:
		}
		if err != nil {
			return nil, err
		}
	}
	return actions, nil
}

func (s *Service) padForward(action *types.Action) error {
	c := cmp.Or(action.ForwardConfig, &types.ForwardActionConfig{TargetGroups: []types.TargetGroupTuple{{TargetGroupArn: action.TargetGroupArn}}})
	c.TargetGroupStickinessConfig = cmp.Or(c.TargetGroupStickinessConfig, &types.TargetGroupStickinessConfig{Enabled: new(false)})
	for i, group := range c.TargetGroups {
		if _, err := s.group(*group.TargetGroupArn); err != nil {
			return err
		}
		c.TargetGroups[i].Weight = cmp.Or(group.Weight, new(int32(1)))
	}
	if len(c.TargetGroups) == 1 {
		action.TargetGroupArn = c.TargetGroups[0].TargetGroupArn
	}
	action.ForwardConfig = c
	return nil
}

// padOIDC needs either a secret or a stored one to keep, and fills in the defaults [M]. The secret is never shown again.
func padOIDC(c *types.AuthenticateOidcActionConfig, old []types.Action) error {
	stored := slices.ContainsFunc(old, func(a types.Action) bool { return a.Type == "authenticate-oidc" })
	keep := aws.ToBool(c.UseExistingClientSecret)
	if keep == (c.ClientSecret != nil) || keep && !stored {
		return awstest.Refusal("InvalidLoadBalancerAction", "give either a client secret or UseExistingClientSecret")
	}
	c.ClientSecret = nil
	c.UseExistingClientSecret = nil
	c.Scope = cmp.Or(c.Scope, new("openid"))
	c.SessionCookieName = cmp.Or(c.SessionCookieName, new("AWSELBAuthSessionCookie"))
	c.SessionTimeout = cmp.Or(c.SessionTimeout, new(int64(604800)))
	c.OnUnauthenticatedRequest = cmp.Or(c.OnUnauthenticatedRequest, "authenticate")
	return nil
}

// storeSecret keeps the secret that a request gives for a rule or listener.
func (s *Service) storeSecret(arn string, given []types.Action) {
	for _, action := range given {
		if c := action.AuthenticateOidcConfig; c != nil && c.ClientSecret != nil {
			s.Secrets[arn] = *c.ClientSecret
		}
	}
}

// storeConditions takes one value in the short form [M] and five in a rule [U]. It stores hosts and paths in both forms.
func storeConditions(given []types.RuleCondition) ([]types.RuleCondition, error) {
	conditions := awstest.Copy[[]types.RuleCondition](given)
	count := 0
	for i := range conditions {
		c := &conditions[i]
		if len(c.Values) > 1 || len(c.Values) > 0 && (c.HostHeaderConfig != nil || c.PathPatternConfig != nil) {
			return nil, invalid("give one value in Values, or a config")
		}
		switch *c.Field {
		case "host-header":
			c.HostHeaderConfig = cmp.Or(c.HostHeaderConfig, &types.HostHeaderConditionConfig{Values: c.Values})
			c.Values = c.HostHeaderConfig.Values
		case "path-pattern":
			c.PathPatternConfig = cmp.Or(c.PathPatternConfig, &types.PathPatternConditionConfig{Values: c.Values})
			c.Values = c.PathPatternConfig.Values
		}
		count += len(c.Values)
	}
	if count > 5 {
		return nil, invalid("a rule can have only 5 condition values")
	}
	return conditions, nil
}

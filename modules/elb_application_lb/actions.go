package elbapplicationlb

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func authenticates(kind types.ActionTypeEnum) bool {
	return kind == types.ActionTypeEnumAuthenticateOidc || kind == types.ActionTypeEnumAuthenticateCognito || kind == types.ActionTypeEnumJwtValidation
}

// toActions returns the actions as the API takes them. groups has the target groups' ARNs by name.
func toActions(given []actionOption, groups map[string]*string) []types.Action {
	var actions []types.Action
	for _, option := range given {
		actions = append(actions, option.action(groups))
	}
	actions = elbv2x.SortedActions(actions)
	if len(actions) == 1 || !slices.ContainsFunc(actions, func(a types.Action) bool { return a.Order == nil }) {
		return actions
	}
	// AWS needs an order for several actions, and takes only the one in which authentication is first.
	answers := slices.DeleteFunc(slices.Clone(actions), func(a types.Action) bool { return authenticates(a.Type) })
	logins := slices.DeleteFunc(actions, func(a types.Action) bool { return !authenticates(a.Type) })
	actions = slices.Concat(logins, answers)
	for i := range actions {
		actions[i].Order = new(int32(i + 1))
	}
	return actions
}

func (a actionOption) action(groups map[string]*string) types.Action {
	action := types.Action{Type: types.ActionTypeEnum(a.Type), Order: a.Order, TargetGroupArn: cmp.Or(groups[strings.TrimSpace(a.GroupName)], a.GroupARN)}
	if c := a.Forward; c != nil {
		action.ForwardConfig = &types.ForwardActionConfig{}
		for _, group := range c.Groups {
			action.ForwardConfig.TargetGroups = append(action.ForwardConfig.TargetGroups, types.TargetGroupTuple{TargetGroupArn: &group.GroupARN, Weight: group.Weight})
		}
		if c.Stickiness != nil {
			action.ForwardConfig.TargetGroupStickinessConfig = &types.TargetGroupStickinessConfig{Enabled: c.Stickiness.Enabled, DurationSeconds: c.Stickiness.Seconds}
		}
	}
	if c := a.Redirect; c != nil {
		action.RedirectConfig = &types.RedirectActionConfig{
			Protocol: c.Protocol, Host: c.Host, Port: c.Port, Path: c.Path, Query: c.Query, StatusCode: types.RedirectActionStatusCodeEnum(c.StatusCode),
		}
		if upper := strings.ToUpper(aws.ToString(c.Protocol)); upper == "HTTP" || upper == "HTTPS" {
			action.RedirectConfig.Protocol = &upper
		}
	}
	if c := a.Fixed; c != nil {
		action.FixedResponseConfig = &types.FixedResponseActionConfig{StatusCode: &c.StatusCode, ContentType: c.ContentType, MessageBody: c.Body}
	}
	if c := a.OIDC; c != nil {
		action.AuthenticateOidcConfig = &types.AuthenticateOidcActionConfig{
			Issuer: &c.Issuer, AuthorizationEndpoint: &c.Authorization, TokenEndpoint: &c.Token, UserInfoEndpoint: &c.UserInfo,
			ClientId: &c.ClientID, ClientSecret: c.ClientSecret, UseExistingClientSecret: c.KeepSecret,
			Scope: c.Scope, SessionCookieName: c.CookieName, SessionTimeout: c.Timeout, AuthenticationRequestExtraParams: c.Extra,
			OnUnauthenticatedRequest: types.AuthenticateOidcActionConditionalBehaviorEnum(c.Unauthenticated),
		}
	}
	if c := a.Cognito; c != nil {
		action.AuthenticateCognitoConfig = &types.AuthenticateCognitoActionConfig{
			UserPoolArn: &c.PoolARN, UserPoolClientId: &c.ClientID, UserPoolDomain: &c.Domain,
			Scope: c.Scope, SessionCookieName: c.CookieName, SessionTimeout: c.Timeout, AuthenticationRequestExtraParams: c.Extra,
			OnUnauthenticatedRequest: types.AuthenticateCognitoActionConditionalBehaviorEnum(c.Unauthenticated),
		}
	}
	if c := a.JWT; c != nil {
		action.JwtValidationConfig = &types.JwtValidationActionConfig{Issuer: &c.Issuer, JwksEndpoint: &c.Endpoint}
		for _, claim := range c.Claims {
			action.JwtValidationConfig.AdditionalClaims = append(action.JwtValidationConfig.AdditionalClaims,
				types.JwtValidationActionAdditionalClaim{Format: types.JwtValidationActionAdditionalClaimFormatEnum(claim.Format), Name: &claim.Name, Values: claim.Values})
		}
	}
	return action
}

// actionsKey is equal for actions that do the same.
func actionsKey(actions []types.Action) string {
	return string(ansiblemod.Marshal(normalActions(actions)))
}

// normalActions returns one form for all that mean the same, with AWS's defaults and without the client secret.
func normalActions(actions []types.Action) []types.Action {
	var normal []types.Action
	for _, action := range elbv2x.SortedActions(actions) {
		n := types.Action{Type: action.Type}
		if action.Type == types.ActionTypeEnumForward {
			n.ForwardConfig = normalForward(action)
		}
		if c := action.RedirectConfig; c != nil {
			n.RedirectConfig = &types.RedirectActionConfig{
				Protocol: cmp.Or(c.Protocol, new("#{protocol}")), Host: cmp.Or(c.Host, new("#{host}")), Port: cmp.Or(c.Port, new("#{port}")),
				Path: cmp.Or(c.Path, new("/#{path}")), Query: cmp.Or(c.Query, new("#{query}")), StatusCode: c.StatusCode,
			}
		}
		if c := action.FixedResponseConfig; c != nil {
			n.FixedResponseConfig = &types.FixedResponseActionConfig{
				StatusCode: c.StatusCode, ContentType: cmp.Or(c.ContentType, new("text/plain")), MessageBody: cmp.Or(c.MessageBody, new("")),
			}
		}
		if action.AuthenticateOidcConfig != nil {
			c := *action.AuthenticateOidcConfig
			c.ClientSecret = nil
			c.UseExistingClientSecret = nil
			c.OnUnauthenticatedRequest = cmp.Or(c.OnUnauthenticatedRequest, "authenticate")
			fillSession(&c.Scope, &c.SessionCookieName, &c.SessionTimeout, &c.AuthenticationRequestExtraParams)
			n.AuthenticateOidcConfig = &c
		}
		if action.AuthenticateCognitoConfig != nil {
			c := *action.AuthenticateCognitoConfig
			c.OnUnauthenticatedRequest = cmp.Or(c.OnUnauthenticatedRequest, "authenticate")
			fillSession(&c.Scope, &c.SessionCookieName, &c.SessionTimeout, &c.AuthenticationRequestExtraParams)
			n.AuthenticateCognitoConfig = &c
		}
		if action.JwtValidationConfig != nil {
			n.JwtValidationConfig = normalJWT(*action.JwtValidationConfig)
		}
		normal = append(normal, n)
	}
	return normal
}

func fillSession(scope, cookie **string, timeout **int64, extra *map[string]string) {
	*scope = cmp.Or(*scope, new("openid"))
	*cookie = cmp.Or(*cookie, new("AWSELBAuthSessionCookie"))
	*timeout = cmp.Or(*timeout, new(int64(604800)))
	if len(*extra) == 0 {
		*extra = nil
	}
}

func normalForward(action types.Action) *types.ForwardActionConfig {
	config := *cmp.Or(action.ForwardConfig, &types.ForwardActionConfig{})
	groups := slices.Clone(config.TargetGroups)
	if len(groups) == 0 {
		groups = []types.TargetGroupTuple{{TargetGroupArn: action.TargetGroupArn}}
	}
	for i, group := range groups {
		// A lone group gets every request, whatever its weight above 0.
		if group.Weight == nil || len(groups) == 1 && *group.Weight > 0 {
			groups[i].Weight = new(int32(1))
		}
	}
	sorting.SortFunc(groups, func(a, b types.TargetGroupTuple) int {
		return cmp.Compare(aws.ToString(a.TargetGroupArn), aws.ToString(b.TargetGroupArn))
	})
	config.TargetGroups = groups
	if sticky := config.TargetGroupStickinessConfig; sticky != nil && !aws.ToBool(sticky.Enabled) {
		config.TargetGroupStickinessConfig = nil
	}
	return &config
}

func normalJWT(config types.JwtValidationActionConfig) *types.JwtValidationActionConfig {
	var claims []types.JwtValidationActionAdditionalClaim
	for _, claim := range config.AdditionalClaims {
		claim.Values = sets.Sorted(claim.Values)
		claims = append(claims, claim)
	}
	sorting.SortFunc(claims, func(a, b types.JwtValidationActionAdditionalClaim) int {
		return cmp.Compare(aws.ToString(a.Name), aws.ToString(b.Name))
	})
	config.AdditionalClaims = claims
	return &config
}

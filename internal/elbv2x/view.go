package elbv2x

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// GroupView is a target group in a result.
type GroupView struct {
	types.TargetGroup
	Tags map[string]string `json:"tags" doc:"The target group's tags."`
}

// BalancerView is a balancer in a result.
type BalancerView struct {
	types.LoadBalancer
	Tags      map[string]string `json:"tags" doc:"The balancer's tags."`
	Listeners []ListenerView    `json:"listeners,omitempty" returned:"success" doc:"The listeners, by port."`
}

// ListenerView is a listener in a result.
type ListenerView struct {
	types.Listener
	Rules []types.Rule `json:"rules,omitempty" returned:"success" doc:"The rules by priority, with the default rule last."`
}

// ViewListener returns a listener and its rules without secrets.
func ViewListener(listener types.Listener, rules []types.Rule) ListenerView {
	listener.DefaultActions = PublicActions(listener.DefaultActions)
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].Actions = PublicActions(rules[i].Actions)
	}
	return ListenerView{listener, rules}
}

// SortedActions returns a copy of the actions, in the order in which they run.
func SortedActions(actions []types.Action) []types.Action {
	actions = slices.Clone(actions)
	sorting.SortStableFunc(actions, func(a, b types.Action) int {
		return cmp.Or(cmp.Compare(aws.ToInt32(a.Order), aws.ToInt32(b.Order)), cmp.Compare(a.Type, b.Type))
	})
	return actions
}

// PublicActions is [SortedActions] without secrets.
func PublicActions(actions []types.Action) []types.Action {
	actions = SortedActions(actions)
	for i, action := range actions {
		if action.AuthenticateOidcConfig != nil {
			oidc := *action.AuthenticateOidcConfig
			oidc.ClientSecret = nil
			oidc.AuthenticationRequestExtraParams = publicParameters(oidc.AuthenticationRequestExtraParams)
			actions[i].AuthenticateOidcConfig = &oidc
		}
		if action.AuthenticateCognitoConfig != nil {
			cognito := *action.AuthenticateCognitoConfig
			cognito.AuthenticationRequestExtraParams = publicParameters(cognito.AuthenticationRequestExtraParams)
			actions[i].AuthenticateCognitoConfig = &cognito
		}
	}
	return actions
}

// IsSecretParameter reports whether an extra parameter for an identity provider is named like a secret.
func IsSecretParameter(name string) bool { return strings.Contains(strings.ToLower(name), "secret") }

func publicParameters(parameters map[string]string) map[string]string {
	parameters = maps.Clone(parameters)
	for name := range parameters {
		if IsSecretParameter(name) {
			parameters[name] = ansiblemod.Masked
		}
	}
	return parameters
}

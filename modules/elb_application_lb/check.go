package elbapplicationlb

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// check refuses the bad options that can be told without AWS.
func (p params) check() error {
	if err := elbv2x.CheckName("name", p.Name); err != nil || p.State == "absent" {
		return err
	}
	problems := []error{resource.CheckTags("tags", p.Tags)}
	if strings.HasPrefix(p.Name, "internal-") {
		problems = append(problems, errors.New("name cannot start with internal-"))
	}
	if p.Subnets != nil && len(p.Subnets) == 0 || slices.Contains(p.Subnets, "") {
		problems = append(problems, errors.New("subnets is empty or has an empty item"))
	}
	ports := map[int32]bool{}
	for _, listener := range p.Listeners {
		if ports[listener.Port] {
			problems = append(problems, fmt.Errorf("listeners has port %d twice", listener.Port))
		}
		ports[listener.Port] = true
		if err := listener.check(); err != nil {
			problems = append(problems, fmt.Errorf("listener %d: %w", listener.Port, err))
		}
	}
	return errors.Join(problems...)
}

func (l listenerOption) check() error {
	https := l.protocol() == types.ProtocolEnumHttps
	if !https && l.protocol() != types.ProtocolEnumHttp {
		return errors.New("its Protocol must be HTTP or HTTPS")
	}
	if https && slices.ContainsFunc(l.Certificates, func(c certificateOption) bool { return strings.TrimSpace(c.ARN) == "" }) {
		return errors.New("a CertificateArn is empty")
	}
	if err := checkActions(l.DefaultActions, https); err != nil {
		return fmt.Errorf("DefaultActions: %w", err)
	}
	priorities := map[int32]bool{}
	for _, rule := range l.Rules {
		if priorities[rule.Priority] {
			return fmt.Errorf("two rules have priority %d", rule.Priority)
		}
		priorities[rule.Priority] = true
		if err := cmp.Or(checkConditions(rule.Conditions), checkActions(rule.Actions, https)); err != nil {
			return fmt.Errorf("rule %d: %w", rule.Priority, err)
		}
	}
	return nil
}

func checkConditions(given []conditionOption) error {
	if len(given) == 0 {
		return errors.New("it needs a condition")
	}
	seen := map[string]bool{}
	for _, c := range normalConditions(toConditions(given)) {
		if len(c.Values)+len(c.Regexes) == 0 || slices.Contains(c.Values, "") {
			return fmt.Errorf("the %s condition has no values, or an empty one", c.Field)
		}
		if seen[c.Field] && c.Field != "http-header" && c.Field != "query-string" {
			return fmt.Errorf("it can have only one %s condition", c.Field)
		}
		seen[c.Field] = true
	}
	return nil
}

func checkActions(actions []actionOption, https bool) error {
	answers := 0
	for _, action := range actions {
		if err := action.check(); err != nil {
			return err
		}
		if !authenticates(types.ActionTypeEnum(action.Type)) {
			answers++
		} else if !https {
			return fmt.Errorf("%s needs an HTTPS listener", action.Type)
		}
	}
	if answers != 1 {
		return errors.New("exactly one action must be forward, redirect or fixed-response")
	}
	if sorted := toActions(actions, nil); authenticates(sorted[len(sorted)-1].Type) {
		return errors.New("authentication must have a lower Order than the action that answers")
	}
	return nil
}

func (a actionOption) check() error {
	lone := a.GroupARN != nil || a.GroupName != ""
	for _, kind := range []struct {
		name, setting string
		given         bool
	}{
		{"forward", "TargetGroupArn, TargetGroupName or ForwardConfig", lone || a.Forward != nil && len(a.Forward.Groups) > 0},
		{"redirect", "RedirectConfig", a.Redirect != nil},
		{"fixed-response", "FixedResponseConfig", a.Fixed != nil},
		{"authenticate-oidc", "AuthenticateOidcConfig", a.OIDC != nil},
		{"authenticate-cognito", "AuthenticateCognitoConfig", a.Cognito != nil},
		{"jwt-validation", "JwtValidationConfig", a.JWT != nil},
	} {
		if kind.name == a.Type && !kind.given {
			return fmt.Errorf("a %s action needs %s", a.Type, kind.setting)
		}
		if kind.name != a.Type && kind.given {
			return fmt.Errorf("a %s action cannot have %s", a.Type, kind.setting)
		}
	}
	if lone && a.Forward != nil && len(a.Forward.Groups) > 1 {
		return errors.New("an action with several target groups in ForwardConfig cannot have TargetGroupArn or TargetGroupName")
	}
	for _, arn := range a.groupARNs() {
		if !strings.HasPrefix(arn, "arn:") && !ansiblemod.HasPlaceholder(arn) {
			return fmt.Errorf("its TargetGroupArn %q is not an ARN: give a name in TargetGroupName", arn)
		}
	}
	for name := range a.extraParameters() {
		if elbv2x.IsSecretParameter(name) && strings.ContainsAny(name, ":= ") {
			return errors.New("a name in AuthenticationRequestExtraParams has run into its value: put a colon and a space between them")
		}
	}
	if a.GroupName != "" {
		return elbv2x.CheckName("TargetGroupName", strings.TrimSpace(a.GroupName))
	}
	return nil
}

package elbapplicationlb

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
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
		if err := cmp.Or(action.check(), action.Forward.check(), action.Redirect.check(https), action.Fixed.check()); err != nil {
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

func (f *forwardOption) check() error {
	if f != nil && f.Stickiness != nil && aws.ToBool(f.Stickiness.Enabled) && f.Stickiness.Seconds == nil {
		return errors.New("an enabled TargetGroupStickinessConfig needs DurationSeconds")
	}
	return nil
}

func (r *redirectOption) check(https bool) error {
	if r == nil {
		return nil
	}
	changes := func(part *string, asItIs string) bool { return part != nil && *part != asItIs }
	protocol := strings.ToUpper(aws.ToString(r.Protocol))
	port, badPort := strconv.ParseUint(aws.ToString(r.Port), 10, 16)
	switch {
	case changes(r.Protocol, "#{protocol}") && protocol != "HTTP" && protocol != "HTTPS":
		return fmt.Errorf("a redirect's Protocol must be HTTP, HTTPS or #{protocol}, but is %q", *r.Protocol)
	case https && protocol == "HTTP":
		return errors.New("AWS does not redirect from HTTPS to HTTP")
	case changes(r.Port, "#{port}") && (badPort != nil || port == 0):
		return fmt.Errorf("a redirect's Port must be a port or #{port}, but is %q", *r.Port)
	case r.Path != nil && !strings.HasPrefix(*r.Path, "/"):
		return fmt.Errorf("a redirect's Path must start with /, but is %q", *r.Path)
	case !changes(r.Protocol, "#{protocol}") && !changes(r.Host, "#{host}") && !changes(r.Port, "#{port}") && !changes(r.Path, "/#{path}"):
		return errors.New("a redirect must change Protocol, Host, Port or Path, or it would loop")
	}
	return nil
}

func (f *fixedOption) check() error {
	if f == nil {
		return nil
	}
	status, _ := strconv.Atoi(f.StatusCode)
	if !slices.Contains([]int{2, 4, 5}, status/100) {
		return fmt.Errorf("a fixed response's StatusCode must be 2XX, 4XX or 5XX, but is %q", f.StatusCode)
	}
	contentTypes := []string{"text/plain", "text/css", "text/html", "application/javascript", "application/json"}
	if f.ContentType != nil && !slices.Contains(contentTypes, *f.ContentType) {
		return fmt.Errorf("a fixed response's ContentType must be one of %s, but is %q", strings.Join(contentTypes, ", "), *f.ContentType)
	}
	return nil
}

package elbapplicationlb

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The options inside listeners have the API's own names.

type listenerOption struct {
	Protocol       string              `arg:"Protocol,required" doc:"HTTP or HTTPS."`
	Port           int32               `arg:"Port,required" min:"1" max:"65535" doc:"The port that clients use."`
	SSLPolicy      *string             `arg:"SslPolicy,omitempty" doc:"Name of the TLS policy. A new HTTPS listener needs it."`
	Certificates   []certificateOption `arg:"Certificates,omitempty" doc:"The certificates, the default one first. A single one leaves any additional ones alone; list it twice to remove them."`
	DefaultActions []actionOption      `arg:"DefaultActions,required" doc:"What to do with a request that no rule matches."`
	Rules          []ruleOption        `arg:"Rules,omitempty" doc:"The rules. Left alone when omitted."`
}

type certificateOption struct {
	ARN string `arg:"CertificateArn,required" doc:"ARN of a certificate in ACM or IAM."`
}

type ruleOption struct {
	Priority   int32             `arg:"Priority,required" min:"1" max:"50000" doc:"Rules are tried from the lowest number up."`
	Conditions []conditionOption `arg:"Conditions,required" doc:"A request must meet them all."`
	Actions    []actionOption    `arg:"Actions,required" doc:"What to do with the request."`
	Tags       []pairOption      `arg:"Tags" doc:"Tags of a new rule."`
}

type pairOption struct {
	Key   *string `arg:"Key,omitempty" doc:"The name."`
	Value *string `arg:"Value" doc:"The value."`
}

type conditionOption struct {
	Field string `arg:"Field,required" choices:"host-header,path-pattern,http-header,http-request-method,query-string,source-ip" doc:"What to look at."`
	patterns
	Host   *patterns       `arg:"HostHeaderConfig" doc:"For host-header, in place of Values."`
	Path   *patterns       `arg:"PathPatternConfig" doc:"For path-pattern, in place of Values."`
	Header *headerOption   `arg:"HttpHeaderConfig" doc:"For http-header."`
	Method *methodOption   `arg:"HttpRequestMethodConfig" doc:"For http-request-method."`
	Query  *queryOption    `arg:"QueryStringConfig" doc:"For query-string."`
	Source *sourceIPOption `arg:"SourceIpConfig" doc:"For source-ip."`
}

type patterns struct {
	Values  []string `arg:"Values" doc:"Patterns with * and ?, of which one must match."`
	Regexes []string `arg:"RegexValues" doc:"Regular expressions, of which one must match."`
}

type headerOption struct {
	Name string `arg:"HttpHeaderName,required" doc:"Name of the header."`
	patterns
}

type methodOption struct {
	Values []string `arg:"Values,required" doc:"Methods, such as GET."`
}

type queryOption struct {
	Values []pairOption `arg:"Values,required" doc:"Query parameters, of which one must match."`
}

type sourceIPOption struct {
	Values      []string `arg:"Values" doc:"Address ranges in CIDR form."`
	AddressType string   `arg:"IpAddressType" doc:"ipv4 or ipv6. AWS takes it only for network balancers."`
}

type actionOption struct {
	Type      string          `arg:"Type,required" choices:"forward,redirect,fixed-response,authenticate-oidc,authenticate-cognito,jwt-validation" doc:"The kind of action."`
	Order     *int32          `arg:"Order,omitempty" min:"1" max:"50000" doc:"Actions run from the lowest number up. When omitted, authentication comes first."`
	GroupARN  *string         `arg:"TargetGroupArn,omitempty" doc:"For forward, the target group's ARN."`
	GroupName string          `arg:"TargetGroupName" doc:"For forward, the target group's name, in place of its ARN."`
	Forward   *forwardOption  `arg:"ForwardConfig" doc:"For forward to several target groups."`
	Redirect  *redirectOption `arg:"RedirectConfig" doc:"For redirect. An omitted part of the URL stays as it is."`
	Fixed     *fixedOption    `arg:"FixedResponseConfig" doc:"For fixed-response."`
	OIDC      *oidcOption     `arg:"AuthenticateOidcConfig" doc:"For authenticate-oidc."`
	Cognito   *cognitoOption  `arg:"AuthenticateCognitoConfig" doc:"For authenticate-cognito."`
	JWT       *jwtOption      `arg:"JwtValidationConfig" doc:"For jwt-validation."`
}

type forwardOption struct {
	Groups     []weightOption    `arg:"TargetGroups,required" doc:"The target groups."`
	Stickiness *stickinessOption `arg:"TargetGroupStickinessConfig" doc:"Keeps a client to one target group."`
}

type weightOption struct {
	GroupARN string `arg:"TargetGroupArn,required" doc:"The target group's ARN."`
	Weight   *int32 `arg:"Weight,omitempty" min:"0" max:"999" doc:"Its share of the requests."`
}

type stickinessOption struct {
	Enabled *bool  `arg:"Enabled" doc:"Whether it applies."`
	Seconds *int32 `arg:"DurationSeconds,omitempty" min:"1" max:"604800" doc:"For how many seconds."`
}

type redirectOption struct {
	Protocol   *string `arg:"Protocol,omitempty" doc:"HTTP or HTTPS."`
	Host       *string `arg:"Host,omitempty" doc:"The host."`
	Port       *string `arg:"Port,omitempty" doc:"The port."`
	Path       *string `arg:"Path,omitempty" doc:"The path."`
	Query      *string `arg:"Query" doc:"The query, without the question mark."`
	StatusCode string  `arg:"StatusCode,required" choices:"HTTP_301,HTTP_302" doc:"Permanent or temporary."`
}

type fixedOption struct {
	StatusCode  string  `arg:"StatusCode,required" doc:"The HTTP status."`
	ContentType *string `arg:"ContentType,omitempty" doc:"The content type."`
	Body        *string `arg:"MessageBody" doc:"The body."`
}

type sessionOption struct {
	Scope           *string           `arg:"Scope,omitempty" doc:"The claims to ask for; openid when omitted."`
	CookieName      *string           `arg:"SessionCookieName,omitempty" doc:"Name of the session's cookie."`
	Timeout         *int64            `arg:"SessionTimeout,omitempty" doc:"Length of a session, in seconds."`
	Unauthenticated string            `arg:"OnUnauthenticatedRequest,omitempty" choices:"authenticate,allow,deny" doc:"What to do with a user who has not logged in."`
	Extra           map[string]string `arg:"AuthenticationRequestExtraParams" doc:"More query parameters for the authorization endpoint."`
}

type oidcOption struct {
	Issuer        string  `arg:"Issuer,required" doc:"The identity provider's issuer URL."`
	Authorization string  `arg:"AuthorizationEndpoint,required" doc:"Its authorization endpoint."`
	Token         string  `arg:"TokenEndpoint,required,log" doc:"Its token endpoint."`
	UserInfo      string  `arg:"UserInfoEndpoint,required" doc:"Its user info endpoint."`
	ClientID      string  `arg:"ClientId,required" doc:"The client's id."`
	ClientSecret  *string `arg:"ClientSecret,hidden,omitempty" doc:"The client's secret. A new rule or listener needs it."`
	KeepSecret    *bool   `arg:"UseExistingClientSecret" doc:"Whether to send ClientSecret only with other changes, and so keep no checksum of it."`
	sessionOption
}

type cognitoOption struct {
	PoolARN  string `arg:"UserPoolArn,required" doc:"ARN of the user pool."`
	ClientID string `arg:"UserPoolClientId,required" doc:"Id of the pool's client."`
	Domain   string `arg:"UserPoolDomain,required" doc:"The pool's domain."`
	sessionOption
}

type jwtOption struct {
	Issuer   string        `arg:"Issuer,required" doc:"The tokens' issuer."`
	Endpoint string        `arg:"JwksEndpoint,required" doc:"URL of the issuer's keys."`
	Claims   []claimOption `arg:"AdditionalClaims" doc:"More claims to check."`
}

type claimOption struct {
	Format string   `arg:"Format,required" doc:"single-string, string-array or space-separated-values."`
	Name   string   `arg:"Name,required" doc:"Name of the claim."`
	Values []string `arg:"Values,required" doc:"Its values."`
}

func (l listenerOption) protocol() types.ProtocolEnum {
	return types.ProtocolEnum(strings.ToUpper(strings.TrimSpace(l.Protocol)))
}

// actions yields every action of the task.
func (p params) actions(yield func(actionOption) bool) {
	for _, listener := range p.Listeners {
		all := slices.Clone(listener.DefaultActions)
		for _, rule := range listener.Rules {
			all = append(all, rule.Actions...)
		}
		for _, action := range all {
			if !yield(action) {
				return
			}
		}
	}
}

// groupARNs returns the target groups that the action gives by ARN.
func (a actionOption) groupARNs() []string {
	var arns []string
	if a.GroupARN != nil && a.GroupName == "" {
		arns = append(arns, *a.GroupARN)
	}
	if a.Forward != nil {
		for _, group := range a.Forward.Groups {
			arns = append(arns, group.GroupARN)
		}
	}
	return arns
}

// extraParameters returns what the action adds to requests to its identity provider.
func (a actionOption) extraParameters() map[string]string {
	switch {
	case a.OIDC != nil:
		return a.OIDC.Extra
	case a.Cognito != nil:
		return a.Cognito.Extra
	}
	return nil
}

// conceal keeps the action's secrets out of messages, should AWS quote them.
func (a actionOption) conceal(ctx context.Context) {
	if a.OIDC != nil {
		ansiblemod.Conceal(ctx, aws.ToString(a.OIDC.ClientSecret))
	}
	for name, value := range a.extraParameters() {
		if elbv2x.IsSecretParameter(name) {
			ansiblemod.Conceal(ctx, value)
		}
	}
}

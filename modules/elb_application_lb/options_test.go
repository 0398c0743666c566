package elbapplicationlb

import (
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestEachAttributeIsSetAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.writes(w.shop())
		ansiblemodtest.Fails(w.t, w.module, w.shop().With(args{"access_logs_enabled": true}), "needs access_logs_s3_bucket")
		cases := []struct{ option, attribute, value string }{
			{"access_logs_s3_bucket", "access_logs.s3.bucket", "logs"},
			{"access_logs_s3_prefix", "access_logs.s3.prefix", "shop"},
			{"access_logs_enabled", "access_logs.s3.enabled", "true"},
			{"http_desync_mitigation_mode", "routing.http.desync_mitigation_mode", "strictest"},
			{"http_drop_invalid_header_fields", "routing.http.drop_invalid_header_fields.enabled", "true"},
			{"http_x_amzn_tls_version_and_cipher_suite", "routing.http.x_amzn_tls_version_and_cipher_suite.enabled", "true"},
			{"http_xff_client_port", "routing.http.xff_client_port.enabled", "true"},
			{"http_xff_header_processing_mode", "routing.http.xff_header_processing.mode", "remove"},
			{"waf_fail_open", "waf.fail_open.enabled", "true"},
		}
		for _, c := range cases {
			w.converges(args{"name": "shop", c.option: c.value})
		}
		for _, c := range cases {
			if got := w.fake.Balancers[0].Attributes[c.attribute]; got != c.value {
				w.t.Errorf("%s is %q, want %q", c.attribute, got, c.value)
			}
		}
	})
}

func TestEveryKindOfConditionAndActionReachesAWS(t *testing.T) {
	const url = "https://login.invalid/"
	rule := func(condition args, actions ...args) args {
		return args{"Priority": 1, "Conditions": []args{condition}, "Actions": append(actions, to("a"))}
	}
	onA := args{"Field": "path-pattern", "Values": "/a"}
	cognito := args{"UserPoolArn": "arn:pool", "UserPoolClientId": "shop", "UserPoolDomain": "sign-in", "SessionTimeout": "60"}
	jwt := args{"Issuer": url, "JwksEndpoint": url, "AdditionalClaims": []args{{"Format": "string-array", "Name": "groups", "Values": "staff,admins"}}}
	// Each is by a text that AWS must then hold.
	for stored, r := range map[string]args{
		"X-Canary":   rule(args{"Field": "http-header", "HttpHeaderConfig": args{"HttpHeaderName": "X-Canary", "Values": []int{1}}}),
		"PATCH":      rule(args{"Field": "http-request-method", "HttpRequestMethodConfig": args{"Values": "PUT,PATCH"}}),
		"version":    rule(args{"Field": "query-string", "QueryStringConfig": args{"Values": []args{{"Key": "version", "Value": 2}, {"Value": "beta"}}}}),
		"10.0.0.0/8": rule(args{"Field": "source-ip", "SourceIpConfig": args{"Values": "10.0.0.0/8"}}),
		"^/v[0-9]":   rule(args{"Field": "path-pattern", "RegexValues": []string{"^/v[0-9]"}}),
		"sign-in":    rule(onA, args{"Type": "authenticate-cognito", "AuthenticateCognitoConfig": cognito}),
		"admins":     rule(onA, args{"Type": "jwt-validation", "JwtValidationConfig": jwt}),
		"Team":       rule(onA).With(args{"Tags": []args{{"Key": "Team", "Value": "shop"}}}),
	} {
		inWorld(t, func(w *world) {
			w.converges(w.shop(https(r)))
			live := w.fake.Listeners[0].Rules[0]
			if text := string(ansiblemod.Marshal([]any{live, w.fake.Tags[live.ARN]})); !strings.Contains(text, stored) {
				w.t.Errorf("%s is not in %s", stored, text)
			}
		})
	}
}

func TestWithoutPurgeListenersTheOthersStay(t *testing.T) {
	inWorld(t, func(w *world) {
		w.writes(w.shop(https()))
		plain := args{"Protocol": "HTTP", "Port": 80, "DefaultActions": []args{to("a")}}
		if got := w.writes(w.shop(plain).With(args{"purge_listeners": false})); got != "CreateListener" {
			w.t.Errorf("wrote %q", got)
		}
	})
}

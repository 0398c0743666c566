package elbapplicationlb

import (
	"path"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbv2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

const secret = "hunter2-hunter2"

// world is an account with a network and the target groups a, b and c.
type world struct {
	*awstest.Account
	t      *testing.T
	fake   *elbv2fake.Service
	module ansiblemodtest.Module
	seeded ec2fake.Seeded
}

func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		w := &world{a, t, elbv2fake.Of(a), a.Bind(Module), ec2fake.Of(a).Seed()}
		for _, name := range []string{"a", "b", "c"} {
			if _, err := w.fake.CreateTargetGroup(&elbv2.CreateTargetGroupInput{Name: &name, Protocol: "HTTP"}); err != nil {
				t.Fatal(err)
			}
		}
		test(w)
	})
}

func (w *world) shop(listeners ...args) args {
	return args{"name": "shop", "subnets": w.seeded.SubnetIDs, "security_groups": "web", "listeners": listeners}
}

func (w *world) converges(task args) {
	w.t.Helper()
	ansiblemodtest.Converges(w.t, w.module, task, w.Writes)
}

// writes runs a task and returns the names of its writes.
func (w *world) writes(task args) string {
	w.t.Helper()
	from := len(w.Calls)
	ansiblemodtest.OK(w.t, w.module, task)
	var names []string
	for _, call := range w.Calls[from:] {
		if call.Writes() {
			names = append(names, call.Operation)
		}
	}
	return strings.Join(names, " ")
}

func to(group string) args { return args{"Type": "forward", "TargetGroupName": group} }

func login(more args) args {
	const url = "https://login.invalid/"
	config := args{"Issuer": url, "AuthorizationEndpoint": url, "TokenEndpoint": url, "UserInfoEndpoint": url, "ClientId": "shop", "ClientSecret": secret}
	return args{"Type": "authenticate-oidc", "AuthenticateOidcConfig": config.With(more)}
}

func onPath(priority int, pattern string, actions ...args) args {
	return args{"Priority": priority, "Conditions": []args{{"Field": "path-pattern", "Values": pattern}}, "Actions": actions}
}

func certificates(arns ...string) args {
	var list []args
	for _, arn := range arns {
		list = append(list, args{"CertificateArn": arn})
	}
	return args{"Certificates": list}
}

func https(rules ...args) args {
	return certificates("one").With(args{"Protocol": "HTTPS", "Port": "443", "SslPolicy": "modern", "DefaultActions": []args{to("a")}, "Rules": append([]args{}, rules...)})
}

// routes says what the first listener does with each sample request.
func (w *world) routes() map[string]string {
	routes := map[string]string{}
	if len(w.fake.Listeners) == 0 {
		return routes
	}
	l := w.fake.Listeners[0]
	for _, host := range []string{"x.test", "y.test", "z.other"} {
		for _, page := range []string{"/", "/a", "/ab", "/abc", "/b", "/bc", "/c"} {
			request := map[string]string{"host-header": host, "path-pattern": page}
			misses := func(c types.RuleCondition) bool {
				return !slices.ContainsFunc(c.Values, func(pattern string) bool {
					matches, _ := path.Match(pattern, request[*c.Field])
					return matches
				})
			}
			actions := l.DefaultActions
			if at := slices.IndexFunc(l.Rules, func(r *elbv2fake.Rule) bool { return !slices.ContainsFunc(r.Conditions, misses) }); at >= 0 {
				actions = l.Rules[at].Actions
			}
			for _, action := range actions {
				routes[host+page] += string(action.Type) + " " + aws.ToString(action.TargetGroupArn)
			}
		}
	}
	return routes
}

// watch keeps the routes after each write.
func (w *world) watch() *[]map[string]string {
	var seen []map[string]string
	w.After = func(call awstest.Call) error {
		if call.Writes() {
			seen = append(seen, w.routes())
		}
		return nil
	}
	return &seen
}

func (w *world) ruleARNs() []string {
	var arns []string
	for _, r := range w.fake.Listeners[0].Rules {
		arns = append(arns, r.ARN)
	}
	return arns
}

// servedThroughout checks that each request had its old or its present handling after every write.
func (w *world) servedThroughout(seen []map[string]string, oldRoutes map[string]string) {
	w.t.Helper()
	newRoutes := w.routes()
	for call, routes := range seen {
		for request, route := range routes {
			if route != oldRoutes[request] && route != newRoutes[request] {
				w.t.Fatalf("after write %d, %s gets %q; want %q or %q", call, request, route, oldRoutes[request], newRoutes[request])
			}
		}
	}
}

package elbapplicationlb

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestAnEditWritesOnlyWhatDiffers(t *testing.T) {
	admin, api := onPath(1, "/admin*", login(nil), to("b")), onPath(2, "/api*", to("c"))
	listeners := func(all ...args) args { return args{"listeners": all} }
	base := https(admin, api).With(certificates("one", "two"))
	plain := args{"Protocol": "http", "Port": 80, "DefaultActions": []args{to("a")}}
	for name, c := range map[string]struct {
		change args
		want   string
	}{
		"listeners omitted":   {args{"listeners": nil, "subnets": nil, "security_groups": nil}, ""},
		"rules omitted":       {listeners(base.With(args{"Rules": nil})), ""},
		"another order":       {listeners(https(api, admin)), ""},
		"no listeners":        {args{"listeners": []args{}}, "DeleteListener"},
		"kept rules":          {listeners(https(onPath(3, "/c", to("c")))).With(args{"purge_rules": false}), "CreateRule"},
		"swapped priorities":  {listeners(https(admin.With(args{"Priority": 2}), api.With(args{"Priority": 1}))), "SetRulePriorities"},
		"a reused priority":   {listeners(https(admin, onPath(2, "/c", to("a")))), "ModifyRule"},
		"a stored secret":     {listeners(https(onPath(1, "/admin*", login(args{"ClientSecret": nil}), to("c")), api)), "ModifyRule"},
		"other certificates":  {listeners(base.With(certificates("three", "four"))), "AddListenerCertificates ModifyListener RemoveListenerCertificates"},
		"only one":            {listeners(base.With(certificates("one", "one"))), "RemoveListenerCertificates"},
		"another port":        {listeners(plain), "CreateListener DeleteListener"},
		"to HTTP":             {listeners(plain.With(args{"Port": 443, "Rules": []args{api}})), "DeleteRule ModifyListener"},
		"false is a value":    {args{"http2": "no"}, "ModifyLoadBalancerAttributes"},
		"IPv6":                {args{"ip_address_type": "dualstack"}, "SetIpAddressType"},
		"groups after logins": {listeners(https(admin, onPath(2, "/api*", login(nil), to("c")))).With(args{"security_groups": "nodes"}), "ModifyRule SetSecurityGroups AddTags"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.converges(w.shop(base))
				task := w.shop(base).With(c.change)
				if got := w.writes(task); got != c.want {
					w.t.Errorf("wrote %q, want %q", got, c.want)
				}
				if again := w.writes(task); again != "" {
					w.t.Errorf("the second run wrote %q", again)
				}
			})
		})
	}
}

func TestBadInputWritesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		task := w.shop(https()).With(args{"deletion_protection": true})
		w.writes(task)
		before := w.Writes()
		for want, change := range map[string]args{
			"scheme":                         {"scheme": "internal"},
			"deletion protection":            {"state": "absent"},
			"two zones":                      {"subnets": w.seeded.SubnetIDs[0]},
			`"nosuch" does not exist`:        {"security_groups": "nosuch"},
			`"d" does not exist`:             w.shop(https(onPath(1, "/a", to("d")))),
			"two rules have priority 1":      w.shop(https(onPath(1, "/a", to("a")), onPath(1, "/b", to("a")))),
			"needs ClientSecret":             w.shop(https(onPath(1, "/a", login(args{"ClientSecret": ""}), to("a")))),
			"comes from check mode":          w.shop(https(onPath(1, "/a", args{"Type": "forward", "TargetGroupArn": "made-in-check-mode:a"}))),
			"give a name in TargetGroupName": w.shop(https(onPath(1, "/a", args{"Type": "forward", "TargetGroupArn": "a"}))),
			"SslPolicy and Certificates":     w.shop(https().With(args{"Port": 8443, "SslPolicy": nil})),
		} {
			ansiblemodtest.Fails(w.t, w.module, task.With(args{"idle_timeout": 5}).With(change), want)
		}
		if w.Writes() != before {
			w.t.Error("a refused task wrote")
		}
		preview := ansiblemodtest.OK(w.t, w.module, w.shop(https(onPath(1, "/a", to("d")))).With(args{"name": "new", "security_groups": "nosuch"}).Check())
		if !preview.Get("changed").Bool() || !preview.Get("warnings").Exists() {
			w.t.Errorf("a first deployment's preview: %s", preview)
		}
	})
}

func TestARefusedRuleCostsNoOldOne(t *testing.T) {
	inWorld(t, func(w *world) {
		w.writes(w.shop(https(onPath(1, "/a*", to("b")))))
		before := w.routes()
		ansiblemodtest.Fails(w.t, w.module, w.shop(https(onPath(2, "/a,/b,/c,/d,/e,/f", to("b")))), "only 5")
		if !maps.Equal(before, w.routes()) {
			w.t.Error("the routes changed")
		}
	})
}

func TestANewListenerNeverSkipsItsLogin(t *testing.T) {
	inWorld(t, func(w *world) {
		w.fake.Lag = 3 * time.Second
		w.fake.Provisioning = 2 * time.Minute
		seen := w.watch()
		result := ansiblemodtest.OK(w.t, w.module, w.shop(https(onPath(2, "/*", to("a")), onPath(1, "/b", login(nil), to("a")))).With(args{"wait": true}))
		for _, routes := range *seen {
			if strings.HasPrefix(routes["x.test/b"], "forward") {
				w.t.Error("/b was forwarded without a login")
			}
		}
		if state := result.Get("state.code").Str; state != "active" {
			w.t.Errorf("state %q", state)
		}
	})
}

func TestZonesAreEnteredBeforeOthersAreLeft(t *testing.T) {
	inWorld(t, func(w *world) {
		w.writes(w.shop())
		third := ec2fake.Of(w.Account).AddSubnet(w.seeded.VPCID, "c", awstest.Zones[2], "10.0.9.0/24")
		if got := w.writes(w.shop().With(args{"subnets": []string{w.seeded.SubnetIDs[0], third}})); got != "SetSubnets SetSubnets" {
			w.t.Errorf("wrote %q", got)
		}
	})
}

func TestPaddedActionsAndManyRulesConverge(t *testing.T) {
	inWorld(t, func(w *world) {
		weights := []args{{"TargetGroupArn": w.fake.Groups[1].TargetGroupArn, "Weight": "0"}, {"TargetGroupArn": w.fake.Groups[0].TargetGroupArn, "Weight": 9}}
		rules := []args{
			onPath(1, "/w", args{"Type": "forward", "ForwardConfig": args{"TargetGroups": weights}}),
			onPath(2, "/r", args{"Type": "redirect", "RedirectConfig": args{"Port": 8443, "StatusCode": "HTTP_301"}}),
		}
		for i := 3; i <= 100; i++ {
			rules = append(rules, onPath(i, fmt.Sprintf("/%d/*", i), to("a")))
		}
		w.converges(w.shop(https(rules...)))
		for _, r := range rules {
			r["Actions"] = []args{to("b")}
		}
		// The quota leaves no room for a temporary copy.
		if got := strings.Fields(w.writes(w.shop(https(rules...)))); len(got) != 100 {
			w.t.Errorf("%d writes", len(got))
		}
	})
}

func TestSecretsStayOutOfTheOutput(t *testing.T) {
	for name, action := range map[string]any{
		"in place":             login(nil),
		"misspelt":             login(args{"ClientSecret": nil, "client_secret": secret}),
		"a level too high":     login(args{"ClientSecret": nil}).With(args{"ClientSecret": secret}),
		"a level too low":      login(args{"ClientSecret": "another-one", "AuthenticationRequestExtraParams": args{"client_secret": secret}}),
		"without a space":      login(args{"ClientSecret": nil, "ClientSecret:" + secret: nil}),
		"cut by a comma":       login(args{"ClientSecret": "start", "D" + secret: nil}),
		"low, without a space": login(args{"ClientSecret": "another-one", "AuthenticationRequestExtraParams": args{"client_secret:" + secret: nil}}),
		"as JSON":              string(ansiblemod.Marshal(login(nil))),
		"as broken text":       "{'ClientSecret': '" + secret,
		"as pairs":             args{"Type": "authenticate-oidc", "AuthenticateOidcConfig": "ClientSecret=" + secret},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				task := w.shop(https(onPath(1, "/a").With(args{"Actions": []any{action, to("a")}}))).Diff()
				output := ansiblemodtest.Run(w.t.Context(), w.t, w.module, task.Check()).Raw + ansiblemodtest.Run(w.t.Context(), w.t, w.module, task).Raw
				if strings.Contains(output, secret) {
					w.t.Errorf("the secret is in %.400s", output)
				}
			})
		})
	}
	inWorld(t, func(w *world) {
		w.Before = func(awstest.Call) error { return awstest.Refusal("ValidationError", "bad value %s", secret) }
		if result := ansiblemodtest.Fails(w.t, w.module, w.shop(https(onPath(1, "/a", login(nil), to("a")))), "bad value"); strings.Contains(result.Raw, secret) {
			w.t.Error("AWS's message shows the secret")
		}
	})
}

func TestOneCertificateNeedsNoListOfThem(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Before = func(call awstest.Call) error {
			if call.Operation == "DescribeListenerCertificates" {
				return awstest.Refusal("AccessDenied", "denied")
			}
			return nil
		}
		w.converges(w.shop(https()))
		ansiblemodtest.Fails(w.t, w.module, w.shop(https().With(certificates("one", "two"))), "denied")
	})
}

func TestARedirectWaitsForItsListener(t *testing.T) {
	inWorld(t, func(w *world) {
		plain := args{"Protocol": "HTTP", "Port": 80, "DefaultActions": []args{to("a")}}
		w.writes(w.shop(plain))
		redirect := args{"Type": "redirect", "RedirectConfig": args{"Protocol": "https", "Port": 443, "StatusCode": "HTTP_301"}}
		task := w.shop(plain.With(args{"DefaultActions": []args{redirect}}), https(onPath(1, "/a", to("b"))))
		w.Before = func(call awstest.Call) error {
			if call.Operation == "CreateListener" {
				return awstest.Refusal("UnsupportedCertificate", "the certificate is not issued yet")
			}
			return nil
		}
		before := w.routes()
		ansiblemodtest.Fails(w.t, w.module, task, "not issued yet")
		if !maps.Equal(before, w.routes()) {
			w.t.Fatal("port 80 redirects to a port that is closed")
		}
		w.Before = nil
		want := `["create listener 443","create rule 1 of listener 443","set the default actions of listener 443","set the default actions of listener 80"]`
		ansiblemodtest.Has(w.t, ansiblemodtest.OK(w.t, w.module, task), map[string]string{"steps": want})
	})
}

func TestARuleIsCopiedWithoutTheRightToTag(t *testing.T) {
	inWorld(t, func(w *world) {
		w.converges(w.shop(https(onPath(1, "/a", to("b")))))
		w.Before = func(call awstest.Call) error {
			if in, creates := call.Input.(*elbv2.CreateRuleInput); creates && len(in.Tags) > 0 {
				return awstest.Denied
			}
			return nil
		}
		task := w.shop(https(onPath(1, "/b", to("a"))).With(args{"DefaultActions": []args{to("b")}}))
		result := ansiblemodtest.OK(w.t, w.module, task)
		if !strings.Contains(result.Get("warnings").Raw, "AddTags") {
			w.t.Errorf("no warning in %s", result.Raw)
		}
		ansiblemodtest.Unchanged(w.t, w.module, task)
	})
}

func TestAnActionThatAWSWouldRefuseMakesNoBalancer(t *testing.T) {
	inWorld(t, func(w *world) {
		addGroup := func(in elbv2.CreateTargetGroupInput) *string {
			out, err := w.fake.CreateTargetGroup(&in)
			if err != nil {
				w.t.Fatal(err)
			}
			return out.TargetGroups[0].TargetGroupArn
		}
		addGroup(elbv2.CreateTargetGroupInput{Name: new("ssh"), Protocol: "TCP"})
		far := addGroup(elbv2.CreateTargetGroupInput{Name: new("far"), Protocol: "HTTP", VpcId: new("vpc-other")})
		sticky := args{"TargetGroups": []args{{"TargetGroupArn": far}}, "TargetGroupStickinessConfig": args{"Enabled": true}}
		redirect := func(config args) args {
			return args{"Type": "redirect", "RedirectConfig": config.With(args{"StatusCode": "HTTP_301"})}
		}
		for want, action := range map[string]args{
			"does not exist":        {"Type": "forward", "TargetGroupArn": *far + "0"},
			"is in vpc-other":       {"Type": "forward", "TargetGroupArn": far},
			"has the protocol TCP":  to("ssh"),
			"needs DurationSeconds": {"Type": "forward", "ForwardConfig": sticky},
			"2XX, 4XX or 5XX":       {"Type": "fixed-response", "FixedResponseConfig": args{"StatusCode": 301}},
			"ContentType must be":   {"Type": "fixed-response", "FixedResponseConfig": args{"StatusCode": 200, "ContentType": "text/xml"}},
			"Protocol must be":      redirect(args{"Protocol": "https://"}),
			"from HTTPS to HTTP":    redirect(args{"Protocol": "http"}),
			"Port must be":          redirect(args{"Port": "https"}),
			"Path must start":       redirect(args{"Path": "#{path}"}),
			"would loop":            redirect(args{"Host": "#{host}", "Query": "a=b"}),
		} {
			ansiblemodtest.Fails(w.t, w.module, w.shop(https(onPath(1, "/a", action))), want)
		}
		if w.Writes() > 0 {
			w.t.Error("a refused task wrote")
		}
	})
}

func TestAGroupGivenByARNIsReadOnlyWhileItIsNew(t *testing.T) {
	inWorld(t, func(w *world) {
		forwardTo := func(group int) args {
			action := args{"Type": "forward", "TargetGroupArn": w.fake.Groups[group].TargetGroupArn}
			return w.shop(https().With(args{"DefaultActions": []args{action}}))
		}
		w.writes(forwardTo(0))
		w.writes(forwardTo(0))
		if reads := w.Count("DescribeTargetGroups"); reads != 1 {
			w.t.Errorf("%d reads", reads)
		}
		w.Before = func(call awstest.Call) error {
			if call.Operation == "DescribeTargetGroups" {
				return awstest.Denied
			}
			return nil
		}
		w.converges(forwardTo(1))
	})
}

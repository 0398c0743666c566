package preview

import (
	"encoding/base64"
	"strings"
	"sync"
	"testing"

	"github.com/aws/smithy-go/middleware"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/runstate"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func (w *world) template(instanceType string) args {
	return args{"name": "shop", "image_id": w.seeded.ImageID, "instance_type": instanceType}
}

func (r *run) expectTemplate(options args, changed bool, version int64) {
	r.Helper()
	result := r.task("ec2_launch_template", options)
	if result.Get("changed").Bool() != changed || result.Get("latest_version").Int() != version {
		r.Errorf("changed is %s and the version %s, want %v and %d", result.Get("changed"), result.Get("latest_version"), changed, version)
	}
}

func TestRealTasksAndCheckModeInOneRun(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.newRun()
		r.expectTemplate(w.template("t3.small").Check(), true, 1)
		r.expectTemplate(w.template("t3.large").Check(), true, 2)

		// A real task on something else leaves the preview alone.
		r.task("ec2_key", args{"name": "shop"})
		r.expectTemplate(w.template("t3.large").Check(), false, 2)

		// A real task sees only AWS, and check mode goes on from what it left.
		r.expectTemplate(w.template("t3.large"), true, 1)
		r.expectTemplate(w.template("t3.large").Check(), false, 1)

		// That holds even if the real task had nothing to do.
		r.task("ec2_launch_template", args{"name": "shop", "state": "absent"}.Check())
		r.expectTemplate(w.template("t3.large"), false, 1)
		r.expectTemplate(w.template("t3.large").Check(), false, 1)
	})
}

func TestRunsShareNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.newRun().expectTemplate(w.template("t3.small").Check(), true, 1)
		w.newRun().expectTemplate(w.template("t3.small").Check(), true, 1)

		withoutState := &run{world: w, ctx: w.Context()}
		withoutState.expectTemplate(w.template("t3.small").Check(), true, 1)
		withoutState.expectTemplate(w.template("t3.small").Check(), true, 1)
	})
}

func TestRegionsAndEndpointsShareNothingButIAM(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.newRun()
		changes := func(module, region, endpoint string) bool {
			cfg := w.account.Config()
			cfg.Region = region
			cfg.BaseEndpoint = &endpoint
			result := modtest.Run(awsx.WithConfig(r.ctx, cfg), w, moduleNamed(w, module), args{"name": "shop"}.Check())
			modtest.Has(w, result, map[string]string{"failed": ""})
			return result.Get("changed").Bool()
		}
		for _, step := range []struct {
			module, region, endpoint string
			changed                  bool
		}{
			{"ec2_key", "us-east-1", "http://127.0.0.1:1", true},
			{"ec2_key", "us-east-1", "http://127.0.0.1:1", false},
			{"ec2_key", "eu-west-1", "http://127.0.0.1:1", true},
			{"ec2_key", "us-east-1", "http://127.0.0.1:2", true},
			{"iam_instance_profile", "us-east-1", "http://127.0.0.1:1", true},
			{"iam_instance_profile", "eu-west-1", "http://127.0.0.1:1", false},
			{"iam_instance_profile", "us-east-1", "http://127.0.0.1:2", true},
		} {
			if changes(step.module, step.region, step.endpoint) != step.changed {
				w.Errorf("want %+v", step)
			}
		}
	})
}

func TestOneOfManyHostsChanges(t *testing.T) {
	inWorld(t, func(w *world) {
		const hosts = 5
		r := w.newRun()
		// No host gets an answer until all have begun, so that each plans the creation.
		var begun, ended sync.WaitGroup
		begun.Add(hosts)
		results := make([]gjson.Result, hosts)
		for host := range hosts {
			cfg := w.account.Config()
			arrive := sync.OnceFunc(begun.Done)
			cfg.APIOptions = append(cfg.APIOptions, func(*middleware.Stack) error {
				arrive()
				begun.Wait()
				return nil
			})
			ended.Go(func() {
				results[host] = modtest.Run(awsx.WithConfig(r.ctx, cfg), w, moduleNamed(w, "ec2_launch_template"), w.template("t3.small").Check())
			})
		}
		ended.Wait()
		changed := 0
		for _, result := range results {
			modtest.Has(w, result, map[string]string{"failed": "", "latest_version": "1"})
			if result.Get("changed").Bool() {
				changed++
			}
		}
		if changed != 1 {
			w.Errorf("%d hosts changed the template, want 1", changed)
		}
	})
}

func TestRecordsHoldNoSecret(t *testing.T) {
	const secret = "open-sesame-1234"
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	const balancer = `
- elb_application_lb:
    name: shop
    subnets: "{{ subnet_ids }}"
    security_groups: [web]
    listeners:
      - Protocol: HTTPS
        Port: 443
        SslPolicy: ELBSecurityPolicy-2016-08
        Certificates: [{CertificateArn: "arn:aws:acm:us-east-1:123456789012:certificate/shop"}]
        DefaultActions:
          - Type: authenticate-oidc
            AuthenticateOidcConfig:
              Issuer: https://login.invalid
              AuthorizationEndpoint: https://login.invalid/authorize
              TokenEndpoint: https://login.invalid/token
              UserInfoEndpoint: https://login.invalid/user
              ClientId: shop
              ClientSecret: ` + secret + `
          - {Type: fixed-response, FixedResponseConfig: {StatusCode: "200"}}
`
	inWorld(t, func(w *world) {
		r := w.newRun()
		r.task("ec2_launch_template", w.template("t3.small").With(args{"user_data": encoded}).Check())
		r.task("ec2_lc", w.template("t3.small").With(args{"user_data": secret}).Check())
		r.task("ec2_lc", w.template("t3.small").With(args{"name": "other", "user_data": secret, "kind": "launch_template"}).Check())
		for i, result := range r.play(balancer+balancer+strings.Replace(balancer, secret, secret+"5", 1), true) {
			if changed := result.Get("changed").Bool(); changed != (i != 1) {
				w.Errorf("task %d of the balancer: changed is %v", i+1, changed)
			}
		}
		stored, err := runstate.Get(r.ctx, "preview")
		if err != nil || !strings.Contains(string(stored), "t3.small") {
			w.Fatalf("no records: %v", err)
		}
		if strings.Contains(string(stored), secret) || strings.Contains(string(stored), encoded) {
			w.Errorf("a record holds the secret: %s", stored)
		}
	})
}

// The library refuses before any module's own code runs.
func TestARealTaskRefusesAPlaceholder(t *testing.T) {
	placeholder := ansiblemod.Placeholder("image", "shop")
	inWorld(t, func(w *world) {
		w.account.Before = func(call awstest.Call) error {
			w.Errorf("%s was called", call.Action())
			return nil
		}
		for option, value := range (args{
			"image_id":           placeholder,
			"name":               "web-" + placeholder,
			"network_interfaces": []args{{"groups": []string{"sg-1", placeholder}}},
			"user_data":          base64.StdEncoding.EncodeToString([]byte("curl http://" + placeholder)),
		}) {
			module := w.account.Bind(moduleNamed(w, "ec2_launch_template"))
			modtest.Fails(w, module, w.template("t3.small").With(args{option: value}), "holds a placeholder")
		}
		modtest.Fails(w, w.account.Bind(moduleNamed(w, "ec2_ami_info")), args{"image_ids": placeholder}, "option 'image_ids' holds a placeholder")
	})
}

func TestRealTagsShowInALaterPreview(t *testing.T) {
	inWorld(t, func(w *world) {
		r := w.newRun()
		id := r.task("ec2_launch_template", w.template("t3.small")).Get("template.launch_template_id").Str
		r.task("ec2_launch_template", w.template("t3.large").Check())
		r.task("ec2_tag", args{"resource": id, "tags": args{"team": "shop"}})
		later := r.task("ec2_launch_template", w.template("t3.large").Check())
		modtest.Has(w, later, map[string]string{"template.tags.team": `"shop"`})
	})
}

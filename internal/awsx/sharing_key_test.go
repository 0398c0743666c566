package awsx_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/runstate"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const profiles = `
[profile keys]
aws_access_key_id = KEYS
aws_secret_access_key = first-secret
[profile role]
source_profile = keys
role_arn = arn:aws:iam::111111111111:role/deploy
[profile chain]
source_profile = role
role_arn = arn:aws:iam::222222222222:role/deploy
[profile web]
web_identity_token_file = token
role_arn = arn:aws:iam::111111111111:role/deploy
[profile sso]
sso_start_url = https://sso.invalid/start
sso_region = us-east-1
sso_account_id = 111111111111
sso_role_name = deploy
[profile helper]
credential_process = sh "my helper" ~/account
[profile wrapped]
credential_process = STAGE=live env installed-helper
`

// helper prints credentials that are new each time.
const helper = `echo '{"Version": 1, "AccessKeyId": "HELPER'$$'", "SecretAccessKey": "secret", "Expiration": "2999-01-01T00:00:00Z"}'`

// authority plays every source of credentials, each of which issues new ones each time, and Auto Scaling.
type authority struct {
	sync.Mutex
	issued int
	// refusals holds the error code for each access key that is no longer good.
	refusals map[string]string
}

func (a *authority) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.Lock()
	defer a.Unlock()
	const expiry = "2999-01-01T00:00:00Z"
	action := r.FormValue("Action")
	if action == "DescribeTags" {
		_, scope, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		key, _, _ := strings.Cut(scope, "/")
		if code := a.refusals[key]; code != "" {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code></Error></ErrorResponse>", code)
			return
		}
		fmt.Fprintf(w, "<DescribeTagsResponse><DescribeTagsResult><NextToken>%s</NextToken></DescribeTagsResult></DescribeTagsResponse>", key)
		return
	}
	a.issued++
	key := fmt.Sprint("ISSUED", a.issued)
	switch {
	case action != "":
		fmt.Fprintf(w, `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId><SecretAccessKey>issued/secret+key</SecretAccessKey>
			<SessionToken>token</SessionToken><Expiration>%s</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action, key, expiry)
	case r.URL.Path == "/federation/credentials":
		fmt.Fprintf(w, `{"roleCredentials": {"accessKeyId": %q, "secretAccessKey": "secret", "sessionToken": "token", "expiration": 9000000000000}}`, key)
	case r.URL.Path == "/latest/api/token" || strings.HasSuffix(r.URL.Path, "/security-credentials/"):
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
		fmt.Fprint(w, "node")
	default: // the container's or the instance's role
		fmt.Fprintf(w, `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": "secret", "Token": "token", "Expiration": %q}`, key, expiry)
	}
}

// ansibleRun is a run in a home directory of its own, with the options of its next task.
type ansibleRun struct {
	t         *testing.T
	ctx       context.Context
	authority *authority
	options   awsx.Connection
}

func newRun(t *testing.T, source string) *ansibleRun {
	isolated(t)
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(home, "config"))
	t.Setenv("BOTO_CONFIG", os.DevNull)
	t.Setenv("ANSIBLEGO_SHARE_CREDENTIALS", "")
	run := &ansibleRun{t: t, ctx: runstate.InMemory(t.Context()), authority: &authority{refusals: map[string]string{}}}
	server := httptest.NewServer(run.authority)
	t.Cleanup(server.Close)
	run.options = awsx.Connection{Region: "us-east-1", EndpointURL: server.URL, ValidateCerts: true}
	run.write("config", profiles)
	run.write("token", "first")
	run.write("my helper", helper)
	run.logIn("first")
	switch source {
	case "container":
		t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", server.URL+"/container")
		t.Setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "token")
	case "instance":
		t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
		t.Setenv("AWS_EC2_METADATA_DISABLED", "false")
	case "wrapped":
		run.options.Profile = source
		run.write("bin/installed-helper", helper)
		_ = os.Chmod("bin/installed-helper", 0o700)
		t.Setenv("PATH", filepath.Join(home, "bin")+":"+os.Getenv("PATH"))
	case "web variables":
		t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", "token")
		t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::111111111111:role/deploy")
	default:
		run.options.Profile = source
	}
	return run
}

func (r *ansibleRun) write(path, text string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *ansibleRun) logIn(token string) {
	path, _ := ssocreds.StandardCachedTokenFilepath("https://sso.invalid/start")
	r.write(path, fmt.Sprintf(`{"accessToken": %q, "expiresAt": "2999-01-01T00:00:00Z"}`, token))
}

// task makes one call, and returns the access key that signed it.
func (r *ansibleRun) task() string {
	r.t.Helper()
	key, err := r.try()
	if err != nil {
		r.t.Fatal(err)
	}
	return key
}

func (r *ansibleRun) try() (string, error) {
	cfg, err := r.options.Load(r.ctx)
	if err != nil {
		return "", err
	}
	out, err := autoscaling.NewFromConfig(cfg).DescribeTags(r.ctx, nil)
	if err != nil {
		return "", err
	}
	return *out.NextToken, nil
}

func TestEverySourceIsSharedWithinARunOnly(t *testing.T) {
	for _, source := range []string{"role", "chain", "web", "web variables", "sso", "helper", "container", "instance"} {
		t.Run(source, func(t *testing.T) {
			run := newRun(t, source)
			first, second := run.task(), run.task()
			run.ctx = runstate.InMemory(t.Context())
			if later := run.task(); first != second || later == first {
				t.Errorf("one run used %s and %s, and the next %s", first, second, later)
			}
		})
	}
}

func TestAnythingThatSelectsCredentialsKeepsThemApart(t *testing.T) {
	edit := func(old, text string) func(*ansibleRun) {
		return func(r *ansibleRun) { r.write("config", strings.Replace(profiles, old, text, 1)) }
	}
	newToken := func(r *ansibleRun) { r.write("token", "other") }
	for name, c := range map[string]struct {
		source string
		change func(*ansibleRun)
	}{
		"profile":                 {"role", func(r *ansibleRun) { r.options.Profile = "chain" }},
		"region":                  {"role", func(r *ansibleRun) { r.options.Region = "eu-west-1" }},
		"endpoint":                {"role", func(r *ansibleRun) { r.options.EndpointURL += "/other" }},
		"validate_certs":          {"role", func(r *ansibleRun) { r.options.ValidateCerts = false }},
		"aws_config":              {"role", func(r *ansibleRun) { r.options.Config = map[string]any{"read_timeout": 9} }},
		"role":                    {"role", edit("role/deploy", "role/admin")},
		"keys behind a chain":     {"chain", edit("first-secret", "other-secret")},
		"web token":               {"web", newToken},
		"web token variable":      {"web variables", newToken},
		"container token":         {"container", newToken},
		"SSO login":               {"sso", func(r *ansibleRun) { r.logIn("other") }},
		"helper's variable":       {"helper", func(r *ansibleRun) { r.t.Setenv("STAGE", "other") }},
		"helper's script":         {"helper", func(r *ansibleRun) { r.write("my helper", helper+"\n") }},
		"helper's argument":       {"helper", func(r *ansibleRun) { r.write("account", "other") }},
		"helper's SSO login":      {"helper", func(r *ansibleRun) { r.logIn("other") }},
		"helper's profiles":       {"helper", edit("first-secret", "other-secret")},
		"helper behind a wrapper": {"wrapped", func(r *ansibleRun) { r.write("bin/installed-helper", helper+"\n") }},
		"directory": {"helper", func(r *ansibleRun) {
			r.write("other/my helper", helper)
			_ = os.Chdir("other") // unlike t.Chdir, leaves PWD as Ansible does
		}},
	} {
		t.Run(name, func(t *testing.T) {
			run := newRun(t, c.source)
			before := run.task()
			c.change(run)
			if after, again := run.task(), run.task(); after == before || again != after {
				t.Errorf("used %s, and after the change %s and %s", before, after, again)
			}
		})
	}
}

func TestSharingCanBeSwitchedOff(t *testing.T) {
	run := newRun(t, "role")
	t.Setenv("ANSIBLEGO_SHARE_CREDENTIALS", "False")
	if first, second := run.task(), run.task(); first == second {
		t.Errorf("both used %s", first)
	}
	t.Setenv("ANSIBLEGO_SHARE_CREDENTIALS", "never")
	if _, err := run.try(); err == nil || !strings.Contains(err.Error(), "ANSIBLEGO_SHARE_CREDENTIALS") {
		t.Errorf("got %v", err)
	}
}

func TestRefusedCredentialsAreReplacedForAll(t *testing.T) {
	for _, code := range []string{"ExpiredToken", "InvalidClientTokenId", "AuthFailure"} {
		t.Run(code, func(t *testing.T) {
			run := newRun(t, "role")
			run.authority.refusals[run.task()] = code
			if second, third := run.task(), run.task(); second != "ISSUED2" || third != second {
				t.Errorf("used %s and %s", second, third)
			}

			run.authority.refusals["ISSUED2"] = code
			run.authority.refusals["ISSUED3"] = code
			if _, err := run.try(); !awsx.IsCode(err, code) || run.authority.issued != 3 {
				t.Errorf("%v after %d fetches", err, run.authority.issued)
			}
		})
	}
}

func TestSharedCredentialsAreConcealed(t *testing.T) {
	run := newRun(t, "role")
	run.task()
	type none struct{}
	leaky := ansiblemod.Module[none, none]{Name: "leaky", Read: func(ctx context.Context, _ none) (*none, error) {
		run.ctx = ctx
		return nil, fmt.Errorf("%s is issued/secret+key", strings.ToLower(run.task()))
	}}
	result, _ := leaky.Run(run.ctx, "{}", os.LookupEnv)
	if !strings.Contains(string(result), "issued1 is ") || strings.Contains(string(result), "secret+key") {
		t.Errorf("got %s", result)
	}
}

func TestAScopeTellsWhoActsAndWhere(t *testing.T) {
	run := newRun(t, "role")
	scope := func() string {
		cfg, err := run.options.Load(run.ctx)
		if err != nil {
			t.Fatal(err)
		}
		return awsx.ScopeOf(cfg).Key()
	}
	first := scope()
	t.Setenv("STAGE", "other")
	if scope() != first {
		t.Error("a variable that nothing reads changed the scope")
	}
	seen := map[string]bool{first: true}
	for i, change := range []func(){
		func() { run.options.Region = "eu-west-1" },
		func() { run.options.EndpointURL += "/other" },
		func() { run.write("config", strings.Replace(profiles, "role/deploy", "role/admin", 1)) },
		func() { run.options.Profile = "keys" },
		func() { run.options.Profile = "helper" },
		func() { t.Setenv("STAGE", "third") },
		func() { run.options.Profile, run.options.AccessKey, run.options.SecretKey = "", "OTHER", "secret" },
	} {
		change()
		if seen[scope()] {
			t.Errorf("change %d gave a known scope", i)
		}
		seen[scope()] = true
	}
	if run.authority.issued != 0 {
		t.Error("credentials were fetched")
	}
}

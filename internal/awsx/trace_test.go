package awsx_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// linesOf runs a module at -vvvv, and returns its progress and trace lines without their times.
func linesOf(t *testing.T, do func(context.Context)) string {
	t.Helper()
	module := ansiblemod.Module[struct{}, struct{}]{Name: "m", Read: func(ctx context.Context, _ struct{}) (*struct{}, error) {
		do(ctx)
		return &struct{}{}, nil
	}}
	var lines []string
	ctx := ansiblemod.WithProgress(t.Context(), func(line string) { lines = append(lines, line) })
	module.Run(ctx, `{"_ansible_verbosity": 4}`, os.LookupEnv)
	return regexp.MustCompile(` time=\d+ms| \(\d+ s\)`).ReplaceAllString(strings.Join(lines, "\n"), "")
}

func TestCallsAreTracedAndSlowOnesReported(t *testing.T) {
	const call = "autoscaling:DescribeAutoScalingGroups"
	tests := map[string]struct {
		server server
		want   string
	}{
		"refused": {
			func(int) (*http.Response, error) { return refuse(403, "AccessDenied") },
			"m: " + call + " attempts=1 status=403 error=AccessDenied request_id=r-1",
		},
		"hanging": {
			func(int) (*http.Response, error) {
				time.Sleep(30 * time.Second)
				return reply(200, groups(""))
			},
			"m: waiting for AWS to answer " + call + "\nm: " + call + " attempts=1 status=200 request_id=r-1",
		},
		"throttled": {
			func(attempt int) (*http.Response, error) {
				if attempt < 9 {
					return refuse(400, "Throttling")
				}
				return reply(200, groups(""))
			},
			"m: AWS is throttling " + call + "; trying again\nm: " + call + " attempts=9 status=200 request_id=r-1",
		},
	}
	for name, test := range tests {
		synctest.Test(t, func(t *testing.T) {
			api, _ := connect(test.server, 0)
			if got := linesOf(t, func(ctx context.Context) { _, _ = list(ctx, api) }); got != test.want {
				t.Errorf("%s: got\n%s\nwant\n%s", name, got, test.want)
			}
		})
	}
}

func TestCredentialCallsAreTraced(t *testing.T) {
	aws := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Amzn-Requestid", "r-1")
		body := groups("")
		if r.FormValue("Action") == "AssumeRole" {
			body = `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASIAFAKE</AccessKeyId>
				<SecretAccessKey>secret</SecretAccessKey><SessionToken>token</SessionToken>
				<Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`
		}
		_, _ = w.Write([]byte(body))
	}))
	defer aws.Close()
	connection := isolated(t)
	connection.AccessKey = ""
	connection.SecretKey = ""
	connection.Profile = "deploy"
	connection.EndpointURL = aws.URL
	profiles := filepath.Join(t.TempDir(), "config")
	text := "[profile base]\naws_access_key_id = testing\naws_secret_access_key = testing\n" +
		"[profile deploy]\nsource_profile = base\nrole_arn = arn:aws:iam::123456789012:role/deploy\n"
	if err := os.WriteFile(profiles, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", profiles)

	got := linesOf(t, func(ctx context.Context) {
		cfg, err := connection.Load(ctx)
		if err == nil {
			_, err = list(ctx, autoscaling.NewFromConfig(cfg))
		}
		if err != nil {
			t.Error(err)
		}
	})
	for _, call := range []string{"sts:AssumeRole", "autoscaling:DescribeAutoScalingGroups"} {
		if strings.Count(got, call+" attempts=1 status=200 request_id=r-1") != 1 {
			t.Errorf("want one line for %s, got\n%s", call, got)
		}
	}
}

package awsx_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// server answers each attempt in memory, so that the fake clock can run.
type server func(attempt int) (*http.Response, error)

type counting struct {
	server
	attempts int
}

func (c *counting) Do(*http.Request) (*http.Response, error) {
	c.attempts++
	return c.server(c.attempts)
}

func connect(s server, attempts int) (*autoscaling.Client, *counting) {
	transport := &counting{server: s}
	cfg := aws.Config{Region: "us-east-1", BaseEndpoint: new("http://127.0.0.1:1"), HTTPClient: transport, Credentials: aws.AnonymousCredentials{}}
	awsx.ConfigureClients(&cfg, attempts, "")
	return autoscaling.NewFromConfig(cfg), transport
}

func reply(status int, body string) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: http.Header{"X-Amzn-Requestid": {"r-1"}}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func refuse(status int, code string) (*http.Response, error) {
	return reply(status, "<ErrorResponse><Error><Code>"+code+"</Code><Message>No.</Message></Error><RequestId>r-1</RequestId></ErrorResponse>")
}

func groups(next string) string {
	return `<?xml version="1.0"?>` + "\n<DescribeAutoScalingGroupsResponse xmlns=\"x\"><DescribeAutoScalingGroupsResult><AutoScalingGroups><member>" +
		"<AutoScalingGroupName>web</AutoScalingGroupName></member></AutoScalingGroups>" + next + "</DescribeAutoScalingGroupsResult></DescribeAutoScalingGroupsResponse>\n"
}

func list(ctx context.Context, api *autoscaling.Client) ([]types.AutoScalingGroup, error) {
	return awsx.All(ctx, autoscaling.NewDescribeAutoScalingGroupsPaginator(api, nil),
		func(page *autoscaling.DescribeAutoScalingGroupsOutput) []types.AutoScalingGroup {
			return page.AutoScalingGroups
		})
}

func TestAMinuteOfThrottlingIsSurvived(t *testing.T) {
	for range 50 { // the delays are random
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			api, _ := connect(func(int) (*http.Response, error) {
				if time.Since(start) < 65*time.Second {
					return refuse(400, "Throttling")
				}
				return reply(200, groups(""))
			}, 0)
			if found, err := list(t.Context(), api); len(found) != 1 {
				t.Fatal(err)
			}
		})
	}
}

func TestAReplyCutAnywhereIsRetried(t *testing.T) {
	whole := strings.TrimSpace(groups(""))
	for cut := range len(whole) {
		for _, ending := range []error{io.EOF, io.ErrUnexpectedEOF} { // without and with a promised length
			synctest.Test(t, func(t *testing.T) {
				api, _ := connect(func(attempt int) (*http.Response, error) {
					response, err := reply(200, whole)
					if attempt == 1 {
						response.Body = io.NopCloser(io.MultiReader(strings.NewReader(whole[:cut]), iotest.ErrReader(ending)))
					}
					return response, err
				}, 0)
				if found, err := list(t.Context(), api); len(found) != 1 {
					t.Fatalf("cut after %q: %v, %v", whole[:cut], found, err)
				}
			})
		}
	}
}

func TestWhenToGiveUp(t *testing.T) {
	for _, c := range []struct {
		server          server
		limit, attempts int
		message         string
	}{
		{refusing(403, "AccessDenied"), 0, 1, "(AccessDenied): No (HTTP 403, request id r-1). The caller needs the IAM permission autoscaling:DescribeAutoScalingGroups"},
		{refusing(403, "ExpiredToken"), 0, 1, "Renew the credentials"},
		{refusing(503, "ServiceUnavailable"), 0, 20, "after 20 attempts"},
		{refusing(409, "ConcurrentModification"), 4, 4, "Run fewer forks"},
		{failing(&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}), 0, 3, "Check region, endpoint_url"},
		{failing(&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}), 7, 7, "connection refused"},
		{failing(&net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}), 0, 3, "raise aws_config.read_timeout"},
		{failing(&net.OpError{Op: "read", Err: syscall.ECONNRESET}), 0, 20, "connection reset"},
		{func(int) (*http.Response, error) { return reply(200, "<html>Welcome</html>") }, 0, 3, "not one of AWS's"},
		{func(int) (*http.Response, error) { return reply(404, "Not found") }, 0, 3, "Check region, endpoint_url"},
		{func(int) (*http.Response, error) { return reply(400, "<ErrorResponse><Error><Code>Thro") }, 2, 2, "cut off"},
		{func(attempt int) (*http.Response, error) {
			if attempt == 1 {
				return reply(200, groups("<NextToken>2</NextToken>"))
			}
			return refuse(400, "InvalidNextToken")
		}, 0, 2, "InvalidNextToken"},
	} {
		synctest.Test(t, func(t *testing.T) {
			api, transport := connect(c.server, c.limit)
			found, err := list(t.Context(), api)
			if found != nil || err == nil || !strings.Contains(err.Error(), c.message) || transport.attempts != c.attempts || awsx.IsUncertain(err) {
				t.Errorf("got %v, %v after %d attempts; want %q after %d", found, err, transport.attempts, c.message, c.attempts)
			}
		})
	}
}

func TestAlreadyExistsIsSuccessOnlyAfterALostReply(t *testing.T) {
	for first, settled := range map[string]bool{"InternalFailure": true, "Throttling": false, "AlreadyExists": false} {
		synctest.Test(t, func(t *testing.T) {
			api, _ := connect(func(attempt int) (*http.Response, error) {
				if attempt > 1 {
					return refuse(400, "AlreadyExists")
				}
				return refuse(map[bool]int{true: 500, false: 400}[settled], first)
			}, 0)
			_, err := api.CreateLaunchConfiguration(t.Context(), &autoscaling.CreateLaunchConfigurationInput{LaunchConfigurationName: new("a")})
			if err := awsx.IgnoreAfterLostReply(err, "AlreadyExists"); (err == nil) != settled {
				t.Errorf("after %s: %v", first, err)
			}
		})
	}
}

func TestOnceRepeatsOnlyAWriteThatWasNotDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		api, transport := connect(func(int) (*http.Response, error) { return nil, errors.New("connection reset") }, 0)
		err := awsx.Once(t.Context(), func(ctx context.Context) error {
			_, err := api.StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: new("a")})
			return err
		}, func(context.Context) (bool, error) { return transport.attempts == 2, nil })
		if err != nil || transport.attempts != 2 {
			t.Errorf("%v after %d attempts", err, transport.attempts)
		}
	})
}

package awsx

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go"
)

// issuer plays both a source of temporary credentials and the service that checks them.
type issuer struct {
	life time.Duration
	// trouble, if set, decides whether a fetch fails.
	trouble func(context.Context) error
	expiry  map[string]time.Time // by session token

	fetches, requests, refusals int
}

func (i *issuer) Retrieve(ctx context.Context) (aws.Credentials, error) {
	i.fetches++
	if i.trouble != nil {
		return aws.Credentials{}, i.trouble(ctx)
	}
	token := fmt.Sprint("token-", i.fetches)
	i.expiry[token] = time.Now().Add(i.life)
	return aws.Credentials{AccessKeyID: "id", SecretAccessKey: "secret", SessionToken: token, CanExpire: true, Expires: i.expiry[token]}, nil
}

func (i *issuer) Do(request *http.Request) (*http.Response, error) {
	i.requests++
	status, body := 200, "<DeletePolicyResponse/>"
	if !time.Now().Before(i.expiry[request.Header.Get("X-Amz-Security-Token")]) {
		i.refusals++
		status, body = 403, "<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>"
	}
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// caller returns a function that makes one call with the source's credentials.
func (i *issuer) caller(t *testing.T, source aws.CredentialsProvider) func() error {
	i.expiry = map[string]time.Time{}
	cfg := aws.Config{Region: "us-east-1", BaseEndpoint: new("http://127.0.0.1:1"), HTTPClient: i, Credentials: newRenewer(aws.NewCredentialsCache(source), "")}
	ConfigureClients(&cfg, 0, "")
	api := autoscaling.NewFromConfig(cfg)
	return func() error {
		_, err := api.DeletePolicy(t.Context(), &autoscaling.DeletePolicyInput{PolicyName: new("p")})
		return err
	}
}

// poll calls every 5 seconds, and stops the test at a failure.
func poll(t *testing.T, call func() error, duration time.Duration) {
	t.Helper()
	for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(5 * time.Second) {
		if err := call(); err != nil {
			t.Fatal(err)
		}
	}
}

func unreachableSource(context.Context) error {
	return &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
}

func TestCredentialsAreRenewedEarlyButNotOften(t *testing.T) {
	for life, fetches := range map[time.Duration]int{time.Hour: 2, 15 * time.Minute: 8, 4 * time.Minute: 28} {
		synctest.Test(t, func(t *testing.T) {
			i := &issuer{life: life}
			poll(t, i.caller(t, i), 55*time.Minute)
			if i.fetches != fetches || i.refusals != 0 {
				t.Errorf("a life of %v: %d fetches and %d refusals in 55 minutes, want %d and none", life, i.fetches, i.refusals, fetches)
			}
		})
	}
}

func TestValidCredentialsOutlastAFailedRenewal(t *testing.T) {
	for name, c := range map[string]struct {
		trouble func(context.Context) error
		passing bool
	}{
		"unreachable": {unreachableSource, true},
		"denied":      {func(context.Context) error { return &smithy.GenericAPIError{Code: "AccessDenied"} }, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			i := &issuer{life: time.Hour}
			call := i.caller(t, i)
			poll(t, call, time.Minute)
			i.trouble = c.trouble
			poll(t, call, 59*time.Minute)
			if i.fetches != 21 {
				t.Errorf("%s: %d fetches, want the first and two a minute for 10 minutes", name, i.fetches)
			}
			if err := call(); err == nil || IsPassing(err) != c.passing || IsDenied(err) || IsUncertain(err) {
				t.Errorf("%s: after the expiry, passing should be %v: %v", name, c.passing, err)
			}
			i.trouble = nil
			poll(t, call, time.Minute)
		})
	}
}

func TestAHangingRenewalHoldsUpACallOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := &issuer{life: time.Hour}
		call := i.caller(t, i)
		poll(t, call, 50*time.Minute)
		i.trouble = func(ctx context.Context) error {
			<-t.Context().Done()
			return unreachableSource(ctx)
		}
		start := time.Now()
		if err := call(); err != nil || time.Since(start) != 10*time.Second {
			t.Errorf("%v after %v", err, time.Since(start))
		}
	})
}

func TestAnExpiredTokenIsReplacedWithinTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := &issuer{life: time.Hour}
		call := i.caller(t, i)
		poll(t, call, time.Minute)
		clear(i.expiry) // AWS's clock is ahead of ours
		if err := call(); err != nil || i.fetches != 2 || i.refusals != 1 {
			t.Errorf("%v after %d fetches and %d refusals", err, i.fetches, i.refusals)
		}

		clear(i.expiry)
		i.life = 0 // the source now hands out expired ones
		if err := call(); !IsPassing(err) || i.refusals != 3 {
			t.Errorf("%v after %d refusals", err, i.refusals)
		}
	})
}

func TestExpiredStaticKeysFailAtOnce(t *testing.T) {
	i := &issuer{}
	err := i.caller(t, credentials.NewStaticCredentialsProvider("id", "secret", "old-token"))()
	if err == nil || IsPassing(err) || i.requests != 1 || !strings.Contains(err.Error(), "Renew the credentials") {
		t.Errorf("%v after %d requests", err, i.requests)
	}
}

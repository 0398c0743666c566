package awsx

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// A task makes several calls at once, but each fetch may be a prompt, or an attempt that counts towards a lockout.

func TestCallsMadeTogetherShareAFailedFetch(t *testing.T) {
	for name, c := range map[string]struct {
		err error
		// fetches counts one later call too.
		fetches int32
	}{
		"a refusal is final":            {errors.New("wrong code"), 1},
		"a passing fault is tried anew": {unreachableSource(t.Context()), 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			var fetches atomic.Int32
			r := newRenewer(slowly(&fetches, aws.Credentials{}, c.err), "")
			call := func() {
				if _, err := r.Retrieve(t.Context()); !errors.Is(err, c.err) {
					t.Errorf("%s: got %v", name, err)
				}
			}
			var calls sync.WaitGroup
			for range 4 {
				calls.Go(call)
			}
			calls.Wait()
			call()
			if fetches.Load() != c.fetches {
				t.Errorf("%s: %d fetches, want %d", name, fetches.Load(), c.fetches)
			}
		})
	}
}

func TestACancelledFetchDoesNotFailOtherCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetches atomic.Int32
		source := slowly(&fetches, aws.Credentials{AccessKeyID: "id", SecretAccessKey: "secret"}, nil)
		r := newRenewer(aws.NewCredentialsCache(source), "")
		unneeded, cancel := context.WithCancel(t.Context())
		go func() { _, _ = r.Retrieve(unneeded) }()
		synctest.Wait()
		time.AfterFunc(time.Millisecond, cancel)
		if _, err := r.Retrieve(t.Context()); err != nil || fetches.Load() != 1 {
			t.Errorf("%v after %d fetches", err, fetches.Load())
		}
	})
}

func TestCallsRefusedTogetherRenewOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		i := &issuer{life: time.Hour, expiry: map[string]time.Time{}}
		var refusals atomic.Int64
		service := smithyhttp.ClientDoFunc(func(request *http.Request) (*http.Response, error) {
			status, body := 200, "<DeletePolicyResponse/>"
			if request.Header.Get("X-Amz-Security-Token") == "token-1" {
				time.Sleep(time.Duration(refusals.Add(1)) * time.Second) // one after the other
				status, body = 403, "<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>"
			}
			return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
		})
		cfg := aws.Config{Region: "us-east-1", BaseEndpoint: new("http://127.0.0.1:1"), HTTPClient: service, Credentials: newRenewer(i, "")}
		ConfigureClients(&cfg, 0, "")
		call := func(ctx context.Context) error {
			_, err := autoscaling.NewFromConfig(cfg).DeletePolicy(ctx, &autoscaling.DeletePolicyInput{PolicyName: new("p")})
			return err
		}
		if err := Together(t.Context(), call, call, call, call); err != nil || i.fetches != 2 {
			t.Errorf("%v after %d fetches, want 2", err, i.fetches)
		}
	})
}

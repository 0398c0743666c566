package awsx_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// service is Auto Scaling over TLS. It says when a client starts a handshake.
type service struct {
	*httptest.Server
	handshakes chan struct{}
	requests   atomic.Int32
}

func newService(t *testing.T) *service {
	s := &service{handshakes: make(chan struct{}, 100)}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.requests.Add(1)
		fmt.Fprint(w, "<DescribeTagsResponse><DescribeTagsResult/></DescribeTagsResponse>")
	}))
	s.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		s.handshakes <- struct{}{}
		return nil, nil
	}}
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

func load(t *testing.T, c awsx.Connection) aws.Config {
	t.Helper()
	cfg, err := c.Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func describeTags(t *testing.T, cfg aws.Config) {
	t.Helper()
	if _, err := autoscaling.NewFromConfig(cfg).DescribeTags(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
}

func connectAhead(t *testing.T, cfg aws.Config) {
	awsx.ConnectAhead(t.Context(), cfg, func(ctx context.Context, cfg aws.Config) {
		_, _ = autoscaling.NewFromConfig(cfg).DescribeTags(ctx, nil)
	})
}

func TestATasksClientsShareAConnection(t *testing.T) {
	s := newService(t)
	c := isolated(t)
	c.EndpointURL = s.URL
	cfg := load(t, c)
	const calls = 5
	for range calls {
		describeTags(t, cfg)
	}
	// There is one, unless the machine stalls: net/http drops a connection whose write has not returned in 50 ms.
	if len(s.handshakes) >= calls {
		t.Errorf("%d connections", len(s.handshakes))
	}
}

func TestACallConnectsWhileItsCredentialsAreFetched(t *testing.T) {
	s := newService(t)
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-s.handshakes // no credentials until then
		new(authority).ServeHTTP(w, r)
	}))
	defer source.Close()
	isolated(t)
	t.Setenv("BOTO_CONFIG", "none")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", source.URL)
	// With room for one connection, the call waits for the early one.
	describeTags(t, load(t, awsx.Connection{Region: "us-east-1", EndpointURL: s.URL, Config: map[string]any{"max_pool_connections": 1}}))
	if s.requests.Load() != 1 {
		t.Errorf("%d requests", s.requests.Load())
	}
}

func TestConnectingAheadSendsNothingAndUsesTheProxy(t *testing.T) {
	s := newService(t)
	asked := make(chan string, 100)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host
		far, _ := net.Dial("tcp", s.Listener.Addr().String())
		near, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		go func() { _, _ = io.Copy(far, near) }()
	}))
	defer proxy.Close()
	c := isolated(t)
	c.EndpointURL = "https://127.0.0.1:1"
	c.Config = map[string]any{"proxies": map[string]any{"https": proxy.URL}}
	cfg := load(t, c)

	connectAhead(t, cfg)
	<-s.handshakes
	describeTags(t, cfg)
	if first := <-asked; first != "CONNECT 127.0.0.1:1" || s.requests.Load() != 1 {
		t.Errorf("the proxy got %q, and the service %d requests", first, s.requests.Load())
	}
}

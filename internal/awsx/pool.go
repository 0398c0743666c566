package awsx

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// pool holds a task's connections. A new one costs two round trips before its first call.
type pool struct {
	client aws.HTTPClient
	// reached has the hosts to which a connection may be idle.
	reached sync.Map
}

// usePool makes all clients of a configuration share their connections. The SDK would give each its own.
func usePool(cfg *aws.Config) {
	client := cfg.HTTPClient
	if buildable, ok := client.(*awshttp.BuildableClient); ok {
		client = buildable.Freeze()
	}
	p := &pool{client: client}
	cfg.HTTPClient = p
	if credentials, ok := cfg.Credentials.(*renewer); ok && credentials.renewable() {
		cfg.APIOptions = append(cfg.APIOptions, p.connectWhileFetching(credentials))
	}
}

func (p *pool) Do(request *http.Request) (*http.Response, error) {
	defer p.reached.Store(request.URL.Host, true)
	return p.client.Do(request)
}

// connect starts to open a connection, through any proxy, for a later call to find. It sends no
// request and reports no failure: that call meets the same one, and explains it.
//
// net/http connects only for a request, but finishes and keeps a connection whose request was cancelled.
func (p *pool) connect(ctx context.Context, endpoint url.URL) {
	if _, reached := p.reached.Load(endpoint.Host); reached || endpoint.Scheme != "https" {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSStart:         func(httptrace.DNSStartInfo) { cancel() },
		ConnectStart:     func(_, _ string) { cancel() },
		TLSHandshakeDone: func(tls.ConnectionState, error) { p.reached.Store(endpoint.Host, true) },
	})
	// Should the request get a connection before it is cancelled, net/http refuses to write it:
	// over HTTP/1 because of the query, and over HTTP/2 because of the header.
	endpoint.RawQuery = "\x00"
	request := &http.Request{Method: http.MethodHead, URL: &endpoint, Header: http.Header{"Connection": {"invalid"}}}
	if response, err := p.client.Do(request.WithContext(ctx)); err == nil {
		response.Body.Close()
	}
}

// connectWhileFetching has a call that must wait for the task's first credentials connect meanwhile.
// The SDK gets the credentials before it knows the endpoint, so the two steps change places.
func (p *pool) connectWhileFetching(credentials *renewer) func(*middleware.Stack) error {
	connect := func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
		if request, ok := in.Request.(*smithyhttp.Request); ok && !credentials.held.Load() {
			go p.connect(ctx, *request.URL)
		}
		return next.HandleFinalize(ctx, in)
	}
	return func(stack *middleware.Stack) error {
		if credentials.held.Load() {
			return nil
		}
		getIdentity, err := stack.Finalize.Remove("GetIdentity")
		if err != nil {
			return err
		}
		return errors.Join(
			stack.Finalize.Insert(getIdentity, "ResolveEndpointV2", middleware.After),
			stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("Connect", connect), "GetIdentity", middleware.Before),
		)
	}
}

// ConnectAhead opens a connection in the background for a call that is sure to follow others:
// one to a second service, or one of several at a time. Use it before the module's first call.
//
// call makes any call of that service, with a client made from the configuration that it is given.
// That only shows where the service is: nothing is signed or sent.
func ConnectAhead(ctx context.Context, cfg aws.Config, call func(context.Context, aws.Config)) {
	p, ok := cfg.HTTPClient.(*pool)
	if !ok { // a fake
		return
	}
	cfg.APIOptions = nil
	cfg.Credentials = aws.AnonymousCredentials{}
	cfg.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	cfg.HTTPClient = smithyhttp.ClientDoFunc(func(request *http.Request) (*http.Response, error) {
		p.connect(ctx, *request.URL)
		return nil, errors.New("not sent")
	})
	go call(ctx, cfg)
}

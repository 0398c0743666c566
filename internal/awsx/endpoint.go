package awsx

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// endpoint returns the URL to call in place of AWS's own, or nil.
func (c Connection) endpoint() (*url.URL, error) {
	text := setting(c.EndpointURL, "AWS_URL", "EC2_URL")
	if text == "" {
		return nil, nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("endpoint_url (or AWS_URL or EC2_URL) must be a URL such as https://host or http://host:port")
	}
	return u, nil
}

// IsAWSEndpoint reports whether a URL is on one of AWS's hosts, as that of a VPC endpoint is.
func IsAWSEndpoint(endpoint string) bool {
	u, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	host := u.Hostname()
	return strings.Contains(host, ".amazonaws.") || strings.HasSuffix(host, ".aws") || strings.HasSuffix(host, ".aws.amazon.com")
}

// credentialCalls are the operations by which the SDK fetches credentials.
var credentialCalls = []string{"AssumeRole", "AssumeRoleWithWebIdentity", "GetRoleCredentials", "CreateToken", "CreateOAuth2Token"}

// followEndpoint sends the calls that fetch credentials to a custom endpoint
// too. The SDK makes their clients before it knows the endpoint, so they would
// go to AWS itself. An endpoint on one of AWS's hosts serves just one service.
func followEndpoint(cfg *aws.Config) func(*middleware.Stack) error {
	redirect := func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
		custom, err := url.Parse(*cfg.BaseEndpoint)
		request, isHTTP := in.Request.(*smithyhttp.Request)
		if err == nil && isHTTP && IsAWSEndpoint(request.URL.String()) {
			request.URL.Scheme = custom.Scheme
			request.URL.Host = custom.Host
			request.URL.Path = smithyhttp.JoinPath(custom.Path, request.URL.Path)
		}
		return next.HandleFinalize(ctx, in)
	}
	return func(stack *middleware.Stack) error {
		if cfg.BaseEndpoint == nil || IsAWSEndpoint(*cfg.BaseEndpoint) {
			return nil
		}
		const resolver = "ResolveEndpointV2"
		_, resolves := stack.Finalize.Get(resolver)
		if !resolves || !slices.Contains(credentialCalls, stack.ID()) {
			return nil
		}
		return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("FollowEndpoint", redirect), resolver, middleware.After)
	}
}

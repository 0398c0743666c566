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

// awsDomains hold the endpoints of AWS's services in every partition, with and without IPv6, and those for signing in.
var awsDomains = []string{
	"amazonaws.com", "api.aws", "aws.amazon.com", "signin.aws", "amazonaws-us-gov.com",
	"amazonaws.com.cn", "amazonaws.cn", "api.amazonwebservices.com.cn", "amazonaws.eu", "api.amazonwebservices.eu",
	"ic.gov", "sgov.gov", "api.aws.scloud", "adc-e.uk",
}

// customerLabels mark the names that AWS gives to a customer's instance, balancer or gateway, where an emulator may run.
var customerLabels = []string{"compute", "compute-1", "elb", "execute-api"}

// IsAWSEndpoint reports whether a URL is that of one of AWS's services, as a VPC endpoint's is.
func IsAWSEndpoint(endpoint string) bool {
	u, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	inDomain := func(domain string) bool { return strings.HasSuffix(host, "."+domain) }
	hasLabel := func(label string) bool { return strings.Contains(host, "."+label+".") }
	return slices.ContainsFunc(awsDomains, inDomain) && !slices.ContainsFunc(customerLabels, hasLabel)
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

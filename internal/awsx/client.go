package awsx

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/middleware"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// clientConfig is the aws_config option.
type clientConfig struct {
	connectTimeout, readTimeout time.Duration
	attempts, connections       int
	mode                        aws.RetryMode
	region                      string
	proxies                     map[string]*url.URL // by the scheme of the request
	options                     []loadOption
}

func parseClientConfig(ctx context.Context, given map[string]any) (clientConfig, error) {
	c := clientConfig{connectTimeout: 5 * time.Second, readTimeout: time.Minute, proxies: map[string]*url.URL{}}
	err := c.setAll(ctx, "", gjson.ParseBytes(ansiblemod.Marshal(given)))
	return c, err
}

func (c *clientConfig) setAll(ctx context.Context, prefix string, settings gjson.Result) error {
	for key, value := range settings.ForEach {
		name := prefix + key.Str
		switch {
		case value.String() == "": // not given
		case name == "retries" || name == "proxies":
			if !value.IsObject() {
				return fmt.Errorf("aws_config.%s must be a dictionary", name)
			}
			if err := c.setAll(ctx, name+".", value); err != nil {
				return err
			}
		default:
			if err := c.set(ctx, name, value.String()); err != nil {
				return fmt.Errorf("aws_config.%s: %w", name, err)
			}
		}
	}
	return nil
}

func (c *clientConfig) set(ctx context.Context, name, value string) (err error) {
	var on bool
	switch name {
	case "connect_timeout":
		c.connectTimeout, err = seconds(value)
	case "read_timeout":
		c.readTimeout, err = seconds(value)
	case "retries.total_max_attempts":
		c.attempts, err = count(value, 1)
	case "retries.max_attempts": // botocore does not count the first attempt here, and prefers the total
		var retries int
		retries, err = count(value, 0)
		if c.attempts == 0 {
			c.attempts = retries + 1
		}
	case "retries.mode":
		c.mode, err = aws.ParseRetryMode(strings.Replace(value, "legacy", "standard", 1))
	case "proxies.http", "proxies.https":
		c.proxies[strings.TrimPrefix(name, "proxies.")], err = proxyURL(ctx, value)
	case "max_pool_connections":
		c.connections, err = count(value, 1)
	case "region_name":
		c.region = value
	case "user_agent_extra":
		c.options = append(c.options, config.WithAPIOptions([]func(*middleware.Stack) error{awsmiddleware.AddUserAgentKey(value)}))
	case "use_fips_endpoint":
		on, err = ansiblemod.Bool(value)
		if on {
			c.options = append(c.options, config.WithUseFIPSEndpoint(aws.FIPSEndpointStateEnabled))
		}
	case "use_dualstack_endpoint":
		on, err = ansiblemod.Bool(value)
		if on {
			c.options = append(c.options, config.WithUseDualStackEndpoint(aws.DualStackEndpointStateEnabled))
		}
	case "ignore_configured_endpoint_urls":
		on, err = ansiblemod.Bool(value)
		if on {
			err = os.Setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true") // the SDK has no option for it
		}
	default:
		// A mistake such as aws_config.endpoint_url would send the task somewhere else than was meant.
		if !slices.Contains(ignoredSettings, name) && !strings.HasPrefix(name, "proxies.") {
			return errors.New("there is no such setting; correct its name or remove it")
		}
		ansiblemod.Warnf(ctx, "aws_config.%s is not supported and has no effect.", name)
	}
	return err
}

// ignoredSettings are the rest of botocore's. None of them changes what a task does to a resource.
var ignoredSettings = []string{
	"account_id_endpoint_mode", "auth_scheme_preference", "client_cert", "client_context_params", "defaults_mode",
	"disable_request_compression", "endpoint_discovery_enabled", "inject_host_prefix", "parameter_validation", "proxies_config",
	"request_checksum_calculation", "request_min_compression_size_bytes", "response_checksum_validation", "s3",
	"s3_disable_express_session_auth", "signature_version", "sigv4a_signing_region_set", "tcp_keepalive", "tcp_keepalive_count",
	"tcp_keepalive_idle", "tcp_keepalive_interval", "user_agent", "user_agent_appid",
}

func seconds(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text + "s")
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("%q is not a positive number of seconds", text)
	}
	return d, nil
}

func count(text string, least int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		return 0, fmt.Errorf("%q is not a whole number from %d up", text, least)
	}
	return n, nil
}

func proxyURL(ctx context.Context, text string) (*url.URL, error) {
	ansiblemod.Conceal(ctx, text) // it may hold a password
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return nil, fmt.Errorf("not a URL such as %s", "http://proxy:3128")
	}
	return u, nil
}

func (c *clientConfig) loadOptions(secure *tlsDialer) []loadOption {
	client := awshttp.NewBuildableClient().
		WithTimeout(c.connectTimeout + c.readTimeout). // of one attempt, body included; the SDK has none
		WithDialerOptions(func(d *net.Dialer) { d.Timeout = c.connectTimeout }).
		WithTransportOptions(func(t *http.Transport) {
			t.ResponseHeaderTimeout = c.readTimeout
			t.MaxIdleConnsPerHost = Concurrency
			t.MaxConnsPerHost = c.connections
			t.Proxy = c.proxy
			secure.install(t)
		})
	return slices.Concat(c.options, secure.loadOptions(), []loadOption{config.WithHTTPClient(client)})
}

func (c *clientConfig) proxy(r *http.Request) (*url.URL, error) {
	// Instance and container credentials come from link-local addresses, and must not pass through a proxy.
	if isLinkLocal(r.URL.Hostname()) {
		return nil, nil
	}
	if proxy := c.proxies[r.URL.Scheme]; proxy != nil {
		return proxy, nil
	}
	return http.ProxyFromEnvironment(r)
}

// isLinkLocal includes the IPv6 range that EC2 uses for the same purpose.
func isLinkLocal(host string) bool {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return false
	}
	return address.IsLinkLocalUnicast() || netip.MustParsePrefix("fd00:ec2::/64").Contains(address)
}

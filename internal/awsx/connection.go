// Package awsx is what every module needs to talk to AWS: connection options,
// credentials, retries, errors and paging. It links no resource service.
package awsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Connection holds the connection options, old and current. A module embeds it in
// its parameters. The environment is read here, not by the option parser,
// because where a value came from decides what it may be combined with.
type Connection struct {
	AccessKey     string          `arg:"access_key,hidden,omitempty" aliases:"aws_access_key_id,aws_access_key,ec2_access_key" doc:"Access key id. Without it and profile, AWS_ACCESS_KEY_ID, AWS_ACCESS_KEY or EC2_ACCESS_KEY is used, and then the AWS SDK's usual sources."`
	SecretKey     string          `arg:"secret_key,hidden,omitempty" aliases:"aws_secret_access_key,aws_secret_key,ec2_secret_key" doc:"Secret access key that belongs to access_key."`
	SessionToken  string          `arg:"session_token,hidden,omitempty" aliases:"aws_session_token,security_token,aws_security_token,access_token" doc:"Session token that belongs to access_key."`
	Profile       string          `arg:"profile,omitempty" aliases:"aws_profile" doc:"Profile in the shared AWS configuration. Read from AWS_PROFILE or AWS_DEFAULT_PROFILE when not given."`
	Region        string          `arg:"region,omitempty" aliases:"aws_region,ec2_region" doc:"AWS region. Read from AWS_REGION, AWS_DEFAULT_REGION, EC2_REGION or the profile when not given. The IAM modules need none."`
	EndpointURL   string          `arg:"endpoint_url,omitempty" aliases:"aws_endpoint_url,ec2_url" doc:"URL to call in place of AWS's own. Read from AWS_URL, EC2_URL or AWS_ENDPOINT_URL when not given."`
	ValidateCerts bool            `arg:"validate_certs,omitempty" default:"true" doc:"Whether to verify the server's TLS certificate."`
	CABundle      ansiblemod.Path `arg:"aws_ca_bundle,omitempty" doc:"PEM file of the certificate authorities to trust. Read from AWS_CA_BUNDLE when not given."`
	Config        map[string]any  `arg:"aws_config,hidden,omitempty" doc:"Client settings in botocore's terms. Honoured are retries, connect_timeout, read_timeout, proxies, region_name, max_pool_connections, user_agent_extra, use_fips_endpoint, use_dualstack_endpoint and ignore_configured_endpoint_urls. botocore's other settings give a warning, and a name that it does not know fails."`
	ListActions   *bool           `arg:"debug_botocore_endpoint_logs,omitempty" doc:"Whether to list the API calls made, in resource_actions. Read from ANSIBLE_DEBUG_BOTOCORE_LOGS when not given."`
}

// Load resolves the connection for a regional service.
func (c Connection) Load(ctx context.Context) (aws.Config, error) { return c.load(ctx, "") }

// LoadGlobal resolves the connection for IAM, which needs no region.
func (c Connection) LoadGlobal(ctx context.Context) (aws.Config, error) {
	return c.load(ctx, "us-east-1")
}

// Connected makes a module's Read or Plan from a function that also takes the
// loaded configuration, and that tests can therefore aim at a fake.
func Connected[P interface {
	Load(context.Context) (aws.Config, error)
}, R any](do func(context.Context, aws.Config, P) (*R, error)) func(context.Context, P) (*R, error) {
	return func(ctx context.Context, p P) (*R, error) {
		cfg, err := p.Load(ctx)
		if err != nil {
			return nil, err
		}
		return do(ctx, cfg, p)
	}
}

// setting returns the first of an option and some variables that is not blank.
func setting(option string, variables ...string) string {
	value := strings.TrimSpace(option)
	for _, name := range variables {
		value = cmp.Or(value, strings.TrimSpace(os.Getenv(name)))
	}
	return value
}

// Collections are those whose Python modules ours replace.
var Collections = []string{"amazon.aws", "community.aws"}

type configKey struct{}

// WithConfig makes every module that runs under the context use cfg, whatever its
// connection options say. So one module can run another, and a test can aim one at a fake.
func WithConfig(ctx context.Context, cfg aws.Config) context.Context {
	return context.WithValue(ctx, configKey{}, cfg)
}

func (c Connection) load(ctx context.Context, defaultRegion string) (aws.Config, error) {
	cfg, err := c.resolve(ctx, defaultRegion)
	if err != nil {
		return aws.Config{}, err
	}
	err = joinPreview(ctx, &cfg)
	return cfg, err
}

func (c Connection) resolve(ctx context.Context, defaultRegion string) (aws.Config, error) {
	if cfg, given := ctx.Value(configKey{}).(aws.Config); given {
		return cfg, nil
	}
	client, err := parseClientConfig(ctx, c.Config)
	if err != nil {
		return aws.Config{}, err
	}
	options, err := c.identity(ctx)
	if err != nil {
		return aws.Config{}, err
	}
	secure, err := c.newTLSDialer()
	if err != nil {
		return aws.Config{}, err
	}
	options = append(options, client.loadOptions(secure)...)
	options = append(options,
		config.WithRegion(cmp.Or(setting(c.Region, "AWS_REGION", "AWS_DEFAULT_REGION", "EC2_REGION"), client.region)),
		config.WithDefaultRegion(defaultRegion),
		config.WithLogger(logging.Nop{}),
	)
	endpoint, err := c.endpoint()
	if err != nil {
		return aws.Config{}, err
	}
	var cfg aws.Config
	options = append(options, config.WithAPIOptions([]func(*middleware.Stack) error{followEndpoint(&cfg), hideWriteTo, watchCalls}))

	cfg, err = config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return aws.Config{}, c.explainLoad(err)
	}
	secure.follow(cfg)
	if cfg.Region == "" {
		return aws.Config{}, errors.New("no region is set: give the region option, set AWS_REGION, or use a profile that has a region")
	}
	if defaultRegion == "" { // IAM takes any region
		if err := checkNotZone(cfg.Region); err != nil {
			return aws.Config{}, err
		}
	}
	if endpoint != nil {
		// As the first source, it also beats the SDK's per-service variables.
		cfg.BaseEndpoint = aws.String(endpoint.String())
		cfg.ConfigSources = slices.Insert(cfg.ConfigSources, 0, any(config.LoadOptions{BaseEndpoint: endpoint.String()}))
	}
	credentials := newRenewer(withBotoFile(ctx, cfg.Credentials), profileName(c.Profile))
	if err := c.shareCredentials(ctx, cfg, credentials); err != nil {
		return aws.Config{}, err
	}
	if err := credentials.requireSource(ctx); err != nil {
		return aws.Config{}, err
	}
	cfg.Credentials = credentials
	usePool(&cfg)
	err = c.instrument(ctx, &cfg, client)
	return cfg, err
}

// checkNotZone refuses a zone such as us-east-1a, a local zone such as us-west-2-lax-1a, and a zone's id such as use1-az1.
func checkNotZone(region string) error {
	if strings.IndexAny(region, "0123456789") == len(region)-1 {
		return nil // the usual case, which need not pay for the patterns
	}
	if match := regexp.MustCompile(`^([a-z]+(?:-[a-z]+)+-\d+)(?:-[a-z]+-\d+)?[a-z]$`).FindStringSubmatch(region); match != nil {
		return fmt.Errorf("%s is an availability zone, not a region: set the region to %s", region, match[1])
	}
	if regexp.MustCompile(`^([a-z]+\d+-)+az\d+$`).MatchString(region) {
		return fmt.Errorf("%s is the id of an availability zone, not a region: set the region to a name such as us-east-1", region)
	}
	return nil
}

// instrument gives the module's own calls our retries, reply checks and errors.
func (c Connection) instrument(ctx context.Context, cfg *aws.Config, client clientConfig) error {
	list := aws.ToBool(c.ListActions)
	if text := setting("", "ANSIBLE_DEBUG_BOTOCORE_LOGS"); c.ListActions == nil && text != "" {
		var err error
		list, err = ansiblemod.Bool(text)
		if err != nil {
			return fmt.Errorf("ANSIBLE_DEBUG_BOTOCORE_LOGS: %w", err)
		}
	}
	if list {
		cfg.APIOptions = append(cfg.APIOptions, listActions(ctx))
	}
	ConfigureClients(cfg, cmp.Or(client.attempts, cfg.RetryMaxAttempts), cmp.Or(client.mode, cfg.RetryMode))
	return nil
}

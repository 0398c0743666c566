package awsx

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// Scope says who acts, and where. Tasks with equal scopes see the same resources.
// Two ways into one account, such as two profiles, give different scopes.
type Scope struct {
	// Identity is a digest of what selects the credentials. It holds no secret.
	Identity string
	// Endpoint is a digest of the settings that send calls elsewhere than to AWS.
	Endpoint string
	Region   string
}

// Key returns the scope as one short word.
func (s Scope) Key() string { return digest(s.Identity, s.Endpoint, s.Region) }

// ScopeOf returns the scope of a configuration. It fetches no credentials and calls nothing.
func ScopeOf(cfg aws.Config) Scope {
	profile := configSource[config.SharedConfig](cfg)
	scope := Scope{
		Endpoint: digest(aws.ToString(cfg.BaseEndpoint), variables("AWS_ENDPOINT_URL_", "AWS_IGNORE_CONFIGURED_"), profile.Services),
		Region:   cfg.Region,
	}
	if r, ok := cfg.Credentials.(*renewer); ok {
		scope.Identity = digest(identityOf(r.source, profile)...)
	}
	return scope
}

// identityOf lists what decides whose credentials a source gives.
func identityOf(source aws.CredentialsProvider, profile config.SharedConfig) []any {
	if aws.IsCredentialsProvider(source, credentials.StaticCredentialsProvider{}) {
		return []any{staticKeyID(source)}
	}
	parts := []any{variables("AWS_ACCESS_KEY", "AWS_ROLE_", "AWS_WEB_IDENTITY_", "AWS_CONTAINER_", "AWS_EC2_METADATA_")}
	for p := &profile; p != nil; p = p.Source {
		parts = append(parts, p.Profile, p.Credentials.AccessKeyID, p.CredentialSource, p.RoleARN, p.SSOAccountID, p.SSORoleName, p.LoginSession)
		if p.CredentialProcess != "" {
			directory, _ := os.Getwd()
			parts = append(parts, p.CredentialProcess, directory, variables(""))
		}
	}
	return parts
}

func staticKeyID(source aws.CredentialsProvider) string {
	keys, _ := source.Retrieve(context.Background()) // they are in memory
	return keys.AccessKeyID
}

// configSource returns what the SDK read from one source, such as the profile.
func configSource[T any](cfg aws.Config) T {
	for _, source := range cfg.ConfigSources {
		if found, ok := source.(T); ok {
			return found
		}
	}
	var none T
	return none
}

// variables returns the part of the environment that starts with any of the prefixes, in order.
func variables(prefixes ...string) []string {
	var found []string
	for _, variable := range os.Environ() {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) }) {
			found = append(found, variable)
		}
	}
	slices.Sort(found)
	return found
}

// digest stands for some values, none of which may hold a pointer.
func digest(values ...any) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%#v", values)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

package awsx

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type loadOption = func(*config.LoadOptions) error

// keys is one source of static credentials. Its parts are never mixed with another's.
type keys struct {
	source            string
	id, secret, token string
}

func (k keys) given() bool { return k.id != "" || k.secret != "" }

func profileName(option string) string { return setting(option, "AWS_PROFILE", "AWS_DEFAULT_PROFILE") }

// explainLoad words a failure to load the SDK's configuration.
func (c Connection) explainLoad(err error) error {
	missing, ok := errors.AsType[config.SharedConfigProfileNotExistError](err)
	if !ok {
		return fmt.Errorf("load the AWS configuration: %w", err)
	}
	namedIn := "source_profile"
	for _, variable := range []string{"AWS_DEFAULT_PROFILE", "AWS_PROFILE"} {
		if setting("", variable) == missing.Profile {
			namedIn = variable
		}
	}
	if setting(c.Profile) == missing.Profile {
		namedIn = "the profile option"
	}
	return fmt.Errorf("there is no AWS profile %q: correct %s, or create the profile with `aws configure --profile %[1]q`", missing.Profile, namedIn)
}

// identity chooses who the module acts as. An option beats the environment,
// and within the environment keys beat a profile.
func (c Connection) identity(ctx context.Context) ([]loadOption, error) {
	chosen := keys{
		source: "the options access_key and secret_key",
		id:     setting(c.AccessKey),
		secret: setting(c.SecretKey),
		token:  setting(c.SessionToken),
	}
	profile := profileName(c.Profile)
	profileGiven := setting(c.Profile) != ""
	switch {
	case chosen.token != "" && !chosen.given():
		return nil, errors.New("session_token needs the options access_key and secret_key: a token is never paired with keys from elsewhere")
	case chosen.given() && profileGiven:
		return nil, errors.New("passing both a profile and access keys is not supported: give either profile or access_key and secret_key")
	case !chosen.given() && !profileGiven:
		chosen = environmentKeys()
		if chosen.given() && profile != "" {
			ansiblemod.Warnf(ctx, "The environment holds both the profile %q and access keys; the keys are used.", profile)
		}
	}
	options := []loadOption{config.WithSharedConfigProfile(profile)}
	if !chosen.given() {
		return options, nil
	}
	ansiblemod.Conceal(ctx, chosen.id, chosen.secret, chosen.token)
	if chosen.id == "" || chosen.secret == "" {
		return nil, fmt.Errorf("only one of %s is set: a key is never paired with a secret from elsewhere", chosen.source)
	}
	return append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(chosen.id, chosen.secret, chosen.token))), nil
}

func environmentKeys() keys {
	current := keys{
		source: "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
		id:     setting("", "AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"),
		secret: setting("", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"),
		token:  setting("", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"),
	}
	if current.given() {
		return current
	}
	return keys{
		source: "EC2_ACCESS_KEY and EC2_SECRET_KEY",
		id:     setting("", "EC2_ACCESS_KEY"),
		secret: setting("", "EC2_SECRET_KEY"),
		token:  setting("", "EC2_SECURITY_TOKEN"),
	}
}

// withBotoFile puts boto's own configuration file ahead of a container or
// instance role, as boto3 does, so that such a host keeps its identity.
func withBotoFile(ctx context.Context, provider aws.CredentialsProvider) aws.CredentialsProvider {
	if !aws.IsCredentialsProvider(provider, (*ec2rolecreds.Provider)(nil)) && !aws.IsCredentialsProvider(provider, (*endpointcreds.Provider)(nil)) {
		return provider
	}
	files := []string{"/etc/boto.cfg", filepath.Join(os.Getenv("HOME"), ".boto")}
	if file := setting("", "BOTO_CONFIG"); file != "" {
		files = []string{file}
	}
	section, err := config.LoadSharedConfigProfile(ctx, "Credentials", func(o *config.LoadSharedConfigOptions) {
		o.ConfigFiles = []string{}
		o.CredentialsFiles = files
	})
	if err != nil || !section.Credentials.HasKeys() {
		return provider
	}
	return credentials.StaticCredentialsProvider{Value: section.Credentials}
}

package ec2cluster

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/ansiblego/ansible-go-aws/internal/cluster"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestASiblingsFailureIsAResult(t *testing.T) {
	for _, name := range []string{"ec2_asg", "ec2_lc", "iam_policy", "iam_role"} {
		result, err := siblings(aws.Config{})(t.Context(), name, cluster.Args{})
		if err != nil || !result.Get("failed").Bool() || !strings.Contains(result.Get("msg").Str, "missing required") {
			t.Errorf("%s: got %s and the error %v", name, result, err)
		}
	}
}

func TestCredentialsThatOnlyASiblingFetchedAreMasked(t *testing.T) {
	cfg := aws.Config{Credentials: credentials.NewStaticCredentialsProvider("renewed-id", "renewed-secret", "renewed/token")}
	module := ansiblemod.Module[struct{}, struct{}]{
		Name: "outer",
		Read: func(task context.Context, _ struct{}) (*struct{}, error) {
			renewed, err := concealingCredentials(task, cfg).Credentials.Retrieve(t.Context())
			return nil, errors.Join(err, errors.New("AWS refused "+renewed.SessionToken))
		},
	}
	result := ansiblemodtest.Fails(t, module, ansiblemodtest.Args{}, "AWS refused")
	if strings.Contains(result.Raw, "renewed/token") {
		t.Errorf("the token shows in %s", result)
	}
}

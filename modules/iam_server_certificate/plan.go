package iamservercertificate

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (k *keeper) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	switch {
	case want == nil && have == nil:
		return nil
	case want == nil:
		// IAM goes on refusing for a while after the last balancer has let go.
		iamx.AddRemoval(steps, func(ctx context.Context) error {
			_, err := k.client.DeleteServerCertificate(ctx, &iam.DeleteServerCertificateInput{ServerCertificateName: &have.name})
			return err
		}, "delete server certificate %s", have.name)
		return nil
	case have == nil:
		return k.planUpload(ctx, steps, want)
	}
	k.refuseMissingFile(ctx, steps)
	return k.planMove(ctx, steps, have, want)
}

func (k *keeper) refuseMissingFile(ctx context.Context, steps *resource.Steps) {
	if k.missingFile != nil {
		steps.Append(resource.Require(ctx, k.missingFile, nil))
	}
}

func (k *keeper) planUpload(ctx context.Context, steps *resource.Steps, want *state) error {
	key, err := loadKey(k.options.Key)
	if err := k.unlessMissing(err); err != nil {
		return err
	}
	k.refuseMissingFile(ctx, steps)
	if !k.options.DuplicateOK {
		if err := k.refuseDuplicate(ctx, want.body); err != nil {
			return err
		}
	}
	input := &iam.UploadServerCertificateInput{
		ServerCertificateName: &want.name,
		Path:                  &want.path,
		CertificateBody:       want.body.text(),
		CertificateChain:      want.chain.text(),
		PrivateKey:            &key,
	}
	steps.Add(func(ctx context.Context) error {
		out, err := k.client.UploadServerCertificate(ctx, input)
		if awsx.IsCode(err, iamx.Exists) {
			// Another run was quicker, or our first reply was lost. Only a comparison tells whose certificate it is.
			return ansiblemod.PlanAgain(err)
		}
		if err != nil {
			// IAM may quote the key. Only a failure masks its lines, because some can be in the certificate too.
			ansiblemod.Conceal(ctx, strings.Split(key, "\n")...)
			return err
		}
		want.stored = &types.ServerCertificate{
			ServerCertificateMetadata: out.ServerCertificateMetadata,
			CertificateBody:           input.CertificateBody,
			CertificateChain:          input.CertificateChain,
		}
		return nil
	}, "upload server certificate %s", want.name)
	return nil
}

func (k *keeper) refuseDuplicate(ctx context.Context, body certificates) error {
	pages := iam.NewListServerCertificatesPaginator(k.client, &iam.ListServerCertificatesInput{MaxItems: iamx.PageSize()})
	listed, err := awsx.All(ctx, pages, func(page *iam.ListServerCertificatesOutput) []types.ServerCertificateMetadata {
		return page.ServerCertificateMetadataList
	})
	if err != nil {
		return fmt.Errorf("list the server certificates: %w", err)
	}
	others, err := awsx.Map(ctx, listed, func(ctx context.Context, item types.ServerCertificateMetadata) (*state, error) {
		return k.read(ctx, aws.ToString(item.ServerCertificateName))
	})
	if err != nil {
		return err
	}
	for _, other := range others {
		if other != nil && other.body.sameLeaf(body) && !strings.EqualFold(other.name, k.options.Name) {
			return fmt.Errorf("IAM already has this certificate as %s; to upload it again, set dup_ok=true", other.name)
		}
	}
	return nil
}

func (k *keeper) planMove(ctx context.Context, steps *resource.Steps, have, want *state) error {
	input := &iam.UpdateServerCertificateInput{ServerCertificateName: &have.name}
	if want.name != have.name {
		input.NewServerCertificateName = &want.name
	}
	if want.path != have.path {
		input.NewPath = &want.path
	}
	if input.NewServerCertificateName == nil && input.NewPath == nil {
		return nil
	}
	if !strings.EqualFold(want.name, have.name) {
		other, err := k.read(ctx, want.name)
		if err != nil {
			return err
		}
		if other != nil {
			return fmt.Errorf("%s cannot be renamed, since a server certificate %s already exists", have.name, other.name)
		}
	}
	steps.Add(func(ctx context.Context) error {
		_, err := k.client.UpdateServerCertificate(ctx, input)
		return awsx.PlanAgainOn(err, iamx.NotFound)
	}, "move server certificate %s to %s%s", have.name, want.path, want.name)
	return nil
}

package iamservercertificate

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// plannedCertificates are those that check mode carries to later tasks, by their names in lower case. They hold no key.
const plannedCertificates preview.Kind[*types.ServerCertificate] = "iam-server-certificate"

func subject(name string) preview.Subject { return plannedCertificates.Named(strings.ToLower(name)) }

func (k *keeper) Subjects(*state) []preview.Subject {
	subjects := []preview.Subject{subject(k.options.Name)}
	if k.options.NewName != "" && !k.options.absent() {
		subjects = append(subjects, subject(k.options.NewName))
	}
	return subjects
}

func (k *keeper) Pretend(ctx context.Context, have, want *state) error {
	if have == nil {
		want.stored = &types.ServerCertificate{
			ServerCertificateMetadata: &types.ServerCertificateMetadata{Arn: plannedCertificates.Placeholder(want.name)},
			CertificateBody:           want.body.text(),
			CertificateChain:          want.chain.text(),
		}
	} else if have.name != want.name {
		preview.Delete(ctx, subject(have.name))
	}
	metadata := *want.stored.ServerCertificateMetadata
	metadata.ServerCertificateName = &want.name
	metadata.Path = &want.path
	kept := *want.stored
	kept.ServerCertificateMetadata = &metadata
	if have == nil {
		want.stored = &kept
	}
	preview.Keep(ctx, subject(want.name), &kept)
	return nil
}

package iamservercertificate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// state is a certificate as it is or should be.
type state struct {
	name, path  string
	body, chain certificates
	// stored is nil until the certificate is uploaded.
	stored *types.ServerCertificate
}

// read returns nil when there is no such certificate.
func (k *keeper) read(ctx context.Context, name string) (*state, error) {
	stored, known := plannedCertificates.Lookup(ctx, subject(name).Name)
	if !known {
		out, err := k.client.GetServerCertificate(ctx, &iam.GetServerCertificateInput{ServerCertificateName: &name})
		if iamx.IsNotFound(err) {
			return nil, nil
		}
		if err != nil {
			return nil, fmt.Errorf("read server certificate %s: %w", name, err)
		}
		stored = out.ServerCertificate
	}
	if stored == nil {
		return nil, nil
	}
	return &state{
		name:   aws.ToString(stored.ServerCertificateMetadata.ServerCertificateName),
		path:   cmp.Or(aws.ToString(stored.ServerCertificateMetadata.Path), "/"),
		body:   certificatesIn(decode(aws.ToString(stored.CertificateBody))),
		chain:  certificatesIn(decode(aws.ToString(stored.CertificateChain))),
		stored: stored,
	}, nil
}

// Find also looks under new_name, where an earlier run has left the certificate.
func (k *keeper) Find(ctx context.Context) (*state, error) {
	found, err := k.read(ctx, k.options.Name)
	if found != nil || err != nil || k.options.NewName == "" || k.options.absent() {
		return found, err
	}
	return k.read(ctx, k.options.NewName)
}

func (k *keeper) Want(ctx context.Context, have *state) (*state, error) {
	p := k.options
	if p.absent() {
		return nil, nil
	}
	body, badBody := loadCertificates("cert", p.Certificate)
	chain, badChain := loadCertificates("cert_chain", p.Chain)
	if err := cmp.Or(k.unlessMissing(badBody), k.unlessMissing(badChain)); err != nil {
		return nil, err
	}
	if have == nil {
		switch {
		case p.NewName != "" || p.NewPath != "":
			return nil, fmt.Errorf("there is no server certificate %s to rename or move", p.Name)
		case p.Certificate == "" || p.Key == "":
			return nil, fmt.Errorf("there is no server certificate %s, and uploading one needs cert and key", p.Name)
		}
		return &state{name: p.Name, path: p.Path, body: body, chain: chain}, nil
	}
	if body != nil && !body.sameLeaf(have.body) {
		return nil, fmt.Errorf("the name %s belongs to a different certificate, and IAM cannot replace one: upload this one under a new name", p.Name)
	}
	if chain != nil && !chain.equal(have.chain) {
		ansiblemod.Warnf(ctx, "The certificate %s keeps its chain, which differs from cert_chain: IAM cannot change it.", p.Name)
	}
	want := *have
	want.name = cmp.Or(p.NewName, have.name)
	want.path = cmp.Or(p.NewPath, have.path)
	return &want, nil
}

// unlessMissing returns err, or notes it for later if it is about a file that does not exist.
func (k *keeper) unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		k.missingFile = cmp.Or(k.missingFile, err)
		return nil
	}
	return err
}

func (*keeper) Pending(_, want, now *state) string {
	switch {
	case want == nil && now != nil:
		return "IAM still shows the certificate"
	case want == nil:
		return ""
	case now == nil || now.name != want.name || now.path != want.path:
		return "IAM does not show the certificate under its name and path"
	}
	return ""
}

package iamservercertificate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
)

type result struct {
	Certificate *types.ServerCertificate `json:"server_certificate" doc:"The certificate as IAM gives it. It is null after state=absent. When check mode would upload it, its ARN is a placeholder."`

	Name       string     `json:"name,omitempty" returned:"when the certificate exists" doc:"Name of the certificate."`
	ARN        string     `json:"arn,omitempty" returned:"when the certificate exists" doc:"Its ARN, which listeners take."`
	Path       string     `json:"cert_path,omitempty" returned:"when the certificate exists" doc:"Its path in IAM."`
	Body       string     `json:"cert_body,omitempty" returned:"when the certificate exists" doc:"The certificate, in PEM format."`
	Chain      string     `json:"chain_cert_body,omitempty" returned:"when it has a chain" doc:"The chain, in PEM format."`
	Uploaded   *time.Time `json:"upload_date,omitempty" returned:"when the certificate exists" doc:"When it was uploaded."`
	Expiration *time.Time `json:"expiration_date,omitempty" returned:"when the certificate exists" doc:"When it expires."`

	OriginalName string `json:"original_name,omitempty" returned:"after a rename" doc:"The name before."`
	NewName      string `json:"new_name,omitempty" returned:"after a rename" doc:"The name after."`
	OriginalPath string `json:"original_path,omitempty" returned:"after a move" doc:"The path before."`
	NewPath      string `json:"new_path,omitempty" returned:"after a move" doc:"The path after."`
	Deleted      string `json:"deleted_cert,omitempty" returned:"after a deletion" doc:"Name of the deleted certificate."`
	Message      string `json:"msg,omitempty" returned:"when there was nothing to do" doc:"Why nothing was done."`
}

func (k *keeper) Result(_ context.Context, before, after *state) (*result, error) {
	switch {
	case before == nil && after == nil:
		return &result{Message: "There is no server certificate " + k.options.Name}, nil
	case after == nil:
		return &result{Deleted: k.options.Name}, nil
	case after.stored == nil:
		return &result{}, nil
	}
	metadata := after.stored.ServerCertificateMetadata
	// An ARN ends with the path and the name, which check mode may be about to change.
	account, _, _ := strings.Cut(aws.ToString(metadata.Arn), "/")
	r := &result{
		Certificate: after.stored,
		Name:        after.name,
		ARN:         account + after.path + after.name,
		Path:        after.path,
		Body:        aws.ToString(after.stored.CertificateBody),
		Chain:       aws.ToString(after.stored.CertificateChain),
		Uploaded:    metadata.UploadDate,
		Expiration:  metadata.Expiration,
	}
	if before == nil {
		return r, nil
	}
	if before.name != after.name {
		r.OriginalName = before.name
		r.NewName = after.name
	}
	if before.path != after.path {
		r.OriginalPath = before.path
		r.NewPath = after.path
	}
	if r.NewName == "" && r.NewPath == "" {
		r.Message = "The server certificate " + after.name + " is already there"
	}
	return r, nil
}

// side is one side of the diff.
type side struct {
	Name        string `json:"name"`
	Path        string `json:"path"`
	Fingerprint string `json:"sha256,omitempty"`
}

func (*keeper) View(s *state) any {
	view := side{Name: s.name, Path: s.path}
	if len(s.body) > 0 {
		view.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(s.body[0]))
	}
	return view
}

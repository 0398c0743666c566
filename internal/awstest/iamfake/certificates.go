package iamfake

import (
	"cmp"
	"crypto/tls"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Certificate is a stored server certificate. Its private key is not kept.
type Certificate struct {
	types.ServerCertificate
	// InUseUntil is when IAM stops counting it as a balancer's, and lets it be deleted.
	InUseUntil time.Time
}

func (s State) certificate(name *string) (*Certificate, error) {
	return find(s.Certificates, "Server Certificate", name)
}

func (s State) checkCertificateName(name *string) error {
	if s.Certificates[key(name)] != nil {
		return awstest.Refusal("EntityAlreadyExists", "The Server Certificate with name %s already exists.", *name)
	}
	return checkName(name, 128)
}

// UploadServerCertificate checks the key. Users report that it drops carriage returns, and splits a chain off the body.
func (s *Service) UploadServerCertificate(in *iam.UploadServerCertificateInput) (*iam.UploadServerCertificateOutput, error) {
	if err := s.State.checkCertificateName(in.ServerCertificateName); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair([]byte(*in.CertificateBody), []byte(*in.PrivateKey))
	if err != nil && strings.Contains(err.Error(), "does not match") {
		return nil, awstest.Refusal("KeyPairMismatch", "The private key did not match the public key provided.")
	}
	if err != nil || strings.Contains(*in.CertificateBody, "PRIVATE KEY") {
		return nil, awstest.Refusal("MalformedCertificate", "Unable to parse certificate. Please ensure the certificate is in PEM format.")
	}
	const end = "-----END CERTIFICATE-----"
	body, chain, _ := strings.Cut(strings.ReplaceAll(*in.CertificateBody+aws.ToString(in.CertificateChain), "\r", ""), end)
	stored := &Certificate{ServerCertificate: types.ServerCertificate{
		CertificateBody: new(body + end),
		ServerCertificateMetadata: &types.ServerCertificateMetadata{
			ServerCertificateId: s.nextID("ASCA"),
			UploadDate:          new(time.Now().UTC()),
			Expiration:          &pair.Leaf.NotAfter,
		},
	}}
	if chain = strings.TrimSpace(chain); chain != "" {
		stored.CertificateChain = &chain
	}
	s.State.place(stored, cmp.Or(aws.ToString(in.Path), "/"), *in.ServerCertificateName)
	return &iam.UploadServerCertificateOutput{ServerCertificateMetadata: new(*stored.ServerCertificateMetadata)}, nil
}

func (s State) place(stored *Certificate, path, name string) {
	metadata := stored.ServerCertificateMetadata
	metadata.ServerCertificateName = &name
	metadata.Path = &path
	metadata.Arn = arnOf("server-certificate", path, name)
	s.Certificates[key(&name)] = stored
}

func (s *Service) GetServerCertificate(in *iam.GetServerCertificateInput) (*iam.GetServerCertificateOutput, error) {
	stored, err := s.visible().certificate(in.ServerCertificateName)
	if err != nil {
		return nil, err
	}
	return &iam.GetServerCertificateOutput{ServerCertificate: awstest.Copy[*types.ServerCertificate](stored.ServerCertificate)}, nil
}

func (s *Service) ListServerCertificates(in *iam.ListServerCertificatesInput) (*iam.ListServerCertificatesOutput, error) {
	var all []types.ServerCertificateMetadata
	for _, stored := range inOrder(s.visible().Certificates) {
		all = append(all, *stored.ServerCertificateMetadata)
	}
	page, marker, err := cutPage(s, all, in.Marker, in.MaxItems)
	return &iam.ListServerCertificatesOutput{ServerCertificateMetadataList: page, Marker: marker, IsTruncated: marker != nil}, err
}

func (s *Service) UpdateServerCertificate(in *iam.UpdateServerCertificateInput) (*iam.UpdateServerCertificateOutput, error) {
	stored, err := s.State.certificate(in.ServerCertificateName)
	if err != nil {
		return nil, err
	}
	metadata := stored.ServerCertificateMetadata
	name := cmp.Or(in.NewServerCertificateName, metadata.ServerCertificateName)
	if err := s.State.checkCertificateName(name); err != nil && key(name) != key(in.ServerCertificateName) {
		return nil, err
	}
	delete(s.State.Certificates, key(in.ServerCertificateName))
	s.State.place(stored, *cmp.Or(in.NewPath, metadata.Path), *name)
	return &iam.UpdateServerCertificateOutput{}, nil
}

func (s *Service) DeleteServerCertificate(in *iam.DeleteServerCertificateInput) (*iam.DeleteServerCertificateOutput, error) {
	stored, err := s.State.certificate(in.ServerCertificateName)
	if err != nil {
		return nil, err
	}
	if time.Now().Before(stored.InUseUntil) {
		return nil, awstest.Refusal("DeleteConflict", "The certificate is currently in use by a load balancer.")
	}
	delete(s.State.Certificates, key(in.ServerCertificateName))
	return &iam.DeleteServerCertificateOutput{}, nil
}

// Package iamservercertificate manages a TLS certificate that IAM stores for load balancers.
package iamservercertificate

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	State       string `arg:"state,required" choices:"present,absent" doc:"Whether the certificate should exist."`
	Name        string `arg:"name,required" doc:"Name of the certificate."`
	Certificate string `arg:"cert,omitempty" doc:"The certificate, as PEM text or the path of a file on the target host. It cannot be changed later."`
	Key         string `arg:"key,no_log,omitempty" doc:"The unencrypted private key, as PEM text or a path. Only an upload reads it."`
	Chain       string `arg:"cert_chain,omitempty" doc:"The certificates of the issuers, as PEM text or a path."`
	NewName     string `arg:"new_name,omitempty" doc:"Name to give an existing certificate. This changes its ARN."`
	Path        string `arg:"path,omitempty" default:"/" doc:"IAM path of a new certificate, which starts and ends with /."`
	NewPath     string `arg:"new_path,omitempty" doc:"IAM path to move an existing certificate to. This changes its ARN."`
	DuplicateOK bool   `arg:"dup_ok" default:"true" doc:"Whether to upload a certificate that IAM already has under another name."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "iam_server_certificate",
	Aliases:  []string{"iam_cert"},
	Replaces: awsx.Collections,
	Summary:  "Manage a server certificate in IAM",
	Description: []string{
		"Uploads, renames, moves or deletes a TLS certificate for load balancers. Its private key is never returned.",
		"IAM cannot change a certificate's content. To renew one, upload it under a new name, point the balancers at that, and delete the old one.",
	},
	Examples: `
- name: Upload a certificate
  iam_server_certificate:
    state: present
    name: shop-2027
    cert: /etc/pki/shop.crt
    key: /etc/pki/shop.key
    cert_chain: /etc/pki/issuers.crt
  register: certificate

- name: Delete the one before it
  iam_server_certificate:
    state: absent
    name: shop-2026
`,
	Permissions: []string{"iam:GetServerCertificate"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", AnyOf: []string{"cert"}, Actions: []string{"iam:UploadServerCertificate"}},
		{If: "state=present", AnyOf: []string{"dup_ok=false"}, Actions: []string{"iam:ListServerCertificates"}},
		{If: "state=present", AnyOf: []string{"new_name", "new_path"}, Actions: []string{"iam:UpdateServerCertificate"}},
		{If: "state=absent", Actions: []string{"iam:DeleteServerCertificate"}},
	},
	Rules: ansiblemod.Rules{MutuallyExclusive: [][]string{
		{"new_name", "cert"}, {"new_name", "key"}, {"new_name", "cert_chain"},
		{"new_path", "cert"}, {"new_path", "key"}, {"new_path", "cert_chain"},
	}},
	Validate: validate,
	Plan:     plan,
}

// keeper is the resource.Resource for one task's certificate.
type keeper struct {
	options params
	client  *iam.Client
	// missingFile is the error for a file that an earlier task in check mode may only have pretended to write.
	missingFile error
}

func (p params) absent() bool { return p.State == "absent" }

func (p params) check() error {
	badName := iamx.CheckName("name", p.Name, 128)
	if p.absent() {
		return badName
	}
	var badNewName error
	if p.NewName != "" {
		badNewName = iamx.CheckName("new_name", p.NewName, 128)
	}
	return errors.Join(badName, badNewName, iamx.CheckPath("path", p.Path), iamx.CheckPath("new_path", p.NewPath))
}

func validate(_ context.Context, p *params) error {
	p.Name = strings.TrimSpace(p.Name)
	return p.check()
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	client, err := iamx.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, &keeper{options: p, client: client})
}

// Package ec2key manages an EC2 key pair.
package ec2key

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name string `arg:"name,required" doc:"Name of the key pair."`
	// Material is hidden because a private key may be given by mistake.
	Material    string            `arg:"key_material,hidden,omitempty" doc:"Public key to import, RSA or ED25519. Without it, AWS generates the pair."`
	Force       *bool             `arg:"force" doc:"Whether to replace a pair that differs. When omitted, another key_material replaces it, and another key_type only warns."`
	State       string            `arg:"state" default:"present" choices:"present,absent" doc:"Whether the key pair should exist."`
	Tags        map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the key pair. Left alone when omitted."`
	PurgeTags   bool              `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that a given tags does not list."`
	Type        string            `arg:"key_type,omitempty" choices:"rsa,ed25519" doc:"Type of the pair that AWS generates. It is rsa when omitted."`
	File        *ansiblemod.Path  `arg:"file_name" doc:"File on the target host that gets a generated private key, with mode 0600, in place of the result. What it held is kept beside it."`
	Wait        bool              `arg:"wait" doc:"Accepted for old playbooks, with no effect."`
	WaitTimeout int32             `arg:"wait_timeout,omitempty" doc:"Accepted for old playbooks, with no effect."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_key",
	Replaces: awsx.Collections,
	Summary:  "Manage an EC2 key pair",
	Description: []string{
		"Imports a public key, has AWS generate a pair, or deletes one.",
		"A generated private key appears once: in file_name, or else in key.private_key. Set no_log on a task that has no file_name.",
	},
	Notes: []string{
		"AWS cannot change a pair in place, so a replacement deletes it first. If the new key is refused, the old public key is put back.",
		"A generated pair has the tag " + undeliveredTag + " until its private key has arrived, so that a run can replace one whose key was lost.",
	},
	Examples: `
- name: Import a public key
  ec2_key:
    name: operator
    key_material: "{{ lookup('file', '~/.ssh/id_ed25519.pub') }}"

- name: Have AWS generate a pair
  ec2_key:
    name: deploy
    key_type: ed25519
    file_name: ~/.ssh/deploy.pem
`,
	Permissions: []string{"ec2:DeleteKeyPair", "ec2:DescribeKeyPairs"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"ec2:CreateKeyPair", "ec2:CreateTags", "ec2:DeleteTags", "ec2:ImportKeyPair"}},
	},
	Rules: ansiblemod.Rules{MutuallyExclusive: [][]string{{"key_material", "key_type"}}},
	Plan:  plan,
}

// keeper is the resource.Resource for one task's key pair.
type keeper struct {
	options params
	client  *ec2.Client
	// given is the task's public key, or nil if AWS is to generate the pair.
	given *publicKey
}

func (p params) absent() bool { return p.State == "absent" }

func (p params) check(ctx context.Context) error {
	notASCII := func(r rune) bool { return r > unicode.MaxASCII }
	switch {
	case strings.TrimSpace(p.Name) == "" || len(p.Name) > 255 || strings.ContainsFunc(p.Name, notASCII):
		return fmt.Errorf("name must be 1 to 255 ASCII characters, but is %q", p.Name)
	case p.absent():
		return nil
	case ansiblemod.WrittenEmpty(ctx, "file_name") && strings.TrimSpace(p.Material) == "":
		return errors.New("file_name is empty: give a path, or omit it to get the private key in the result")
	}
	return resource.CheckTags("tags", p.Tags)
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	err := p.check(ctx)
	if err != nil {
		return nil, err
	}
	k := keeper{options: p}
	if strings.TrimSpace(p.Material) != "" && !p.absent() {
		k.given, err = parsePublicKey(p.Material)
		if err != nil {
			return nil, fmt.Errorf("key_material: %w", err)
		}
	}
	k.client, err = ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, k)
}

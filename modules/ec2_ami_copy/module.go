// Package ec2amicopy is the Ansible module that copies a machine image.
package ec2amicopy

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	SourceRegion  string            `arg:"source_region,required" doc:"The region of the image to copy. It may be the same as region."`
	SourceImageID string            `arg:"source_image_id,required" doc:"The image to copy."`
	Name          string            `arg:"name" default:"default" doc:"The copy's name."`
	Description   string            `arg:"description" default:"" doc:"The copy's description."`
	Encrypted     bool              `arg:"encrypted" default:"false" doc:"Whether to encrypt the copy's snapshots. The copy of an encrypted image is always encrypted."`
	KMSKeyID      *string           `arg:"kms_key_id,omitempty" doc:"The key to encrypt with, in the copy's region. It needs encrypted. Without it, the account's default key for EBS is used."`
	Tags          map[string]string `arg:"tags" aliases:"resource_tags" doc:"The copy's tags. The source's are not copied."`
	TagEquality   bool              `arg:"tag_equality" default:"false" doc:"Whether an available or pending image of the account that has all of tags counts as the copy. The source does not, nor does an unencrypted image if encrypted is true."`
	Wait          bool              `arg:"wait" default:"false" doc:"Whether to wait until the copy is available."`
	WaitTimeout   int               `arg:"wait_timeout" default:"600" min:"0" doc:"How many seconds to wait."`
}

type result struct {
	// Image is the one that tag_equality found.
	*types.Image
	ImageID          string         `json:"image_id" doc:"The copy's id. In check mode, that of a new copy is a placeholder. An image that tag_equality finds comes with all its other fields."`
	ResponseMetadata map[string]any `json:"response_metadata,omitempty" returned:"for a new copy" doc:"The request id, status and headers of AWS's reply."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_ami_copy",
	Replaces: awsx.Collections,
	Summary:  "Copy a machine image",
	Description: []string{
		"Copies an image into region, to use it there or to encrypt it.",
		"Each run makes a new copy, unless tag_equality finds an earlier one. A lost reply from AWS does not make a second copy.",
	},
	Notes: []string{"For tag_equality, give a tag that differs for each source, such as its id. Otherwise the copy of an older source is returned, with a warning."},
	Examples: `
- name: Keep an encrypted copy in Ireland
  community.aws.ec2_ami_copy:
    source_region: us-east-1
    source_image_id: ami-0123456789abcdef0
    region: eu-west-1
    name: web-1.4
    encrypted: true
    tags:
      source: ami-0123456789abcdef0
    tag_equality: true
    wait: true
  register: copy
`,
	Permissions: []string{"ec2:CopyImage", "ec2:DescribeImages"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "tags", Actions: []string{"ec2:CreateTags"}},
		{If: "kms_key_id", Actions: []string{
			"kms:CreateGrant",
			"kms:Decrypt",
			"kms:DescribeKey",
			"kms:GenerateDataKeyWithoutPlaintext",
			"kms:ReEncryptFrom",
			"kms:ReEncryptTo",
		}},
	},
	Validate: validate,
	Plan:     plan,
}

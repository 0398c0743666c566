// Package ec2lc is the Ansible module that manages Auto Scaling launch configurations.
package ec2lc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	kindAuto          = "auto"
	kindConfiguration = "launch_configuration"
	kindTemplate      = "launch_template"
)

type params struct {
	awsx.Connection
	Name  string `arg:"name,required" doc:"Name of the launch configuration, of up to 255 characters."`
	State string `arg:"state" default:"present" choices:"present,absent" doc:"Whether it should exist. Deleting is refused while a group uses it."`
	Kind  string `arg:"kind" choices:"auto,launch_configuration,launch_template" doc:"What to create; when omitted, the environment variable ANSIBLEGO_LC_KIND, or else auto."`

	ImageID             string           `arg:"image_id" doc:"The AMI. Needed to create, unless instance_id is given."`
	InstanceType        string           `arg:"instance_type" doc:"The instance type. Needed to create, unless instance_id is given."`
	InstanceID          string           `arg:"instance_id" doc:"An instance from which to take the settings that are not given, except its volumes."`
	KeyName             string           `arg:"key_name" doc:"The SSH key pair."`
	SecurityGroups      []string         `arg:"security_groups" default:"" doc:"Security groups, by id or name. Names that several VPCs have need vpc_id."`
	VpcID               string           `arg:"vpc_id" doc:"The VPC in which to look up the names in security_groups."`
	UserData            string           `arg:"user_data,hidden" doc:"User data as plain text, of up to 16 KiB. It never appears in the output."`
	UserDataPath        ansiblemod.Path  `arg:"user_data_path" doc:"A file on the target host that holds the user data. It may be binary, such as gzip."`
	InstanceProfileName string           `arg:"instance_profile_name" doc:"Name or ARN of the IAM instance profile. One that AWS does not see yet is waited for, up to two minutes."`
	Volumes             []map[string]any `arg:"volumes" doc:"Block devices. The notes list the keys of an item."`
	MetadataOptions     *metadataOptions `arg:"metadata_options" doc:"Settings of the instance metadata service."`
	SpotPrice           *float64         `arg:"spot_price" doc:"Launch Spot instances, at up to this price an hour."`
	EbsOptimized        bool             `arg:"ebs_optimized" default:"false" doc:"Whether instances are EBS-optimized."`
	InstanceMonitoring  bool             `arg:"instance_monitoring" default:"false" doc:"Whether instances have detailed monitoring."`
	AssignPublicIP      *bool            `arg:"assign_public_ip" doc:"Whether instances get a public address. The subnet decides when omitted."`
	PlacementTenancy    string           `arg:"placement_tenancy" choices:"default,dedicated" doc:"Tenancy of the instances."`
	KernelID            string           `arg:"kernel_id" doc:"The kernel image."`
	RamdiskID           string           `arg:"ramdisk_id" doc:"The RAM disk image."`

	ClassicLinkVpcID             string   `arg:"classic_link_vpc_id" doc:"The VPC for ClassicLink, which AWS has retired. A launch template leaves it out."`
	ClassicLinkVpcSecurityGroups []string `arg:"classic_link_vpc_security_groups" doc:"Security group ids for ClassicLink."`
	AssociatePublicIPAddress     *bool    `arg:"associate_public_ip_address" doc:"Has no effect, and never had one. Use assign_public_ip."`
}

type metadataOptions struct {
	HTTPTokens   string `arg:"http_tokens" choices:"optional,required" doc:"required allows IMDSv2 only."`
	HTTPEndpoint string `arg:"http_endpoint" choices:"enabled,disabled" doc:"Whether instances can reach the service."`
	HopLimit     *int32 `arg:"http_put_response_hop_limit" min:"1" max:"64" doc:"How many network hops a token may travel. Containers on a bridge network need 2."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_lc",
	Aliases:  []string{"autoscaling_launch_config"},
	Replaces: awsx.Collections,
	Summary:  "Create or delete Auto Scaling launch configurations",
	Description: []string{
		"A launch configuration cannot be changed. When one of this name exists, the task is unchanged, returns what is stored, and warns with the names of the options that differ.",
		"When AWS refuses launch configurations for the account or the instance type, an equivalent launch template is created instead. ec2_lc, ec2_lc_facts, ec2_asg and ec2_asg_facts treat it as the launch configuration of this name.",
	},
	Notes: []string{
		"kind=auto makes a launch template only when AWS refuses a launch configuration. " +
			"kind=launch_template makes one even beside a launch configuration of this name, and groups then use the template.",
		"Each item of volumes has a device_name, and one of volume_size (GiB; 0 drops the item), snapshot, ephemeral or no_device. " +
			"An EBS volume may also have volume_type (once device_type), iops, throughput, encrypted and delete_on_termination.",
	},
	Examples: `- name: Create a launch configuration that requires IMDSv2
  ec2_lc:
    name: web-2
    image_id: ami-0123456789abcdef0
    instance_type: m7a.large
    security_groups: [web]
    vpc_id: vpc-0123456789abcdef0
    instance_profile_name: web
    user_data: "{{ lookup('template', 'user_data.j2') }}"
    metadata_options:
      http_tokens: required
    volumes:
      - device_name: /dev/xvda
        volume_size: 40
        volume_type: gp3
        encrypted: true

- name: Delete its predecessor
  ec2_lc:
    name: web-1
    state: absent
`,
	Permissions: []string{
		"autoscaling:DescribeAutoScalingGroups",
		"autoscaling:DescribeLaunchConfigurations",
		"ec2:DescribeLaunchTemplateVersions",
		"ec2:DescribeLaunchTemplates",
	},
	PermissionsIf: []ansiblemod.Permission{
		// AWS checks a new launch configuration with the caller's right to describe what it names.
		{If: "state=present", Actions: []string{
			"autoscaling:CreateLaunchConfiguration",
			"ec2:CreateLaunchTemplate",
			"ec2:CreateTags",
			"ec2:DescribeImages",
			"ec2:DescribeInstanceAttribute",
			"ec2:DescribeInstanceTypes",
			"ec2:DescribeInstances",
			"ec2:DescribeKeyPairs",
			"ec2:DescribeSecurityGroups",
			"ec2:DescribeSpotInstanceRequests",
			"ec2:DescribeVpcClassicLink",
		}},
		{If: "state=present", AnyOf: []string{"instance_profile_name", "instance_id"}, Actions: []string{"iam:PassRole"}},
		{If: "state=absent", Actions: []string{"autoscaling:DeleteLaunchConfiguration", "ec2:DeleteLaunchTemplate"}},
	},
	Rules:          ansiblemod.Rules{MutuallyExclusive: [][]string{{"user_data", "user_data_path"}}},
	ForgivingLists: true,
	Lint:           lint,
	Plan:           awsx.Connected(plan),
}

// keeper is the resource.Resource for one task's launch configuration.
type keeper struct {
	options params
	cfg     aws.Config
	// request is what the options describe, short of the security groups. It is empty with state=absent.
	request astypes.LaunchConfiguration
	// securityGroups looks them up on its first call, and then repeats its answer.
	securityGroups func() (securityGroups, error)
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	if strings.TrimSpace(p.Name) == "" {
		return nil, errors.New("name is empty")
	}
	if length := utf8.RuneCountInString(p.Name); length > 255 {
		return nil, fmt.Errorf("name has %d characters, and AWS allows 255", length)
	}
	// Read here, since an env tag would refuse an empty variable.
	p.Kind = cmp.Or(p.Kind, strings.TrimSpace(os.Getenv("ANSIBLEGO_LC_KIND")), kindAuto)
	kinds := []string{kindAuto, kindConfiguration, kindTemplate}
	if !slices.Contains(kinds, p.Kind) {
		return nil, fmt.Errorf("ANSIBLEGO_LC_KIND must be one of: %s, got: %s", strings.Join(kinds, ", "), p.Kind)
	}
	k := keeper{options: p, cfg: cfg}
	if !p.absent() {
		var err error
		k.request, err = p.request(ctx)
		if err != nil {
			return nil, err
		}
		k.securityGroups = sync.OnceValues(func() (securityGroups, error) { return findSecurityGroups(ctx, cfg, p) })
	}
	return resource.Plan(ctx, k)
}

func (p params) absent() bool { return p.State == "absent" }

// complete reports whether the options alone describe a whole launch configuration.
func (p params) complete() bool {
	return given(p.ImageID) != nil && given(p.InstanceType) != nil && given(p.InstanceID) == nil
}

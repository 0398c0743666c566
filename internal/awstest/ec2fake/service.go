// Package ec2fake is an in-memory EC2 for tests: launch templates, and the
// network, images and instances that modules look up. It is written from AWS's
// documents, never from our modules. It knows the usual filters, and refuses the others.
package ec2fake

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// Service answers EC2's look-ups. Tests fill it with its Add methods, or through its fields.
type Service struct {
	VPCs           []types.Vpc
	Subnets        []types.Subnet
	SecurityGroups []types.SecurityGroup
	Images         []types.Image
	// LaunchPermissions are by image id.
	LaunchPermissions map[string][]types.LaunchPermission
	// Instances are those in no Auto Scaling group. Reads also show the groups' instances.
	Instances []types.Instance

	account    *awstest.Account
	groups     *asgfake.Cloud
	taggable   map[string]Taggable     // by the prefix of their ids
	memberTags map[string]*[]types.Tag // of the groups' instances, by id
}

// Of returns the account's EC2, which it adds on first use, with Auto Scaling and launch templates.
func Of(a *awstest.Account) *Service {
	return awstest.Service(a, func() *Service {
		s := &Service{account: a, groups: asgfake.Of(a), taggable: map[string]Taggable{}, memberTags: map[string]*[]types.Tag{}}
		s.LaunchPermissions = map[string][]types.LaunchPermission{}
		s.joinOwnTags(TemplatesOf(a))
		s.groups.FindRunning = s.findRunning
		return s
	})
}

// Seeded has the ids of what Seed adds, under the names that modules' cases use.
type Seeded struct {
	VPCID            string            `json:"vpc_id"`
	SubnetIDs        []string          `json:"subnet_ids"`
	SecurityGroupIDs map[string]string `json:"security_group_ids"`
	ImageID          string            `json:"image_id"`
	InstanceIDs      []string          `json:"instance_ids"`
	KeyName          string            `json:"key_name"`
}

// Seed adds what an account holds before any module runs, as tests/harness/world.py
// does to moto: the VPC "demo" with the subnets nodes-a and nodes-b and the
// security groups nodes and web, the image node-1.0, and the instances server-a and server-b.
func (s *Service) Seed() Seeded {
	// A look-alike comes first, so that a look-up which drops a filter picks the wrong one.
	s.seedNetwork("other", "10.9")
	seeded := s.seedNetwork("demo", "10.0")
	seeded.KeyName = "operator"
	seeded.ImageID = s.AddImage("node-1.0", map[string]string{"role": "node"})
	seeded.InstanceIDs = []string{
		s.AddInstance(seeded.ImageID, seeded.SubnetIDs[0], map[string]string{"Name": "server-a"}),
		s.AddInstance(seeded.ImageID, seeded.SubnetIDs[1], map[string]string{"Name": "server-b"}),
	}
	return seeded
}

func (s *Service) seedNetwork(name, prefix string) Seeded {
	vpc := s.AddVPC(name, prefix+".0.0/16")
	return Seeded{
		VPCID: vpc,
		SubnetIDs: []string{
			s.AddSubnet(vpc, "nodes-a", awstest.Zones[0], prefix+".0.0/24"),
			s.AddSubnet(vpc, "nodes-b", awstest.Zones[1], prefix+".1.0/24"),
		},
		SecurityGroupIDs: map[string]string{
			"default": s.AddSecurityGroup(vpc, "default"),
			"nodes":   s.AddSecurityGroup(vpc, "nodes"),
			"web":     s.AddSecurityGroup(vpc, "web"),
		},
	}
}

func tagList(tags map[string]string) []types.Tag {
	var list []types.Tag
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{Key: &key, Value: new(tags[key])})
	}
	return list
}

func invalid(format string, args ...any) error {
	return awstest.Refusal("InvalidParameterValue", format, args...)
}

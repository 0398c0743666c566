package ec2fake

import (
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Firewalls writes the security groups of a [Service]. Its sources are the SDK's
// comments on each operation, and "Amazon VPC quotas" in the VPC guide.
type Firewalls struct {
	// Quota is how many rules a group takes, for each direction and each version of IP.
	Quota int
	// PrefixLists has the largest size of each IPv4 prefix list, which is how many rules it counts as.
	PrefixLists map[string]int
	// Lag is how long a write takes to show in DescribeSecurityGroups.
	Lag time.Duration

	ec2     *Service
	ruleIDs map[placedRule]string
	history pastReads[[]types.SecurityGroup]
}

// FirewallsOf returns the account's writes of security groups, which it adds on first use.
func FirewallsOf(a *awstest.Account) *Firewalls {
	return awstest.Service(a, func() *Firewalls {
		return &Firewalls{ec2: Of(a), Quota: 60, PrefixLists: map[string]int{}, ruleIDs: map[placedRule]string{}}
	})
}

// BeforeWrite keeps the groups for the reads that lag.
func (f *Firewalls) BeforeWrite() { f.history.keep(f.ec2.SecurityGroups, f.Lag) }

func (f *Firewalls) DescribeSecurityGroups(in *ec2.DescribeSecurityGroupsInput) (*ec2.DescribeSecurityGroupsOutput, error) {
	visible := &Service{SecurityGroups: f.history.visible(f.ec2.SecurityGroups)}
	return visible.DescribeSecurityGroups(in)
}

func (f *Firewalls) group(id *string) (*types.SecurityGroup, error) {
	for i, group := range f.ec2.SecurityGroups {
		if *group.GroupId == aws.ToString(id) {
			return &f.ec2.SecurityGroups[i], nil
		}
	}
	return nil, awstest.Refusal("InvalidGroup.NotFound", "The security group '%s' does not exist", aws.ToString(id))
}

// CreateSecurityGroup gives a group that allows all outbound traffic, over IPv6 too if its VPC has that.
func (f *Firewalls) CreateSecurityGroup(in *ec2.CreateSecurityGroupInput) (*ec2.CreateSecurityGroupOutput, error) {
	name := *in.GroupName
	if name == "" || len(name) > 255 || strings.HasPrefix(name, "sg-") || *in.Description == "" {
		return nil, invalid("Invalid security group name or description")
	}
	i := slices.IndexFunc(f.ec2.VPCs, func(vpc types.Vpc) bool {
		return *vpc.VpcId == aws.ToString(in.VpcId) || in.VpcId == nil && aws.ToBool(vpc.IsDefault)
	})
	if i < 0 && in.VpcId == nil {
		return nil, awstest.Refusal("VPCIdNotSpecified", "No default VPC for this user")
	}
	if i < 0 {
		return nil, awstest.Refusal("InvalidVpcID.NotFound", "The vpc ID '%s' does not exist", *in.VpcId)
	}
	vpc := f.ec2.VPCs[i]
	for _, other := range f.ec2.SecurityGroups {
		if *other.VpcId == *vpc.VpcId && strings.EqualFold(*other.GroupName, name) {
			return nil, awstest.Refusal("InvalidGroup.Duplicate", "The security group '%s' already exists for VPC '%s'", name, *vpc.VpcId)
		}
	}
	tags, err := SpecifiedTags(in.TagSpecifications, types.ResourceTypeSecurityGroup)
	if err != nil {
		return nil, err
	}
	id := f.ec2.AddSecurityGroup(*vpc.VpcId, name)
	group := &f.ec2.SecurityGroups[len(f.ec2.SecurityGroups)-1]
	group.Description = new(*in.Description)
	group.Tags = tags
	egress := []Rule{{Protocol: "-1", From: -1, To: -1, Source: "0.0.0.0/0"}}
	if len(vpc.Ipv6CidrBlockAssociationSet) > 0 {
		egress = append(egress, Rule{Protocol: "-1", From: -1, To: -1, Source: "::/0"})
	}
	f.SetRules(id, true, egress)
	return &ec2.CreateSecurityGroupOutput{GroupId: &id}, nil
}

// DeleteSecurityGroup refuses a group that an instance has, or that another group's rule names.
func (f *Firewalls) DeleteSecurityGroup(in *ec2.DeleteSecurityGroupInput) (*ec2.DeleteSecurityGroupOutput, error) {
	group, err := f.group(in.GroupId)
	if err != nil {
		return nil, err
	}
	id := *group.GroupId
	if *group.GroupName == "default" {
		return nil, awstest.Refusal("CannotDelete", "the specified group: %q name: \"default\" cannot be deleted by a user", id)
	}
	inUse := false
	for _, other := range f.ec2.SecurityGroups {
		for _, rule := range slices.Concat(f.Rules(*other.GroupId, false), f.Rules(*other.GroupId, true)) {
			inUse = inUse || rule.Source == id && *other.GroupId != id
		}
	}
	for _, instance := range f.ec2.allInstances() {
		for _, attached := range instance.SecurityGroups {
			inUse = inUse || *attached.GroupId == id && instance.State.Name != types.InstanceStateNameTerminated
		}
	}
	if inUse {
		return nil, awstest.Refusal("DependencyViolation", "resource %s has a dependent object", id)
	}
	f.ec2.SecurityGroups = slices.DeleteFunc(f.ec2.SecurityGroups, func(g types.SecurityGroup) bool { return *g.GroupId == id })
	return &ec2.DeleteSecurityGroupOutput{Return: new(true)}, nil
}

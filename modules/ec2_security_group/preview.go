package ec2securitygroup

import (
	"context"
	"path"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (k *keeper) Subjects(s *state) []preview.Subject {
	if s == nil || s.id() == "" {
		return []preview.Subject{ec2x.PlannedSecurityGroups.Named(k.options.Name).In(k.options.vpc())}
	}
	return []preview.Subject{ec2x.SecurityGroupSubject(s.stored)}
}

func (k *keeper) Pretend(ctx context.Context, have, want *state) error {
	if have == nil && k.options.VPCID == nil && k.vpc == "" && preview.Carries(ctx) {
		_ = k.findDefaultVPC(ctx) // the real run needs no permission for this, and leaves the rest to AWS
	}
	for _, name := range k.toCreate {
		other := k.newGroup()
		other.stored = k.pretendToCreate(name, k.groupDescriptions[name])
		other.tags = k.options.Tags
		keep(ctx, other)
	}
	start := have
	if have == nil {
		start = k.newGroup()
		want.stored = k.pretendToCreate(k.options.Name, k.options.Description)
	}
	// The rules are made anew, now that each group that they name has an id.
	after := keep(ctx, &state{rules: k.wantRules(start), tags: want.tags, stored: want.stored})
	if have == nil {
		want.stored = after
	}
	return nil
}

// pretendToCreate notes the group's placeholder in k.ids. Groups of two VPCs can have one name.
func (k *keeper) pretendToCreate(name, description string) securityGroup {
	id := ec2x.PlannedSecurityGroups.Placeholder(path.Join(k.vpc, name))
	k.ids[name] = *id
	return securityGroup{GroupId: id, GroupName: &name, Description: &description, VpcId: awsx.NilIfEmpty(&k.vpc)}
}

// keep passes a state on to later tasks, and returns it as AWS would list it.
func keep(ctx context.Context, s *state) securityGroup {
	group := s.stored
	group.IpPermissions = append([]types.IpPermission{}, s.rules[inbound].permissions()...)
	group.IpPermissionsEgress = append([]types.IpPermission{}, s.rules[outbound].permissions()...)
	group.Tags = ec2x.TagList(s.tags)
	preview.Keep(ctx, ec2x.SecurityGroupSubject(group), &group)
	return group
}

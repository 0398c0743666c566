package ec2securitygroup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	notFound = "InvalidGroup.NotFound"
	// mostNames keeps a look-up within EC2's limit of 200 filter values.
	mostNames = 190
)

type securityGroup = types.SecurityGroup

// state is a group as it is or should be.
type state struct {
	rules [2]ruleSet
	tags  map[string]string
	// stored is the group as last read. One that is still to be made has only a name and a description.
	stored securityGroup
}

func (s *state) id() string { return aws.ToString(s.stored.GroupId) }

func (k *keeper) newState(group securityGroup) *state {
	return &state{
		rules:  [2]ruleSet{storedRules(group.IpPermissions, k.given[inbound]), storedRules(group.IpPermissionsEgress, k.given[outbound])},
		tags:   ec2x.Tags(group.Tags),
		stored: group,
	}
}

// Find reads the group and, in the same call, those that its rules name.
func (k *keeper) Find(ctx context.Context) (*state, error) {
	p := k.options
	names := slices.Collect(maps.Keys(k.groupDescriptions))
	if p.GroupID == nil {
		names = append(names, p.Name)
	}
	k.named = nil
	for batch := range slices.Chunk(sets.Sorted(names), mostNames) {
		found, err := ec2x.SecurityGroupsNamed(ctx, k.client, "", batch)
		if err != nil {
			return nil, err
		}
		k.named = append(k.named, found...)
	}
	candidates := k.named
	if p.GroupID != nil {
		var err error
		candidates, err = groupsWithID(ctx, k.client, p.groupID())
		if err != nil {
			return nil, err
		}
	}
	matches := slices.DeleteFunc(slices.Clone(candidates), func(g securityGroup) bool {
		otherName := p.Name != "" && p.Name != aws.ToString(g.GroupName)
		otherVPC := p.VPCID != nil && p.vpc() != aws.ToString(g.VpcId)
		return otherName || otherVPC
	})
	switch len(matches) {
	case 0:
		return nil, nil
	case 1:
		return k.newState(matches[0]), nil
	}
	return nil, fmt.Errorf("several security groups are named %q (%s): give vpc_id or group_id", p.Name, whereabouts(matches))
}

// groupsWithID returns the one group with the id, or none.
func groupsWithID(ctx context.Context, client *ec2.Client, id string) ([]securityGroup, error) {
	if planned, known := ec2x.PlannedSecurityGroups.Lookup(ctx, id); known {
		if planned == nil {
			return nil, nil
		}
		return []securityGroup{*planned}, nil
	}
	out, err := client.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{id}})
	if awsx.IsCode(err, notFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read security group %s: %w", id, err)
	}
	return out.SecurityGroups, nil
}

func whereabouts(groups []securityGroup) string {
	var texts []string
	for _, g := range groups {
		texts = append(texts, aws.ToString(g.GroupId)+" in "+aws.ToString(g.VpcId))
	}
	return strings.Join(sets.Sorted(texts), ", ")
}

func (k *keeper) Want(ctx context.Context, have *state) (*state, error) {
	p := k.options
	if p.absent() {
		if p.vpcIsBlank() {
			query.WarnEmpty(ctx, "vpc_id")
		}
		return nil, nil
	}
	if p.vpcIsBlank() {
		k.unmet = append(k.unmet, errors.New("vpc_id is empty: give an id, or omit it"))
	}
	k.vpc = p.vpc()
	if have == nil {
		if p.GroupID != nil {
			return nil, fmt.Errorf("no security group has both the id %s and the name %q; to create one, omit group_id", p.groupID(), p.Name)
		}
		if err := checkNewGroup(p.Name, p.Description); err != nil {
			return nil, err
		}
		have = k.newGroup()
	} else {
		k.vpc = aws.ToString(have.stored.VpcId)
		k.ids[p.Name] = have.id()
	}
	if stored := aws.ToString(have.stored.Description); stored != p.Description {
		ansiblemod.Warnf(ctx, "The group %s keeps its description, %q: AWS cannot change it.", p.Name, stored)
	}
	if err := k.resolveNames(ctx); err != nil {
		return nil, err
	}
	want := &state{rules: k.wantRules(have), tags: resource.WantTags(have.tags, p.Tags, p.PurgeTags), stored: have.stored}
	return want, resource.CheckTagCount("tags", want.tags)
}

// newGroup is the group as AWS creates it, with a rule that allows all outbound traffic.
func (k *keeper) newGroup() *state {
	allowAll := rule{protocol: allProtocols, from: -1, to: -1, kind: ipv4, source: "0.0.0.0/0"}
	return &state{
		rules:  [2]ruleSet{{}, {allowAll: {}}},
		stored: securityGroup{GroupName: &k.options.Name, Description: &k.options.Description},
	}
}

// wantRules returns the group's rules with the task's on top, and with ids for the names that have one by now.
func (k *keeper) wantRules(have *state) [2]ruleSet {
	purge := [2]bool{k.options.PurgeRules, k.options.PurgeEgress}
	var want [2]ruleSet
	for _, d := range directions {
		want[d] = ruleSet{}
		if k.given[d] == nil || !purge[d] {
			maps.Copy(want[d], have.rules[d])
		}
		// The order decides whose description counts, if a group is given both by name and by id.
		for _, r := range k.given[d].sorted() {
			given := k.given[d][r]
			if id := k.ids[r.source]; r.kind == groupByName && id != "" {
				r = r.withSource(groupByID, id)
			}
			want[d][r] = given
		}
	}
	return want
}

// differences returns what the task would change in the rules of a group.
func (k *keeper) differences(have *state) [2]difference {
	want := k.wantRules(have)
	return [2]difference{diffRules(have.rules[inbound], want[inbound]), diffRules(have.rules[outbound], want[outbound])}
}

func (k *keeper) rulesDiffer(have *state) bool {
	changes := k.differences(have)
	return !changes[inbound].isEmpty() || !changes[outbound].isEmpty()
}

// resolveNames finds the group that each group_name means. One in the same VPC comes first.
// One elsewhere counts only if it alone has the name, and the task does not ask to create it.
func (k *keeper) resolveNames(ctx context.Context) error {
	names := sets.Without(slices.Sorted(maps.Keys(k.groupDescriptions)), []string{k.options.Name})
	if len(names) > 0 && k.vpc == "" && !k.options.vpcIsBlank() {
		if err := k.findDefaultVPC(ctx); err != nil {
			return err
		}
	}
	byName := map[string][]securityGroup{}
	for _, g := range k.named {
		name := aws.ToString(g.GroupName)
		byName[name] = append(byName[name], g)
	}
	for _, name := range names {
		found := byName[name]
		near := slices.IndexFunc(found, func(g securityGroup) bool { return aws.ToString(g.VpcId) == k.vpc })
		switch description := k.groupDescriptions[name]; {
		case near >= 0:
			k.ids[name] = aws.ToString(found[near].GroupId)
		case description != "":
			if err := checkNewGroup(name, description); err != nil {
				return err
			}
			k.toCreate = append(k.toCreate, name)
		case len(found) == 1:
			k.ids[name] = aws.ToString(found[0].GroupId)
		case len(found) == 0:
			k.unmet = append(k.unmet, fmt.Errorf("a rule names the group %q, which does not exist: create it first, or give group_desc", name))
		default:
			k.unmet = append(k.unmet, fmt.Errorf("a rule names the group %q, which is only in other VPCs (%s): give its group_id", name, whereabouts(found)))
		}
	}
	return nil
}

func (k *keeper) findDefaultVPC(ctx context.Context) error {
	out, err := k.client.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{Filters: []types.Filter{ec2x.Filter("is-default", "true")}})
	if err != nil {
		return fmt.Errorf("find the default VPC: %w", err)
	}
	if len(out.Vpcs) == 0 {
		return errors.New("the region has no default VPC: give vpc_id")
	}
	k.vpc = aws.ToString(out.Vpcs[0].VpcId)
	return nil
}

func (k *keeper) Pending(_, want, now *state) string {
	switch {
	case want == nil && now != nil:
		return "the group is still listed"
	case want == nil:
		return ""
	case now == nil:
		return "the group is not listed"
	case k.rulesDiffer(now):
		return "the group has other rules"
	case !maps.Equal(now.tags, resource.WantTags(now.tags, k.options.Tags, k.options.PurgeTags)):
		return "the group has other tags"
	}
	return ""
}

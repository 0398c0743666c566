package instances

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Attributes are the settings that both modules change on a running instance. Nil leaves one alone.
type Attributes struct {
	TerminationProtection *bool
	SourceDestCheck       *bool
	// Groups are security groups, by name or id.
	Groups []string
}

var (
	sourceDestField = Field[bool]{"source_dest_check", func(i *types.Instance) bool { return aws.ToBool(i.SourceDestCheck) }}
	groupsField     = Field[[]string]{"security_groups", func(i *types.Instance) []string {
		var ids []string
		for _, group := range i.SecurityGroups {
			ids = append(ids, aws.ToString(group.GroupId))
		}
		return sets.Sorted(ids)
	}}
)

// PlanAttributes adds a step for each attribute of each instance that differs, and returns their requests.
func (f *Fleet) PlanAttributes(ctx context.Context, list []*types.Instance, want Attributes) ([]*ec2.ModifyInstanceAttributeInput, error) {
	protected, err := f.readProtection(ctx, list, want)
	if err != nil {
		return nil, err
	}
	groupsByVPC, err := f.findGroups(ctx, list, want.Groups)
	if err != nil {
		return nil, err
	}
	var changes []*ec2.ModifyInstanceAttributeInput
	planChange := func(what string, change *ec2.ModifyInstanceAttributeInput) {
		changes = append(changes, change)
		f.Steps.Add(func(ctx context.Context) error { return f.modify(ctx, change) }, "set the %s of %s", what, *change.InstanceId)
	}
	for n, i := range list {
		if on := want.TerminationProtection; on != nil && f.diff.compare(*i.InstanceId, "termination_protection", protected[n], *on) {
			planChange("termination protection", &ec2.ModifyInstanceAttributeInput{InstanceId: i.InstanceId, DisableApiTermination: &types.AttributeBooleanValue{Value: on}})
		}
		if on := want.SourceDestCheck; on != nil && Differs(f, i, sourceDestField, *on) {
			planChange("source and destination check", sourceDestChange(*i.InstanceId, on))
		}
		groups := groupsByVPC[aws.ToString(i.VpcId)]
		switch {
		case len(groups) == 0:
		case len(i.NetworkInterfaces) > 1 && !sets.Equal(groups, groupsField.Read(i)):
			ansiblemod.Warnf(ctx, "%s has several network interfaces, so its security groups are left as they are.", *i.InstanceId)
		case Differs(f, i, groupsField, groups):
			planChange("security groups", &ec2.ModifyInstanceAttributeInput{InstanceId: i.InstanceId, Groups: groups})
		}
	}
	return changes, nil
}

func sourceDestChange(id string, on *bool) *ec2.ModifyInstanceAttributeInput {
	return &ec2.ModifyInstanceAttributeInput{InstanceId: &id, SourceDestCheck: &types.AttributeBooleanValue{Value: on}}
}

// readProtection costs a call for each instance, so it reads only if the task gives the option.
func (f *Fleet) readProtection(ctx context.Context, list []*types.Instance, want Attributes) ([]bool, error) {
	if want.TerminationProtection == nil {
		return nil, nil
	}
	return awsx.Map(ctx, list, func(ctx context.Context, i *types.Instance) (bool, error) {
		input := &ec2.DescribeInstanceAttributeInput{InstanceId: i.InstanceId, Attribute: types.InstanceAttributeNameDisableApiTermination}
		out, err := f.Client.DescribeInstanceAttribute(ctx, input)
		if err != nil {
			return false, fmt.Errorf("read the termination protection of %s: %w", *i.InstanceId, err)
		}
		return out.DisableApiTermination != nil && aws.ToBool(out.DisableApiTermination.Value), nil
	})
}

// findGroups returns the sorted ids of the groups in each of the instances' VPCs.
func (f *Fleet) findGroups(ctx context.Context, list []*types.Instance, groups []string) (map[string][]string, error) {
	byVPC := map[string][]string{}
	for _, i := range list {
		vpc := aws.ToString(i.VpcId)
		if _, known := byVPC[vpc]; known {
			continue
		}
		ids, err := f.GroupIDs(ctx, vpc, groups)
		if err != nil {
			return nil, err
		}
		byVPC[vpc] = sets.Sorted(ids)
	}
	return byVPC, nil
}

// GroupIDs looks up security groups in a VPC. If one is missing, it plans a failure and returns the names.
func (f *Fleet) GroupIDs(ctx context.Context, vpc string, groups []string) ([]string, error) {
	ids, err := ec2x.SecurityGroupIDs(ctx, f.Client, vpc, groups)
	if errors.Is(err, ec2x.ErrNotFound) {
		f.PlanFailure(ctx, err)
		return groups, nil
	}
	return ids, err
}

// GroupIDsFor is GroupIDs in a subnet's VPC, or in the whole region if subnet is "".
func (f *Fleet) GroupIDsFor(ctx context.Context, subnet string, groups []string) ([]string, error) {
	hasName := false
	for _, group := range groups {
		hasName = hasName || !ec2x.IsSecurityGroupID(group)
	}
	if subnet == "" || !hasName {
		return f.GroupIDs(ctx, "", groups)
	}
	vpc, err := ec2x.VPCOfSubnets(ctx, f.Client, []string{subnet})
	if errors.Is(err, ec2x.ErrNotFound) {
		f.PlanFailure(ctx, err)
		return groups, nil
	}
	if err != nil {
		return nil, err
	}
	return f.GroupIDs(ctx, vpc, groups)
}

// modify sets one attribute. With several interfaces, EC2 takes the source and destination check only for each of those.
func (f *Fleet) modify(ctx context.Context, change *ec2.ModifyInstanceAttributeInput) error {
	interfaces := f.latest[*change.InstanceId].NetworkInterfaces
	if change.SourceDestCheck == nil || len(interfaces) <= 1 {
		return despiteLag(ctx, func(ctx context.Context) error {
			_, err := f.Client.ModifyInstanceAttribute(ctx, change)
			return err
		})
	}
	for _, attached := range interfaces {
		input := &ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: attached.NetworkInterfaceId, SourceDestCheck: change.SourceDestCheck}
		if _, err := f.Client.ModifyNetworkInterfaceAttribute(ctx, input); err != nil {
			return err
		}
	}
	return nil
}

// Reread returns an instance as it is now, or nil.
func (f *Fleet) Reread(ctx context.Context, id string) (*types.Instance, error) {
	found, err := f.describe(ctx, []string{id})
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

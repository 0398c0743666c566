package elbapplicationlb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// destinations are the target groups that a task forwards to.
type destinations struct {
	// arns has an ARN for each TargetGroupName, or a placeholder if there is no such group.
	arns map[string]*string
	// found are the groups that were read.
	found []types.TargetGroup
	// missing says which do not exist.
	missing error
}

// findDestinations reads the groups that the task gives by name, and those by ARN that the balancer does not use yet.
func (b *balancer) findDestinations(ctx context.Context, have *state) (*destinations, error) {
	d := &destinations{arns: map[string]*string{}}
	var arns []string
	for action := range b.params.actions {
		if name := strings.TrimSpace(action.GroupName); name != "" {
			d.arns[name] = nil
		}
		arns = append(arns, action.groupARNs()...)
	}
	names := slices.Sorted(maps.Keys(d.arns))
	arns = sets.Without(sets.Sorted(arns), have.groupARNs())
	arns = slices.DeleteFunc(arns, ansiblemod.HasPlaceholder)

	var named, byARN []types.TargetGroup
	err := awsx.Together(ctx, func(ctx context.Context) (err error) {
		named, err = b.client.GroupsNamed(ctx, names...)
		return err
	}, func(ctx context.Context) (err error) {
		byARN, err = b.client.GroupsByARN(ctx, arns...)
		if awsx.IsDenied(err) { // an IAM policy for the Python module need not allow it
			arns = nil
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	d.found = slices.Concat(named, byARN)

	for _, name := range names {
		at := slices.IndexFunc(named, func(g types.TargetGroup) bool { return strings.EqualFold(name, aws.ToString(g.TargetGroupName)) })
		if at < 0 {
			d.arns[name] = elbv2x.PlannedGroups.Placeholder(name)
			d.noteMissing(name)
		} else {
			d.arns[name] = named[at].TargetGroupArn
		}
	}
	for _, arn := range arns {
		if !slices.ContainsFunc(byARN, func(g types.TargetGroup) bool { return aws.ToString(g.TargetGroupArn) == arn }) {
			d.noteMissing(arn)
		}
	}
	return d, nil
}

func (d *destinations) noteMissing(group string) {
	d.missing = errors.Join(d.missing, fmt.Errorf("target group %q does not exist", group))
}

// check refuses a group that an application balancer in the VPC, which may be nil, cannot use.
// A Lambda function's group has neither a protocol nor a VPC.
func (d *destinations) check(vpc *string) error {
	for _, group := range d.found {
		name := aws.ToString(group.TargetGroupName)
		if group.Protocol != "" && group.Protocol != types.ProtocolEnumHttp && group.Protocol != types.ProtocolEnumHttps {
			return fmt.Errorf("target group %s has the protocol %s, and an application load balancer needs HTTP or HTTPS", name, group.Protocol)
		}
		if its := aws.ToString(group.VpcId); its != "" && vpc != nil && its != *vpc {
			return fmt.Errorf("target group %s is in %s, and the load balancer in %s", name, its, *vpc)
		}
	}
	return nil
}

// groupARNs returns the target groups that the balancer forwards to.
func (s *state) groupARNs() []string {
	var actions []types.Action
	for _, l := range s.listeners {
		actions = append(actions, l.DefaultActions...)
		for _, r := range l.rules {
			actions = append(actions, r.actions...)
		}
	}
	var arns []string
	for _, action := range actions {
		if action.Type != types.ActionTypeEnumForward {
			continue
		}
		for _, group := range normalForward(action).TargetGroups {
			arns = append(arns, aws.ToString(group.TargetGroupArn))
		}
	}
	return arns
}

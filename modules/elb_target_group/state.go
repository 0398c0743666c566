package elbtargetgroup

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

// targetGroup is one task's view of its target group.
type targetGroup struct {
	client elbv2x.Client
	params params
	// attributes are those that the task gives.
	attributes elbv2x.Attributes
	// managesTargets says that the task's targets apply.
	managesTargets bool
	// arn is the group's, once a read or its creation has told it.
	arn *string
}

type state struct {
	group      types.TargetGroup
	attributes elbv2x.Attributes
	tags       map[string]string
	// targets are the registered ones, by name. They are read only if the task lists some.
	targets map[string]types.TargetDescription
	// serving names those of them that get requests.
	serving []string
}

// Find takes two round trips, since the details go by the group's ARN. A read-back knows the ARN, and takes one.
func (r *targetGroup) Find(ctx context.Context) (*state, error) {
	var (
		group      *types.TargetGroup
		details    *state
		detailsErr error
	)
	var early []func(context.Context) error
	if r.arn != nil {
		early = append(early, awsx.KeepError(&detailsErr, awsx.Into(&details, r.readDetails)))
	}
	isSame := func() bool { return group != nil && aws.ToString(r.arn) == *group.TargetGroupArn }
	if err := awsx.Speculate(ctx, awsx.Into(&group, r.findGroup), isSame, early...); err != nil || group == nil {
		return nil, err
	}
	if r.params.State == "absent" {
		return &state{group: *group}, nil
	}
	if !isSame() {
		r.arn = group.TargetGroupArn
		details, detailsErr = r.readDetails(ctx)
	}
	if detailsErr != nil {
		return nil, elbv2x.IgnoreNotFound(detailsErr)
	}
	details.group = *group
	return details, nil
}

// findGroup returns nil when there is no such group.
func (r *targetGroup) findGroup(ctx context.Context) (*types.TargetGroup, error) {
	groups, err := r.client.GroupsNamed(ctx, r.params.Name)
	if len(groups) == 0 {
		return nil, err
	}
	return &groups[0], nil
}

// readDetails returns a state that has all but the group itself.
func (r *targetGroup) readDetails(ctx context.Context) (*state, error) {
	s := &state{targets: map[string]types.TargetDescription{}}
	arn := r.arn
	err := awsx.Together(ctx, func(ctx context.Context) (err error) {
		s.attributes, err = r.client.GroupAttributes(ctx, arn)
		return err
	}, func(ctx context.Context) error {
		tags, err := r.client.Tags(ctx, *arn)
		s.tags = tags[*arn]
		return err
	}, func(ctx context.Context) error {
		if r.params.Targets == nil {
			return nil
		}
		listed, err := r.client.Health(ctx, arn)
		for _, target := range listed {
			if elbv2x.IsRegistered(target.TargetHealth) {
				s.targets[elbv2x.TargetName(*target.Target)] = *target.Target
			}
			if isServing(target.TargetHealth) {
				s.serving = append(s.serving, elbv2x.TargetName(*target.Target))
			}
		}
		return err
	})
	return s, err
}

func (r *targetGroup) Pending(_, want, now *state) string {
	switch {
	case want == nil && now == nil:
		return ""
	case want == nil:
		return "the target group is still listed"
	case now == nil:
		return "the target group is not listed yet"
	case !resource.Same(r.View(want), r.View(now)):
		return "the target group does not show the changes yet"
	}
	return ""
}

// View shows the settings that the task gives, since AWS picks the others of a new group.
func (r *targetGroup) View(s *state) any {
	view := map[string]any{"name": r.params.Name, "protocol": s.group.Protocol, "port": s.group.Port, "vpc_id": s.group.VpcId, "target_type": s.group.TargetType}
	if r.params.State == "absent" {
		return view
	}
	view["health_check"] = healthCheck(s.group).Only(healthCheck(r.params.withHealthCheck(types.TargetGroup{})))
	view["attributes"] = s.attributes.Only(r.attributes)
	view["tags"] = s.tags
	if r.params.Targets != nil {
		view["targets"] = slices.Sorted(maps.Keys(s.targets))
	}
	return view
}

func (r *targetGroup) Result(ctx context.Context, _, after *state) (*elbv2x.GroupView, error) {
	if after == nil {
		return nil, nil
	}
	after.attributes.Attach(ctx)
	view := &elbv2x.GroupView{TargetGroup: after.group, Tags: after.tags}
	view.LoadBalancerArns = append([]string{}, view.LoadBalancerArns...)
	return view, nil
}

package elbtargetgroup

import (
	"cmp"
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (r *targetGroup) Subjects(s *state) []preview.Subject {
	if s == nil {
		return []preview.Subject{elbv2x.PlannedGroups.Named(r.params.Name)}
	}
	return []preview.Subject{elbv2x.GroupSubject(s.group)}
}

func (r *targetGroup) Pretend(ctx context.Context, have, want *state) error {
	arn := *want.group.TargetGroupArn
	preview.Keep(ctx, elbv2x.GroupSubject(want.group), &want.group)
	preview.Keep(ctx, elbv2x.PlannedAttributes.Named(arn).In(arn), want.attributes)
	preview.Keep(ctx, elbv2x.PlannedTags.Named(arn).In(arn), want.tags)

	have = cmp.Or(have, &state{})
	for name, target := range have.targets {
		if _, stays := want.targets[name]; !stays {
			preview.Delete(ctx, elbv2x.TargetSubject(arn, target))
		}
	}
	for name, target := range want.targets {
		if _, registered := have.targets[name]; !registered {
			preview.Keep(ctx, elbv2x.TargetSubject(arn, target), &target)
		}
	}
	return nil
}

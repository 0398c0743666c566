package elbtarget

import (
	"cmp"
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (r *registration) Subjects(*state) []preview.Subject {
	if r.group.TargetGroupArn == nil {
		return nil
	}
	target := cmp.Or(r.seen.Target, &r.target) // as AWS lists it, with its port
	return []preview.Subject{elbv2x.TargetSubject(*r.group.TargetGroupArn, *target)}
}

func (r *registration) Pretend(ctx context.Context, _, _ *state) error {
	if arn := r.group.TargetGroupArn; arn != nil {
		target := elbv2x.NewTarget(r.group, r.params.ID, r.params.Port, r.params.Zone)
		preview.Keep(ctx, elbv2x.TargetSubject(*arn, target), &target)
	}
	return nil
}

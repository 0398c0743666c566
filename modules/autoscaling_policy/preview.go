package autoscalingpolicy

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
)

func (p *policy) Subjects(s *state) []preview.Subject {
	s = cmp.Or(s, &state{})
	group := aws.ToString(cmp.Or(s.AutoScalingGroupName, p.task.Group))
	return []preview.Subject{scaling.Subject(scaling.PlannedPolicies, group, p.task.Name).WithID(s.PolicyARN)}
}

func (p *policy) Pretend(ctx context.Context, have, want *state) error {
	want.PolicyARN = scaling.PlannedPolicies.Placeholder(*p.task.Group + "/" + p.task.Name)
	if have != nil {
		want.PolicyARN = have.PolicyARN
	}
	preview.Keep(ctx, p.Subjects(want)[0], want)
	return nil
}

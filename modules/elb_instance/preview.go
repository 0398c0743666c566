package elbinstance

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

func (*task) Subjects(s *state) []preview.Subject {
	var subjects []preview.Subject
	for _, m := range *s {
		subjects = append(subjects, elbx.PlannedBalancers.Named(m.balancer))
	}
	return subjects
}

func (t *task) Pretend(ctx context.Context, _, want *state) error {
	if !preview.Carries(ctx) {
		return nil
	}
	for _, m := range *want {
		balancer, err := elbx.Find(ctx, t.api, m.balancer)
		if err != nil {
			return err
		}
		if balancer == nil {
			continue
		}
		ids := sets.Without(elbx.InstanceIDs(*balancer), []string{t.InstanceID})
		if m.listed {
			ids = append(ids, t.InstanceID)
		}
		balancer.Instances = elbx.Instances(ids...)
		balancer.AvailabilityZones = m.zones
		preview.Keep(ctx, elbx.PlannedBalancers.Named(m.balancer), balancer)
	}
	return nil
}

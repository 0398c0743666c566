package rollout

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/lease"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// This file is for tasks that find someone else's rollout in their group.

// Watch finds out whether the owner of a record is alive, which takes up to a
// minute. It returns the group as it then is, or nil if that has been deleted.
func Watch(ctx context.Context, api *autoscaling.Client, g *types.AutoScalingGroup, r *Record, timeout time.Duration) (_ *types.AutoScalingGroup, alive bool, err error) {
	if r.Run == runV1 {
		return g, false, nil
	}
	name := *g.AutoScalingGroupName
	verdict, err := lease.Watch(ctx, timeout, func(ctx context.Context) (string, error) {
		g, err = asgx.Find(ctx, api, name)
		if g == nil {
			return "", err
		}
		return tagOf(g, RecordKey), nil
	})
	return g, verdict == lease.Alive, err
}

// HandOver asks the live rollout in a group to end at other sizes, and waits until it
// has agreed. If the rollout ends or dies first, the error is ansiblemod.ErrPlanAgain.
func HandOver(ctx context.Context, api *autoscaling.Client, g *types.AutoScalingGroup, request Request, timeout time.Duration) error {
	name := *g.AutoScalingGroupName
	id := lease.NewRun()
	if err := putTag(ctx, api, name, RequestKey, request.text(g, id)); err != nil {
		return err
	}
	asked := time.Now()
	return awsx.Until(ctx, max(timeout, 2*lease.Expiry), func(ctx context.Context) (string, error) {
		g, err := asgx.Find(ctx, api, name)
		if g == nil {
			return "", cmp.Or(err, asgx.ErrGone)
		}
		r, err := Find(g)
		switch {
		case err != nil:
			return "", err
		case r == nil:
			if err := deleteTags(ctx, api, name, RequestKey); err != nil {
				return "", err
			}
			return "", ansiblemod.PlanAgain(errors.New("the replacement ended before it took the sizes"))
		case r.Ack == id:
			return "", nil
		case time.Since(asked) >= lease.Heartbeat+awsx.ReadLag:
			// Another task's request has overwritten ours, or the owner has died.
			return "", ansiblemod.PlanAgain(errors.New("the running replacement does not take the sizes"))
		}
		return "the running replacement has not taken the sizes yet", nil
	})
}

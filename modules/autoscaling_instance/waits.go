package autoscalinginstance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// condition says what is still awaited, or "" if nothing is. Its error ends the wait.
type condition func(now members) (pending string, err error)

// until returns a step that waits for a condition.
func (c *client) until(reached condition) func(context.Context) error {
	return func(ctx context.Context) error {
		return awsx.Until(ctx, c.timeout, func(ctx context.Context) (string, error) {
			now, err := c.read(ctx)
			if err != nil {
				return "", err
			}
			return reached(now)
		})
	}
}

// untilRelieved returns a step that waits until the kept instances can take over from the purged ones.
// A group calls an instance InService before its load balancers have checked it.
func (c *client) untilRelieved(purged, kept, balancerIDs []string) func(context.Context) error {
	return func(ctx context.Context) error {
		return awsx.Until(ctx, c.timeout, func(ctx context.Context) (string, error) {
			now, err := c.read(ctx)
			if err != nil {
				return "", err
			}
			if lost := now.in(kept, terminating); len(lost) > 0 {
				return "", errors.New(now.describe(lost))
			}
			leaving := now.instances(purged)
			if !slices.ContainsFunc(leaving, asgx.Viable) {
				return "", nil
			}
			if missing := now.in(kept, outside); len(missing) > 0 {
				return now.describe(missing), nil
			}
			balancers, err := serving.Read(ctx, c.cfg, balancerIDs)
			if err != nil {
				return "", err
			}
			heirs := now.instances(sets.Without(kept, now.in(kept, inStandby)))
			if len(heirs) == 0 {
				return now.describe(kept), nil
			}
			return asgx.Listed(balancers.ServedBy(leaving).Complaints(heirs)), nil
		})
	}
}

// inPhase holds once each instance is in one of the phases.
func inPhase(ids []string, phases ...phase) condition {
	return func(now members) (string, error) {
		late := sets.Without(ids, now.in(ids, phases...))
		if lost := now.in(late, terminating); len(lost) > 0 {
			return "", errors.New(now.describe(lost))
		}
		return now.describe(late), nil
	}
}

// gone holds once the group no longer lists the instances, or lists them as terminated.
func gone(ids []string) condition {
	return func(now members) (string, error) {
		var late []string
		for _, id := range ids {
			if now.phase(id) != outside && now[id].LifecycleState != "Terminated" {
				late = append(late, id)
			}
		}
		return now.describe(late), nil
	}
}

func withProtection(ids []string, protected bool) condition {
	return func(now members) (string, error) {
		for _, id := range now.staying(ids) {
			if now.protected(id) != protected {
				return id + " still shows its old protection", nil
			}
		}
		return "", nil
	}
}

// withHealth takes an instance that is being replaced for an unhealthy one.
func withHealth(ids []string, health string) condition {
	return func(now members) (string, error) {
		staying := now.staying(ids)
		if lost := sets.Without(ids, staying); len(lost) > 0 && health != unhealthy {
			return "", errors.New(now.describe(lost))
		}
		for _, id := range staying {
			if !now.hasHealth(id, health) {
				return fmt.Sprintf("%s is not %s yet; if it is in the group's grace period, set respect_grace_period to false", id, health), nil
			}
		}
		return "", nil
	}
}

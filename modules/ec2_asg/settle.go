package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	settleTimeout = 5 * time.Minute
	// settleErrors is how many failed calls, each already retried, the clean-up gets past.
	settleErrors    = 2
	protectionBatch = 50
)

// cleanup brings a group to its final sizes, whether the rollout succeeded or not.
type cleanup struct {
	*rollout
	// shielded are the instances whose scale-in protection is ours to remove.
	shielded []string
	started  bool
	// refused says that shielding has failed once.
	refused bool
}

func (r *rollout) settle(ctx context.Context) error {
	c, failures := cleanup{rollout: r}, 0
	return wait.Until(ctx, settleTimeout, func(ctx context.Context) (string, error) {
		pending, err := c.round(ctx)
		if err != nil && !errors.Is(err, errGone) {
			if failures += oneIf(!errors.Is(err, errStale)); failures <= settleErrors {
				pending, err = err.Error(), nil
			}
		}
		return pending, err
	})
}

func (c *cleanup) round(ctx context.Context) (pending string, err error) {
	f, err := c.look(ctx)
	if err != nil {
		return "", err
	}
	c.inheritShield(ctx, f)
	if f.capacity() > f.desired {
		_ = c.addHealth(ctx, f) // the last answers are better than leaving the sizes raised
	}
	victims := f.surplus()
	if victims == nil && f.live.desired <= f.desired {
		if err := c.resize(ctx, f.live, f.sizes); err != nil {
			return "", err
		}
		if err := c.protect(ctx, f.inService(c.shielded), false); err != nil {
			return "", err
		}
		return "", c.deleteTags(ctx, map[string]tag{markerKey: {}})
	}
	if err := c.shield(ctx, f, victims); err != nil {
		return "", err
	}
	if pending, err := c.terminate(ctx, f, victims); pending != "" || err != nil {
		return pending, err
	}
	// Another look follows, for a launch that was under way.
	return "the surplus instances are not gone yet", c.resize(ctx, f.live, f.sizes)
}

// shield protects the instances that are to stay. Launches may be outstanding,
// and if one lands as the desired capacity falls, AWS would scale in by its
// termination policy, which by default takes a good old instance first.
func (c *cleanup) shield(ctx context.Context, f *fleet, victims []types.Instance) error {
	if f.capacity()-capacity(victims, counts) > f.desired {
		return c.save(ctx) // the task shrinks the group further, and the choice is the policy's
	}
	doomed := collect(victims, instanceID)
	var exposed []string
	guard := max(c.guard, guardedAll)
	for _, i := range f.all() {
		switch id := instanceID(i); {
		case slices.Contains(doomed, id):
		case !aws.ToBool(i.ProtectedFromScaleIn):
			exposed = append(exposed, id)
		case !slices.Contains(c.shielded, id):
			guard = guardedSome
		}
	}
	if exposed != nil {
		c.guard = guard
	}
	if err := c.save(ctx); err != nil {
		return err
	}
	err := c.protect(ctx, f.inService(exposed), true)
	// Going on without it beats leaving the sizes raised, and IAM policies written for the Python module do not allow it.
	if err != nil && (c.refused || awsx.IsDenied(err)) {
		ansiblemod.Warnf(ctx, "A launch that lands during the clean-up can displace an old instance: %v.", err)
		return nil
	}
	c.refused = c.refused || err != nil
	return err
}

// inheritShield takes over from a clean-up that was killed.
func (c *cleanup) inheritShield(ctx context.Context, f *fleet) {
	if c.started {
		return
	}
	c.started = true
	switch {
	case c.guard == guardedAll && !aws.ToBool(c.want.NewInstancesProtectedFromScaleIn):
		for _, i := range f.all() {
			if aws.ToBool(i.ProtectedFromScaleIn) {
				c.shielded = append(c.shielded, instanceID(i))
			}
		}
	case c.guard != unguarded:
		ansiblemod.Warnf(ctx, "A killed clean-up may have left instances of group %q protected from scale-in.", c.Name)
	}
}

// inService narrows ids to the instances whose protection AWS lets us set.
func (f *fleet) inService(ids []string) (found []string) {
	for _, i := range f.all() {
		if i.LifecycleState == types.LifecycleStateInService && slices.Contains(ids, instanceID(i)) {
			found = append(found, instanceID(i))
		}
	}
	return found
}

func (c *cleanup) protect(ctx context.Context, ids []string, on bool) error {
	for batch := range slices.Chunk(ids, protectionBatch) {
		_, err := c.api.SetInstanceProtection(ctx, &autoscaling.SetInstanceProtectionInput{
			AutoScalingGroupName: c.name, InstanceIds: batch, ProtectedFromScaleIn: &on,
		})
		if on && (err == nil || awsx.IsUncertain(err)) {
			c.shielded = append(c.shielded, batch...)
		}
		if err != nil {
			return fmt.Errorf("set the scale-in protection of %s to %v: %w", listed(batch), on, err)
		}
	}
	return nil
}

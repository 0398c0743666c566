package ec2asg

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// outlastsScaleIn reports whether scaling to zero leaves the instance running.
func outlastsScaleIn(i types.Instance) bool {
	return asgx.InStandby(i) || asgx.Counts(i) && aws.ToBool(i.ProtectedFromScaleIn)
}

// needsForce reports whether scaling to zero leaves something that AWS deletes only by force.
func (g *group) needsForce() bool {
	return g.WarmPoolConfiguration != nil || slices.ContainsFunc(g.Instances, outlastsScaleIn) || slices.ContainsFunc(g.Instances, staysUntilForced)
}

func (g *group) allowsForce() bool {
	return g.DeletionProtection != types.DeletionProtectionPreventForceDeletion
}

func (g *group) checkDeletable() error {
	name := aws.ToString(g.AutoScalingGroupName)
	switch {
	case g.DeletionProtection == types.DeletionProtectionPreventAllDeletion:
		return fmt.Errorf("group %q cannot be deleted: its deletion protection is %s", name, g.DeletionProtection)
	case !g.allowsForce() && g.needsForce():
		return fmt.Errorf("group %q cannot be deleted: it has a warm pool or protected, Standby or retained instances, and its deletion protection is %s",
			name, g.DeletionProtection)
	}
	return nil
}

func (c *change) planDelete() error {
	g := c.have
	if g == nil {
		return nil
	}
	if err := g.checkDeletable(); err != nil {
		return err
	}
	c.plan.Before = c.view(g, false)
	drains := c.WaitForInstances || !g.allowsForce()
	if drains && g.pool() != nil { // first, or the scale-in might return instances to it
		c.planPoolEmptying()
	}
	if g.suspends("Terminate") {
		c.add(func(ctx context.Context) error { return c.resume(ctx, []string{"Terminate"}) }, "resume Terminate in")
	}
	if drains {
		c.planEmptying()
	}
	c.add(func(ctx context.Context) error { return c.delete(ctx, !drains || c.have.needsForce()) }, "delete")
	c.await(c.awaitGone, "wait for the deletion of")
	return nil
}

// planEmptying lets connections drain and lifecycle hooks run, which a forced delete does not.
func (c *change) planEmptying() {
	g := c.have
	if g.sizes() != (asgx.Sizes{}) {
		c.addResize(asgx.Sizes{Min: -1, Desired: -1, Max: -1}, asgx.Sizes{}, "set all sizes to 0 in")
	}
	staying := asgx.Select(g.Instances, outlastsScaleIn)
	if len(staying) > 0 {
		c.add(c.empty, "terminate protected or Standby instances %s of", asgx.Listed(set(asgx.IDs(staying))))
	} else if len(g.Instances) > 0 || g.sizes().Desired > 0 {
		c.await(c.empty, "wait for the last instances of")
	}
	if g.WarmPoolConfiguration != nil {
		c.await(func(ctx context.Context) error { return c.awaitDraining(ctx, c.lookAtPool) }, "wait for the warm instances of")
	}
}

// empty waits for the instances of a group of size zero to go, and terminates those that would stay.
func (c *change) empty(ctx context.Context) error {
	terminated := map[string]bool{}
	return c.awaitDraining(ctx, func(ctx context.Context) (remains, error) {
		g, err := c.find(ctx)
		if g == nil {
			return remains{}, err
		}
		c.have = g
		if err := g.checkDeletable(); err != nil {
			return remains{}, err
		}
		left := remainsOf(g.Instances)
		if g.sizes().Desired > 0 { // AWS would replace what we terminate
			left.pending = fmt.Sprintf("its sizes are %v", g.sizes())
			left.draining = false
			return left, nil
		}
		for _, i := range g.Instances {
			id := asgx.ID(i)
			if !outlastsScaleIn(i) || terminated[id] {
				continue
			}
			_, err := c.api.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
				InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(false),
			})
			switch {
			case err == nil:
				terminated[id] = true
			case busy(err) || awsx.IsCode(err, "ValidationError"): // it is changing state, so the next look tries again
				left.pending = fmt.Sprintf("terminate %s: %v", id, err)
			default:
				return remains{}, fmt.Errorf("terminate %s: %w", id, err)
			}
		}
		return left, nil
	})
}

// retryDeletion repeats a call that AWS refuses until the last activity has ended.
func (c *change) retryDeletion(ctx context.Context, call func(context.Context) error) error {
	passing := func(err error) bool { return busy(err) || awsx.IsCode(err, "ResourceInUse") || awsx.IsPassing(err) }
	return wait.While(ctx, c.timeout(), passing, call)
}

func (c *change) delete(ctx context.Context, force bool) error {
	return c.retryDeletion(ctx, func(ctx context.Context) error {
		_, err := c.api.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: c.name, ForceDelete: &force})
		if awsx.IsValidation(err, "not found") || pendingDelete(err) {
			return nil
		}
		return err
	})
}

func (c *change) awaitGone(ctx context.Context) error {
	return c.awaitDraining(ctx, func(ctx context.Context) (remains, error) {
		g, err := c.find(ctx)
		if g == nil {
			return remains{}, err
		}
		return stillListed(g), nil
	})
}

// awaitEarlierDeletion also ends when another run has already created the group anew.
func (c *change) awaitEarlierDeletion(ctx context.Context) error {
	return c.awaitDraining(ctx, func(ctx context.Context) (remains, error) {
		g, err := c.find(ctx)
		if g == nil || !g.deleting() {
			return remains{}, err
		}
		return stillListed(g), nil
	})
}

func stillListed(g *group) remains {
	return remains{
		pending:  fmt.Sprintf("it is still listed, with %d instances", len(g.Instances)),
		draining: g.deleting() && slices.ContainsFunc(g.Instances, isDraining),
	}
}

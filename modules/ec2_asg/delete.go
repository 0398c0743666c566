package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// outlastsScaleIn reports whether scaling to zero leaves the instance in the group.
func outlastsScaleIn(i types.Instance) bool {
	switch i.LifecycleState {
	case types.LifecycleStateStandby, types.LifecycleStateEnteringStandby, types.LifecycleStateTerminatingRetained, types.LifecycleStateQuarantined:
		return true
	default:
		return counts(i) && aws.ToBool(i.ProtectedFromScaleIn)
	}
}

func (g *group) needsForce() bool {
	return g.WarmPoolConfiguration != nil || slices.ContainsFunc(g.Instances, outlastsScaleIn)
}

func (c *change) planDelete() error {
	g := c.have
	if g == nil {
		return nil
	}
	mayForce := g.DeletionProtection != types.DeletionProtectionPreventForceDeletion
	switch {
	case g.DeletionProtection == types.DeletionProtectionPreventAllDeletion:
		return fmt.Errorf("group %q cannot be deleted: its deletion protection is %s", c.Name, g.DeletionProtection)
	case !mayForce && g.needsForce():
		return fmt.Errorf("group %q cannot be deleted: it has a warm pool or protected or Standby instances, and its deletion protection is %s",
			c.Name, g.DeletionProtection)
	}
	c.plan.Before = c.view(g, false)
	if g.suspends("Terminate") {
		c.add(func(ctx context.Context) error { return c.resume(ctx, []string{"Terminate"}) }, "resume Terminate in")
	}
	// Emptying it first lets connections drain and lifecycle hooks run.
	drain := c.WaitForInstances || !mayForce
	if drain && g.sizes() != (sizes{}) {
		c.add(func(ctx context.Context) error { return c.resize(ctx, sizes{-1, -1, -1}, sizes{}) }, "set all sizes to 0 in")
	}
	if drain && len(g.Instances) > 0 {
		c.await(c.awaitDrained, "wait for the last instances of")
	}
	c.add(func(ctx context.Context) error { return c.delete(ctx, mayForce && (!drain || c.have.needsForce())) }, "delete")
	c.await(c.awaitGone, "wait for the deletion of")
	return nil
}

func (c *change) awaitDrained(ctx context.Context) error {
	return wait.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		g, err := c.find(ctx)
		if g == nil {
			return "", err
		}
		c.have = g
		if left := slices.DeleteFunc(slices.Clone(g.Instances), outlastsScaleIn); len(left) > 0 {
			return "still there: " + listed(collect(left, stateOf)), nil
		}
		return "", nil
	})
}

func (c *change) delete(ctx context.Context, force bool) error {
	passing := func(err error) bool { return busy(err) || awsx.IsCode(err, "ResourceInUse") }
	return wait.While(ctx, c.timeout(), passing, func(ctx context.Context) error {
		_, err := c.api.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: c.name, ForceDelete: &force})
		if awsx.IsValidation(err, "not found") || pendingDelete(err) {
			return nil
		}
		return err
	})
}

func (c *change) awaitGone(ctx context.Context) error {
	return wait.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		g, err := c.find(ctx)
		if g == nil {
			return "", err
		}
		return fmt.Sprintf("it is still listed, with %d instances", len(g.Instances)), nil
	})
}

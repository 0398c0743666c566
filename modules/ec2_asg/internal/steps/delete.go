package steps

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// outlastsScaleIn reports whether scaling to zero leaves the instance running.
func outlastsScaleIn(i types.Instance) bool {
	protected := asgx.Counts(i) && aws.ToBool(i.ProtectedFromScaleIn)
	return protected || asgx.InStandby(i)
}

// needsForce reports whether scaling to zero leaves something that AWS deletes only by force.
func needsForce(g *state.Group) bool {
	return g.ASG.WarmPoolConfiguration != nil ||
		slices.ContainsFunc(g.ASG.Instances, outlastsScaleIn) ||
		slices.ContainsFunc(g.ASG.Instances, staysUntilForced)
}

func allowsForce(g *state.Group) bool {
	return g.ASG.DeletionProtection != types.DeletionProtectionPreventForceDeletion
}

func checkDeletable(g *state.Group) error {
	name := aws.ToString(g.ASG.AutoScalingGroupName)
	protection := g.ASG.DeletionProtection
	switch {
	case protection == types.DeletionProtectionPreventAllDeletion:
		return fmt.Errorf("group %q cannot be deleted: its deletion protection is %s", name, protection)
	case needsForce(g) && !allowsForce(g):
		return fmt.Errorf("group %q cannot be deleted: it has a warm pool or protected, Standby or retained instances, "+
			"and its deletion protection is %s", name, protection)
	}
	return nil
}

func (p *planner) planDelete() error {
	if err := checkDeletable(p.have); err != nil {
		return err
	}
	drains := p.options.WaitForInstances || !allowsForce(p.have)
	if drains && p.have.Pool() != nil { // first, or the scale-in might return instances to it
		p.planEmptyingPool()
	}
	if p.have.Suspends("Terminate") {
		p.planResuming([]string{"Terminate"})
	}
	if drains {
		p.planEmptyingGroup()
	}
	p.list.add(func(ctx context.Context) error {
		force := !drains || needsForce(p.progress.latest)
		return p.deleteGroup(ctx, force)
	}, "delete")
	p.list.await(p.awaitDeletion, "wait for the deletion of")
	return nil
}

// planEmptyingGroup lets connections drain and lifecycle hooks run, which a forced delete does not.
func (p *planner) planEmptyingGroup() {
	if p.have.Sizes() != (asgx.Sizes{}) {
		unknown := asgx.Sizes{Min: unknownSize, Desired: unknownSize, Max: unknownSize}
		p.list.add(p.resize(unknown, asgx.Sizes{}), "set all sizes to 0 in")
	}
	staying := sets.Sorted(asgx.IDs(asgx.Select(p.have.ASG.Instances, outlastsScaleIn)))
	switch {
	case len(staying) > 0:
		p.list.add(p.terminateAndAwaitRest, "terminate protected or Standby instances %s of", asgx.Listed(staying))
	case len(p.have.ASG.Instances) > 0 || p.have.Sizes().Desired > 0:
		p.list.await(p.terminateAndAwaitRest, "wait for the last instances of")
	}
	if p.have.ASG.WarmPoolConfiguration != nil {
		p.list.await(p.awaitPoolEmpty, "wait for the warm instances of")
	}
}

// terminateAndAwaitRest waits for the instances of a group of size zero to go, and terminates those that would stay.
func (p *planner) terminateAndAwaitRest(ctx context.Context) error {
	terminated := map[string]bool{}
	return awaitDraining(ctx, p.options.Timeout(), func(ctx context.Context) (remains, error) {
		g, err := p.client.Read(ctx)
		if g == nil {
			return remains{}, err
		}
		p.progress.latest = g
		if err := checkDeletable(g); err != nil {
			return remains{}, err
		}
		if g.Sizes().Desired > 0 { // AWS would replace what we terminate
			return remains{pending: fmt.Sprintf("its sizes are %v", g.Sizes())}, nil
		}
		left := remainsOf(g.ASG.Instances)
		for _, id := range asgx.IDs(asgx.Select(g.ASG.Instances, outlastsScaleIn)) {
			if terminated[id] {
				continue
			}
			_, err := p.client.API.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
				InstanceId:                     &id,
				ShouldDecrementDesiredCapacity: aws.Bool(false),
			})
			switch {
			case err == nil:
				terminated[id] = true
			case isBusy(err) || awsx.IsCode(err, "ValidationError"): // it is changing state, so the next poll tries again
				left.pending = fmt.Sprintf("terminate %s: %v", id, err)
			default:
				return remains{}, fmt.Errorf("terminate %s: %w", id, err)
			}
		}
		return left, nil
	})
}

func (p *planner) deleteGroup(ctx context.Context, force bool) error {
	return retryDeletion(ctx, p.options.Timeout(), func(ctx context.Context) error {
		_, err := p.client.API.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{
			AutoScalingGroupName: &p.client.Name,
			ForceDelete:          &force,
		})
		if awsx.IsValidation(err, "not found") || isPendingDelete(err) {
			return nil
		}
		return err
	})
}

func (p *planner) awaitDeletion(ctx context.Context) error {
	return awaitDraining(ctx, p.options.Timeout(), func(ctx context.Context) (remains, error) {
		g, err := p.client.Read(ctx)
		if g == nil {
			return remains{}, err
		}
		return stillListed(g), nil
	})
}

// awaitEarlierDeletion also ends when another run has already created the group anew.
func (p *planner) awaitEarlierDeletion(ctx context.Context) error {
	return awaitDraining(ctx, p.options.Timeout(), func(ctx context.Context) (remains, error) {
		g, err := p.client.Read(ctx)
		if g == nil || !g.Deleting() {
			return remains{}, err
		}
		return stillListed(g), nil
	})
}

func stillListed(g *state.Group) remains {
	return remains{
		pending:  fmt.Sprintf("it is still listed, with %d instances", len(g.ASG.Instances)),
		draining: g.Deleting() && slices.ContainsFunc(g.ASG.Instances, isDraining),
	}
}

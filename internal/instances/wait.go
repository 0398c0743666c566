package instances

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// condition says whether an instance is as awaited, or that it never will be.
// The instance is nil if the read did not show it.
type condition func(id string, i *types.Instance) (met bool, err error)

// until reads the instances until each has met the condition. Each read asks only for those that have not.
func (f *Fleet) until(ctx context.Context, ids []string, timeout time.Duration, met condition) error {
	left := ids
	return awsx.Until(ctx, timeout, func(ctx context.Context) (string, error) {
		found, err := f.describe(ctx, left)
		if err != nil {
			return "", err
		}
		shown := map[string]*types.Instance{}
		for _, i := range found {
			shown[*i.InstanceId] = i
		}
		maps.Copy(f.latest, shown)
		var unmet, states []string
		for _, id := range left {
			done, err := met(id, shown[id])
			if err != nil {
				return "", err
			}
			if !done {
				unmet = append(unmet, id)
				states = append(states, describeState(id, shown[id]))
			}
		}
		left = unmet
		return some(states), nil
	})
}

func describeState(id string, i *types.Instance) string {
	if i == nil {
		return id + " is not listed"
	}
	return fmt.Sprintf("%s is %s", id, State(i))
}

// await waits until the instances are in one of the states. It fails at once for one that is terminated instead.
func (f *Fleet) await(ctx context.Context, ids []string, states ...types.InstanceStateName) error {
	return f.until(ctx, ids, f.Timeout, func(_ string, i *types.Instance) (bool, error) {
		if slices.Contains(states, Terminated) {
			return State(i) == Terminated, nil
		}
		if i != nil && Heading(i) == Terminated {
			return false, terminatedError(i)
		}
		return slices.Contains(states, State(i)), nil
	})
}

func terminatedError(i *types.Instance) error {
	reason := "EC2 gives no reason"
	if i.StateReason != nil {
		reason = aws.ToString(i.StateReason.Message)
	}
	return fmt.Errorf("%s is %s: %s", *i.InstanceId, State(i), reason)
}

// Settle waits for those of the instances that were pending or stopping, as EC2 refuses most changes to them.
func (f *Fleet) Settle(ctx context.Context, ids ...string) error {
	moving := Where(f.Latest(ids), func(i *types.Instance) bool { return State(i) == Pending || State(i) == Stopping })
	return f.await(ctx, IDs(moving), Running, Stopped)
}

// planAwait waits, if the task does, for those of the instances that are not yet in the state.
func (f *Fleet) planAwait(list []*types.Instance, state types.InstanceStateName) {
	ids := IDs(Where(list, func(i *types.Instance) bool { return State(i) != state }))
	if f.Wait && len(ids) > 0 {
		f.Steps.Await(func(ctx context.Context) error { return f.await(ctx, ids, state) }, "wait for %s to be %s", some(ids), state)
	}
}

// PlanBoot waits, if the task does, for those of the instances that are pending, as after a run that was cut short.
func (f *Fleet) PlanBoot(list []*types.Instance) {
	f.planAwait(Where(list, func(i *types.Instance) bool { return State(i) == Pending }), Running)
}

// PlanStatusChecks waits, if the task does, until the instances and any new ones pass EC2's status checks.
func (f *Fleet) PlanStatusChecks(list []*types.Instance) {
	if !f.Wait || len(list)+f.diff.launches == 0 {
		return
	}
	f.Steps.Await(func(ctx context.Context) error {
		left := slices.Concat(IDs(list), f.Launched)
		return awsx.Until(ctx, f.Timeout, func(ctx context.Context) (string, error) {
			passed, err := f.passingChecks(ctx, left)
			left = sets.Without(left, passed)
			if len(left) == 0 {
				return "", err
			}
			return "not yet ok on " + some(left), err
		})
	}, "wait for the status checks")
}

func (f *Fleet) passingChecks(ctx context.Context, ids []string) (passed []string, err error) {
	const idsPerStatusCall = 100
	for batch := range slices.Chunk(ids, idsPerStatusCall) {
		out, err := f.Client.DescribeInstanceStatus(ctx, &ec2.DescribeInstanceStatusInput{InstanceIds: batch})
		if err != nil {
			return passed, awsx.Ignore(err, notFound)
		}
		for _, status := range out.InstanceStatuses {
			if status.InstanceStatus != nil && status.InstanceStatus.Status == types.SummaryStatusOk {
				passed = append(passed, *status.InstanceId)
			}
		}
	}
	return passed, nil
}

// readBack waits until a read shows the changes, so that the next task sees them too.
func (f *Fleet) readBack(ctx context.Context) error {
	ids := slices.Sorted(maps.Keys(f.diff.expected))
	err := f.until(ctx, ids, awsx.ReadLag, func(id string, i *types.Instance) (bool, error) {
		fails := func(test func(*types.Instance) bool) bool { return !test(i) }
		return i == nil || !slices.ContainsFunc(f.diff.expected[id], fails), nil
	})
	if isTimeout(err) {
		ansiblemod.Warnf(ctx, "AWS accepted the changes, but reading them back %v.", err)
		return nil
	}
	return err
}

func isTimeout(err error) bool {
	_, timedOut := errors.AsType[*wait.TimeoutError](err)
	return timedOut
}

const notFound = "InvalidInstanceID.NotFound"

// despiteLag repeats a write that EC2 refuses because that part of it does not yet know of the instance, or of its state.
func despiteLag(ctx context.Context, write func(context.Context) error) error {
	lagging := func(err error) bool { return awsx.IsCode(err, notFound, "IncorrectInstanceState") }
	return wait.While(ctx, awsx.ReadLag, lagging, write)
}

package instances

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// PlanState starts, stops or terminates those of the instances that are not on
// their way to the state already, and returns their ids.
func (f *Fleet) PlanState(list []*types.Instance, state types.InstanceStateName) []string {
	if state != Terminated {
		list = Alive(list)
	}
	ids := IDs(Where(list, func(i *types.Instance) bool { return Differs(f, i, StateField, state) }))
	switch state {
	case Running:
		f.planBatches("start", ids, f.start)
	case Stopped:
		f.planBatches("stop", ids, f.stop)
	default:
		f.planBatches("terminate", ids, f.terminate)
	}
	f.planAwait(list, state)
	return ids
}

// Alive returns the instances that are neither terminated nor shutting down.
func Alive(list []*types.Instance) []*types.Instance {
	return Where(list, func(i *types.Instance) bool { return Heading(i) != Terminated })
}

// PlanRestart stops and starts the instances. One that is stopped is only started.
func (f *Fleet) PlanRestart(list []*types.Instance) {
	for _, i := range list {
		f.expectRestart(i, Running)
	}
	f.planBatches("stop and start", IDs(list), func(ctx context.Context, ids []string) error {
		if err := f.halt(ctx, ids); err != nil {
			return err
		}
		return f.start(ctx, ids)
	})
	if f.Wait && len(list) > 0 {
		f.Steps.Await(func(ctx context.Context) error { return f.await(ctx, IDs(list), Running) }, "wait for %s to be running", some(IDs(list)))
	}
}

// expectRestart records a change even if the instance ends in the state that it has now.
func (f *Fleet) expectRestart(i *types.Instance, end types.InstanceStateName) {
	id := *i.InstanceId
	f.diff.compare(id, StateField.Name, Heading(i), end)
	f.diff.changed = append(f.diff.changed, id)
	f.diff.expect(id, func(now *types.Instance) bool { return Heading(now) == end })
}

// PlanReboot has the instances' operating systems restart. They stay running, so there is nothing to wait for.
func (f *Fleet) PlanReboot(list []*types.Instance) error {
	if stopped := Where(list, func(i *types.Instance) bool { return Heading(i) != Running }); len(stopped) > 0 {
		return fmt.Errorf("cannot reboot %s: only a running instance can be rebooted. Use state=running to start one", some(IDs(stopped)))
	}
	f.diff.changed = append(f.diff.changed, IDs(list)...)
	f.planBatches("reboot", IDs(list), func(ctx context.Context, ids []string) error {
		if err := f.Settle(ctx, ids...); err != nil {
			return err
		}
		_, err := f.Client.RebootInstances(ctx, &ec2.RebootInstancesInput{InstanceIds: ids})
		return err
	})
	return nil
}

// PlanWhileStopped stops one instance, changes it, and leaves it in the state end.
// An instance that was running is started again even if EC2 refuses the change, or the task is interrupted.
func (f *Fleet) PlanWhileStopped(i *types.Instance, end types.InstanceStateName, what string, changes []*ec2.ModifyInstanceAttributeInput) {
	ids := []string{*i.InstanceId}
	f.expectRestart(i, end)
	name := fmt.Sprintf("change the %s of %s", what, ids[0])
	if Heading(i) == Running {
		name = fmt.Sprintf("stop %s and change its %s", ids[0], what)
	}
	if end == Running {
		name += ", then start it"
	}
	f.Steps.Add(func(ctx context.Context) error {
		toTheEnd := context.WithoutCancel(ctx)
		if err := f.halt(toTheEnd, ids); err != nil {
			return err
		}
		var failure error
		for _, change := range changes {
			failure = errors.Join(failure, f.modify(toTheEnd, change))
		}
		if end != Running {
			return failure
		}
		if err := errors.Join(failure, f.start(toTheEnd, ids)); err != nil {
			return err
		}
		// Even a task that does not wait must not have two instances down at once.
		return f.await(ctx, ids, Running)
	}, "%s", name)
}

// planBatches adds a step for each call. Its name has every id, so that check mode shows them.
func (f *Fleet) planBatches(verb string, ids []string, write func(context.Context, []string) error) {
	for batch := range slices.Chunk(ids, idsPerCall) {
		f.Steps.Add(func(ctx context.Context) error { return write(ctx, batch) }, "%s %s", verb, strings.Join(batch, ", "))
	}
}

func (f *Fleet) start(ctx context.Context, ids []string) error {
	if err := f.Settle(ctx, ids...); err != nil {
		return err
	}
	return despiteLag(ctx, func(ctx context.Context) error {
		_, err := f.Client.StartInstances(ctx, &ec2.StartInstancesInput{InstanceIds: ids})
		return err
	})
}

func (f *Fleet) stop(ctx context.Context, ids []string) error {
	if err := f.Settle(ctx, ids...); err != nil {
		return err
	}
	running := IDs(Where(f.Latest(ids), func(i *types.Instance) bool { return State(i) != Stopped }))
	if len(running) == 0 {
		return nil
	}
	return despiteLag(ctx, func(ctx context.Context) error {
		_, err := f.Client.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: running})
		return err
	})
}

// halt stops the instances and waits until they have stopped.
func (f *Fleet) halt(ctx context.Context, ids []string) error {
	if err := f.stop(ctx, ids); err != nil {
		return err
	}
	return f.await(ctx, ids, Stopped)
}

func (f *Fleet) terminate(ctx context.Context, ids []string) error {
	return despiteLag(ctx, func(ctx context.Context) error {
		_, err := f.Client.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids})
		return err
	})
}

package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// roundLimit bounds a snapshot, and then the moves that it leads to, retries included.
// So no write rests on an old snapshot, and the heartbeat goes on.
const roundLimit = 20 * time.Second

// executor makes a rollout's calls.
type executor struct {
	cfg     aws.Config
	api     *autoscaling.Client
	group   string
	history *asgx.History
}

func newExecutor(cfg aws.Config, history *asgx.History, task Task) executor {
	return executor{cfg: cfg, api: history.API, group: task.Group, history: history}
}

// Run carries a rollout through, and returns the candidates that were replaced.
// When the context ends it cleans up first.
func Run(ctx context.Context, cfg aws.Config, history *asgx.History, task Task) (replaced []string, err error) {
	e := newExecutor(cfg, history, task)
	state := New(task, time.Now())
	ansiblemod.Progressf(ctx, "%s", state.stage())
	for state.Phase != Done {
		snap := e.takeSnapshot(ctx, state)
		failedBefore := state.outcome.failure != nil
		var moves []Move
		state, moves = Next(state, snap)
		if text := state.progress(snap); text != "" {
			ansiblemod.Progressf(ctx, "%s", text)
		} else if !failedBefore && state.outcome.failure != nil && state.Phase != Done {
			ansiblemod.Progressf(ctx, "%s", state.progressDespite(state.outcome.failure))
		}
		state = e.makeMoves(ctx, state, moves)
	}
	for _, warning := range state.outcome.warnings {
		ansiblemod.Warnf(ctx, "%s", warning)
	}
	return state.Replaced(), state.Err()
}

// FinalSource predicts what the group will launch once a task has given up a dead run. It only reads.
func FinalSource(ctx context.Context, cfg aws.Config, history *asgx.History, task Task) (asgx.Source, error) {
	e := newExecutor(cfg, history, task)
	state := New(task, time.Now())
	snap := e.takeSnapshot(ctx, state)
	if snap.Err != nil {
		return asgx.Source{}, snap.Err
	}
	state.initRecord(snap)
	if state.givesUpSource() {
		if moves := state.restore(snap); moves != nil {
			return moves[0].Source, nil
		}
	}
	return task.Source.Source, nil
}

func (e executor) takeSnapshot(ctx context.Context, state State) Snapshot {
	round, cancel := context.WithTimeout(context.WithoutCancel(ctx), roundLimit)
	defer cancel()
	var snap Snapshot
	snap.Err = e.read(round, state, &snap)
	snap.Now = time.Now()
	snap.Stop = context.Cause(ctx)
	return snap
}

func (e executor) read(ctx context.Context, state State, snap *Snapshot) error {
	g, err := asgx.Find(ctx, e.api, e.group)
	if err != nil {
		return err
	}
	if g == nil || asgx.Deleting(g) {
		return asgx.ErrGone
	}
	snap.Group = g
	snap.Source = asgx.Resolved{Source: asgx.SourceOf(g), Pinned: asgx.SourceOf(g)}
	now := time.Now()
	// Each read keeps its error to itself, so that it does not cancel the others: a clean-up uses what it can get.
	var sourceErr, poolErr, balancersErr, launchesErr error
	failure := awsx.Together(ctx, func(ctx context.Context) error {
		snap.Source, sourceErr = asgx.Resolve(ctx, e.cfg, asgx.SourceOf(g))
		return nil
	}, func(ctx context.Context) error {
		if g.WarmPoolConfiguration != nil {
			snap.Warm, poolErr = asgx.WarmInstances(ctx, e.api, e.group)
		}
		return nil
	}, func(ctx context.Context) error {
		if state.needsBalancers(g, now) {
			snap.Balancers, balancersErr = serving.Read(ctx, e.cfg, state.balancersToRead(g))
		}
		return nil
	}, func(ctx context.Context) error {
		if state.needsLaunches(g, now) {
			snap.Launches, launchesErr = e.history.Recent(ctx)
		}
		return nil
	})
	return cmp.Or(sourceErr, poolErr, balancersErr, launchesErr, failure)
}

// makeMoves makes the moves in order. When one fails, those that After returns take the place of the rest.
func (e executor) makeMoves(ctx context.Context, state State, moves []Move) State {
	round, cancel := context.WithTimeout(context.WithoutCancel(ctx), roundLimit)
	defer cancel()
	for len(moves) > 0 {
		move := moves[0]
		moves = moves[1:]
		if move.Kind == Wait {
			sleep(ctx, state, move.Duration)
			continue
		}
		err := e.write(round, move)
		if err == nil && move.Report != "" {
			ansiblemod.Didf(ctx, "%s", move.Report)
		}
		var instead []Move
		state, instead = After(state, move, err, time.Now())
		if err != nil {
			ansiblemod.Progressf(ctx, "%s", state.progressDespite(err))
			moves = instead
		}
	}
	return state
}

// sleep ends early when the run is told to stop, unless it is cleaning up already.
func sleep(ctx context.Context, state State, d time.Duration) {
	if state.Phase.isCleanup() || state.Phase == Claiming {
		ctx = context.WithoutCancel(ctx)
	}
	_ = wait.Sleep(ctx, d) // the next snapshot reports the interruption
}

func (e executor) write(ctx context.Context, move Move) error {
	var err error
	switch move.Kind {
	case Save:
		return putTag(ctx, e.api, e.group, RecordKey, move.Record.String())
	case Finish:
		return deleteTags(ctx, e.api, e.group, RecordKey, RequestKey)
	case Resize:
		return asgx.Resize(ctx, e.api, e.group, move.From, move.To)
	case Terminate:
		err = e.terminate(ctx, move.Instances[0], move.Decrement)
	case Configure:
		err = e.update(ctx, *move.Settings)
	case Restore:
		err = e.update(ctx, *move.Source.Request())
	case EmptyPool, RefillPool:
		err = asgx.PutWarmPool(ctx, e.api, e.group, move.Pool)
	case Protect:
		_, err = e.api.SetInstanceProtection(ctx, &autoscaling.SetInstanceProtectionInput{
			AutoScalingGroupName: &e.group,
			InstanceIds:          move.Instances,
			ProtectedFromScaleIn: &move.Protected,
		})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(move.Report, "set the scale-in protection of "+asgx.Listed(move.Instances)), err)
	}
	return nil
}

func (e executor) update(ctx context.Context, in autoscaling.UpdateAutoScalingGroupInput) error {
	in.AutoScalingGroupName = &e.group
	_, err := e.api.UpdateAutoScalingGroup(ctx, &in)
	return err
}

// terminate does not repeat the call blindly after a lost reply, which could decrement twice.
func (e executor) terminate(ctx context.Context, id string, decrement bool) error {
	return awsx.Once(ctx, func(ctx context.Context) error {
		_, err := e.api.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
			InstanceId:                     &id,
			ShouldDecrementDesiredCapacity: &decrement,
		})
		return err
	}, func(ctx context.Context) (bool, error) {
		g, err := asgx.Find(ctx, e.api, e.group)
		if g == nil {
			return false, cmp.Or(err, asgx.ErrGone)
		}
		running := slices.ContainsFunc(g.Instances, func(i types.Instance) bool { return asgx.ID(i) == id && asgx.Counts(i) })
		return !running, nil
	})
}

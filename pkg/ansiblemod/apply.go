package ansiblemod

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/testhook"
)

// The pause before planning again lets a lagging read show what the other party
// did. It doubles each time: 1, 2, 4, 8 and 16 seconds.
const (
	firstPlanPause = time.Second
	lastPlanPause  = 16 * time.Second
)

// planAndApply makes a plan and runs its steps, more than once if a step asks for that.
func planAndApply(ctx context.Context, t *task, makePlan func() (anyPlan, error)) (any, error) {
	// The diff runs from the first plan that changed something to the last that did.
	var diff map[string]any
	var firstConflict error
	for pause := firstPlanPause; ; pause *= 2 {
		plan, err := preparedPlan(ctx, makePlan)
		if err != nil {
			return nil, err
		}
		changesBefore := countChanges(ctx)
		err = runSteps(ctx, plan.steps(), t.check)
		changed := plan.Writes() && countChanges(ctx) > changesBefore
		if (t.diff && changed) || testhook.DiffAlways(ctx) {
			before, after := plan.sides()
			if diff == nil {
				diff = map[string]any{"before": diffSide(before)}
			}
			diff["after"] = diffSide(after)
		}
		if err == nil {
			if diff != nil {
				Attach(ctx, "diff", diff)
			}
			return plan.result(ctx, t.check)
		}
		if !errors.Is(err, ErrPlanAgain) || pause > lastPlanPause {
			return nil, err
		}
		firstConflict = cmp.Or(firstConflict, err) // later ones differ in little but their request id
		if !pauseToPlanAgain(ctx, pause, firstConflict) {
			return nil, err
		}
	}
}

// pauseToPlanAgain returns false if the context ends first.
func pauseToPlanAgain(ctx context.Context, pause time.Duration, conflict error) bool {
	_, wait := StartWait(ctx)
	defer wait.End()
	wait.Describef("waiting to plan again, after: %v", conflict)
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

func preparedPlan(ctx context.Context, makePlan func() (anyPlan, error)) (anyPlan, error) {
	for {
		plan, err := makePlan()
		if err != nil {
			return nil, err
		}
		err = plan.prepare(ctx)
		if !errors.Is(err, ErrPlanAgain) || ctx.Err() != nil {
			return plan, err
		}
	}
}

func countChanges(ctx context.Context) (count int) {
	update(ctx, func(t *task) { count = len(t.done) })
	return count
}

// Writes reports whether any step writes.
func (p *Plan[R]) Writes() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return !s.ReadOnly })
}

func runSteps(ctx context.Context, steps []Step, check bool) error {
	for _, step := range steps {
		if !check {
			if err := step.run(ctx); err != nil {
				return step.failure(err)
			}
		}
		if !step.ReadOnly {
			Didf(ctx, "%s", step.Name)
		}
	}
	return nil
}

// wholeMessage is the error of a step with [Step.OwnMessage].
type wholeMessage struct{ error }

func (m wholeMessage) Unwrap() error { return m.error }

func (s Step) failure(err error) error {
	if s.OwnMessage {
		return wholeMessage{err}
	}
	return fmt.Errorf("%s: %w", s.Name, err)
}

func (s Step) run(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	ctx, wait := startStep(ctx, s.Name)
	defer wait.End()
	err := s.Do(ctx)
	if doubt, ok := errors.AsType[UncertainError](err); ok && doubt.Uncertain() && !s.ReadOnly {
		Didf(ctx, "%s (not confirmed)", s.Name)
	}
	return err
}

// diffSide turns "does not exist" into the empty dictionary that Ansible can display.
func diffSide(v any) any {
	if string(Marshal(v)) == "null" {
		return struct{}{}
	}
	return v
}

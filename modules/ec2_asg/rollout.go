package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// rollout replaces instances. For each batch it raises the desired capacity,
// waits until the new instances are healthy, and terminates old ones while
// decrementing. It never lowers the desired capacity in any other way while
// there is a surplus, since AWS would then choose what to terminate.
type rollout struct {
	*change
	marker
	saved   marker
	resumed bool
	// before are the sizes without the task's options, and initial those at the first look.
	before  sizes
	initial *sizes
	// arrival numbers the instances launched during the rollout, and is 0 for the others.
	arrival                  map[string]int
	candidates, gone, warmed map[string]bool
	// lastHealth stands in when the balancers cannot be read during the clean-up.
	lastHealth health
}

// errStale is for a read that does not show our last termination yet.
var errStale = errors.New("AWS still lists a terminated instance as running")

func (r *rollout) plan() {
	if r.replaced == nil {
		r.add(r.run, "finish the interrupted replacement in")
		return
	}
	r.add(r.run, "replace instances %s of", listed(r.replaced))
}

func (r *rollout) run(ctx context.Context) error {
	if !r.resumed {
		r.since = r.activities.since
	}
	var err error
	for finished := !r.replaces(); !finished && err == nil; {
		finished, err = r.batch(ctx)
	}
	if r.saved == (marker{}) && !r.resumed && err != nil && !awsx.IsUncertain(err) {
		return err // nothing has changed
	}
	if err != nil {
		r.forgoGrowth()
	}
	if unsettled := r.settle(context.WithoutCancel(ctx)); unsettled != nil {
		err = errors.Join(err, fmt.Errorf("the sizes could not be returned to %v, so run the task again: %w", r.sizes, unsettled))
	} else if err != nil {
		err = fmt.Errorf("%w. The group is back at %v", err, r.sizes)
	}
	if err != nil {
		done := slices.DeleteFunc(slices.Sorted(maps.Keys(r.gone)), func(id string) bool { return !r.candidates[id] })
		ansiblemod.Attach(ctx, "replaced_instances", done)
		return fmt.Errorf("stopped after %d of %d: %w. It still launches from %s", len(done), len(r.replaced), err, describeSource(r.want))
	}
	return nil
}

// forgoGrowth is for a task that also grows the group, and whose first batch
// failed: the added room would fill with bad instances for good.
func (r *rollout) forgoGrowth() {
	if peak := r.desired + r.surge; len(r.gone) == 0 && r.sizes == r.want.sizes() && r.desired > r.before.desired {
		r.sizes = r.before
		r.allow(peak)
	}
}

func describeSource(g *group) string {
	if t := g.template(); t != nil {
		return fmt.Sprintf("version %s of launch template %q", versionOf(t), templateLabel(t))
	}
	return fmt.Sprintf("launch configuration %q", aws.ToString(g.LaunchConfigurationName))
}

// batch works until some old instances have gone, or none is left.
func (r *rollout) batch(ctx context.Context) (finished bool, err error) {
	pause := time.Duration(r.ReplaceBatchPause) * time.Second
	err = wait.Until(ctx, r.timeout()+pause, func(ctx context.Context) (string, error) {
		for {
			f, pending, err := r.ready(ctx)
			if f == nil {
				return pending, err
			}
			if finished = len(f.old) == 0; finished {
				return "", nil
			}
			if pause == 0 || !r.markWarmed(f.fresh) {
				return r.retire(ctx, f)
			}
			if err := wait.Sleep(ctx, pause); err != nil {
				return "", fmt.Errorf("%w while new instances were warming up", err)
			}
		}
	})
	return finished, err
}

// ready makes room for a batch, and returns the fleet once its new instances are all healthy.
func (r *rollout) ready(ctx context.Context) (_ *fleet, pending string, err error) {
	f, err := r.look(ctx)
	if errors.Is(err, errStale) {
		return nil, err.Error(), nil
	} else if err != nil {
		return nil, "", err
	}
	// The balancers are asked only when the group itself has no complaint.
	if r.healthy < 0 || f.unready() == "" {
		if err := r.addHealth(ctx, f); err != nil {
			return nil, "", err
		}
	}
	if r.healthy < 0 {
		r.healthy = capacity(f.all(), f.health.healthy)
		f.marker = r.marker
	}
	if target := f.target(r.ReplaceBatchSize); f.live.desired < target {
		// With the minimum raised too, a scaling policy cannot take the batch's room back, and old instances with it.
		r.allow(target)
		if err := r.save(ctx); err != nil {
			return nil, "", err
		}
		if err := r.resize(ctx, f.live, sizes{target, target, max(f.live.max, target)}); err != nil {
			return nil, "", err
		}
		ansiblemod.Didf(ctx, "raise the desired capacity to %d", target)
		return nil, "the next batch is not launched yet", nil
	}
	if err := r.save(ctx); err != nil {
		return nil, "", err
	}
	if pending = f.unready(); pending == "" {
		return f, "", nil
	}
	trouble := ""
	if f.capacity() < f.live.desired {
		trouble, err = r.activities.launchTrouble(ctx)
	}
	return nil, "new instances are not healthy: " + pending + trouble, err
}

// markWarmed reports whether any of the instances has not had its pause yet.
func (r *rollout) markWarmed(instances []types.Instance) bool {
	before := len(r.warmed)
	for _, i := range instances {
		r.warmed[instanceID(i)] = true
	}
	return len(r.warmed) > before
}

func (r *rollout) retire(ctx context.Context, f *fleet) (pending string, err error) {
	victims := f.retirable()
	if len(victims) == 0 {
		return fmt.Sprintf("terminating another instance would leave fewer than %d healthy: %s", f.floor(), listed(f.health.complaints(f.all()))), nil
	}
	before := len(r.gone)
	pending, err = r.terminate(ctx, f, victims)
	if len(r.gone) > before {
		pending = ""
	}
	return pending, err
}

// look reads the group, sorts its instances, and takes note of what others have done to its sizes.
func (r *rollout) look(ctx context.Context) (*fleet, error) {
	g, err := r.get(ctx)
	if err != nil {
		return nil, err
	}
	f := &fleet{live: g.sizes()}
	for _, i := range g.Instances {
		id := instanceID(i)
		if _, known := r.arrival[id]; !known {
			r.arrival[id] = len(r.arrival) + 1
		}
		switch {
		case !counts(i):
		case r.gone[id] || slices.Contains(r.detached, id):
			return nil, errStale
		case r.candidates[id]:
			f.old = append(f.old, i)
		case r.arrival[id] > 0:
			f.fresh = append(f.fresh, i)
		default:
			f.bystanders = append(f.bystanders, i)
		}
	}
	slices.SortFunc(f.fresh, func(a, b types.Instance) int { return r.arrival[instanceID(b)] - r.arrival[instanceID(a)] })
	if r.initial == nil {
		r.initial = new(f.live)
		r.allow(f.live.desired)
	}
	r.adopt(f.live, *r.initial)
	f.marker = r.marker
	return f, nil
}

func (r *rollout) addHealth(ctx context.Context, f *fleet) error {
	h, err := r.readHealth(ctx, r.want)
	if err == nil {
		r.lastHealth = h
	}
	f.health = r.lastHealth
	return err
}

func (r *rollout) save(ctx context.Context) error {
	if r.marker == r.saved {
		return nil
	}
	if err := r.putTags(ctx, map[string]tag{markerKey: {Value: r.text()}}); err != nil {
		return fmt.Errorf("record the rollout in the tag %s: %w", markerKey, err)
	}
	r.saved = r.marker
	return nil
}

// terminate ends the instances, decrementing while the desired capacity is
// raised. A refusal is pending, not an error: the group has changed under us.
func (r *rollout) terminate(ctx context.Context, f *fleet, victims []types.Instance) (pending string, err error) {
	// With the minimum at the final capacity, AWS itself refuses one decrement too many.
	if f.live.desired > f.desired {
		guarded := sizes{f.desired, f.live.desired, f.live.max}
		if err := r.resize(ctx, f.live, guarded); err != nil {
			return "", err
		}
		f.live = guarded
	}
	for _, i := range victims {
		id, decrement := instanceID(i), f.live.desired-weight(i) >= f.desired
		err := awsx.Once(ctx, func(ctx context.Context) error {
			_, err := r.api.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
				InstanceId: &id, ShouldDecrementDesiredCapacity: &decrement,
			})
			return err
		}, func(ctx context.Context) (bool, error) {
			g, err := r.get(ctx)
			if err != nil {
				return false, err
			}
			now, _ := g.instance(id)
			return !counts(now), nil
		})
		if busy(err) || awsx.IsCode(err, "ValidationError") {
			return fmt.Sprintf("terminate %s: %v", id, err), nil
		} else if err != nil {
			return "", fmt.Errorf("terminate %s: %w", id, err)
		}
		if r.gone[id] = true; decrement {
			f.live.desired -= weight(i)
		}
		ansiblemod.Didf(ctx, "terminate %s instance %s", map[bool]string{true: "old", false: "new"}[r.candidates[id]], id)
	}
	return "", nil
}

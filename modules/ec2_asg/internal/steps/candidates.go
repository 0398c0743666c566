package steps

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// launchedBy returns the instances that a dead run launched, oldest first.
func (p *planner) launchedBy(ctx context.Context, dead *rollout.Record) ([]string, error) {
	launches, err := p.history.Since(ctx, dead.Since)
	if err != nil {
		return nil, fmt.Errorf("resume the replacement in group %q: %w", p.client.Name, err)
	}
	if p.history.Denied {
		// Without the history, any instance on the source that the dead run left may be one of its own.
		source, err := asgx.Resolve(ctx, p.client.Config, p.have.Source())
		return asgx.IDs(asgx.Select(p.have.ASG.Instances, source.Launched)), err
	}
	var ids []string
	for _, launch := range slices.Backward(launches) {
		if launch.Instance != "" {
			ids = append(ids, launch.Instance)
		}
	}
	return ids, nil
}

// candidates returns the sorted ids of the instances to replace, or nil if there are none.
func (p *planner) candidates(ctx context.Context, task *rollout.Task) ([]string, error) {
	o := p.options
	instances := p.have.ASG.Instances
	chosen := asgx.Select(instances, func(i types.Instance) bool { return p.isDue(task, i) })
	if standby := asgx.Select(chosen, asgx.InStandby); standby != nil {
		ansiblemod.Warnf(ctx, "Not replacing instances in Standby: %s.", asgx.Listed(asgx.IDs(standby)))
	}
	if absent := sets.Without(sets.Sorted(o.ReplaceInstances), asgx.IDs(instances)); len(absent) > 0 {
		ansiblemod.Warnf(ctx, "Not in group %q, so not replaced: %s.", o.Name, asgx.Listed(absent))
	}
	chosen = asgx.Select(chosen, asgx.Counts)

	keepsPool := p.have.Pool() != nil && p.want.Pool() != nil
	if keepsPool && (o.ReplaceAll || chosen != nil) {
		warm, err := asgx.WarmInstances(ctx, p.client.API, o.Name)
		if err != nil {
			return nil, err
		}
		for _, i := range asgx.Select(warm, asgx.Pooled) {
			// A replacement must not come from the pool on an outdated source, even if only one instance is named.
			outdated := !task.Source.Launched(i)
			if outdated || o.ReplaceAll && p.isDue(task, i) {
				chosen = append(chosen, i)
			}
		}
	}
	return sets.Sorted(asgx.IDs(chosen)), nil
}

// isDue reports whether the options ask for an instance to be replaced.
func (p *planner) isDue(task *rollout.Task, i types.Instance) bool {
	id := asgx.ID(i)
	named := slices.Contains(p.options.ReplaceInstances, id)
	switch {
	case !p.options.ReplaceAll && !named:
		return false
	case slices.Contains(task.Detached, id):
		return false
	case !task.Source.Launched(i):
		return true
	case p.sparesCurrent():
		return false
	}
	// One that a dead run is known to have launched is a replacement already.
	isReplacement := !p.history.Denied && slices.Contains(task.Arrivals, id)
	return named || !isReplacement
}

// sparesCurrent reports whether instances that already run the wanted source are left alone.
func (p *planner) sparesCurrent() bool {
	template := p.want.Template()
	if template != nil && !launchconfig.StandsIn(aws.ToString(template.LaunchTemplateName)) {
		return p.options.LTCheck
	}
	return p.options.LCCheck
}

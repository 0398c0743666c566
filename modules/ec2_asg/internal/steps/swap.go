package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
)

// swap is a change of balancers in which some must take over from others.
type swap struct {
	outgoing []string
	incoming []string
}

// findSwap returns nil if no balancer need wait for another.
func (p *planner) findSwap(ctx context.Context) (*swap, error) {
	if !p.options.WaitForInstances || p.options.IgnoreBalancers {
		return nil, nil
	}
	incoming, outgoing := sets.Diff(p.have.Balancers(), p.want.Balancers())
	if len(incoming) == 0 {
		// An earlier run may have attached the new ones and then failed, so ask all that stay.
		incoming = p.want.Balancers()
	}
	anyInService := slices.ContainsFunc(p.have.ASG.Instances, asgx.InService)
	if len(outgoing) == 0 || len(incoming) == 0 || !anyInService {
		return nil, nil
	}
	for _, change := range p.balancerChanges() {
		if len(sets.Sorted(change.have, change.want)) > options.MaxBalancers {
			return nil, fmt.Errorf("a group holds at most %d balancers of a kind, too few to attach the new ones before the old ones go: "+
				"swap fewer at a time, or at once with wait_for_instances: false", options.MaxBalancers)
		}
	}
	return &swap{outgoing: outgoing, incoming: incoming}, p.checkBalancersReadable(ctx)
}

// awaitSwap waits until each instance that has served in an outgoing balancer also serves in the incoming ones.
func (p *planner) awaitSwap(ctx context.Context, s *swap) error {
	began := time.Now()
	timeout := p.options.Timeout()
	hasServed := map[string]bool{} // so that a moment's trouble in an old balancer does not let the swap through
	err := awsx.Until(ctx, timeout, func(ctx context.Context) (string, error) {
		g, err := p.client.ReadExisting(ctx)
		if err != nil {
			return "", err
		}
		all, err := serving.Read(ctx, p.client.Config, slices.Concat(s.outgoing, s.incoming))
		if err != nil {
			return "", err
		}
		outgoing := all.Among(s.outgoing)
		incoming := all.Among(s.incoming)
		running := asgx.Select(g.ASG.Instances, asgx.InService)
		for _, i := range asgx.Select(running, outgoing.RoutesTo) {
			hasServed[asgx.ID(i)] = true
		}
		if len(hasServed) == 0 {
			watchedLongEnough := time.Since(began) >= min(timeout, serving.FlapTime)
			return reasonToKeep(outgoing.Checking(), incoming, running, watchedLongEnough), nil
		}
		served := asgx.Select(running, func(i types.Instance) bool { return hasServed[asgx.ID(i)] })
		if len(served) == 0 {
			return "no instance that served is in service", nil
		}
		return asgx.Listed(incoming.Complaints(served)), incoming.CheckListeners()
	})
	if err != nil {
		return fmt.Errorf("%w. The old balancers stay attached beside the new; to detach them all the same, set wait_for_instances: false", err)
	}
	return nil
}

// reasonToKeep says why outgoing balancers must stay although no instance has served in them so far. It is empty if they can go.
func reasonToKeep(outgoing, incoming serving.Balancers, running []types.Instance, watchedLongEnough bool) string {
	allServeInNew := incoming.CheckListeners() == nil && incoming.Complaints(running) == nil
	switch {
	case len(outgoing) == 0 || allServeInNew:
		return ""
	case len(outgoing.JoinedBy(running)) > 0:
		return "the instances have not been checked yet by " + outgoing.Labels()
	case !watchedLongEnough:
		return "no instance serves just now in " + outgoing.Labels()
	}
	return ""
}

package ec2asg

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
)

// swap is a change of balancers in which some must take over from others.
type swap struct{ outgoing, incoming []string }

func (g *group) balancers() []string { return serving.Attached(&g.AutoScalingGroup) }

// findSwap returns nil if no balancer need wait for another.
func (c *change) findSwap(ctx context.Context) (*swap, error) {
	have, want := c.have.balancers(), c.want.balancers()
	s := swap{outgoing: without(have, want), incoming: without(want, have)}
	if len(s.incoming) == 0 {
		// An earlier run may have attached the new ones and then failed, so ask all that stay.
		s.incoming = want
	}
	empty := !slices.ContainsFunc(c.have.Instances, asgx.InService)
	if len(s.outgoing) == 0 || len(s.incoming) == 0 || empty || !c.WaitForInstances || c.IgnoreBalancers {
		return nil, nil
	}
	classic := set(slices.Concat(c.have.LoadBalancerNames, c.want.LoadBalancerNames))
	targetGroups := set(slices.Concat(c.have.TargetGroupARNs, c.want.TargetGroupARNs))
	if max(len(classic), len(targetGroups)) > maxBalancers {
		return nil, fmt.Errorf("a group holds at most %d balancers of a kind, too few to attach the new ones before the old ones go: "+
			"swap fewer at a time, or at once with wait_for_instances: false", maxBalancers)
	}
	return &s, c.checkBalancersReadable(ctx)
}

// doubt is for a swap in whose old balancers no instance has served so far. It is empty if they can go.
func (s *swap) doubt(g *group, all serving.Balancers, watchedLongEnough bool) string {
	running := asgx.Select(g.Instances, asgx.InService)
	outgoing := all.Among(s.outgoing).Checking()
	incoming := all.Among(s.incoming)
	switch {
	case len(outgoing) == 0, incoming.CheckListeners() == nil && incoming.Complaints(running) == nil:
		return ""
	case len(outgoing.JoinedBy(running)) > 0:
		return "the instances have not been checked yet by " + outgoing.Labels()
	case !watchedLongEnough:
		return "no instance serves just now in " + outgoing.Labels()
	}
	return ""
}

// awaitSwap waits until each instance that has served in an outgoing balancer also serves in the incoming ones.
func (c *change) awaitSwap(ctx context.Context, s *swap) error {
	began := time.Now()
	hasServed := map[string]bool{} // so that a moment's trouble in an old balancer does not let the swap through
	err := awsx.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		g, err := c.get(ctx)
		if err != nil {
			return "", err
		}
		all, err := serving.Read(ctx, c.cfg, slices.Concat(s.outgoing, s.incoming))
		if err != nil {
			return "", err
		}
		for _, i := range asgx.Select(g.Instances, all.Among(s.outgoing).RoutesTo) {
			hasServed[asgx.ID(i)] = true
		}
		if len(hasServed) == 0 {
			return s.doubt(g, all, time.Since(began) >= min(c.timeout(), serving.FlapTime)), nil
		}
		served := asgx.Select(g.Instances, func(i types.Instance) bool { return hasServed[asgx.ID(i)] && asgx.InService(i) })
		if len(served) == 0 {
			return "no instance that served is in service", nil
		}
		incoming := all.Among(s.incoming)
		return asgx.Listed(incoming.Complaints(served)), incoming.CheckListeners()
	})
	if err != nil {
		return fmt.Errorf("%w. The old balancers stay attached beside the new; to detach them all the same, set wait_for_instances: false", err)
	}
	return nil
}

package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planReadBack adds the wait for a read that shows the writes. pending says what a read lacks.
// It comes before the waits for instances, which must not go by the old sizes.
func (p *planner) planReadBack(pending func(now *state.Group) string) {
	p.list.await(func(ctx context.Context) error { return p.readBack(ctx, pending) }, "read back")
}

func (p *planner) readBack(ctx context.Context, pending func(now *state.Group) string) error {
	var laggingSince time.Time
	timeout := max(p.options.Timeout(), 2*awsx.ReadLag)
	return awsx.Until(ctx, timeout, func(ctx context.Context) (string, error) {
		g, err := p.client.Read(ctx)
		if g == nil {
			return "AWS does not show the group yet", err
		}
		p.progress.latest = g.AtRest()
		lack := pending(p.progress.latest)
		switch {
		case lack == "":
		case laggingSince.IsZero():
			laggingSince = time.Now()
		case time.Since(laggingSince) >= awsx.ReadLag:
			ansiblemod.Warnf(ctx, "AWS accepted the change to group %q, but still shows the old settings.", p.client.Name)
			return "", nil
		}
		return lack, nil
	})
}

func (p *planner) planWaitForInstances(ctx context.Context) {
	if !p.options.WaitForInstances {
		return
	}
	if p.want.Suspends("Launch") && p.launches() {
		ansiblemod.Warnf(ctx, "Not waiting for the instances of group %q, because its Launch process is suspended.", p.client.Name)
		return
	}
	short := p.have.Capacity(asgx.Viable) < p.want.Sizes().Desired
	if !short && !p.list.writes() && !p.awaitsBalancers() {
		return
	}
	const name = "wait for the instances of"
	p.list.await(p.awaitCapacity, name)
	if p.awaitsBalancers() {
		p.list.await(p.awaitBalancers, name)
	}
	if p.want.Effects.Replaced != nil {
		p.list.await(p.awaitReplacedGone, "wait for the replaced instances of")
	}
}

// awaitsBalancers reports whether the task also waits for instances to be healthy in the balancers.
func (p *planner) awaitsBalancers() bool {
	o := p.options
	asked := o.WaitForBalancers != "" || len(o.LoadBalancers) > 0 || len(o.TargetGroups) > 0
	return asked && !o.IgnoreBalancers && serving.ChecksBalancers(&p.want.ASG) && p.neededInBalancers(p.want) > 0
}

func (p *planner) neededInBalancers(g *state.Group) int32 {
	if p.options.WaitForBalancers == "desired_capacity" {
		return g.Sizes().Desired
	}
	return g.Sizes().Min
}

// poller returns a function that reads the group for one wait, and keeps it as the latest.
// Its first call returns the latest read as it is, which saves a call.
func (p *planner) poller() func(context.Context) (*state.Group, error) {
	first := true
	return func(ctx context.Context) (*state.Group, error) {
		if first {
			first = false
			return p.progress.latest, nil
		}
		g, err := p.client.ReadExisting(ctx)
		if err != nil {
			return nil, err
		}
		p.progress.latest = g.AtRest()
		return p.progress.latest, nil
	}
}

// awaitCapacity waits until Auto Scaling has the desired capacity in service.
func (p *planner) awaitCapacity(ctx context.Context) error {
	poll := p.poller()
	err := awsx.Until(ctx, p.options.Timeout(), func(ctx context.Context) (string, error) {
		g, err := poll(ctx)
		if err != nil {
			return "", err
		}
		pending := shortfall(g, nil, g.Sizes().Desired)
		allLaunched := g.Capacity(asgx.Counts) >= g.Sizes().Desired
		if pending == "" || allLaunched {
			return pending, nil
		}
		launches, err := p.ownLaunches(ctx)
		return pending, cmp.Or(err, launches.Hopeless())
	})
	timeout, timedOut := errors.AsType[*wait.TimeoutError](err)
	if timedOut && timeout.Err == nil {
		launches, _ := p.ownLaunches(ctx) // the timeout is what to report, with or without AWS's reason
		if reason := launches.LastFailure(); reason != "" {
			timeout.Pending += "; the last launch failed: " + reason
		}
	}
	return err
}

// awaitBalancers waits until enough instances are healthy in every balancer.
func (p *planner) awaitBalancers(ctx context.Context) error {
	poll := p.poller()
	return awsx.Until(ctx, p.options.Timeout(), func(ctx context.Context) (string, error) {
		g, err := poll(ctx)
		if err != nil {
			return "", err
		}
		balancers, err := serving.Read(ctx, p.client.Config, p.want.Balancers())
		return shortfall(g, balancers, p.neededInBalancers(g)), err
	})
}

// shortfall describes what keeps the group from the needed capacity that serves, or is empty.
func shortfall(g *state.Group, balancers serving.Balancers, needed int32) string {
	tally := balancers.Tally(g.ASG.Instances)
	if tally.Capacity >= needed {
		return ""
	}
	allServe := tally.Capacity > 0 && tally.Complaints == nil
	if allServe && asgx.CapacityUnknown(&g.ASG) {
		return ""
	}
	return fmt.Sprintf("%d of %d healthy%s", tally.Capacity, needed, tally.Reasons("; "))
}

// noteLastLaunch notes where the group's history stands, since earlier failures are not the task's.
func (p *planner) noteLastLaunch(ctx context.Context) error {
	return awsx.Until(ctx, p.options.Timeout(), func(ctx context.Context) (string, error) {
		launches, err := p.history.Recent(ctx)
		if err == nil {
			p.progress.launchesAfter = new(launches.Newest())
		}
		return "", err
	})
}

// ownLaunches returns the launches since the task began.
func (p *planner) ownLaunches(ctx context.Context) (asgx.Launches, error) {
	if p.progress.launchesAfter == nil {
		return nil, p.noteLastLaunch(ctx)
	}
	launches, err := p.history.Recent(ctx)
	return launches.After(*p.progress.launchesAfter), err
}

// awaitReplacedGone waits for the last batch to drain.
func (p *planner) awaitReplacedGone(ctx context.Context) error {
	replaced := func(i types.Instance) bool {
		_, found := slices.BinarySearch(p.progress.replaced, asgx.ID(i))
		return found
	}
	poll := p.poller()
	return awaitDraining(ctx, p.options.Timeout(), func(ctx context.Context) (remains, error) {
		g, err := poll(ctx)
		if err != nil {
			return remains{}, err
		}
		return remainsOf(asgx.Select(g.ASG.Instances, replaced)), nil
	})
}

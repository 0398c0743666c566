package ec2asg

import (
	"bytes"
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
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// awaitsBalancers reports whether the task also waits for instances to be healthy in the balancers.
func (c *change) awaitsBalancers() bool {
	asked := c.WaitForBalancers != "" || len(c.LoadBalancers)+len(c.TargetGroups) > 0
	return asked && !c.IgnoreBalancers && serving.ChecksBalancers(&c.want.AutoScalingGroup) && c.neededInBalancers(c.want) > 0
}

func (c *change) neededInBalancers(g *group) int32 {
	if c.WaitForBalancers == "desired_capacity" {
		return g.sizes().Desired
	}
	return g.sizes().Min
}

func (c *change) planWait(ctx context.Context) {
	if c.writes() {
		c.await(c.awaitVisible, "read back")
	}
	short := capacity(c.have.Instances, asgx.Viable) < c.want.sizes().Desired
	switch {
	case !c.WaitForInstances:
	case c.want.suspends("Launch") && c.launches():
		ansiblemod.Warnf(ctx, "Not waiting for the instances of group %q, because its Launch process is suspended.", c.Name)
	case short || c.writes() || c.awaitsBalancers():
		c.await(c.awaitCapacity, "wait for the instances of")
		if c.replaced != nil {
			c.await(c.awaitReplacedGone, "wait for the replaced instances of")
		}
	}
}

// markLaunches notes where the group's history stands, since earlier failures are not the task's.
func (c *change) markLaunches(ctx context.Context) error {
	return awsx.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		launches, err := c.history.Recent(ctx)
		if err == nil {
			c.launchesAfter = new(launches.Newest())
		}
		return "", err
	})
}

// fingerprint covers the settings that later tasks act on, and that a lagging read must not hide.
func fingerprint(g *group) []byte {
	return ansiblemod.Marshal([]any{
		g.sizes(), launchOf(g), g.userTags(), set(g.balancers()), g.healthCheckTypes(), g.pool(), g.maintenance(), g.PlacementGroup,
	})
}

// awaitVisible waits until a read shows the writes, and keeps that read in have.
func (c *change) awaitVisible(ctx context.Context) error {
	before := fingerprint(c.have)
	changed := !c.creating && !bytes.Equal(before, fingerprint(c.want))
	var lagging time.Time
	return awsx.Until(ctx, max(c.timeout(), 2*awsx.ReadLag), func(ctx context.Context) (string, error) {
		seen, err := c.find(ctx)
		if seen == nil {
			return "AWS does not show the group yet", err
		}
		c.have = seen.atRest()
		switch {
		case !changed || !bytes.Equal(before, fingerprint(c.have)):
			return "", nil
		case lagging.IsZero():
			lagging = time.Now()
		case time.Since(lagging) >= awsx.ReadLag:
			ansiblemod.Warnf(ctx, "AWS accepted the change to group %q, but still shows the old settings.", c.Name)
			return "", nil
		}
		return "AWS does not show the change yet", nil
	})
}

// reader returns a function that reads the group and keeps it in have. Its first call takes the read that is there.
func (c *change) reader() func(context.Context) (*group, error) {
	first := true
	return func(ctx context.Context) (*group, error) {
		if !first {
			g, err := c.get(ctx)
			if err != nil {
				return nil, err
			}
			c.have = g.atRest()
		}
		first = false
		return c.have, nil
	}
}

func (c *change) awaitCapacity(ctx context.Context) error {
	read := c.reader()
	err := awsx.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		g, err := read(ctx)
		if err != nil {
			return "", err
		}
		pending := shortfall(g, nil, g.sizes().Desired)
		if pending == "" || capacity(g.Instances, asgx.Counts) >= g.sizes().Desired {
			return pending, nil
		}
		launches, err := c.ownLaunches(ctx)
		return pending, cmp.Or(err, launches.Hopeless())
	})
	if late, ok := errors.AsType[*wait.TimeoutError](err); ok && late.Err == nil {
		// The timeout is what to report, with or without AWS's reason.
		if launches, _ := c.ownLaunches(ctx); launches.LastFailure() != "" {
			late.Pending += "; the last launch failed: " + launches.LastFailure()
		}
	}
	if err != nil || !c.awaitsBalancers() {
		return err
	}
	read = c.reader()
	return awsx.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		g, err := read(ctx)
		if err != nil {
			return "", err
		}
		balancers, err := serving.Read(ctx, c.cfg, c.want.balancers())
		return shortfall(g, balancers, c.neededInBalancers(g)), err
	})
}

// ownLaunches returns the launches since the task began.
func (c *change) ownLaunches(ctx context.Context) (asgx.Launches, error) {
	if c.launchesAfter == nil {
		return nil, c.markLaunches(ctx)
	}
	launches, err := c.history.Recent(ctx)
	return launches.After(*c.launchesAfter), err
}

// shortfall describes what keeps the group from the needed capacity that serves, or is empty.
func shortfall(g *group, balancers serving.Balancers, needed int32) string {
	tally := balancers.Tally(g.Instances)
	allServe := tally.Capacity > 0 && tally.Complaints == nil
	if tally.Capacity >= needed || allServe && asgx.CapacityUnknown(&g.AutoScalingGroup) {
		return ""
	}
	return fmt.Sprintf("%d of %d healthy%s", tally.Capacity, needed, tally.Reasons("; "))
}

// awaitReplacedGone waits for the last batch to drain.
func (c *change) awaitReplacedGone(ctx context.Context) error {
	read := c.reader()
	return c.awaitDraining(ctx, func(ctx context.Context) (remains, error) {
		g, err := read(ctx)
		if err != nil {
			return remains{}, err
		}
		return remainsOf(asgx.Select(g.Instances, func(i types.Instance) bool {
			_, replaced := slices.BinarySearch(c.replaced, asgx.ID(i))
			return replaced
		})), nil
	})
}

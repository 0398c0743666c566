package asgfake

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Balancer says how a classic load balancer or a target group differs from one that simply works.
type Balancer struct {
	// NoListener leaves every target unused, and NoHealthChecks unavailable
	// (TargetHealth [G]). They apply to target groups only: a classic balancer always checks its instances.
	NoListener, NoHealthChecks bool
	// DisabledZones are those whose targets are unused.
	DisabledZones []string
	// FailsAll makes its health check fail every instance.
	FailsAll bool
	// AttachDelay is the time from attaching it to its first verdicts. For the
	// first half it lists no instance, and for the second they are initial.
	AttachDelay time.Duration
	// Deleted makes calls about it fail, though groups may still name it.
	Deleted bool
}

func isTargetGroup(name string) bool { return strings.HasPrefix(name, "arn:") }

func (c *Cloud) balancer(name string) Balancer {
	found := c.Balancers[name]
	if found == nil && c.FindBalancer != nil {
		found = c.FindBalancer(name)
	}
	b := *cmp.Or(found, &Balancer{})
	if !isTargetGroup(name) {
		b.NoListener, b.NoHealthChecks = false, false
	}
	return b
}

func (b Balancer) checksTargets() bool { return !b.NoListener && !b.NoHealthChecks && !b.Deleted }

// attachment is the history of a balancer that was attached after the group
// was created, or has been detached. Any other has the zero value, and has been InService from the start [G].
type attachment struct {
	since, detached time.Time
	unproven        bool // no instance has passed its check yet
}

// link is a balancer as one group uses it.
type link struct {
	Balancer
	attachment
	name string
	next *attachment // of a later balancer that will notice a sick instance, if there is one
}

func (l link) registered() time.Time { return l.since.Add(l.AttachDelay / 2) }
func (l link) checked() time.Time    { return l.since.Add(l.AttachDelay) }

// links returns the attached balancers, the last one first.
func (c *Cloud) links(g *Group) (links []link) {
	var next *attachment
	for _, name := range slices.Backward(slices.Concat(g.LoadBalancerNames, g.TargetGroupARNs)) {
		history := cmp.Or(g.attachments[name], &attachment{})
		l := link{c.balancer(name), *history, name, next}
		links = append(links, l)
		if l.checksTargets() && !l.FailsAll && (next == nil || l.since.Before(next.since)) {
			next = history
		}
	}
	return links
}

// linkTo finds a balancer that is attached, or still draining after it was detached.
func (c *Cloud) linkTo(g *Group, name string) (link, bool) {
	for _, l := range c.links(g) {
		if l.name == name {
			return l, true
		}
	}
	if history := g.attachments[name]; history != nil && c.now.Before(history.detached.Add(c.Drain)) {
		return link{Balancer: c.balancer(name), attachment: *history, name: name}, true
	}
	return link{}, false
}

// linksInService returns the balancers on whose word a group with the ELB check
// replaces instances. One that no instance has ever passed is not among them (DescribeLoadBalancerTargetGroups [G]).
func (c *Cloud) linksInService(g *Group) (inService []link) {
	for _, l := range c.links(g) {
		if l.unproven && c.due(l.checked()) && c.anyPasses(g, l) {
			l.unproven = false
			g.attachments[l.name].unproven = false
		}
		if !l.unproven && !l.Deleted {
			inService = append(inService, l)
		}
	}
	return inService
}

func (c *Cloud) anyPasses(g *Group, l link) bool {
	return slices.ContainsFunc(g.Members, func(i *Instance) bool {
		return c.due(i.inService.Add(c.Warm)) && c.targetState(l, i) == TargetHealthy
	})
}

// attachmentState follows LoadBalancerState [G]. Without the ELB check type, a balancer attached later stays Added.
func (c *Cloud) attachmentState(l link) *string {
	switch {
	case !l.detached.IsZero():
		return new("Removing")
	case !l.unproven:
		return new("InService")
	case c.now.Before(l.registered()):
		return new("Adding")
	}
	return new("Added")
}

// addBalancers keeps the limits of 10 to a call [M] and 50 of each kind to a group [U].
func (c *Cloud) addBalancers(attached *[]string, names []string) error {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(*attached, names))))
	if err := cmp.Or(atMost(10, "balancers in one call", names), atMost(50, "balancers of a group", all)); err != nil {
		return err
	}
	for _, name := range names {
		if c.balancer(name).Deleted {
			return invalid("Provided Load Balancers or Target Groups may not be valid. Please ensure they exist and try again: %s", name)
		}
	}
	*attached = all
	return nil
}

func (c *Cloud) attach(g *Group, attached *[]string, names []string) error {
	before := *attached
	if err := c.addBalancers(attached, names); err != nil {
		return err
	}
	for _, name := range names {
		if !slices.Contains(before, name) {
			g.attachments[name] = &attachment{since: c.now, unproven: true}
		}
	}
	return nil
}

func (c *Cloud) detach(g *Group, attached *[]string, names []string) error {
	left := slices.DeleteFunc(slices.Clone(*attached), func(name string) bool { return slices.Contains(names, name) })
	if len(left)+len(names) != len(*attached) {
		return invalid("Trying to remove Load Balancers that are not part of the group")
	}
	if err := atMost(10, "balancers in one call", names); err != nil {
		return err
	}
	*attached = left
	for _, name := range names {
		g.attachments[name] = &attachment{detached: c.now}
	}
	return nil
}

func (c *Cloud) AttachLoadBalancers(in *as.AttachLoadBalancersInput) (*as.AttachLoadBalancersOutput, error) {
	return change[as.AttachLoadBalancersOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		return c.attach(g, &g.LoadBalancerNames, in.LoadBalancerNames)
	})
}

func (c *Cloud) DetachLoadBalancers(in *as.DetachLoadBalancersInput) (*as.DetachLoadBalancersOutput, error) {
	return change[as.DetachLoadBalancersOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		return c.detach(g, &g.LoadBalancerNames, in.LoadBalancerNames)
	})
}

func (c *Cloud) AttachLoadBalancerTargetGroups(in *as.AttachLoadBalancerTargetGroupsInput) (*as.AttachLoadBalancerTargetGroupsOutput, error) {
	return change[as.AttachLoadBalancerTargetGroupsOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		return c.attach(g, &g.TargetGroupARNs, in.TargetGroupARNs)
	})
}

func (c *Cloud) DetachLoadBalancerTargetGroups(in *as.DetachLoadBalancerTargetGroupsInput) (*as.DetachLoadBalancerTargetGroupsOutput, error) {
	return change[as.DetachLoadBalancerTargetGroupsOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		return c.detach(g, &g.TargetGroupARNs, in.TargetGroupARNs)
	})
}

// pageOfLinks lists a group's target groups or its classic balancers, with those that are being removed.
func (c *Cloud) pageOfLinks(group *string, targetGroups bool, token *string, size *int32) ([]link, *string, error) {
	g, err := c.Group(group)
	if err != nil {
		return nil, nil, err
	}
	names := slices.Concat(g.LoadBalancerNames, g.TargetGroupARNs, slices.Collect(maps.Keys(g.attachments)))
	slices.Sort(names)
	var links []link
	for _, name := range slices.Compact(names) {
		if l, ok := c.linkTo(g, name); ok && isTargetGroup(name) == targetGroups {
			links = append(links, l)
		}
	}
	return page(links, token, size, 100)
}

func (c *Cloud) DescribeLoadBalancers(in *as.DescribeLoadBalancersInput) (*as.DescribeLoadBalancersOutput, error) {
	links, next, err := c.pageOfLinks(in.AutoScalingGroupName, false, in.NextToken, in.MaxRecords)
	out := &as.DescribeLoadBalancersOutput{NextToken: next}
	for _, l := range links {
		out.LoadBalancers = append(out.LoadBalancers, types.LoadBalancerState{LoadBalancerName: &l.name, State: c.attachmentState(l)})
	}
	return out, err
}

func (c *Cloud) DescribeLoadBalancerTargetGroups(in *as.DescribeLoadBalancerTargetGroupsInput) (*as.DescribeLoadBalancerTargetGroupsOutput, error) {
	links, next, err := c.pageOfLinks(in.AutoScalingGroupName, true, in.NextToken, in.MaxRecords)
	out := &as.DescribeLoadBalancerTargetGroupsOutput{NextToken: next}
	for _, l := range links {
		state := types.LoadBalancerTargetGroupState{LoadBalancerTargetGroupARN: &l.name, State: c.attachmentState(l)}
		out.LoadBalancerTargetGroups = append(out.LoadBalancerTargetGroups, state)
	}
	return out, err
}

package asgfake

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// TargetState is what one balancer makes of one instance.
type TargetState int

const (
	TargetUnregistered TargetState = iota
	TargetInitial
	TargetHealthy
	TargetUnhealthy
	TargetUnused
	TargetUnchecked
	TargetDraining
)

// targetReports has the words for each state, from the comments on TargetHealth and InstanceState [G].
var targetReports = [...]struct {
	state   elbv2types.TargetHealthStateEnum
	reason  elbv2types.TargetHealthReasonEnum
	classic string
}{
	TargetUnregistered: {"unused", "Target.NotRegistered", "Instance is not currently registered with the LoadBalancer."},
	TargetInitial:      {"initial", "Elb.InitialHealthChecking", "Instance registration is still in progress."},
	TargetHealthy:      {"healthy", "", "N/A"},
	TargetUnhealthy:    {"unhealthy", "Target.FailedHealthChecks", "Instance has failed at least the UnhealthyThreshold number of health checks consecutively."},
	TargetUnused:       {"unused", "Target.NotInUse", "Instance is in the EC2 Availability Zone for which LoadBalancer is not configured to route traffic to."},
	TargetUnchecked:    {"unavailable", "Target.HealthCheckDisabled", ""},
	TargetDraining:     {"draining", "Target.DeregistrationInProgress", "Instance deregistration currently in progress."},
}

// targetState lets only a group's last balancer be slow or notice a sick
// instance, so a client that asks just one is found out. That one lists a new
// instance only halfway through its warm-up.
func (c *Cloud) targetState(l link, i *Instance) TargetState {
	if i.unregistered && !l.since.After(i.inService) || c.now.Before(l.registered()) {
		return TargetUnregistered
	}
	if i.LifecycleState != types.LifecycleStateInService {
		if c.now.Before(i.drained) {
			return TargetDraining
		}
		return TargetUnregistered
	}
	if !l.detached.IsZero() {
		if i.inService.After(l.detached) {
			return TargetUnregistered
		}
		return TargetDraining
	}
	strict := l.next == nil || l.next.since.After(i.inService)
	switch up := c.now.Sub(i.inService); {
	case strict && up < c.Warm/2:
		return TargetUnregistered
	case l.NoListener || slices.Contains(l.DisabledZones, *i.AvailabilityZone):
		return TargetUnused
	case l.NoHealthChecks:
		return TargetUnchecked
	case strict && up < c.Warm || c.now.Before(l.checked()):
		return TargetInitial
	case l.FailsAll || strict && i.Sick:
		return TargetUnhealthy
	}
	return TargetHealthy
}

// Serves is the truth about an instance, whatever a client has been told and
// whatever the group's health check type: it serves in at least one of the
// group's working balancers. With none of those, all that can be known is that
// it is InService and Healthy. A balancer works once it is fully attached, if it has a listener and health checks.
func (c *Cloud) Serves(g *Group, i *Instance) bool { return c.serves(c.links(g), i) }

func (c *Cloud) serves(links []link, i *Instance) bool {
	anyWorks := false
	for _, l := range links {
		if !l.checksTargets() || c.now.Before(l.checked()) {
			continue
		}
		if c.servesIn(l, i) {
			return true
		}
		anyWorks = true
	}
	return !anyWorks && i.healthy()
}

// ServesIn reports whether the balancer sends the instance requests, and the instance answers them.
func (c *Cloud) ServesIn(balancer string, g *Group, i *Instance) bool {
	return slices.ContainsFunc(c.links(g), func(l link) bool { return l.name == balancer && c.servesIn(l, i) })
}

func (c *Cloud) servesIn(l link, i *Instance) bool {
	if l.Deleted || !i.healthy() || i.Sick || c.now.Sub(i.inService) < c.Warm {
		return false
	}
	state := c.targetState(l, i)
	return state == TargetHealthy || state == TargetUnchecked
}

// Healthy returns the capacity that serves.
func (c *Cloud) Healthy(g *Group) int32 {
	links := c.links(g)
	return capacityOf(g.Members, func(i *Instance) bool { return c.serves(links, i) })
}

// Target is an instance in a balancer.
type Target struct {
	ID    *string
	State TargetState
}

// Targets returns the instances with the ids, or with no ids all that the balancer lists.
func (c *Cloud) Targets(balancer string, ids []string) (listed []Target) {
	for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
		g := c.Groups[name]
		l, ok := c.linkTo(g, balancer)
		if !ok {
			continue
		}
		for _, i := range slices.Concat(g.Members, g.Warm) {
			if state := c.targetState(l, i); state != TargetUnregistered {
				listed = append(listed, Target{i.InstanceId, state})
			}
		}
	}
	if len(ids) == 0 {
		return listed
	}
	states := map[string]TargetState{}
	for _, t := range listed {
		states[*t.ID] = t.State
	}
	named := make([]Target, len(ids))
	for n, id := range ids {
		named[n] = Target{&id, states[id]}
	}
	return named
}

func (c *Cloud) DescribeInstanceHealth(in *elb.DescribeInstanceHealthInput) (*elb.DescribeInstanceHealthOutput, error) {
	if c.balancer(*in.LoadBalancerName).Deleted {
		return nil, &elbtypes.AccessPointNotFoundException{Message: new("There is no ACTIVE Load Balancer named '" + *in.LoadBalancerName + "'")}
	}
	var ids []string
	for _, instance := range in.Instances {
		ids = append(ids, aws.ToString(instance.InstanceId))
	}
	out := &elb.DescribeInstanceHealthOutput{}
	for _, t := range c.Targets(*in.LoadBalancerName, ids) {
		state := "OutOfService"
		// A classic balancer calls an instance InService while it drains ("Configure connection draining" in its guide).
		if t.State == TargetHealthy || t.State == TargetDraining {
			state = "InService"
		}
		out.InstanceStates = append(out.InstanceStates, elbtypes.InstanceState{InstanceId: t.ID, State: &state, Description: new(targetReports[t.State].classic)})
	}
	return out, nil
}

var errNoTargetGroup = &elbv2types.TargetGroupNotFoundException{Message: new("One or more target groups not found")}

func (c *Cloud) DescribeTargetHealth(in *elbv2.DescribeTargetHealthInput) (*elbv2.DescribeTargetHealthOutput, error) {
	if c.balancer(*in.TargetGroupArn).Deleted {
		return nil, errNoTargetGroup
	}
	var ids []string
	for _, t := range in.Targets {
		ids = append(ids, *t.Id)
	}
	out := &elbv2.DescribeTargetHealthOutput{}
	for _, t := range c.Targets(*in.TargetGroupArn, ids) {
		report := targetReports[t.State]
		out.TargetHealthDescriptions = append(out.TargetHealthDescriptions, elbv2types.TargetHealthDescription{
			Target:       &elbv2types.TargetDescription{Id: t.ID},
			TargetHealth: &elbv2types.TargetHealth{State: report.state, Reason: report.reason},
		})
	}
	return out, nil
}

// DescribeTargetGroups takes only ARNs, and at most 20 (ansible-collections/amazon.aws#1600).
func (c *Cloud) DescribeTargetGroups(in *elbv2.DescribeTargetGroupsInput) (*elbv2.DescribeTargetGroupsOutput, error) {
	out := &elbv2.DescribeTargetGroupsOutput{}
	for _, arn := range in.TargetGroupArns {
		b := c.balancer(arn)
		_, path, _ := strings.Cut(arn, ":targetgroup/")
		name, _, _ := strings.Cut(path, "/")
		if b.Deleted || name == "" {
			return nil, errNoTargetGroup
		}
		group := elbv2types.TargetGroup{TargetGroupArn: &arn, TargetGroupName: &name, HealthCheckEnabled: new(!b.NoHealthChecks)}
		if !b.NoListener {
			group.LoadBalancerArns = []string{strings.Replace(arn, ":targetgroup/", ":loadbalancer/app/", 1)}
		}
		out.TargetGroups = append(out.TargetGroups, group)
	}
	return out, atMost(20, "target group ARNs", in.TargetGroupArns)
}

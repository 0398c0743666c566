package awsfake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Group is an Auto Scaling group. Members holds its instances.
type Group struct {
	types.AutoScalingGroup
	Members       []*Instance
	Activities    []types.Activity // oldest first
	Notifications map[string][]string
	Refreshes     []*types.InstanceRefresh // oldest first
	// Launched counts the instances that it has ever had, and ScaledIn lists those that its termination policy took.
	Launched int
	ScaledIn []string
	// BusyUntil is when a scaling activity stops blocking its deletion.
	BusyUntil time.Time

	launching []time.Time // when each launch under way shows its instance
	nextTry   time.Time   // after a failed launch
	goneAt    time.Time
}

// Instance is a member of a group.
type Instance struct {
	types.Instance
	Image string
	// Sick makes the last balancer call it unhealthy.
	Sick bool

	launched, inService, leaves time.Time
	stuck                       bool
}

func (i *Instance) ID() string { return *i.InstanceId }

// Counts reports whether the instance is part of the desired capacity.
func (i *Instance) Counts() bool {
	return i.LifecycleState == types.LifecycleStatePending || i.LifecycleState == types.LifecycleStateInService
}

func (i *Instance) weight() int32 {
	w, _ := strconv.Atoi(cmp.Or(aws.ToString(i.WeightedCapacity), "1"))
	return int32(w)
}

// Counted returns the instances that are part of the desired capacity.
func (g *Group) Counted() []*Instance {
	return slices.DeleteFunc(slices.Clone(g.Members), func(i *Instance) bool { return !i.Counts() })
}

func (g *Group) capacity() (total int32) {
	for _, i := range g.Members {
		if i.Counts() {
			total += i.weight()
		}
	}
	return total
}

func (g *Group) balancers() []string { return slices.Concat(g.LoadBalancerNames, g.TargetGroupARNs) }

func (g *Group) suspends(process string) bool {
	return slices.ContainsFunc(g.SuspendedProcesses, func(p types.SuspendedProcess) bool { return *p.ProcessName == process })
}

// Serves is the truth about an instance, whatever a client has been told.
func (c *Cloud) Serves(g *Group, i *Instance) bool {
	if i.LifecycleState != types.LifecycleStateInService || *i.HealthStatus != "Healthy" {
		return false
	}
	return !g.checksBalancers() || !i.Sick && time.Since(i.inService) >= c.Warm
}

func (g *Group) checksBalancers() bool {
	return *g.HealthCheckType == "ELB" && len(g.LoadBalancerNames)+len(g.TargetGroupARNs) > 0
}

// Healthy returns the capacity that serves.
func (c *Cloud) Healthy(g *Group) (total int32) {
	for _, i := range g.Members {
		if c.Serves(g, i) {
			total += i.weight()
		}
	}
	return total
}

// Advance does what AWS would have done by now. Every call begins with it.
func (c *Cloud) Advance() {
	for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
		g := c.Groups[name]
		c.age(g)
		if g.Status != nil {
			if len(g.Members) == 0 && !time.Now().Before(g.goneAt) {
				delete(c.Groups, name)
			}
			continue
		}
		c.advanceRefresh(g)
		c.scaleOut(g)
		c.scaleIn(g)
	}
}

func (c *Cloud) age(g *Group) {
	now := time.Now()
	grace := time.Duration(aws.ToInt32(g.HealthCheckGracePeriod)) * time.Second
	for _, i := range g.Members {
		if i.LifecycleState == types.LifecycleStatePending && !i.stuck && !now.Before(i.inService) {
			i.LifecycleState = types.LifecycleStateInService
		}
		if i.LifecycleState != types.LifecycleStateInService {
			continue
		}
		up := now.Sub(i.inService)
		if i.Image == ImageCrashes && up > 20*time.Second {
			i.HealthStatus = new("Unhealthy")
		}
		if up > grace && !g.suspends("ReplaceUnhealthy") && !g.suspends("Terminate") && (i.Sick && g.checksBalancers() || *i.HealthStatus != "Healthy") {
			c.remove(i, types.LifecycleStateTerminating)
		}
	}
	g.Members = slices.DeleteFunc(g.Members, func(i *Instance) bool { return !i.leaves.IsZero() && !now.Before(i.leaves) })
}

func (c *Cloud) remove(i *Instance, state types.LifecycleState) {
	i.LifecycleState, i.leaves = state, time.Now().Add(c.Drain)
}

// scaleOut begins the launches that are due. One that has begun lands even if it is no longer needed.
func (c *Cloud) scaleOut(g *Group) {
	now, model := time.Now(), c.blueprint(g)
	short := *g.DesiredCapacity - g.capacity() - int32(len(g.launching))*model.weight()
	for ; short > 0 && !g.suspends("Launch") && !now.Before(g.nextTry); short -= model.weight() {
		if reason := launchFailure(model.Image); reason != "" {
			c.record(g, "Launching a new EC2 instance.  Status Reason: "+reason, types.ScalingActivityStatusCodeFailed, reason)
			g.nextTry = now.Add(time.Minute)
			break
		}
		g.launching = append(g.launching, now.Add(c.LaunchDelay))
	}
	for ; len(g.launching) > 0 && !now.Before(g.launching[0]); g.launching = g.launching[1:] {
		c.launch(g, g.launching[0])
	}
}

func launchFailure(image string) string {
	switch image {
	case ImageMissing:
		return "The image id '[" + image + "]' does not exist. Launching EC2 instance failed."
	case ImageScarce:
		return "We currently do not have sufficient m5.large capacity in the Availability Zone you requested. Launching EC2 instance failed."
	}
	return ""
}

// blueprint is the instance that the group would launch now.
func (c *Cloud) blueprint(g *Group) *Instance {
	i := &Instance{}
	spec := g.LaunchTemplate
	if mixed := g.MixedInstancesPolicy; mixed != nil {
		if spec = mixed.LaunchTemplate.LaunchTemplateSpecification; len(mixed.LaunchTemplate.Overrides) > 0 {
			i.WeightedCapacity = mixed.LaunchTemplate.Overrides[0].WeightedCapacity
		}
	}
	if spec == nil {
		i.LaunchConfigurationName, i.Image = g.LaunchConfigurationName, aws.ToString(c.Configurations[aws.ToString(g.LaunchConfigurationName)].ImageId)
		return i
	}
	i.Image = ImageMissing
	if t := c.template(spec.LaunchTemplateId, nil); t != nil {
		if version := t.number(spec.Version); version > 0 {
			i.Image, i.LaunchTemplate = t.Images[version-1], t.spec(strconv.Itoa(version))
		}
	}
	return i
}

func (c *Cloud) launch(g *Group, at time.Time) *Instance {
	g.Launched++
	i, zones := c.blueprint(g), g.perZone()
	i.InstanceId, i.HealthStatus, i.LifecycleState = new(c.nextID("i")), new("Healthy"), types.LifecycleStatePending
	i.AvailabilityZone = new(slices.MinFunc(g.AvailabilityZones, func(a, b string) int { return zones[a] - zones[b] }))
	i.ProtectedFromScaleIn = new(aws.ToBool(g.NewInstancesProtectedFromScaleIn))
	i.launched, i.inService = at, at.Add(c.Boot)
	i.Sick, i.stuck = i.Image == ImageSick, i.Image == ImageStuck || i.Image == ImageFlaky && g.Launched%3 == 0
	g.Members = append(g.Members, i)
	c.record(g, "Launching a new EC2 instance: "+i.ID(), types.ScalingActivityStatusCodeSuccessful, "")
	return i
}

func (g *Group) perZone() map[string]int {
	zones := map[string]int{}
	for _, i := range g.Members {
		if i.Counts() {
			zones[*i.AvailabilityZone]++
		}
	}
	return zones
}

// scaleIn takes from the fullest zone, and there by the first termination policy. Health plays no part.
func (c *Cloud) scaleIn(g *Group) {
	for g.capacity() > *g.DesiredCapacity && !g.suspends("Terminate") {
		open := slices.DeleteFunc(g.Counted(), func(i *Instance) bool { return *i.ProtectedFromScaleIn })
		if len(open) == 0 {
			return
		}
		zones, model := g.perZone(), c.blueprint(g)
		current := func(i *Instance) int {
			if i.Image == model.Image {
				return 1
			}
			return 0
		}
		victim := slices.MinFunc(open, func(a, b *Instance) int {
			byPolicy := cmp.Or(current(a)-current(b), a.launched.Compare(b.launched))
			if g.TerminationPolicies[0] == "NewestInstance" {
				byPolicy = b.launched.Compare(a.launched)
			}
			return cmp.Or(zones[*b.AvailabilityZone]-zones[*a.AvailabilityZone], byPolicy)
		})
		if g.capacity()-victim.weight() < *g.DesiredCapacity {
			return
		}
		c.remove(victim, types.LifecycleStateTerminating)
		g.ScaledIn = append(g.ScaledIn, victim.ID())
	}
}

func (c *Cloud) record(g *Group, description string, status types.ScalingActivityStatusCode, message string) {
	g.Activities = append(g.Activities, types.Activity{
		ActivityId: new(fmt.Sprint(len(g.Activities))), AutoScalingGroupName: g.AutoScalingGroupName, StartTime: new(time.Now()),
		Description: &description, StatusCode: status, StatusMessage: &message,
	})
}

package asgfake

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// AWS tries a failed launch again, but documents no delays. These are ours.
const (
	nextZoneDelay = 10 * time.Second
	retryDelay    = time.Minute
)

// blueprint is the instance that the group would launch now. It has no image if its source has been deleted.
func (c *Cloud) blueprint(g *Group) *Instance {
	i := &Instance{}
	spec, mixed := g.launchSource()
	if mixed != nil {
		spec = mixed.LaunchTemplate.LaunchTemplateSpecification
		if len(mixed.LaunchTemplate.Overrides) > 0 {
			override := c.chooseOverride(g, mixed)
			spec = cmp.Or(override.LaunchTemplateSpecification, spec)
			c.setType(g, i, override)
		}
	}
	if spec == nil {
		configuration := c.Configurations[aws.ToString(g.LaunchConfigurationName)]
		i.LaunchConfigurationName, i.InstanceType = g.LaunchConfigurationName, configuration.InstanceType
		i.Image = aws.ToString(configuration.ImageId)
		return i
	}
	c.setTemplate(i, spec)
	return i
}

// launchSource gives the desired configuration of a refresh precedence over the group's own [U].
func (g *Group) launchSource() (*types.LaunchTemplateSpecification, *types.MixedInstancesPolicy) {
	if desired := g.desiredConfiguration(); desired != nil {
		return desired.LaunchTemplate, desired.MixedInstancesPolicy
	}
	return g.LaunchTemplate, g.MixedInstancesPolicy
}

// setTemplate names the version by its number, also when the group says $Latest or $Default.
func (c *Cloud) setTemplate(i *Instance, spec *types.LaunchTemplateSpecification) {
	if t := c.template(spec.LaunchTemplateId, spec.LaunchTemplateName); t != nil {
		if version := t.number(spec.Version); version > 0 {
			i.Image, i.LaunchTemplate = t.Images[version-1], t.spec(strconv.Itoa(version))
		}
	}
}

func usesSpot(mixed *types.MixedInstancesPolicy) bool {
	d := mixed.InstancesDistribution
	return d != nil && d.OnDemandPercentageAboveBaseCapacity != nil && *d.OnDemandPercentageAboveBaseCapacity < 100
}

// chooseOverride takes the first for On-Demand instances, as the prioritized strategy does [G], and any for Spot.
func (c *Cloud) chooseOverride(g *Group, mixed *types.MixedInstancesPolicy) types.LaunchTemplateOverrides {
	overrides := mixed.LaunchTemplate.Overrides
	if usesSpot(mixed) {
		return overrides[c.draw("type", g.Launched)%uint64(len(overrides))]
	}
	return overrides[0]
}

// setType gives the instance its type and weight. When the desired capacity
// counts vCPUs or memory [G], it has the least that the requirements allow.
func (c *Cloud) setType(g *Group, i *Instance, override types.LaunchTemplateOverrides) {
	i.InstanceType, i.WeightedCapacity = override.InstanceType, override.WeightedCapacity
	switch needs := override.InstanceRequirements; {
	case needs == nil:
	case aws.ToString(g.DesiredCapacityType) == "vcpu":
		i.units = max(*needs.VCpuCount.Min, 1)
	case aws.ToString(g.DesiredCapacityType) == "memory-mib":
		i.units = max(*needs.MemoryMiB.Min, 1)
	}
	if i.units > 0 && !c.HidesWeights {
		i.WeightedCapacity = new(strconv.Itoa(int(i.units)))
	}
}

// imageFailure gives the reasons of "Troubleshoot: AMI issues" and "EC2 instance launch failures" [U].
func imageFailure(image string) string {
	switch image {
	case "":
		return "The specified launch template or version does not exist. Launching EC2 instance failed."
	case ImageMissing:
		return "The image id '[" + image + "]' does not exist. Launching EC2 instance failed."
	case ImageScarce:
		return "We currently do not have sufficient m5.large capacity in the Availability Zone you requested. Launching EC2 instance failed."
	}
	return ""
}

// launch makes an instance in the zone and in the first of its states. If that
// fails it records why, sets the time of the next try, and returns nil.
func (c *Cloud) launch(g *Group, zone string, state types.LifecycleState, cause string) *Instance {
	description := "Launching a new EC2 instance"
	if state == types.LifecycleStateWarmedPending {
		description += " into warm pool"
	}
	i := c.blueprint(g)
	status, reason := types.ScalingActivityStatusCodeFailed, imageFailure(i.Image)
	delay := retryDelay
	if reason == "" && c.FailLaunch != nil {
		status, reason = c.FailLaunch(g, zone)
		if reason != "" {
			delay = g.passOver(zone)
		}
	}
	if reason != "" {
		c.finish(c.record(g, zone, description, cause), cmp.Or(status, types.ScalingActivityStatusCodeFailed), reason)
		g.nextTry = c.now.Add(delay)
		c.changed = true
		return nil
	}

	g.Launched++
	i.InstanceId = new(c.NextID("i"))
	i.AvailabilityZone = &zone
	i.HealthStatus = new("Healthy")
	i.ProtectedFromScaleIn = new(aws.ToBool(g.NewInstancesProtectedFromScaleIn))
	i.serial, i.launched = g.Launched, c.now
	i.Sick = i.Image == ImageSick || c.IsSick != nil && c.IsSick(i.Image)
	i.stuck = i.Image == ImageStuck || i.Image == ImageFlaky && g.Launched%3 == 0
	c.enter(i, state, c.now.Add(c.LaunchDelay+c.Boot))
	c.beginActivity(g, i, description+": "+i.ID(), cause)
	return i
}

// passOver makes the next try go to another zone [U], and returns its delay.
func (g *Group) passOver(zone string) time.Duration {
	if !slices.Contains(g.failedZones, zone) {
		g.failedZones = append(g.failedZones, zone)
	}
	if len(g.openZones()) > 0 {
		return nextZoneDelay
	}
	g.failedZones = nil
	return retryDelay
}

func (g *Group) openZones() []string {
	return slices.DeleteFunc(slices.Clone(g.AvailabilityZones), func(zone string) bool { return slices.Contains(g.failedZones, zone) })
}

func (c *Cloud) mayLaunch(g *Group) bool { return !g.suspends("Launch") && c.due(g.nextTry) }

// addInstance brings one more instance into the group, from the warm pool if
// it can [U], and returns nil if the launch failed. A launch that has begun lands even if it is no longer needed.
func (c *Cloud) addInstance(g *Group, cause string) *Instance {
	zone := c.emptiestZone(g, g.perZone())
	if i := c.drawFromWarmPool(g, zone, cause); i != nil {
		return i
	}
	i := c.launch(g, zone, types.LifecycleStatePending, cause)
	if i != nil {
		g.launching = append(g.launching, i)
	}
	return i
}

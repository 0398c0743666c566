package cluster

import (
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// target is a group that provision or upgrade keeps. Its methods turn the
// file's settings and the live groups into the options of ec2_asg and, in launch.go, of ec2_lc.
type target struct {
	cluster string
	name    string
	serial  int
	file    *NodeGroup
	// predecessor names the group that it replaces, if any.
	predecessor string
	// former names the group of a renamed node group's former name. Only its rules are passed on.
	former      string
	allowShrink bool
	// upgrade is false for a group of provision.
	upgrade bool

	imageID    string
	rootDevice string
	subnetIDs  []string
	// originTags are the tags that record where a new group comes from.
	originTags Args
	// launch is what the group or its predecessor launches, and hooks are those that it starts with.
	launch types.LaunchConfiguration
	hooks  []Args
	// record marks the rules that the file declares now, and those that it did and are still there.
	record ruleRecord
	rules  *succession

	// newConfig says that the run creates its launch configuration, and canary that it starts with one node.
	newConfig bool
	canary    bool
	handover  *handover
	// load is the largest desired capacity that the predecessor has been seen to have.
	load int32
}

// size returns the desired capacity that the group should have. It is never
// less than the group, or the one that it replaces, has now, unless that was asked for.
func (t *target) size(f fleet) (int32, error) {
	size := t.file.MinSize
	related := f.where(func(g *group) bool { return g.name == t.name || g.name == t.predecessor })
	if len(related) == 0 {
		size = max(size, t.file.InitialSize)
	}
	for _, g := range related {
		if g.desired() > t.file.MaxSize && !t.allowShrink {
			return 0, fmt.Errorf("%s has a desired capacity of %d, and the cluster file says max_size: %d. "+
				"Raise max_size, or pass -e allow_shrink=true to cut it to %[3]d", g.name, g.desired(), t.file.MaxSize)
		}
		size = max(size, g.desired())
	}
	if old := f.find(t.predecessor); old != nil {
		load := old.load(t.allowShrink)
		if load > t.file.MaxSize && !t.allowShrink {
			return 0, fmt.Errorf("%s has %d nodes that are protected from scale-in, and the cluster file says max_size: %d. "+
				"Raise max_size, or pass -e allow_shrink=true", old.name, load, t.file.MaxSize)
		}
		size = max(size, load)
	}
	return min(size, t.file.MaxSize), nil
}

// groupArgs returns the options of ec2_asg. With canary, the group has at most one node.
func (t *target) groupArgs(f fleet, canary bool) (Args, error) {
	size, err := t.size(f)
	if err != nil {
		return nil, err
	}
	args := Args{
		"name":                t.name,
		"vpc_zone_identifier": t.subnetIDs,
		"min_size":            t.file.MinSize,
		"max_size":            t.file.MaxSize,
		"wait_for_instances":  false,
	}
	if canary {
		size = min(size, 1)
		args["min_size"] = min(t.file.MinSize, 1)
	}
	live := f.find(t.name)
	// The desired capacity belongs to the scaling policies, so it is sent only when it must rise.
	if live == nil || size > live.desired() {
		args["desired_capacity"] = size
	}
	old := f.find(t.predecessor)
	if t.upgrade && live.held() {
		floor := max(t.file.MinSize, aws.ToInt32(live.asg.MinSize))
		if old != nil {
			floor = max(floor, old.load(t.allowShrink))
		}
		args["min_size"] = min(floor, t.file.MaxSize)
	}
	if live == nil {
		return merged(t.sourceArgs(old), t.startingArgs(old, canary), args, t.fileArgs()), nil
	}
	args["tags"] = []Args{t.ownTags()}
	if t.inherits(f) {
		args = merged(args, t.startingArgs(old, canary))
	}
	// The run waits for all groups together, later. But only a waiting ec2_asg keeps a balancer until its replacement serves.
	args["wait_for_instances"] = len(t.dropped(live)) > 0
	if t.launchesOwnConfig(live) { // so that the group follows a move to a launch template
		args["launch_config_name"] = t.name
	}
	return merged(args, t.fileArgs()), nil
}

// dropped returns those of a group's balancers that the file's lists leave out.
func (t *target) dropped(g *group) []string {
	var ids []string
	if t.file.LoadBalancers != nil {
		ids = append(ids, sets.Without(g.asg.LoadBalancerNames, t.file.LoadBalancers)...)
	}
	if t.file.TargetGroups != nil {
		ids = append(ids, sets.Without(g.asg.TargetGroupARNs, t.file.TargetGroups)...)
	}
	return ids
}

func (t *target) launchesOwnConfig(g *group) bool {
	return aws.ToString(g.asg.LaunchConfigurationName) == t.name && !t.file.mixed()
}

// fileArgs returns the optional settings that the file gives.
func (t *target) fileArgs() Args {
	args := Args{}
	if t.file.TargetGroups != nil {
		args["target_group_arns"] = t.file.TargetGroups
	}
	if t.file.LoadBalancers != nil {
		args["load_balancers"] = t.file.LoadBalancers
	}
	if t.file.TerminationPolicies != nil {
		args["termination_policies"] = t.file.TerminationPolicies
	}
	if t.file.HealthCheckPeriod != nil {
		args["health_check_period"] = *t.file.HealthCheckPeriod
	}
	if t.file.HealthCheckType != "" {
		args["health_check_type"] = t.file.HealthCheckType
	}
	return args
}

// ownTags returns the file's tags and those that mark the group as ours.
func (t *target) ownTags() Args {
	tags := Args{}
	for key, value := range t.file.Tags {
		tags[key] = value
	}
	return merged(tags, Args{
		tagCluster:   t.cluster,
		tagNodeGroup: t.file.Name,
		tagImage:     t.imageID,
		tagSerial:    strconv.Itoa(t.serial),
	})
}

// inherits reports whether the group has yet to get its predecessor's settings.
func (t *target) inherits(f fleet) bool {
	live := f.find(t.name)
	return f.find(t.predecessor) != nil && (live == nil || live.unfinished())
}

// sourceArgs returns what a new group launches. old is nil if it replaces none.
func (t *target) sourceArgs(old *group) Args {
	if !t.file.mixed() {
		return Args{"launch_config_name": t.name}
	}
	policy := Args{"instance_types": t.file.InstanceTypes}
	if len(t.file.Spot) > 0 {
		policy["instances_distribution"] = t.file.Spot
	}
	if old != nil {
		policy["weighted_capacity"] = inheritedWeights(old, t.file.InstanceTypes)
	}
	return Args{
		"launch_template":        Args{"launch_template_name": launchconfig.TemplateName(t.name)},
		"mixed_instances_policy": policy,
	}
}

// startingArgs returns what a new group has unless the file says otherwise.
func (t *target) startingArgs(old *group, canary bool) Args {
	args := Args{}
	onNodes := Args{"Name": t.name}
	onGroup := merged(t.originTags)
	if old != nil {
		args = inherited(old)
		// A pool would fill with an image that the canary has yet to prove, and AWS allows none with Spot.
		if !canary && len(t.file.Spot) == 0 {
			args["warm_pool"] = inheritedPool(old)
		}
		inheritTags(old, onNodes, onGroup)
	}
	if len(t.hooks) > 0 {
		args["lifecycle_hooks"] = t.hooks
	}
	for key, tag := range t.record.tags() {
		onGroup[key] = tag.Value
	}
	if len(t.file.balancers()) > 0 && (old == nil || len(old.balancers()) == 0) {
		args["health_check_type"] = "ELB"
	}
	onNodes = merged(onNodes, t.ownTags())
	for key := range onNodes {
		delete(onGroup, key)
	}
	args["tags"] = []Args{onNodes, merged(onGroup, Args{"propagate_at_launch": false})}
	return args
}

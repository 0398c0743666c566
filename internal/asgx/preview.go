package asgx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// What check mode carries to later tasks. All go by the group's name.
const (
	PlannedGroups preview.Kind[*types.AutoScalingGroup] = preview.GroupKind
	// PlannedRefreshes holds a group's newest instance refresh.
	PlannedRefreshes preview.Kind[*types.InstanceRefresh] = "instance-refresh"
	// plannedPools holds the instances of a warm pool that a replacement has renewed.
	plannedPools preview.Kind[[]types.Instance] = "warm-pool"
)

// GroupRef is the parent of what is in a group, such as a scaling policy.
func GroupRef(group string) string { return PlannedGroups.Named(group).Ref() }

// MemberSubjects names instances of groups in the preview.
func MemberSubjects(ids []string) []preview.Subject {
	var subjects []preview.Subject
	for _, id := range ids {
		subjects = append(subjects, preview.Members.Named(id))
	}
	return subjects
}

// WithPlanned returns a list of groups as it would be after the earlier tasks in check mode.
func WithPlanned(ctx context.Context, listed []types.AutoScalingGroup, matches func(*types.AutoScalingGroup) bool) []types.AutoScalingGroup {
	subjectOf := func(g types.AutoScalingGroup) preview.Subject {
		return PlannedGroups.Named(aws.ToString(g.AutoScalingGroupName))
	}
	choose := func(g *types.AutoScalingGroup, _ preview.Match) (types.AutoScalingGroup, bool) { return *g, matches(g) }
	groups := preview.Over(ctx, PlannedGroups, listed, subjectOf, choose)
	for i := range groups {
		forgetDeletedConfigurations(ctx, &groups[i])
	}
	return groups
}

// forgetDeletedConfigurations does as AWS does: an instance loses the name of a launch configuration that is
// deleted, and so stays outdated if another one takes the name. A configuration cannot be changed, so any record means that.
func forgetDeletedConfigurations(ctx context.Context, g *types.AutoScalingGroup) {
	if g == nil {
		return
	}
	for n, i := range g.Instances {
		if i.LaunchConfigurationName == nil || preview.Members.IsPlaceholder(i.InstanceId) {
			continue
		}
		if _, known := preview.Kind[any](preview.ConfigurationKind).Lookup(ctx, *i.LaunchConfigurationName); known {
			g.Instances[n].LaunchConfigurationName = nil
		}
	}
}

// WithPlannedMembers returns the instances with the ids, or all if there are none, as they would be after the earlier tasks in check mode.
func WithPlannedMembers(ctx context.Context, ids []string, listed []types.AutoScalingInstanceDetails) []types.AutoScalingInstanceDetails {
	members := slices.DeleteFunc(listed, func(i types.AutoScalingInstanceDetails) bool {
		_, known := PlannedGroups.Lookup(ctx, aws.ToString(i.AutoScalingGroupName))
		return known
	})
	for _, g := range PlannedGroups.All(ctx) {
		asked := Select(g.Instances, func(i types.Instance) bool { return len(ids) == 0 || slices.Contains(ids, ID(i)) })
		members = append(members, InstanceDetails(aws.ToString(g.AutoScalingGroupName), asked)...)
	}
	return members
}

// ListInGroup asks AWS for things that are in a group, unless an earlier task in check mode
// has the answer: a group that it would have created has none yet, and one that it would have deleted is not found.
func ListInGroup[Item any](ctx context.Context, group string, list func() ([]Item, error)) ([]Item, error) {
	planned, known := PlannedGroups.Lookup(ctx, group)
	switch {
	case known && planned == nil:
		return nil, awsx.UnmadeError{}
	case known && PlannedGroups.IsPlaceholder(planned.AutoScalingGroupARN):
		return nil, nil
	}
	return list()
}

// Departures are the instances that a task takes out of a group or its warm pool.
type Departures struct {
	Terminated, Detached []string
}

// KeepGroup passes a group on to the later tasks of a preview, as it would be once AWS has settled it:
// without the instances that are gone, and with placeholders for those that it would launch.
func KeepGroup(ctx context.Context, cfg aws.Config, before, g types.AutoScalingGroup, departures Departures) {
	if !preview.Carries(ctx) {
		return
	}
	name := aws.ToString(g.AutoScalingGroupName)
	g.CreatedTime = preview.CreatedAt(g.CreatedTime)
	l := launcher{group: &g, taken: IDs(slices.Concat(before.Instances, g.Instances))}
	// A source that cannot be read keeps its $Latest or $Default, and its instances then count as current.
	l.source, _ = Resolve(ctx, cfg, SourceOf(&g))

	size := len(g.Instances)
	members := sets.Distinct(l.taken)
	gone := slices.Concat(departures.Terminated, departures.Detached)
	g.Instances = Select(g.Instances, func(i types.Instance) bool { return !Leaving(i) && !slices.Contains(gone, ID(i)) })
	l.scaleIn()
	l.scaleOut(size)
	g.NewInstancesProtectedFromScaleIn = new(aws.ToBool(g.NewInstancesProtectedFromScaleIn))
	preview.FillLists(&g)
	preview.Keep(ctx, PlannedGroups.Named(name), &g)
	terminated := sets.Without(members, slices.Concat(IDs(g.Instances), departures.Detached))
	preview.Delete(ctx, MemberSubjects(terminated)...)
	keepDeregistrations(ctx, &before, &g, terminated)

	if len(sets.Without(gone, members)) > 0 { // the others were in the warm pool
		preview.Keep(ctx, plannedPools.Named(name).In(GroupRef(name)), []types.Instance{})
	}
}

// keepDeregistrations notes the instances that leave a balancer and go on running.
func keepDeregistrations(ctx context.Context, before, after *types.AutoScalingGroup, terminated []string) {
	attached := func(g *types.AutoScalingGroup) []string { return slices.Concat(g.LoadBalancerNames, g.TargetGroupARNs) }
	for _, balancer := range attached(before) {
		leaving := sets.Without(IDs(before.Instances), terminated)
		if slices.Contains(attached(after), balancer) {
			leaving = sets.Without(leaving, IDs(Select(after.Instances, Counts)))
		}
		for _, id := range leaving {
			preview.Delete(ctx, preview.Registration(balancer, id).In(GroupRef(aws.ToString(after.AutoScalingGroupName))))
		}
	}
}

// launcher does to a planned group what Auto Scaling would.
type launcher struct {
	group  *types.AutoScalingGroup
	source Resolved
	// taken are the ids that a new instance cannot have.
	taken []string
}

func (l *launcher) shortfall() int32 {
	return aws.ToInt32(l.group.DesiredCapacity) - Capacity(Select(l.group.Instances, Counts))
}

func (l *launcher) suspended(process string) bool {
	return slices.ContainsFunc(l.group.SuspendedProcesses, func(p types.SuspendedProcess) bool { return aws.ToString(p.ProcessName) == process })
}

// takesOutdatedFirst reports whether the group's first termination policy favours instances of an older launch source.
func (l *launcher) takesOutdatedFirst() bool {
	policies := l.group.TerminationPolicies
	return len(policies) == 0 || policies[0] == "Default" || strings.HasPrefix(policies[0], "Oldest")
}

// scaleIn cannot know which instances AWS would pick. Unless the policy favours the outdated
// ones, it leaves those, so that the preview does not hide a later replacement of them.
func (l *launcher) scaleIn() {
	if l.suspended("Terminate") || CapacityUnknown(l.group) {
		return
	}
	unprotected := Select(l.group.Instances, func(i types.Instance) bool { return Counts(i) && !aws.ToBool(i.ProtectedFromScaleIn) })
	outdated := Select(unprotected, func(i types.Instance) bool { return !l.source.Launched(i) })
	order := slices.Concat(outdated, Select(unprotected, l.source.Launched))
	if !l.takesOutdatedFirst() {
		slices.Reverse(order)
	}
	for _, leaving := range order {
		if l.shortfall()+Weight(leaving) <= 0 {
			l.group.Instances = Select(l.group.Instances, func(i types.Instance) bool { return ID(i) != ID(leaving) })
		}
	}
}

// scaleOut keeps to the number of instances that the group had, if it cannot tell how much each one counts for.
func (l *launcher) scaleOut(had int) {
	isShort := func() bool { return l.shortfall() > 0 }
	if CapacityUnknown(l.group) {
		isShort = func() bool { return len(l.group.Instances) < had }
	}
	if l.suspended("Launch") {
		return
	}
	for serial := 1; isShort(); serial++ {
		id := *preview.Members.Placeholder(fmt.Sprintf("%s/%d", aws.ToString(l.group.AutoScalingGroupName), serial))
		if !slices.Contains(l.taken, id) {
			l.group.Instances = append(l.group.Instances, l.newInstance(id))
		}
	}
}

func (l *launcher) newInstance(id string) types.Instance {
	instance := types.Instance{
		InstanceId:              &id,
		LifecycleState:          types.LifecycleStateInService,
		HealthStatus:            new("Healthy"),
		ProtectedFromScaleIn:    new(aws.ToBool(l.group.NewInstancesProtectedFromScaleIn)),
		LaunchConfigurationName: l.source.Configuration,
	}
	if templates := l.source.Pinned.Templates(); len(templates) > 0 {
		instance.LaunchTemplate = templates[0]
	}
	if overrides := l.source.Overrides(); len(overrides) > 0 {
		instance.InstanceType = overrides[0].InstanceType
		instance.WeightedCapacity = overrides[0].WeightedCapacity
	}
	return instance
}

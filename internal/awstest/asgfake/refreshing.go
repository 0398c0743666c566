package asgfake

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// This file follows "How an instance refresh works", "Add checkpoints to an
// instance refresh" and "Undo changes with a manual or auto rollback" [U].

const refreshCause = "an instance was taken out of service in response to an instance refresh"

// refresh is an instance refresh that has not ended.
type refresh struct {
	record *types.InstanceRefresh
	// old holds the instances still to be replaced, of a total that was chosen at
	// the start. One that is launched later is left alone, whatever happens to the group's source.
	old   []*Instance
	total int
	// launchedBefore is the serial number of the last instance from before the refresh, or its rollback.
	launchedBefore int
	checkpoints    []int32 // those still ahead, as percentages; the last is the end
	surge          int32   // capacity that it keeps above the desired one

	resumes, lastProgress time.Time
}

func (r *refresh) rollingBack() bool { return r.record.RollbackDetails != nil }

// desiredConfiguration is what the group launches in place of its own source, or nil.
func (g *Group) desiredConfiguration() *types.DesiredConfiguration {
	if g.refresh == nil || g.refresh.rollingBack() {
		return nil
	}
	return g.refresh.record.DesiredConfiguration
}

// wantedCapacity is the desired capacity, with what a refresh launches ahead of its terminations.
func (g *Group) wantedCapacity() int32 {
	if g.refresh == nil {
		return *g.DesiredCapacity
	}
	return *g.DesiredCapacity + g.refresh.surge
}

func (c *Cloud) beginRefresh(g *Group, record *types.InstanceRefresh) {
	r := &refresh{record: record, launchedBefore: g.Launched, checkpoints: record.Preferences.CheckpointPercentages}
	if len(r.checkpoints) == 0 {
		r.checkpoints = []int32{100}
	}
	r.resumes = c.now.Add(c.Boot / 10) // it is Pending until then
	r.lastProgress = r.resumes
	g.refresh = r

	// Outdated instances go first.
	var matching []*Instance
	for _, i := range slices.Concat(g.Members, g.launching, g.Warm) {
		if !c.matchesSource(g, i) {
			r.old = append(r.old, i)
		} else if !*record.Preferences.SkipMatching {
			matching = append(matching, i)
		}
	}
	r.old = where(append(r.old, matching...), r.concerns)
	r.total = len(r.old)
	record.InstancesToUpdate, record.PercentageComplete = new(int32(r.total)), aws.Int32(0)
}

// matchesSource is the test of SkipMatching: the same launch template, and one of the instance types [G].
func (c *Cloud) matchesSource(g *Group, i *Instance) bool {
	_, mixed := g.launchSource()
	if mixed == nil || len(mixed.LaunchTemplate.Overrides) == 0 {
		return sameSource(i, c.blueprint(g))
	}
	return slices.ContainsFunc(mixed.LaunchTemplate.Overrides, func(override types.LaunchTemplateOverrides) bool {
		model := &Instance{}
		c.setTemplate(model, cmp.Or(override.LaunchTemplateSpecification, mixed.LaunchTemplate.LaunchTemplateSpecification))
		return sameSource(i, model) && aws.ToString(i.InstanceType) == aws.ToString(override.InstanceType)
	})
}

func (i *Instance) inStandby() bool {
	return i.LifecycleState == types.LifecycleStateStandby || i.LifecycleState == types.LifecycleStateEnteringStandby
}

// concerns reports whether the instance is still there, and is not one that the refresh was told to ignore.
func (r *refresh) concerns(i *Instance) bool {
	switch p := r.record.Preferences; {
	case i.inStandby():
		return p.StandbyInstances != types.StandbyInstancesIgnore
	case i.Counts() && *i.ProtectedFromScaleIn:
		return p.ScaleInProtectedInstances != types.ScaleInProtectedInstancesIgnore
	}
	return i.Counts() || i.pooled()
}

// waitsFor reports whether a person must release the instance first.
func (r *refresh) waitsFor(i *Instance) bool {
	p := r.record.Preferences
	if i.inStandby() {
		return p.StandbyInstances == types.StandbyInstancesWait
	}
	return i.Counts() && *i.ProtectedFromScaleIn && p.ScaleInProtectedInstances == types.ScaleInProtectedInstancesWait
}

// quota is how many more instances go before the next checkpoint.
func (r *refresh) quota() int {
	goal := (r.total*int(r.checkpoints[0]) + 99) / 100
	return goal - (r.total - len(r.old))
}

// bounds gives the least capacity that must be ready, and the most that may run.
// If they leave no room, MaxHealthyPercentage says which gives way [G].
func (r *refresh) bounds(g *Group) (least, most int32) {
	p, desired := r.record.Preferences, *g.DesiredCapacity
	least = (desired**p.MinHealthyPercentage + 99) / 100
	most = desired * *cmp.Or(p.MaxHealthyPercentage, aws.Int32(100)) / 100
	step := int32(1)
	for _, i := range r.old {
		step = max(step, i.Weight())
	}
	switch {
	case most-least >= step:
		return least, most
	case p.MaxHealthyPercentage != nil:
		return least, desired + step
	}
	return desired - step, most
}

// readyTest tells which instances pass the group's health checks and, if new, have had their warm-up.
func (c *Cloud) readyTest(g *Group) func(*Instance) bool {
	var judges []link
	if g.checksBalancers() {
		judges = c.linksInService(g)
	}
	warmup := seconds(g.refresh.record.Preferences.InstanceWarmup)
	if c.LongestWarmup > 0 {
		warmup = min(warmup, c.LongestWarmup)
	}
	return func(i *Instance) bool {
		if !i.healthy() || i.serial > g.refresh.launchedBefore && !c.due(i.inService.Add(warmup)) {
			return false
		}
		fails := func(l link) bool { return l.checksTargets() && c.targetState(l, i) != TargetHealthy }
		return len(judges) == 0 || c.due(i.inService.Add(c.Warm)) && !slices.ContainsFunc(judges, fails)
	}
}

func (c *Cloud) advanceRefresh(g *Group) {
	r := g.refresh
	if r == nil {
		return
	}
	status := r.record.Status
	if alarm := c.ringingAlarm(r.record.Preferences); alarm != "" && !r.rollingBack() && status != types.InstanceRefreshStatusCancelling {
		c.failRefresh(g, "The alarm "+alarm+" is in the ALARM state.")
		return
	}
	if !c.due(r.resumes) {
		return
	}
	switch {
	case status == types.InstanceRefreshStatusCancelling:
		c.endRefresh(g, types.InstanceRefreshStatusCancelled)
	case status == types.InstanceRefreshStatusBaking:
		if desired := r.record.DesiredConfiguration; desired != nil {
			g.LaunchConfigurationName, g.LaunchTemplate, g.MixedInstancesPolicy = nil, desired.LaunchTemplate, desired.MixedInstancesPolicy
		}
		c.endRefresh(g, types.InstanceRefreshStatusSuccessful)
	case status == types.InstanceRefreshStatusPending:
		r.record.Status = types.InstanceRefreshStatusInProgress
		c.changed = true
	case !g.suspends("InstanceRefresh"):
		c.continueRefresh(g)
	}
}

// continueRefresh replaces what it may, and gives up after an hour without progress.
func (c *Cloud) continueRefresh(g *Group) {
	r, ready := g.refresh, c.readyTest(g)
	r.old = where(r.old, r.concerns)
	c.replaceInstances(g, ready)

	short := max(*g.DesiredCapacity-capacityOf(g.Members, ready), 0)
	left := min(len(r.old)+int(short), r.total)
	if !r.rollingBack() && r.total > 0 {
		r.record.InstancesToUpdate, r.record.PercentageComplete = new(int32(left)), new(int32(100*(r.total-left)/r.total))
	}
	poolFills := slices.ContainsFunc(g.Warm, (*Instance).warming)
	if r.total == 0 || r.quota() <= 0 && short == 0 && !poolFills && !c.changed {
		c.passCheckpoint(g)
		return
	}
	reason := "Instances failed to pass health checks."
	if at := slices.IndexFunc(r.old, r.waitsFor); at >= 0 && short == 0 {
		reason = "Instance " + r.old[at].ID() + " is protected from scale in or in Standby."
		r.record.StatusReason = &reason
	}
	if c.due(r.lastProgress.Add(time.Hour + seconds(r.record.Preferences.InstanceWarmup))) {
		c.failRefresh(g, reason)
	}
}

// replaceInstances terminates as many as the bounds allow, and those of the warm pool last. The group launches their replacements.
func (c *Cloud) replaceInstances(g *Group, ready func(*Instance) bool) {
	r := g.refresh
	least, most := r.bounds(g)
	spare := capacityOf(g.Members, ready) - least
	next := where(r.old, func(i *Instance) bool { return !r.waitsFor(i) && !i.pooled() })
	if len(next) == 0 && spare+least >= *g.DesiredCapacity {
		next = where(r.old, (*Instance).pooled)
	}
	var waiting int32
	for _, i := range next[:max(min(len(next), r.quota()), 0)] {
		if ready(i) && spare < i.Weight() || slices.Contains(g.launching, i) {
			waiting += i.Weight()
			continue
		}
		if ready(i) {
			spare -= i.Weight()
		}
		c.terminate(g, i, refreshCause)
		r.lastProgress = c.now
	}
	r.old = where(r.old, r.concerns)
	r.surge = min(most-*g.DesiredCapacity, waiting)
}

func (c *Cloud) passCheckpoint(g *Group) {
	r := g.refresh
	p := r.record.Preferences
	c.changed = true
	r.record.StatusReason = nil
	for len(r.checkpoints) > 0 && r.quota() <= 0 { // a small group can pass several at once
		r.checkpoints = r.checkpoints[1:]
	}
	switch {
	case r.rollingBack():
		c.endRefresh(g, types.InstanceRefreshStatusRollbackSuccessful)
	case len(r.checkpoints) > 0:
		r.resumes = c.now.Add(seconds(p.CheckpointDelay))
		r.lastProgress = r.resumes
	default:
		r.record.Status, r.resumes = types.InstanceRefreshStatusBaking, c.now.Add(seconds(p.BakeTime))
		if r.total == 0 {
			r.record.PercentageComplete = aws.Int32(100)
		}
	}
}

// failRefresh ends the refresh, or begins to replace what it launched with the group's own source.
func (c *Cloud) failRefresh(g *Group, reason string) {
	r := g.refresh
	if r.rollingBack() || !*r.record.Preferences.AutoRollback && !c.RollsBack {
		r.record.StatusReason = &reason
		status := types.InstanceRefreshStatusFailed
		if r.rollingBack() {
			status = types.InstanceRefreshStatusRollbackFailed
		}
		c.endRefresh(g, status)
		return
	}
	r.record.Status, r.record.StatusReason = types.InstanceRefreshStatusRollbackInProgress, nil
	r.record.RollbackDetails = &types.RollbackDetails{RollbackReason: &reason, RollbackStartTime: new(c.now)}
	r.old = where(slices.Concat(g.Members, g.launching, g.Warm), func(i *Instance) bool {
		return r.record.DesiredConfiguration != nil && i.serial > r.launchedBefore && r.concerns(i)
	})
	r.total, r.launchedBefore, r.checkpoints = len(r.old), g.Launched, []int32{100}
	r.resumes, r.lastProgress = c.now, c.now
	g.nextTry = time.Time{}
	c.changed = true
}

// endRefresh takes back what was launched ahead and never became ready. The guide is silent on this.
func (c *Cloud) endRefresh(g *Group, status types.InstanceRefreshStatus) {
	r, ready := g.refresh, c.readyTest(g)
	for _, i := range g.Counted() {
		if i.serial > r.launchedBefore && !ready(i) && g.capacity()-i.Weight() >= *g.DesiredCapacity {
			c.terminate(g, i, refreshCause)
		}
	}
	r.record.Status, r.record.EndTime = status, new(c.now)
	g.refresh = nil
	c.changed = true
}

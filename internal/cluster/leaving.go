package cluster

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/cloudwatchx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// departure is what must happen to alarms before a group is deleted. With a
// group, AWS deletes each alarm that has no other action than its policies.
type departure struct {
	leaving *ruleSet
	// heir is the generation that stays. It is nil if the node group has none.
	heir *ruleSet
}

// heirOf returns the newest generation of a group's node group that the run leaves.
// Without one, it returns the same node group under its other name, or nil.
func (r *run) heirOf(leaving *group) *group {
	staying := r.fleet.live().where(func(g *group) bool { return g != leaving && !slices.Contains(r.toDelete, g.name) })
	if own := staying.where(func(g *group) bool { return g.nodeGroup == leaving.nodeGroup }); len(own) > 0 {
		return own[len(own)-1]
	}
	renamed := staying.where(func(g *group) bool {
		return g.tag(tagReplaces) == leaving.name || g.name == leaving.tag(tagReplaces)
	})
	if len(renamed) == 1 {
		return renamed[0]
	}
	return nil
}

// planRenamedAlarms moves the alarms to a renamed node group. Its former group stays until it is destroyed, and scales by copies.
func (r *run) planRenamedAlarms(ctx context.Context, p pair) error {
	former := r.replacedBy(p)
	if former == nil || former == p.current || r.heirOf(former) != p.next {
		return nil
	}
	d, err := r.planDeparture(ctx, former)
	if d != nil {
		r.addStep(func(ctx context.Context, _ fleet) error { return r.account.moveAlarms(ctx, d) }, "move the alarms off %s", former.name)
	}
	return err
}

// moves reports whether an alarm outlives the group, and must change for that.
func (d departure) moves(alarm types.MetricAlarm) bool {
	if alarmOwner(alarm) == d.leaving.group {
		return false
	}
	return len(policiesCalled(alarm, d.leaving.group)) > 0 || d.heir != nil && watches(alarm, d.leaving)
}

// planDeparture returns what to do right before a group is deleted. It returns nil if there is no need.
func (r *run) planDeparture(ctx context.Context, leaving *group) (*departure, error) {
	if r.blindToRules {
		return nil, nil
	}
	alarms, err := r.regionAlarms(ctx)
	if err != nil {
		return nil, err
	}
	d := &departure{}
	if d.leaving, err = r.rulesOf(ctx, leaving.name); err != nil {
		return nil, err
	}
	if heir := r.heirOf(leaving); heir != nil {
		if d.heir, err = r.rulesOf(ctx, heir.name); err != nil {
			return nil, err
		}
	}
	wholeCluster := len(r.toDelete) == len(r.fleet)
	if r.action != Retire && !wholeCluster {
		if err := r.warnOfLostRules(ctx, leaving, d.heir); err != nil {
			return nil, err
		}
	}
	needed := false
	for _, alarm := range alarms {
		needed = needed || d.heir != nil && isCopyFor(alarm, d.heir.group)
		if d.moves(alarm) {
			needed = true
			r.before["alarm "+*alarm.AlarmName] = cloudwatchx.AlarmRequest(alarm)
			r.after["alarm "+*alarm.AlarmName] = cloudwatchx.AlarmRequest(movedAlarm(alarm, leaving.name, d.heir))
		}
	}
	if !needed {
		return nil, nil
	}
	return d, nil
}

// moveAlarms hands other people's alarms over to the heir. It reads them again, since one may serve several node groups.
func (a *account) moveAlarms(ctx context.Context, d *departure) error {
	alarms, err := a.listAlarms(ctx)
	if err != nil {
		return err
	}
	for _, alarm := range alarms {
		if !d.moves(alarm) {
			continue
		}
		// The group still serves, and may go on doing so if the run stops here. So it gets a copy first.
		if d.heir != nil && len(policiesCalled(alarm, d.leaving.group)) > 0 {
			if err := a.putAlarm(ctx, alarmCopy(alarm, d.leaving.group, d.leaving)); err != nil {
				return err
			}
		}
		if err := a.putAlarm(ctx, movedAlarm(alarm, d.leaving.group, d.heir)); err != nil {
			return err
		}
	}
	if d.heir == nil {
		return nil
	}
	return a.deleteAlarmsWhere(ctx, func(alarm types.MetricAlarm) bool { return isCopyFor(alarm, d.heir.group) })
}

func (a *account) deleteAlarmsWhere(ctx context.Context, test func(types.MetricAlarm) bool) error {
	alarms, err := a.listAlarms(ctx)
	if err != nil {
		return err
	}
	for _, alarm := range alarms {
		if test(alarm) {
			if err := a.deleteAlarm(ctx, *alarm.AlarmName); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkRulesReadable lets a caller who may not read rules end or destroy what an earlier release built, as that release did.
// Retire gets no such leave while it has a group to delete, since the rules would be lost.
func (r *run) checkRulesReadable(ctx context.Context) error {
	_, err := r.regionAlarms(ctx)
	usesRules := false
	for _, g := range r.fleet {
		usesRules = usesRules || g.held() || len(g.ruleRecordKeys()) > 0
		if err == nil && slices.Contains(r.toDelete, g.name) {
			_, err = r.rulesOf(ctx, g.name)
		}
	}
	if !awsx.IsDenied(err) || usesRules || r.action == Retire && len(r.toDelete) > 0 {
		return err
	}
	r.blindToRules = true
	ansiblemod.Warnf(ctx, "Alarms were not looked after, and AWS deletes those that only call a deleted group's policies: %v.", err)
	return nil
}

// planOrphanedAlarms deletes our alarms for the groups in scope that go, or have gone in an interrupted run.
func (r *run) planOrphanedAlarms(ctx context.Context, inScope func(group string) bool) error {
	if r.blindToRules {
		return nil
	}
	alarms, err := r.regionAlarms(ctx)
	gone := map[string]bool{}
	for _, name := range r.departed { // each may have been given copies on its way out
		gone[name] = true
	}
	for _, alarm := range alarms {
		group := alarmOwner(alarm)
		_, _, ours := parseName(r.spec.Name, group)
		if ours && inScope(group) && (r.fleet.find(group) == nil || slices.Contains(r.toDelete, group)) {
			gone[group] = true
			r.before["alarm "+*alarm.AlarmName] = cloudwatchx.AlarmRequest(alarm)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(gone)) {
		r.addStep(func(ctx context.Context, _ fleet) error {
			return r.account.deleteAlarmsWhere(ctx, func(alarm types.MetricAlarm) bool { return alarmOwner(alarm) == group })
		}, "delete the alarms made for %s", group)
	}
	return err
}

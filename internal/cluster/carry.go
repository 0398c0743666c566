package cluster

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// succession is the rules of a group, and of the one that it replaces.
type succession struct {
	file declarations
	own  *ruleSet
	// old is empty, and oldGroup nil, if the group replaces none.
	old      *ruleSet
	oldGroup *group
	// record is the group's, and oldRecord its predecessor's.
	record    ruleRecord
	oldRecord ruleRecord
	// missing are the predecessor's rules that the group should have, and lacks.
	missing []rule
}

// readSuccession reads the rules of a group, which need not exist yet, and of old, which may be nil.
func (r *run) readSuccession(ctx context.Context, nodeGroup, name string, old *group) (s *succession, err error) {
	s = &succession{file: r.declared[nodeGroup], old: &ruleSet{}, oldGroup: old}
	if s.record, err = r.fleet.find(name).ruleRecord(); err != nil {
		return nil, err
	}
	if s.oldRecord, err = old.ruleRecord(); err != nil {
		return nil, err
	}
	if old == nil && len(s.file) == 0 && len(s.record) == 0 { // nothing to do, so nothing to read
		s.own = &ruleSet{group: name}
		return s, nil
	}
	if s.own, err = r.rulesOf(ctx, name); err != nil || old == nil {
		return s, err
	}
	if s.old, err = r.rulesOf(ctx, old.name); err != nil {
		return nil, err
	}
	for _, ru := range s.old.rules {
		if s.passesOn(ru) && s.own.find(ru.id) == nil {
			s.missing = append(s.missing, ru)
		}
	}
	return s, nil
}

// passesOn reports whether a rule of the predecessor belongs in the group: all do but those that have left the file.
func (s *succession) passesOn(ru rule) bool {
	return ru.portable() && (s.file.has(ru.id) || !s.oldRecord.has(ru.id))
}

// ids returns the rules that the group has, or is about to be given by its predecessor.
func (s *succession) ids() []ruleID {
	var ids []ruleID
	for _, ru := range slices.Concat(s.own.rules, s.missing) {
		ids = append(ids, ru.id)
	}
	return ids
}

// needsHold reports whether a group of the new generation has, or is about to have, rules that could shrink it.
func (s *succession) needsHold() bool {
	return resizes(s.ids()) || resizes(s.file.ids()) || s.oldGroup.held()
}

// planCopies gives a group its predecessor's rules and alarms, as far as it lacks them.
func (r *run) planCopies(ctx context.Context, s *succession) error {
	if s.oldGroup == nil {
		return nil
	}
	for _, ru := range s.missing {
		// What the file does not say of a declared rule, it inherits. But AWS may refuse the
		// old settings for the new group, as when they name a target group that it has left.
		declaredNext := r.action == Upgrade && s.file.has(ru.id)
		if !declaredNext {
			r.after[ru.id.String()+" of "+s.own.group] = ru.settingsFor(s.own.group).view()
		}
		r.addStep(func(ctx context.Context, _ fleet) error {
			err := r.account.copyRule(ctx, ru, s.own)
			if declaredNext && awsx.IsValidation(err, "") {
				return nil
			}
			return err
		}, "copy %v to %s", ru.id, s.own.group)
	}
	return r.planAlarmCopies(ctx, s)
}

// replacedBy returns the group that a node group's new generation takes over from, or nil.
// For a renamed node group, that is the one of its former name.
func (r *run) replacedBy(p pair) *group {
	if p.current == nil && p.next != nil && p.next.added() {
		return r.fleet.live().find(p.next.tag(tagReplaces))
	}
	return p.current
}

// checkDeclared refuses to retire a group whose successor would be left without a rule or an alarm of the file.
// The rule that it replaces may have left the file, and is then not passed on.
func (r *run) checkDeclared(ctx context.Context, s *succession) error {
	alarms, err := r.regionAlarms(ctx)
	if err != nil {
		return err
	}
	for _, d := range slices.Concat(s.file, s.file.alarms()) {
		present := slices.Contains(s.ids(), d.id)
		switch {
		case d.id.kind == alarmKind:
			present = alarms.find(declaredAlarmName(s.own.group, d.id.name)) != nil || alarms.find(declaredAlarmName(s.old.group, d.id.name)) != nil
		case d.id.kind == scheduleKind && !present:
			_, err := r.modules.dryRun(ctx, d.id.kind.module, d.args(s.own.group))
			present = isOver(err)
		}
		if !present {
			return fmt.Errorf("%s lacks the %v of the cluster file, so nothing was deleted. Run upgrade.yml to finish it", s.own.group, d.id)
		}
	}
	return nil
}

// planCatchingUp passes on what has been attached to an old group since the upgrade, before retire deletes it.
func (r *run) planCatchingUp(ctx context.Context, p pair) error {
	old := r.replacedBy(p)
	if old == nil || p.next == nil || old.emptied() && p.next.held() { // an interrupted retire had caught up
		return nil
	}
	s, err := r.readSuccession(ctx, p.nodeGroup, p.next.name, old)
	if err != nil {
		return err
	}
	if err := r.checkDeclared(ctx, s); err != nil {
		return err
	}
	if resizes(s.ids()) {
		file, err := r.scheduledSizes(ctx, r.fileEntry(p), old)
		if err != nil {
			return err
		}
		if err := r.planHold(p.next.name, old, file.MinSize); err != nil {
			return err
		}
	}
	record := s.record
	for _, ru := range s.missing {
		if s.oldRecord.has(ru.id) {
			record = sets.Sorted(record, recordOf([]ruleID{ru.id}))
		}
	}
	r.planRuleRecord(p.next.name, s.record, record)
	s.warnOfDifferences(ctx)
	return r.planCopies(ctx, s)
}

// warnOfDifferences is for a rule attached by hand that someone has changed in one generation only.
func (s *succession) warnOfDifferences(ctx context.Context) {
	settings := func(ru rule) []byte {
		ru = ru.settingsFor(s.own.group)
		if ru.schedule != nil && ru.schedule.Recurrence != nil {
			ru.schedule.StartTime = nil // AWS keeps it at the next run
		}
		return ansiblemod.Marshal(ru.view())
	}
	for _, ru := range s.old.rules {
		kept := s.own.find(ru.id)
		if kept != nil && s.passesOn(ru) && !s.file.has(ru.id) && !bytes.Equal(settings(ru), settings(*kept)) {
			ansiblemod.Warnf(ctx, "The %v differs in the two generations, and %s keeps its own. That of %s is %s.", ru.id, s.own.group, s.old.group, settings(ru))
		}
	}
}

// warnOfLostRules is for the rules attached by hand that go with a group, since the generation that stays, which may be nil, lacks them.
func (r *run) warnOfLostRules(ctx context.Context, leaving *group, staying *ruleSet) error {
	set, err := r.rulesOf(ctx, leaving.name)
	if err != nil {
		return err
	}
	record, _ := leaving.ruleRecord() // only a warning depends on it
	for _, ru := range set.rules {
		if ru.portable() && !record.has(ru.id) && (staying == nil || staying.find(ru.id) == nil) {
			ansiblemod.Warnf(ctx, "The %v goes with %s, and no other generation has one of that name. It is %s.", ru.id, leaving.name, ansiblemod.Marshal(ru.view()))
		}
	}
	return nil
}

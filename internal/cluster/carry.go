package cluster

import (
	"bytes"
	"context"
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

// planCatchingUp passes on what has been attached to an old group since the upgrade, before retire deletes it.
func (r *run) planCatchingUp(ctx context.Context, p pair) error {
	emptied := p.current != nil && (p.current.deleting() || p.current.maxSize() == 0) // by an interrupted retire, which had caught up
	if p.current == nil || p.next == nil || emptied && p.next.held() {
		return nil
	}
	s, err := r.readSuccession(ctx, p.nodeGroup, p.next.name, p.current)
	if err != nil {
		return err
	}
	if resizes(s.ids()) {
		file, err := r.scheduledSizes(ctx, r.fileEntry(p), p.current)
		if err != nil {
			return err
		}
		if err := r.planHold(p.next.name, p.current, file.MinSize); err != nil {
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

// warnOfLostRules is for the rules attached by hand that go with a group, since the generation that stays lacks them.
func (r *run) warnOfLostRules(ctx context.Context, leaving *group, staying *ruleSet) error {
	set, err := r.rulesOf(ctx, leaving.name)
	if err != nil {
		return err
	}
	record, _ := leaving.ruleRecord() // only a warning depends on it
	for _, ru := range set.rules {
		if ru.portable() && !record.has(ru.id) && staying.find(ru.id) == nil {
			ansiblemod.Warnf(ctx, "The %v goes with %s, since %s has none of that name. It is %s.", ru.id, leaving.name, staying.group, ansiblemod.Marshal(ru.view()))
		}
	}
	return nil
}

package preview

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/runstate"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// entry is the name of the records in the run's state.
const entry = "preview"

// Scope tells one task's account from another's. Records of different scopes never mix.
type Scope struct {
	// Account is who acts and at which endpoint.
	Account string
	Region  string
}

func (s Scope) of(subject Subject) string {
	if subject.isGlobal() {
		return s.Account
	}
	return s.Account + " " + s.Region
}

// session is one task's part in the preview.
type session struct {
	// scope is nil if the task has no run state.
	scope func() Scope
	// records are those that the task's plan rests on. A real task has none.
	records []record
	// unseen are the records that a real look-up goes past. It only warns of them.
	unseen []record
	// carries says that the task's own changes reach later tasks.
	carries bool
	changes []change
}

// change is a record that a task is about to leave.
type change struct {
	subject Subject
	value   any
	deletes bool
}

func sessionOf(ctx context.Context) *session { return ansiblemod.Local[session](ctx) }

type outerKey struct{}

// Nested returns the context for a module that the running one calls. That module sees the records
// that its caller sees, and leaves none: its check mode may be a mere trial of some options.
func Nested(ctx context.Context) context.Context {
	return context.WithValue(ctx, outerKey{}, sessionOf(ctx))
}

// Open starts a plan, once the task knows its account.
func Open(ctx context.Context, scope func() Scope) error {
	s := sessionOf(ctx)
	if outer, nested := ctx.Value(outerKey{}).(*session); nested {
		*s = session{scope: outer.scope, records: outer.records}
		return nil
	}
	if !runstate.Available(ctx) {
		return nil
	}
	*s = session{scope: scope, carries: ansiblemod.CheckMode(ctx)}
	var err error
	switch {
	case s.carries:
		s.records, err = load(ctx, scope)
	case ansiblemod.ReadOnly(ctx):
		s.unseen, err = load(ctx, scope)
	}
	if err != nil {
		return fmt.Errorf("read what earlier tasks would have changed: %w", err)
	}
	return nil
}

// load returns the records of a scope.
func load(ctx context.Context, scope func() Scope) ([]record, error) {
	stored, err := runstate.Get(ctx, entry)
	if stored == nil { // as in most real runs
		return nil, err
	}
	records, err := decode(stored)
	own := scope()
	return slices.DeleteFunc(records, func(r record) bool { return r.Scope != own.of(r.Subject) }), err
}

// warnOfUnseen tells a real look-up that its answer may lead the tasks after it to a wrong preview.
func warnOfUnseen(ctx context.Context, concerns func(record) bool) {
	if slices.ContainsFunc(sessionOf(ctx).unseen, concerns) {
		ansiblemod.Warnf(ctx, "This task is not in check mode, so it does not see what earlier tasks in check mode would have changed. "+
			"If it has check_mode: false, remove that: a preview that uses its result can miss changes.")
	}
}

// Carries reports whether later tasks will see what this one keeps. If not, it can spare the reads that only they need.
func Carries(ctx context.Context) bool { return sessionOf(ctx).carries }

// Keep notes what AWS would show of a thing after the task. value has the type of the subject's [Kind].
func Keep(ctx context.Context, subject Subject, value any) {
	s := sessionOf(ctx)
	s.changes = append(s.changes, change{subject: subject, value: value})
}

// Delete notes that the task would delete things, and all that is in them.
func Delete(ctx context.Context, subjects ...Subject) {
	s := sessionOf(ctx)
	for _, subject := range subjects {
		s.changes = append(s.changes, change{subject: subject, deletes: true})
	}
}

// Join returns a plan's Prepare, which makes it part of the preview. In check mode, pretend takes the place of
// the steps if the plan writes, and calls Keep and Delete. A real task drops the records of its subjects.
func Join(subjects []Subject, writes func() bool, pretend func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		s := sessionOf(ctx)
		if !ansiblemod.CheckMode(ctx) {
			return s.forget(ctx, subjects)
		}
		if !writes() {
			return nil
		}
		if err := pretend(ctx); err != nil {
			return err
		}
		return s.commit(ctx)
	}
}

// commit stores the task's changes. If the same task for another host has been quicker, this one plans again.
func (s *session) commit(ctx context.Context) error {
	if !s.carries || len(s.changes) == 0 {
		return nil
	}
	scope := s.scope()
	return rewrite(ctx, func(all []record) ([]record, error) {
		var own, others []record
		for _, r := range all {
			if r.Scope == scope.of(r.Subject) {
				own = append(own, r)
			} else {
				others = append(others, r)
			}
		}
		for _, c := range s.changes {
			if !bytes.Equal(valueOf(own, c.subject), valueOf(s.records, c.subject)) {
				return nil, ansiblemod.ErrPlanAgain
			}
		}
		for _, c := range s.changes {
			value, err := json.Marshal(c.value)
			if err != nil {
				return nil, err
			}
			own = slices.DeleteFunc(own, func(r record) bool { return r.is(c.subject) || c.deletes && r.isIn(c.subject) })
			own = append(own, record{Subject: c.subject, Scope: scope.of(c.subject), Value: value})
		}
		return slices.Concat(others, own), nil
	})
}

func valueOf(records []record, subject Subject) []byte {
	if at := indexOf(records, subject); at >= 0 {
		return records[at].Value
	}
	return nil
}

// forget drops the records of the subjects, and of what is in them. A subject with no parent means any parent.
func (s *session) forget(ctx context.Context, subjects []Subject) error {
	if s.scope == nil || len(subjects) == 0 {
		return nil
	}
	stored, err := runstate.Get(ctx, entry)
	if stored == nil { // as in most real runs
		return err
	}
	scope := s.scope()
	return rewrite(ctx, func(all []record) ([]record, error) {
		outdated := slices.Clone(subjects)
		var kept []record
		for _, r := range all {
			if r.Scope == scope.of(r.Subject) && slices.ContainsFunc(subjects, r.isMeantBy) {
				outdated = append(outdated, r.Subject) // its id may be a placeholder, which the task does not know
			} else {
				kept = append(kept, r)
			}
		}
		return slices.DeleteFunc(kept, func(r record) bool {
			return r.Scope == scope.of(r.Subject) && slices.ContainsFunc(outdated, r.isIn)
		}), nil
	})
}

func (r record) isMeantBy(s Subject) bool {
	sameID := s.ID != "" && r.ID == s.ID
	sameName := r.Kind == s.Kind && r.Name == s.Name && (s.Parent == "" || r.Parent == s.Parent)
	return sameID || sameName
}

// rewrite changes the records of all scopes, while other tasks wait.
func rewrite(ctx context.Context, edit func([]record) ([]record, error)) error {
	err := runstate.Update(ctx, entry, func(stored []byte) ([]byte, error) {
		records, err := decode(stored)
		if err != nil {
			return nil, err
		}
		records, err = edit(records)
		if err != nil || len(records) == 0 {
			return nil, err
		}
		return json.Marshal(records)
	})
	if err != nil && !errors.Is(err, ansiblemod.ErrPlanAgain) {
		return fmt.Errorf("update what the run's tasks would have changed: %w", err)
	}
	return err
}

func decode(stored []byte) (records []record, err error) {
	if stored != nil {
		err = json.Unmarshal(stored, &records)
	}
	return records, err
}

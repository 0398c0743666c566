package preview

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Kind is a kind of thing, such as "target-group". T is what a record of it holds, and must
// survive encoding/json. A kind that starts with "iam-" is the same in every region.
type Kind[T any] string

// Subject names one thing.
type Subject struct {
	Kind string
	Name string
	// ID is a second way to look the thing up, such as its ARN. It may be empty.
	ID string
	// Parent is the ID or the [Subject.Ref] of what the thing is in, and goes away with. It may be empty.
	Parent string
}

// Named returns the subject of this kind that has the name.
func (k Kind[T]) Named(name string) Subject { return Subject{Kind: string(k), Name: name} }

// WithID returns the subject with an id, unless that is nil.
func (s Subject) WithID(id *string) Subject {
	if id != nil {
		s.ID = *id
	}
	return s
}

// In returns the subject with a parent.
func (s Subject) In(parent string) Subject {
	s.Parent = parent
	return s
}

// Ref is how the things inside a subject name it, if they do not know its id.
func (s Subject) Ref() string { return s.Kind + "/" + s.Name }

func (s Subject) is(other Subject) bool {
	return s.Kind == other.Kind && s.Name == other.Name && s.Parent == other.Parent
}

func (s Subject) isIn(parent Subject) bool {
	return s.Parent != "" && (s.Parent == parent.ID || s.Parent == parent.Ref())
}

func (s Subject) isGlobal() bool { return strings.HasPrefix(s.Kind, "iam-") }

// Placeholder returns the id of a thing that check mode has only pretended to make.
func (k Kind[T]) Placeholder(name string) *string {
	return new(ansiblemod.Placeholder(string(k), name))
}

// IsPlaceholder reports whether id came from [Kind.Placeholder].
func (k Kind[T]) IsPlaceholder(id *string) bool {
	return id != nil && strings.HasPrefix(*id, *k.Placeholder(""))
}

// record is what a thing would be after the tasks so far.
type record struct {
	Subject
	// Scope is the account and the region.
	Scope string
	// Value is null for a thing that would be deleted.
	Value json.RawMessage
}

func (r record) deleted() bool { return string(r.Value) == "null" }

// Lookup returns what earlier tasks would have made of the thing with a name or an id.
// For one that they would have deleted, that is T's zero value. If known is false, ask AWS.
func (k Kind[T]) Lookup(ctx context.Context, nameOrID string) (value T, known bool) {
	r, found := lookUp(ctx, string(k), nameOrID)
	if !found {
		return value, false
	}
	err := json.Unmarshal(r.Value, &value) // it fails for the SDK's union types
	return value, err == nil
}

// Deleted reports whether earlier tasks would have deleted the thing with a name or an id.
func (k Kind[T]) Deleted(ctx context.Context, nameOrID string) bool {
	r, found := lookUp(ctx, string(k), nameOrID)
	return found && r.deleted()
}

func lookUp(ctx context.Context, kind, nameOrID string) (record, bool) {
	isWanted := func(r record) bool {
		return r.Kind == kind && nameOrID != "" && (r.Name == nameOrID || r.ID == nameOrID)
	}
	warnOfUnseen(ctx, isWanted)
	for _, r := range sessionOf(ctx).records {
		if isWanted(r) {
			return r, true
		}
	}
	return record{}, false
}

// All returns the things of the kind that earlier tasks would have made or changed.
func (k Kind[T]) All(ctx context.Context) []T {
	var values []T
	for _, r := range recordsOf(ctx, string(k)) {
		var value T
		if !r.deleted() && json.Unmarshal(r.Value, &value) == nil {
			values = append(values, value)
		}
	}
	return values
}

// Match tells [Over]'s caller about the record that it is to judge.
type Match struct {
	Subject
	// Listed says that AWS's own list had the thing.
	Listed bool
}

// Over lays the records of a kind over a list from AWS. subjectOf names a listed item.
// choose turns a record into an item, and says whether the request would have matched it.
func Over[T, Item any](ctx context.Context, kind Kind[T], listed []Item, subjectOf func(Item) Subject, choose func(T, Match) (Item, bool)) []Item {
	records := recordsOf(ctx, string(kind))
	if len(records) == 0 {
		return listed
	}
	wasListed := make([]bool, len(records))
	items := listed[:0]
	for i := range listed {
		if at := indexOf(records, subjectOf(listed[i])); at >= 0 {
			wasListed[at] = true
		} else {
			items = append(items, listed[i])
		}
	}
	for at, r := range records {
		var value T
		if r.deleted() || json.Unmarshal(r.Value, &value) != nil {
			continue
		}
		if item, matches := choose(value, Match{Subject: r.Subject, Listed: wasListed[at]}); matches {
			items = append(items, item)
		}
	}
	return items
}

func recordsOf(ctx context.Context, kind string) []record {
	warnOfUnseen(ctx, func(r record) bool { return r.Kind == kind })
	var records []record
	for _, r := range sessionOf(ctx).records {
		if r.Kind == kind {
			records = append(records, r)
		}
	}
	return records
}

func indexOf(records []record, subject Subject) int {
	return slices.IndexFunc(records, func(r record) bool { return r.is(subject) })
}

// CreatedAt returns a thing's time of creation, or now if it has none yet. Playbooks sort by it to find the newest.
func CreatedAt(stored *time.Time) *time.Time {
	if stored != nil {
		return stored
	}
	return new(time.Now().UTC().Truncate(time.Millisecond))
}

// FillLists makes each nil list of a struct empty, as Auto Scaling answers. A nil list would be missing from results.
func FillLists(pointer any) {
	for field, value := range reflect.ValueOf(pointer).Elem().Fields() {
		if field.IsExported() && value.Kind() == reflect.Slice && value.IsNil() {
			value.Set(reflect.MakeSlice(field.Type, 0, 0))
		}
	}
}

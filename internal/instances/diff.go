package instances

import (
	"fmt"
	"maps"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Field is one setting of an instance, under its name in the diff.
type Field[T any] struct {
	Name string
	Read func(*types.Instance) T
}

// The fields that every diff shows.
var (
	StateField = Field[types.InstanceStateName]{"state", Heading}
	TypeField  = Field[string]{"instance_type", func(i *types.Instance) string { return string(i.InstanceType) }}
	TagsField  = Field[map[string]string]{"tags", usersTags}
)

// view is one instance on one side of the diff.
type view map[string]any

// diff records what a task compares and changes. Its maps are by the instance's id.
type diff struct {
	before, after map[string]view
	// changed has the id of every existing instance that a step writes to.
	changed []string
	// expected has the tests that a read must pass once the steps have run.
	expected map[string][]func(*types.Instance) bool
	// launches is how many instances like launched are new.
	launches int
	launched view
}

// Differs reports whether an instance's field is other than wanted. If so, the
// caller plans the write, and the task ends only when a read shows it.
func Differs[T any](f *Fleet, i *types.Instance, field Field[T], want T) bool {
	if !f.diff.compare(*i.InstanceId, field.Name, field.Read(i), want) {
		return false
	}
	f.diff.expect(*i.InstanceId, func(now *types.Instance) bool { return reflect.DeepEqual(field.Read(now), want) })
	return true
}

func (d *diff) compare(id, name string, have, want any) (differs bool) {
	if d.before == nil {
		d.before = map[string]view{}
		d.after = map[string]view{}
	}
	if d.before[id] == nil {
		d.before[id] = view{}
		d.after[id] = view{}
	}
	d.before[id][name] = have
	d.after[id][name] = want
	differs = !reflect.DeepEqual(have, want)
	if differs {
		d.changed = append(d.changed, id)
	}
	return differs
}

func (d *diff) expect(id string, test func(*types.Instance) bool) {
	if d.expected == nil {
		d.expected = map[string][]func(*types.Instance) bool{}
	}
	d.expected[id] = append(d.expected[id], test)
}

// sides returns the instances that exist before and after, by id. New ones are "new 1", "new 2" and so on.
func (d *diff) sides(matches []*types.Instance) (before, after map[string]view) {
	before = map[string]view{}
	after = map[string]view{}
	for _, i := range matches {
		id := *i.InstanceId
		have := view{StateField.Name: StateField.Read(i), TypeField.Name: TypeField.Read(i), TagsField.Name: TagsField.Read(i)}
		maps.Copy(have, d.before[id])
		want := maps.Clone(have)
		maps.Copy(want, d.after[id])
		if have[StateField.Name] != Terminated {
			before[id] = have
		}
		if want[StateField.Name] != Terminated {
			after[id] = want
		}
	}
	for n := range d.launches {
		after[fmt.Sprintf("new %d", n+1)] = d.launched
	}
	return before, after
}

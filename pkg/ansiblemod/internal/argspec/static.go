package argspec

import (
	"slices"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// This file holds what only a static validation needs: one of a task that is read and not run.

// Source says where an option's value comes from.
type Source int

// The sources of a value.
const (
	Absent Source = iota
	Defaulted
	Written
	Templated
	Possible
)

// Origin is what a static validation learned of one option.
type Origin struct {
	Source Source
	// Path leads to the option in the arguments: keys as they were written, and list positions.
	Path []string
	// Option is nil for a name that the module does not have.
	Option *Option
	Value  any
}

// mayGrow reports whether options may yet be added to a dictionary: by one of its keys that is unknown.
func (v *Validation) mayGrow(args *pyval.Dict) bool {
	if !v.Static {
		return false
	}
	for key := range args.All() {
		if pyval.IsUnknownText(key) {
			return true
		}
	}
	return false
}

// noteOrigin records where an option's value comes from. It runs before the default is filled in.
func (v *Validation) noteOrigin(o *Option, params *pyval.Dict, at place, mayGrow bool) {
	key := o.Name
	for _, alias := range o.Aliases {
		if params.Has(alias) {
			key = alias
		}
	}
	origin := Origin{Option: o, Path: at.pathTo(key)}
	switch {
	case pyval.IsUnknown(params.Get(o.Name)):
		origin.Source = Templated
	case params.Has(o.Name):
		origin.Source = Written
	case mayGrow || o.Env != nil:
		origin.Source = Possible
		params.Set(o.Name, pyval.Unknown{})
	case o.Default != nil:
		origin.Source = Defaulted
	}
	v.Origins[at.prefix+o.Name] = origin
}

// noteUnknownName records where a name that the module does not have was written.
func (v *Validation) noteUnknownName(name string, at place) {
	if v.Static {
		v.Origins[at.prefix+name] = Origin{Source: Written, Path: at.pathTo(name)}
	}
}

// noteValues records the options' values. One that could not be converted becomes unknown, so that it is reported once.
func (v *Validation) noteValues(spec *Spec, params *pyval.Dict, at place, converted []*Option) {
	for _, o := range spec.Options {
		if !slices.Contains(converted, o) {
			params.Set(o.Name, pyval.Unknown{})
		}
		origin := v.Origins[at.prefix+o.Name]
		origin.Value = params.Get(o.Name)
		v.Origins[at.prefix+o.Name] = origin
	}
}

// convertStatic is [Convert] for a value that may be unknown in part, and without a look at this machine.
func convertStatic(kind string, value any) (any, error) {
	if kind == "path" {
		kind = "str"
	}
	becomesText := kind == "str" || kind == "json"
	if pyval.IsUnknown(value) || (becomesText && pyval.HoldsUnknown(value)) {
		return pyval.Unknown{}, nil
	}
	return Convert(kind, value, nil)
}

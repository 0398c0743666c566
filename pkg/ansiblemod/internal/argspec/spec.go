// Package argspec validates and converts a task's arguments by Ansible's rules.
package argspec

import "slices"

// Spec describes the options of a module, or of one nested dictionary.
type Spec struct {
	Options []*Option
	Rules
}

// Option describes one argument. Default and Choices hold pyval values.
type Option struct {
	Name, Doc         string
	Type, Elements    string
	Aliases, Env      []string
	Default           any
	Choices           []any
	Required          bool
	ApplyDefaults     bool
	OmitEmpty         bool
	NoLog             *bool // nil when the author has not said
	Hidden            bool
	Deprecated        *Deprecation
	DeprecatedAliases map[string]Deprecation
	Sub               *Spec

	// Field and the bounds serve the binding of a value to a Go struct.
	Field    []int
	Min, Max *int64
}

// Rules are the constraints between the options of one dictionary.
type Rules struct {
	// MutuallyExclusive lists sets of options of which at most one may be given.
	MutuallyExclusive [][]string
	// RequiredTogether lists sets of options that are given whole or not at all.
	RequiredTogether [][]string
	// RequiredOneOf lists sets of options of which at least one must be given.
	RequiredOneOf [][]string
	// RequiredIf applies when an option has a certain value.
	RequiredIf []Requirement
	// RequiredBy applies when an option has any value; Equals and AnyOf are unused.
	RequiredBy []Requirement
	// WarnUnknown ignores an unknown key of this dictionary with a warning, where it would fail the task.
	WarnUnknown bool
}

// Requirement says that Option, when it Equals a value, Needs other options:
// all of them, or one with AnyOf.
type Requirement struct {
	Option string
	Equals any
	Needs  []string
	AnyOf  bool
}

// Deprecation announces a removal, by Version or by Date.
type Deprecation struct {
	Msg        string `json:"msg"`
	Collection string `json:"collection_name,omitempty"`
	Version    string `json:"version,omitempty"`
	Date       string `json:"date,omitempty"`
}

// Find returns the option with the given name or alias, or nil.
func (s *Spec) Find(name string) *Option {
	for _, o := range s.Options {
		if o.Name == name || slices.Contains(o.Aliases, name) {
			return o
		}
	}
	return nil
}

// Names returns the option's name and then its aliases.
func (o *Option) Names() []string { return append([]string{o.Name}, o.Aliases...) }

func (o *Option) noLog() bool { return o.NoLog != nil && *o.NoLog }

// Sensitive reports whether the option's value must stay out of all output.
func (o *Option) Sensitive() bool { return o.Hidden || o.noLog() }

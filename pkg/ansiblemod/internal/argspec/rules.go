package argspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// The messages in this file are Ansible's to the letter, because playbooks match on them.

func missing(params *pyval.Dict, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), params.Has)
}

// isSet reports whether an option is given for certain. An unknown value may turn out
// to be omit, so it is neither set nor missing.
func isSet(params *pyval.Dict, name string) bool {
	return params.Has(name) && !pyval.IsUnknown(params.Get(name))
}

func present(params *pyval.Dict, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isSet(params, name) })
}

func (r *Rules) conflicts(params *pyval.Dict) (problems []Problem) {
	var sets []string
	var culprit string
	for _, set := range r.MutuallyExclusive {
		if given := present(params, set); len(given) > 1 {
			culprit = cmp.Or(culprit, given[1])
			sets = append(sets, strings.Join(set, "|"))
		}
	}
	if sets != nil {
		problems = append(problems, Problem{Option: culprit, Message: "parameters are mutually exclusive: " + strings.Join(sets, ", ")})
	}
	return problems
}

func (s *Spec) required(params *pyval.Dict) (problems []Problem) {
	var names []string
	for _, o := range s.Options {
		if o.Required && !params.Has(o.Name) {
			names = append(names, o.Name)
		}
	}
	slices.Sort(names)
	if names != nil {
		problems = append(problems, Problem{Message: "missing required arguments: " + strings.Join(names, ", ")})
	}
	return problems
}

func (r *Rules) unmet(params *pyval.Dict) (problems []Problem) {
	report := func(option, lead string, names []string) {
		problems = append(problems, Problem{Option: option, Message: lead + ": " + strings.Join(names, ", ")})
	}
	for _, set := range r.RequiredTogether {
		given := present(params, set)
		if len(given) > 0 && len(missing(params, set)) > 0 {
			report(given[0], "parameters are required together", set)
		}
	}
	for _, set := range r.RequiredOneOf {
		if len(missing(params, set)) == len(set) {
			report("", "one of the following is required", set)
		}
	}
	for _, rule := range r.RequiredIf {
		value := pyval.FromGo(rule.Equals)
		if !params.Has(rule.Option) || !pyval.Equal(params.Get(rule.Option), value) {
			continue
		}
		absent := missing(params, rule.Needs)
		hasAll := len(absent) == 0
		hasSome := len(absent) < len(rule.Needs)
		if hasAll || (rule.AnyOf && hasSome) {
			continue
		}
		lead := fmt.Sprintf("%s is %s but %s of the following are missing", rule.Option, pyval.Str(value), rule.Quantifier())
		report(rule.Option, lead, absent)
	}
	for _, rule := range r.RequiredBy {
		absent := slices.DeleteFunc(slices.Clone(rule.Needs), func(name string) bool { return params.Get(name) != nil })
		if isSet(params, rule.Option) && params.Get(rule.Option) != nil && len(absent) > 0 {
			report(rule.Option, fmt.Sprintf("missing parameter(s) required by '%s'", rule.Option), absent)
		}
	}
	return problems
}

// Quantifier is "any" or "all".
func (r Requirement) Quantifier() string {
	if r.AnyOf {
		return "any"
	}
	return "all"
}

// choose checks v against the choices, and returns the value to keep.
func (o *Option) choose(v any) (chosen any, problems []Problem) {
	allowed := func(v any) bool {
		return pyval.IsUnknown(v) || slices.ContainsFunc(o.Choices, func(choice any) bool { return pyval.Equal(choice, v) })
	}
	if list, ok := v.([]any); ok {
		others := slices.DeleteFunc(slices.Clone(list), allowed)
		if len(others) > 0 {
			const format = "value of %s must be one or more of: %s. Got no match for: %s"
			problems = append(problems, Problem{Option: o.Name, Message: fmt.Sprintf(format, o.Name, joined(o.Choices), joined(others))})
		}
		return v, problems
	}
	if !allowed(v) && (v == "True" || v == "False") {
		// YAML made a boolean of a bare yes or no; take the one choice that it can have been.
		var meant []any
		for _, choice := range o.Choices {
			if means(choice, v == "True") {
				meant = append(meant, choice)
			}
		}
		if len(meant) == 1 {
			v = meant[0]
		}
	}
	if !allowed(v) {
		message := fmt.Sprintf("value of %s must be one of: %s, got: %s", o.Name, joined(o.Choices), pyval.Str(v))
		problems = append(problems, Problem{Option: o.Name, Message: message})
	}
	return v, problems
}

func joined(values []any) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = cmp.Or(pyval.Str(v), `""`)
	}
	return strings.Join(texts, ", ")
}

func (s *Spec) supported() string {
	var names, aliases []string
	for _, o := range s.Options {
		names = append(names, o.Name)
		aliases = append(aliases, o.Aliases...)
	}
	slices.Sort(names)
	text := strings.Join(names, ", ")
	slices.Sort(aliases)
	if aliases != nil {
		text += " (" + strings.Join(aliases, ", ") + ")"
	}
	return text
}

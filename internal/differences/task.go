package differences

import (
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Task is what conditions are held against.
type Task struct {
	// Module is our name for the module, and Name is the one that the task wrote.
	Module, Name string
	Keywords     []string
	Options      map[string]ansiblemod.Value
	// Reads reports whether a key of the result is used. It is nil if the task registers none.
	Reads func(key string) bool
}

func (t Task) meets(condition Condition) bool {
	for _, term := range condition {
		if term.negated && t.inDoubt(term) {
			return false
		}
		if t.holds(term) == term.negated {
			return false
		}
	}
	return true
}

// lookUp returns the top-level option that a term is about, and the values that the term's path leads to.
func (t Task) lookUp(term term) (ansiblemod.Source, []any) {
	path := strings.Split(term.option, ".")
	option := t.Options[path[0]]
	return option.Source, valuesAt(option.Value, path[1:])
}

// inDoubt reports whether a template could bring the option that a term is about.
func (t Task) inDoubt(term term) bool {
	source, values := t.lookUp(term)
	return source == ansiblemod.Possible || slices.ContainsFunc(values, isOutOfSight)
}

func (t Task) holds(term term) bool {
	switch term.kind {
	case always:
		return true
	case keyword:
		return slices.Contains(t.Keywords, term.text)
	case reads:
		return t.Reads != nil && t.Reads(term.text)
	case named:
		return t.Name == term.text
	}
	source, values := t.lookUp(term)
	written := source == ansiblemod.Written || source == ansiblemod.Templated
	if !written && term.kind != equals {
		return false
	}
	return slices.ContainsFunc(slices.DeleteFunc(values, isOutOfSight), term.accepts)
}

func (t term) accepts(value any) bool {
	unknown := isUnknown(value)
	text := asText(value)
	isEmpty := text == "" || text == "[]" || text == "{}"
	switch t.kind {
	case empty:
		return isEmpty
	case equals:
		return unknown || text == t.text
	case matches:
		return !unknown && t.pattern.MatchString(strings.ReplaceAll(text, `"`+ansiblemod.Unknown+`"`, "null"))
	}
	return !isEmpty
}

// outOfSight is where a path ends when it leads into a template, as "volumes.size" does in volumes: "{{ disks }}".
type outOfSight struct{}

func isOutOfSight(value any) bool {
	_, is := value.(outOfSight)
	return is
}

// valuesAt returns what a path leads to, without nulls.
func valuesAt(value any, path []string) []any {
	if value == nil {
		return nil
	}
	if len(path) == 0 {
		return []any{value}
	}
	if isUnknown(value) {
		return []any{outOfSight{}}
	}
	var found []any
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, valuesAt(item, path)...)
		}
	case map[string]any:
		prefix, anyEnding := strings.CutSuffix(path[0], "*")
		for key, item := range value {
			if key == prefix || (anyEnding && strings.HasPrefix(key, prefix)) {
				found = append(found, valuesAt(item, path[1:])...)
			}
		}
	}
	return found
}

func isUnknown(value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, ansiblemod.Unknown) || text == ansiblemod.Masked
}

func asText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(ansiblemod.Marshal(value))
}

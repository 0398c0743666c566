package pyval

import (
	"slices"
	"strings"
)

// UnknownText is how an [Unknown] is written. It is not a valid template, so no playbook holds it.
const UnknownText = "{{ ... }}"

// Unknown stands for a value that only a run can tell, such as a template's.
// The arguments of a run never hold one.
type Unknown struct{}

func (Unknown) String() string { return UnknownText }

// IsUnknown reports whether v itself is [Unknown].
func IsUnknown(v any) bool {
	_, unknown := v.(Unknown)
	return unknown
}

// IsUnknownText reports whether text holds [UnknownText].
func IsUnknownText(text string) bool { return strings.Contains(text, UnknownText) }

// HoldsUnknown reports whether v, or any key or value in it, is unknown.
func HoldsUnknown(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, HoldsUnknown)
	case *Dict:
		for key, item := range v.All() {
			if IsUnknownText(key) || HoldsUnknown(item) {
				return true
			}
		}
	}
	return IsUnknown(v)
}

// MarkUnknown returns v with [Unknown] in place of each text that holds [UnknownText]. Keys stay text.
func MarkUnknown(v any) any {
	switch v := v.(type) {
	case string:
		if IsUnknownText(v) {
			return Unknown{}
		}
	case []any:
		return mapList(v, MarkUnknown)
	case *Dict:
		marked := NewDict()
		for key, item := range v.All() {
			marked.Set(key, MarkUnknown(item))
		}
		return marked
	}
	return v
}

package ansiblemod

import (
	"fmt"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

type (
	// Path is an option in which ~ and environment variables are expanded.
	Path string
	// JSON is an option given as text, a dictionary or a list, and held as text.
	// Text is passed on unchecked.
	JSON string
	// Bytes is a size such as 512 or "1.5MB".
	Bytes int64
	// Bits is a size such as 512 or "1.5Mb".
	Bits int64

	// Rules are the constraints between options: MutuallyExclusive,
	// RequiredTogether and RequiredOneOf take sets of names, and RequiredIf and
	// RequiredBy take [Requirement] values. With WarnUnknown, an unknown key is
	// ignored with a warning.
	Rules = argspec.Rules
	// Requirement says that Option, when it Equals a value, Needs other options:
	// all of them, or one with AnyOf.
	Requirement = argspec.Requirement
	// Deprecation announces a removal from a Collection, by Version or by Date.
	Deprecation = argspec.Deprecation
)

// Text renders a value from a free-form option as Ansible's str type does:
// 1 is "1", true is "True" and null is empty.
func Text(v any) string { return argspec.Text(pyval.FromGo(v)) }

// Bool reads a value from a free-form option as Ansible's bool type does.
func Bool(v any) (bool, error) {
	b, err := argspec.ToBool(pyval.FromGo(v))
	if err != nil {
		return false, fmt.Errorf("%q is not %w", Text(v), err)
	}
	return b, nil
}

// Literal reads text as a Python literal, which is what a template may make of a
// list or a dictionary in a free-form option.
func Literal(text string) (any, error) {
	value, err := pyval.ParseLiteral(text)
	return pyval.ToGo(value), err
}

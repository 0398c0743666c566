package state

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// Cleared is the number with which AWS removes a setting.
const Cleared = -1

// NilIf returns nil in place of the value that turns a setting off.
func NilIf[T comparable](value *T, off T) *T {
	if value == nil || *value == off {
		return nil
	}
	return value
}

// commaSeparated turns "b, a" into a and b.
func commaSeparated(text *string) []string {
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' }
	return sets.Sorted(strings.FieldsFunc(aws.ToString(text), isSeparator))
}

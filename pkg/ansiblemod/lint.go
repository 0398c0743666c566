package ansiblemod

import (
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// Linter collects what a module's Lint finds. Its methods name an option by its path, such as "rules[1].proto".
type Linter struct {
	origins  map[string]argspec.Origin
	problems []error
}

// Known reports whether nothing in these options is unknown. An option that the task surely omits is known.
func (l *Linter) Known(options ...string) bool {
	for _, option := range options {
		origin, found := l.origins[option]
		if !found || pyval.HoldsUnknown(origin.Value) {
			return false
		}
	}
	return true
}

// Refuse reports that a run would fail because of an option. It does nothing if err is nil.
func (l *Linter) Refuse(option string, err error) {
	for _, problem := range problemsIn(err) {
		l.problems = append(l.problems, optionError{option, problem.Message})
	}
}

// optionError is a message about one option.
type optionError struct{ option, message string }

func (e optionError) Error() string { return e.message }

package ansiblemod

import (
	"context"
)

// Module declares an Ansible module with parameters P and result R, both
// structs. Exactly one of Read and Plan is set.
type Module[P, R any] struct {
	Name string
	// Aliases are the module's other names, such as those of older Ansible releases.
	Aliases []string
	// Replaces lists the collections whose module of any of these names this one takes the place of.
	Replaces []string
	// Summary is one line, without a final full stop.
	Summary string
	// Description and Notes are paragraphs of documentation.
	Description, Notes []string
	// Examples is a YAML list of tasks.
	Examples string
	// Permissions lists what the caller must be allowed to do for any task, and
	// PermissionsIf what only some options need.
	Permissions   []string
	PermissionsIf []Permission
	Rules         Rules
	// ForgivingLists reads list options as their authors meant them, where
	// Ansible would yield fragments: "a, b" loses the space, the text
	// "['a', 'b']" is parsed, and an item that is omit is dropped.
	ForgivingLists bool
	// Subject lists the options that name the resource, by default "name". The first that a task
	// gives starts each progress line, or else the module's name does. A dot leads into a dictionary.
	Subject []string

	// Validate, if set, checks and tidies the options before Read or Plan gets them. It may look at nothing
	// else, not even a file or the environment, because Inspect runs it too when every value is known.
	Validate func(context.Context, *P) error
	// Lint, if set, runs only in Inspect, even when some values are unknown. Those are then zero, or [Unknown]
	// in a free-form option. It calls the checks that a run makes later, for the values that are known.
	Lint func(context.Context, *Linter, *P)
	// Read reports on the world and changes nothing.
	Read func(context.Context, P) (*R, error)
	// Plan reads the world and returns the steps that would change it.
	Plan func(context.Context, P) (*Plan[R], error)
}

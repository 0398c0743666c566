package ansiblemod

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// Unknown stands for what only a run can tell, such as a template or a vaulted text. In a [Task],
// any value or key that contains it is unknown. It may prove to be anything, including omit.
const Unknown = pyval.UnknownText

// Task is a task as a playbook states it.
type Task struct {
	// Name is the module's name as the task wrote it, such as amazon.aws.ec2_ami.
	Name string
	// Options is a JSON object, which may hold [Unknown] at any depth.
	Options string
	// MoreOptions says that a run may add options, as with args: "{{ settings }}".
	MoreOptions bool
}

// Inspection is what can be told of a [Task] without running it. It holds no secret option's value.
type Inspection struct {
	Problems []Problem
	// Options holds every option of the module under its own name, never an alias. The options of
	// each nested dictionary that is known are there too: "template.version", "volumes[1].size".
	Options map[string]Value
	// Permissions lists the actions that the task may need, sorted. For a task that would
	// fail it lists all of the module's, since nobody knows what the fixed task will say.
	Permissions []string
}

// Problem is one thing that is wrong with a [Task].
type Problem struct {
	// Path leads to the culprit in the task's options, by keys as they were written and
	// list positions: [volumes 1 size]. It is empty for the task as a whole.
	Path    []string
	Message string
	// Warning says that a run would carry on. Otherwise it would fail.
	Warning bool
	// Missing says that the task lacks an option, which module_defaults could also supply.
	Missing bool
}

// Missingf makes an error for a module's Validate that says that the task lacks an option. Its [Problem] is marked so.
func Missingf(format string, args ...any) error { return missingError(fmt.Sprintf(format, args...)) }

type missingError string

func (e missingError) Error() string { return string(e) }

// Value is one option of an inspected task.
type Value struct {
	Source Source
	// Value is converted to the option's type: nil, bool, string, json.Number, float64, []any or
	// map[string]any. It has [Unknown] for whatever is unknown or unreadable, and [Masked] for a secret.
	Value any
	// Path is where the task wrote the option, as in a [Problem].
	Path []string
}

// Source says where an option's value comes from.
type Source = argspec.Source

// The sources of a value.
const (
	Absent    = argspec.Absent    // the task leaves it out, and it has no default
	Defaulted = argspec.Defaulted // the task leaves it out, and it has its default
	Written   = argspec.Written   // the task gives it, though parts of a list or dictionary may be unknown
	Templated = argspec.Templated // the task gives it as an unknown value, which may be omit
	Possible  = argspec.Possible  // the task leaves it out, but more options or the environment may supply it
)

// Inspect checks a task as a run would check its arguments, and reports every problem.
// It changes nothing and reads no environment. An unknown value is never a problem.
func (m Module[P, R]) Inspect(task Task) Inspection {
	return m.Inspector()(task)
}

// Inspector returns [Module.Inspect] for many tasks: it compiles the module's declaration only once.
func (m Module[P, R]) Inspector() func(Task) Inspection {
	d := m.declaration()
	spec, err := d.spec()
	return func(task Task) Inspection {
		if err != nil {
			return Inspection{Problems: []Problem{{Message: err.Error()}}}
		}
		return d.inspect(spec, task)
	}
}

// Fails reports whether a run of the task would fail.
func (i Inspection) Fails() bool {
	return slices.ContainsFunc(i.Problems, func(p Problem) bool { return !p.Warning })
}

func (d *declaration) inspect(spec *argspec.Spec, task Task) Inspection {
	permissions := allPermissions(d.permissions, d.permissionsIf)
	args, err := readArguments(task.Options)
	if err != nil {
		return Inspection{Problems: []Problem{{Message: err.Error()}}, Permissions: actionsOf(permissions)}
	}
	args = pyval.MarkUnknown(args).(*pyval.Dict)
	if task.MoreOptions {
		args.Set(Unknown, pyval.Unknown{})
	}
	t := newTask(task.Name)
	v := &argspec.Validation{Static: true, ForgivingLists: d.forgivingLists}
	values, _ := t.validate(spec, args, v) // v.Problems has the errors one by one
	params := d.newParams()
	err = bind(spec, values, reflect.ValueOf(params).Elem(), "")
	problems := slices.Concat(v.Problems, problemsIn(err))
	if d.lint != nil {
		problems = append(problems, ownProblems(t, func(ctx context.Context) error {
			linter := &Linter{origins: v.Origins}
			d.lint(ctx, linter, params)
			return errors.Join(linter.problems...)
		})...)
	}
	if d.validate != nil && !pyval.HoldsUnknown(values) && !slices.ContainsFunc(problems, isError) {
		problems = append(problems, ownProblems(t, func(ctx context.Context) error { return d.validate(ctx, params) })...)
	}

	data, prose := t.secrets.masks()
	found := Inspection{Options: map[string]Value{}, Permissions: neededActions(permissions, spec, values)}
	for _, problem := range problems {
		found.Problems = append(found.Problems, Problem{
			Path:    writtenPath(v.Origins, problem.Option),
			Message: prose.usual.text(problem.Message),
			Warning: problem.Warning,
			Missing: problem.Missing,
		})
	}
	for name, origin := range v.Origins {
		if origin.Option != nil {
			found.Options[name] = Value{Source: origin.Source, Value: shownValue(origin, data.usual), Path: origin.Path}
		}
	}
	if found.Fails() {
		found.Permissions = actionsOf(permissions)
	}
	return found
}

func isError(problem argspec.Problem) bool { return !problem.Warning }

// ownProblems returns the errors and warnings of the module's own check.
func ownProblems(t *task, validate func(context.Context) error) []argspec.Problem {
	t.warnings = nil // those so far are known
	ctx := context.WithValue(context.Background(), taskKey{}, t)
	problems := problemsIn(guard(func() error { return validate(ctx) }))
	for _, warning := range t.warnings {
		problems = append(problems, argspec.Problem{Message: warning, Warning: true})
	}
	return problems
}

// problemsIn takes apart an error that may join several.
func problemsIn(err error) (problems []argspec.Problem) {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, inner := range joined.Unwrap() {
			problems = append(problems, problemsIn(inner)...)
		}
		return problems
	}
	problem := argspec.Problem{Message: err.Error()}
	_, problem.Missing = errors.AsType[missingError](err)
	if wrong, ok := errors.AsType[valueError](err); ok {
		problem.Option = wrong.option
	}
	if wrong, ok := errors.AsType[optionError](err); ok {
		problem.Option = wrong.option
	}
	return []argspec.Problem{problem}
}

// writtenPath turns "volumes[1].size" into the keys that the task wrote: [disks 1 size].
// For an option that the task left out, it leads to the dictionary that lacks it.
func writtenPath(origins map[string]argspec.Origin, option string) []string {
	if origin, found := origins[option]; found {
		if origin.Source == Written || origin.Source == Templated {
			return origin.Path
		}
		return origin.Path[:len(origin.Path)-1]
	}
	// A list's item or a free key has no origin of its own.
	cut := strings.LastIndexAny(option, ".[")
	if cut < 0 {
		return nil
	}
	last := strings.TrimSuffix(option[cut+1:], "]")
	return append(slices.Clone(writtenPath(origins, option[:cut])), last)
}

// shownValue returns an option's value without any secret.
func shownValue(origin argspec.Origin, mask masker) any {
	value := origin.Value
	switch {
	case value == nil || pyval.IsUnknown(value):
	case origin.Option.Hidden && origin.Option.Sub != nil:
		return maskValues(pyval.ToGo(value))
	case origin.Option.Sensitive():
		value = Masked
	case origin.Option.Sub != nil:
		value = hide(origin.Option.Sub, value)
	}
	return maskTexts(pyval.ToGo(value), mask)
}

// maskTexts masks every text in a value, in place.
func maskTexts(value any, mask masker) any {
	switch value := value.(type) {
	case string:
		if value != Unknown {
			return mask.text(value)
		}
	case []any:
		for i, item := range value {
			value[i] = maskTexts(item, mask)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = maskTexts(item, mask)
		}
	}
	return value
}

// maskValues leaves only the shape of a value: which keys and items it has. It works in place.
func maskValues(value any) any {
	switch value := value.(type) {
	case nil:
	case []any:
		for i, item := range value {
			value[i] = maskValues(item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = maskValues(item)
		}
	default:
		return Masked
	}
	return value
}

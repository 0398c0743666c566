package ansiblemod

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// task collects what a running module has to say beside its result. It
// travels in the context, so that code at any depth can add to it.
type task struct {
	sync.Mutex
	name         string
	check, diff  bool
	readOnly     bool
	retried      bool
	warnings     []string
	deprecations []Deprecation
	secrets      secrets
	done         []string
	written      map[string]any // the top-level options, before their conversion
	attached     map[string]any
	locals       map[any]any // see Local
	noLog        bool
	verbosity    int
	subject      string    // what its progress lines start with
	parent       *task     // the task that runs this one in its own process, or nil
	progress     *reporter // nil if nobody listens
	trace        *trace    // nil unless one is asked for
}

func newTask(name string) *task {
	return &task{name: name, attached: map[string]any{}, locals: map[any]any{}}
}

type taskKey struct{}

// update reads or changes the context's task, under its lock. Outside a module it does nothing.
func update(ctx context.Context, change func(*task)) {
	if t, ok := ctx.Value(taskKey{}).(*task); ok {
		t.Lock()
		defer t.Unlock()
		change(t)
	}
}

// CalledAs returns the module's name as the task wrote it, without a collection.
func CalledAs(ctx context.Context) (name string) {
	update(ctx, func(t *task) { name = t.name })
	return withoutCollection(name)
}

func withoutCollection(name string) string {
	return name[strings.LastIndex(name, ".")+1:]
}

// Qualified reports whether the task wrote the module's name with a collection, as in amazon.aws.ec2_ami.
func Qualified(ctx context.Context) (qualified bool) {
	update(ctx, func(t *task) { qualified = strings.Contains(t.name, ".") })
	return qualified
}

// CheckMode reports whether the task is in check mode. A module has no need of it, since
// its [Plan] serves both modes. It is for the packages that modules build on.
func CheckMode(ctx context.Context) (check bool) {
	update(ctx, func(t *task) { check = t.check })
	return check
}

// Retried reports whether a task in check mode is running again because its until condition was false.
// The action plugin says so with _ansible_retried.
func Retried(ctx context.Context) (retried bool) {
	update(ctx, func(t *task) { retried = t.check && t.retried })
	return retried
}

// ReadOnly reports whether the task's module only reads. Like [CheckMode], it is for the packages that modules build on.
func ReadOnly(ctx context.Context) (readOnly bool) {
	update(ctx, func(t *task) { readOnly = t.readOnly })
	return readOnly
}

// Local returns the task's own value of type T, which starts as the zero value. In it, a
// package that modules build on can keep what belongs to one task. Outside a module it is always new.
func Local[T any](ctx context.Context) *T {
	value := new(T)
	key := (*T)(nil)
	update(ctx, func(t *task) {
		if kept, found := t.locals[key]; found {
			value = kept.(*T)
		}
		t.locals[key] = value
	})
	return value
}

// WrittenEmpty reports whether the task wrote a top-level option, under any of its names, as null,
// blank text, or an empty list or dictionary. A template gives those for a variable that holds
// nothing, so an option that narrows what a task deletes should not then count as left out.
// A dot leads into a dictionary, or into each dictionary of a list: "placement.zone". A number picks one of those: "rules.2.source".
func WrittenEmpty(ctx context.Context, option string) (empty bool) {
	update(ctx, func(t *task) {
		path := strings.Split(option, ".")
		value, written := t.written[path[0]]
		empty = written && isEmptyAt(value, path[1:])
	})
	return empty
}

// WrittenBool reports whether the task wrote a top-level option as true or false.
// Ansible takes those for the integers 1 and 0, which a number that deletes things should not.
func WrittenBool(ctx context.Context, option string) (isBool bool) {
	update(ctx, func(t *task) { _, isBool = t.written[option].(bool) })
	return isBool
}

// Warnf adds a warning to the result, once.
func Warnf(ctx context.Context, format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	update(ctx, func(t *task) {
		if !slices.Contains(t.warnings, warning) {
			t.warnings = append(t.warnings, warning)
		}
	})
}

// Deprecate adds a deprecation notice to the result.
func Deprecate(ctx context.Context, notice Deprecation) {
	update(ctx, func(t *task) { t.deprecations = append(t.deprecations, notice) })
}

// Conceal masks secrets that the module has come by, such as a file's content,
// wherever they occur in the output, plain or in base64. There are two
// exceptions, since a match by chance would garble the result:
//
//   - A text of under 8 bytes is not searched for.
//   - One that could be part of a name, such as "shop-live", is masked in messages,
//     warnings, steps and the diff, but in the result's own keys only under
//     the name of a hidden option. Under any other, return [Masked] in its place.
func Conceal(ctx context.Context, secrets ...string) {
	update(ctx, func(t *task) {
		for _, secret := range secrets {
			if !slices.Contains(t.secrets.concealed, secret) {
				t.secrets.concealed = append(t.secrets.concealed, secret)
			}
		}
	})
}

// Attach adds a key to the result, whether the task succeeds or fails. A key
// of the module's own result takes precedence.
func Attach(ctx context.Context, key string, value any) {
	update(ctx, func(t *task) { t.attached[key] = value })
}

// Didf records a change made partway through a long [Step], so that a later
// failure still reports it.
func Didf(ctx context.Context, format string, args ...any) {
	update(ctx, func(t *task) { t.done = append(t.done, fmt.Sprintf(format, args...)) })
}

// ForEach calls do for each index below count, at most limit at a time, and
// returns the first error. Use it in place of bare goroutines, whose panics
// would end the process without a result.
func ForEach(ctx context.Context, count, limit int, do func(ctx context.Context, i int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := range count {
		if inner.Err() != nil {
			break
		}
		group.Go(func() error {
			return guard(func() error { return do(inner, i) })
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

type panicError struct {
	value any
	stack []byte
}

func (e panicError) Error() string { return fmt.Sprintf("internal error: %v", e.value) }

func (e panicError) ResultFields() map[string]any {
	return map[string]any{"exception": fmt.Sprintf("%s%v", e.stack, e)}
}

// guard turns a panic in do into an error.
func guard(do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError{value, debug.Stack()}
		}
	}()
	return do()
}

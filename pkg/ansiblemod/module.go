package ansiblemod

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// gracePeriod is how long a cancelled module has to clean up before the task
// is reported as failed without it.
const gracePeriod = 10 * time.Minute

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
	// Permissions lists what the caller must be allowed to do.
	Permissions []string
	Rules       Rules
	// ForgivingLists reads list options as their authors meant them, where
	// Ansible would yield fragments: "a, b" loses the space, the text
	// "['a', 'b']" is parsed, and an item that is omit is dropped.
	ForgivingLists bool

	// Read reports on the world and changes nothing.
	Read func(context.Context, P) (*R, error)
	// Plan reads the world and returns the steps that would change it.
	Plan func(context.Context, P) (*Plan[R], error)
}

// Run executes the module on the content of an args file, with env standing in
// for os.LookupEnv. It returns the JSON result and whether that is a success.
func (m Module[P, R]) Run(ctx context.Context, args string, env func(string) (string, bool)) (result []byte, ok bool) {
	t := newTask(m.Name)
	ctx = context.WithValue(ctx, taskKey{}, t)
	var value *R
	err := guard(func() error {
		params, err := m.parse(t, args, env)
		if err == nil {
			value, err = m.supervise(ctx, t, params)
		}
		return err
	})
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", cause, err)
	}
	t.Lock()
	defer t.Unlock()
	if failure := guard(func() error { result = t.report(value, err); return nil }); failure != nil {
		clear(t.attached)
		return t.report(nil, failure), false
	}
	return result, err == nil
}

// Accepts reports whether args pass the checks that the module declares: names,
// types, choices and rules. It runs none of the module's code. For the reasons, call Run.
func (m Module[P, R]) Accepts(args string, env func(string) (string, bool)) bool {
	err := guard(func() error {
		_, err := m.parse(newTask(m.Name), args, env)
		return err
	})
	return err == nil
}

func (m Module[P, R]) spec() (*argspec.Spec, error) {
	spec, err := compile(reflect.TypeFor[P](), m.Rules)
	if (m.Read == nil) == (m.Plan == nil) {
		err = errors.New("it needs either Read or Plan")
	}
	if err != nil {
		return nil, fmt.Errorf("module %s is declared wrongly: %w", m.Name, err)
	}
	return spec, nil
}

func (m Module[P, R]) parse(t *task, args string, env func(string) (string, bool)) (params P, err error) {
	spec, err := m.spec()
	if err != nil {
		return params, err
	}
	values, err := t.validate(spec, args, argspec.Validation{Env: env, ForgivingLists: m.ForgivingLists})
	if err != nil {
		return params, err
	}
	err = bind(spec, values, reflect.ValueOf(&params).Elem(), "")
	return params, err
}

func (t *task) validate(spec *argspec.Spec, text string, v argspec.Validation) (*pyval.Dict, error) {
	parsed, err := pyval.ParseJSON(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the arguments: %w", err)
	}
	args, ok := parsed.(*pyval.Dict)
	if !ok {
		return nil, errors.New("cannot read the arguments: they must be one JSON object")
	}
	if v.IgnoreUnknown, err = t.takeSettings(args); err != nil {
		return nil, err
	}
	v.Module = t.name
	values, err := v.Run(spec, args)
	shown := hide(spec, values)
	t.warnings, t.deprecations = v.Warnings, v.Deprecations
	t.secrets = secrets{noLog: v.NoLog, concealed: v.Hidden, options: secretOptions(spec), public: appendTexts(nil, shown)}
	t.attached["invocation"] = map[string]any{"module_args": shown}
	return values, err
}

var knownSettings = []string{
	"check_mode", "debug", "diff", "ignore_unknown_opts", "keep_remote_files", "module_name", "no_log", "remote_tmp",
	"selinux_special_fs", "shell_executable", "socket", "string_conversion_action", "syslog_facility",
	"target_log_info", "tmpdir", "tracebacks_for", "verbosity", "version",
}

// takeSettings reads and removes the _ansible_* keys. Each Ansible release adds
// some, so all of them pass when Ansible, which states its version, wrote the
// file. In one written by hand, a mistyped _ansible_check_mode is an error.
func (t *task) takeSettings(args *pyval.Dict) (ignoreUnknown bool, err error) {
	if name, ok := args.Get("_ansible_module_name").(string); ok {
		t.name = name
	}
	for key, flag := range map[string]*bool{"_ansible_check_mode": &t.check, "_ansible_diff": &t.diff, "_ansible_ignore_unknown_opts": &ignoreUnknown} {
		if value := args.Get(key); value != nil {
			if *flag, err = argspec.ToBool(value); err != nil {
				return false, fmt.Errorf("%s must be %w", key, err)
			}
		}
	}
	fromAnsible := args.Has("_ansible_version")
	args.Delete(func(key string, _ any) bool {
		setting, isSetting := strings.CutPrefix(key, "_ansible_")
		return isSetting && (fromAnsible || slices.Contains(knownSettings, setting))
	})
	return ignoreUnknown, nil
}

// supervise runs the module's own code, and returns even if that code does not.
func (m Module[P, R]) supervise(ctx context.Context, t *task, params P) (*R, error) {
	var value *R
	err := errors.New("internal error: the module ended without a result")
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		err = guard(func() (err error) {
			value, err = m.execute(ctx, t, params)
			return err
		})
	}()
	select {
	case <-finished:
	case <-ctx.Done():
		select {
		case <-finished:
		case <-time.After(gracePeriod):
			return nil, fmt.Errorf("still not finished %v later", gracePeriod)
		}
	}
	return value, err
}

func (m Module[P, R]) execute(ctx context.Context, t *task, params P) (*R, error) {
	if m.Read != nil {
		return m.Read(ctx, params)
	}
	return planAndApply(ctx, t, func() (*Plan[R], error) { return m.Plan(ctx, params) })
}

// report writes the result: the module's own keys, then those of the protocol.
func (t *task) report(value any, err error) []byte {
	data, prose := t.secrets.masks()
	envelope := map[string][]byte{}
	for key, attached := range t.attached {
		if key == "diff" {
			envelope[key] = prose.marshal(attached)
		} else {
			envelope[key] = data.marshal(attached)
		}
	}
	envelope["changed"] = Marshal(len(t.done) > 0)
	if t.done != nil {
		envelope["steps"] = prose.marshal(t.done)
	}
	if t.warnings != nil {
		envelope["warnings"] = prose.marshal(t.warnings)
	}
	if t.deprecations != nil {
		envelope["deprecations"] = prose.marshal(t.deprecations)
	}
	if err != nil {
		value = nil
		if detail, ok := errors.AsType[FieldsError](err); ok {
			for key, field := range detail.ResultFields() {
				envelope[key] = prose.marshal(field)
			}
		}
		envelope["failed"] = Marshal(true)
		envelope["msg"] = prose.marshal(failureMessage(prose.usual.text(err.Error()), t.done))
	}

	own := data.marshal(value)
	if own[0] != '{' {
		own = []byte("{}")
	}
	rest := []byte("{}")
	for _, key := range slices.Sorted(maps.Keys(envelope)) {
		if !declares(value, key, own) {
			rest, _ = sjson.SetRawBytes(rest, ":"+gjson.Escape(key), envelope[key])
		}
	}
	// Joined by hand, since sjson would copy a large result once for each key.
	if len(own) == len("{}") {
		return rest
	}
	return append(append(own[:len(own)-1], ','), rest[1:]...)
}

// declares reports whether the module's result, written as own, has the key.
func declares(value any, key string, own []byte) bool {
	if value == nil {
		return false
	}
	t := indirect(reflect.TypeOf(value))
	possible := t.Kind() != reflect.Struct || slices.ContainsFunc(fieldsOf(t), func(f resultField) bool { return f.key == key })
	return possible && gjson.GetBytes(own, gjson.Escape(key)).Exists()
}

// failureMessage takes text that is already masked, since a secret could not be found once its lines are joined.
func failureMessage(text string, done []string) string {
	const shown = 10
	msg := strings.ReplaceAll(text, "\n", "; ")
	if len(done) > shown {
		done = append([]string{fmt.Sprintf("%d earlier changes (see steps)", len(done)-shown)}, done[len(done)-shown:]...)
	}
	if len(done) > 0 {
		msg = strings.TrimSuffix(msg, ".") + ". Already done: " + strings.Join(done, "; ") + "."
	}
	return msg
}

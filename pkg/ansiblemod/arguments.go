package ansiblemod

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

func (d *declaration) spec() (*argspec.Spec, error) {
	spec, err := compile(d.paramsType, d.rules)
	if (d.read == nil) == (d.plan == nil) {
		err = errors.New("it needs either Read or Plan")
	}
	if err != nil {
		return nil, fmt.Errorf("module %s is declared wrongly: %w", d.Name, err)
	}
	return spec, nil
}

// parse returns a pointer to the module's parameters, filled in from the text of an args file.
func (d *declaration) parse(t *task, text string, env func(string) (string, bool)) (params any, err error) {
	spec, err := d.spec()
	if err != nil {
		return nil, err
	}
	args, err := readArguments(text)
	if err != nil {
		return nil, err
	}
	ignoreUnknown, err := t.takeSettings(args)
	if err != nil {
		return nil, err
	}
	values, err := t.validate(spec, args, &argspec.Validation{Env: env, IgnoreUnknown: ignoreUnknown, ForgivingLists: d.forgivingLists})
	if err != nil {
		return nil, err
	}
	t.subject = cmp.Or(d.subjectOf(spec, values), withoutCollection(t.name))
	params = d.newParams()
	return params, bind(spec, values, reflect.ValueOf(params).Elem(), "")
}

func readArguments(text string) (*pyval.Dict, error) {
	parsed, err := pyval.ParseJSON(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the arguments: %w", err)
	}
	args, ok := parsed.(*pyval.Dict)
	if !ok {
		return nil, errors.New("cannot read the arguments: they must be one JSON object")
	}
	return args, nil
}

// validate checks the arguments, and notes in the task what its result must show and hide, even if they are wrong.
func (t *task) validate(spec *argspec.Spec, args *pyval.Dict, v *argspec.Validation) (*pyval.Dict, error) {
	v.Module = t.name
	t.written = byOptionName(spec, args)
	values, err := v.Run(spec, args)
	shown := hide(spec, values)
	t.warnings = v.Warnings
	t.deprecations = v.Deprecations
	public := appendTexts(nil, shown)
	t.secrets = secrets{
		noLog:     v.NoLog,
		concealed: append(v.Hidden, withPrivateKeys(public)...),
		options:   secretOptions(spec),
		public:    public,
	}
	t.attached["invocation"] = map[string]any{"module_args": shown}
	return values, err
}

// byOptionName returns the arguments with each alias replaced by its option's name.
// A list or a dictionary that a template has left as text, such as "{}", is read.
func byOptionName(spec *argspec.Spec, args *pyval.Dict) map[string]any {
	values := map[string]any{}
	for key, value := range args.All() {
		if option := spec.Find(key); option != nil {
			values[option.Name] = option.Structure(value)
		}
	}
	return values
}

// isEmptyAt reports whether the keys lead to an empty value.
func isEmptyAt(value any, keys []string) bool {
	if len(keys) == 0 {
		return isEmpty(value)
	}
	switch value := value.(type) {
	case []any:
		if index, err := strconv.Atoi(keys[0]); err == nil {
			return index < len(value) && isEmptyAt(value[index], keys[1:])
		}
		return slices.ContainsFunc(value, func(item any) bool { return isEmptyAt(item, keys) })
	case *pyval.Dict:
		return value.Has(keys[0]) && isEmptyAt(value.Get(keys[0]), keys[1:])
	}
	return false
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case []any:
		return len(value) == 0
	case *pyval.Dict:
		return pyval.Equal(value, pyval.NewDict())
	}
	return value == nil
}

var knownSettings = []string{
	"check_mode", "debug", "diff", "ignore_unknown_opts", "keep_remote_files", "module_name", "no_log", "remote_tmp",
	"retried", "selinux_special_fs", "shell_executable", "socket", "string_conversion_action", "syslog_facility",
	"target_log_info", "tmpdir", "tracebacks_for", "verbosity", "version",
}

// takeSettings reads and removes the _ansible_* keys. Each Ansible release adds
// some, so all of them pass when Ansible, which states its version, wrote the
// file. In one written by hand, a mistyped _ansible_check_mode is an error.
func (t *task) takeSettings(args *pyval.Dict) (ignoreUnknown bool, err error) {
	if name, ok := args.Get("_ansible_module_name").(string); ok {
		t.name = name
	}
	if t.check, err = boolSetting(args, "_ansible_check_mode"); err != nil {
		return false, err
	}
	if t.retried, err = boolSetting(args, "_ansible_retried"); err != nil {
		return false, err
	}
	if t.diff, err = boolSetting(args, "_ansible_diff"); err != nil {
		return false, err
	}
	if ignoreUnknown, err = boolSetting(args, "_ansible_ignore_unknown_opts"); err != nil {
		return false, err
	}
	// A value that cannot be read is taken for true, which hides more.
	noLog, unreadable := boolSetting(args, "_ansible_no_log")
	t.noLog = noLog || unreadable != nil
	if level, ok := args.Get("_ansible_verbosity").(pyval.Int); ok {
		t.verbosity, _ = strconv.Atoi(string(level))
	}
	fromAnsible := args.Has("_ansible_version")
	args.Delete(func(key string, _ any) bool {
		setting, isSetting := strings.CutPrefix(key, "_ansible_")
		return isSetting && (fromAnsible || slices.Contains(knownSettings, setting))
	})
	return ignoreUnknown, nil
}

func boolSetting(args *pyval.Dict, key string) (bool, error) {
	value := args.Get(key)
	if value == nil {
		return false, nil
	}
	on, err := argspec.ToBool(value)
	if err != nil {
		return false, fmt.Errorf("%s must be %w", key, err)
	}
	return on, nil
}

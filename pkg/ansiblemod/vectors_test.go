package ansiblemod

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// TestArgumentVectors compares us with what ansible-core 2.20 made of the same arguments.
func TestArgumentVectors(t *testing.T) {
	for _, vector := range vectors(t) {
		t.Run(vector.Get("id").Str, func(t *testing.T) {
			spec := vectorSpec(vector.Get("spec"), "argument_spec")
			input := value(vector.Get("input"))
			got := validateVector(spec, vector, input)
			if dropNulls(spec, input) {
				// Deliberate difference: such a null means "not given".
				want := validateVector(spec, vector, input)
				if got.msg != want.msg || canonical(got.params) != canonical(want.params) {
					t.Fatalf("with null: %s %s\nwithout:   %s %s", canonical(got.params), got.msg, canonical(want.params), want.msg)
				}
				return
			}
			if want := vector.Get("error"); want.Exists() {
				checkRefusal(t, got.msg, want.Str)
				return
			}
			checkSuccess(t, got, vector)
		})
	}
}

func vectors(t testing.TB) []gjson.Result {
	text, err := os.ReadFile(cmp.Or(os.Getenv("ARGUMENT_VECTORS"), "testdata/argument-vectors.json"))
	if err != nil || !gjson.ParseBytes(text).Get("0.id").Exists() {
		t.Fatalf("no vectors: %v", err)
	}
	return gjson.ParseBytes(text).Array()
}

type outcome struct {
	params *pyval.Dict
	task   *task
	result gjson.Result
	msg    string
}

func validateVector(spec *argspec.Spec, vector gjson.Result, input any) outcome {
	env := vector.Get("env").Map()
	t := &task{name: "example", attached: map[string]any{}}
	args, _ := readArguments(pyval.Dumps(input))
	ignoreUnknown, _ := t.takeSettings(args)
	params, err := t.validate(spec, args, &argspec.Validation{IgnoreUnknown: ignoreUnknown, Env: func(name string) (string, bool) {
		v, ok := env[name]
		return v.Str, ok
	}})
	result := gjson.ParseBytes(t.report(nil, err))
	return outcome{params, t, result, result.Get("msg").Str}
}

func checkRefusal(t *testing.T, got, want string) {
	got = regexp.MustCompile(` Did you mean [^?]*\?`).ReplaceAllString(got, "") // our addition to Ansible's words
	isTypeError := slices.ContainsFunc([]string{
		"unable to convert", "dictionary requested", "unable to evaluate", "in the sub parameter field", "cannot be converted",
	}, func(words string) bool { return strings.Contains(want, words) })
	switch {
	case got == "":
		t.Fatalf("accepted; Ansible says %q", want)
	case isTypeError && !strings.Contains(got, "' must be "):
		t.Fatalf("got %q, want a type error like %q", got, want)
	case !isTypeError && !strings.Contains(got, want):
		t.Fatalf("got %q, want it to contain %q", got, want)
	}
}

func checkSuccess(t *testing.T, got outcome, vector gjson.Result) {
	if got.msg != "" {
		t.Fatalf("refused: %s", got.msg)
	}
	same := func(what string, got, want any) {
		if canonical(got) != canonical(want) {
			t.Errorf("%s:\n got %s\nwant %s", what, canonical(got), canonical(want))
		}
	}
	same("params", got.params, value(vector.Get("params")))
	for _, key := range []string{"warnings", "deprecations"} {
		if ours, theirs := sortedItems(got.result.Get(key)), sortedItems(vector.Get(key)); !slices.Equal(ours, theirs) {
			t.Errorf("%s:\n got %s\nwant %s", key, ours, theirs)
		}
	}

	// Deliberate difference: converted values are secrets too, so we may mask more.
	theirs := texts(vector.Get("no_log_values"))
	for _, secret := range theirs {
		if !slices.Contains(got.task.secrets.noLog, secret) {
			t.Errorf("%q is not treated as a secret", secret)
		}
	}
	extra := slices.DeleteFunc(slices.Clone(got.task.secrets.noLog), func(s string) bool { return slices.Contains(theirs, s) })
	for _, secret := range extra {
		if !strings.Contains(canonical(got.params), strings.Trim(pyval.Dumps(secret), `"`)) {
			t.Errorf("%q is treated as a secret, but is no parameter", secret)
		}
	}
	want := vector.Get("masked_params")
	if !want.Exists() {
		want = vector.Get("params")
	}
	if !vector.Get("input._ansible_ignore_unknown_opts").Bool() { // we do not echo unknown options
		same("invocation", value(got.result.Get("invocation.module_args")), value(gjson.ParseBytes(masks{usual: newMasker(extra, nil), strict: newMasker(extra, nil)}.marshal(value(want)))))
	}
}

func value(r gjson.Result) any {
	v, _ := pyval.ParseJSON(r.Raw)
	return v
}

// canonical sorts keys, and keeps 1, 1.0 and true apart.
func canonical(v any) string { return pyval.Dumps(pyval.FromGo(pyval.ToGo(v))) }

func sortedItems(list gjson.Result) (items []string) {
	for _, item := range list.Array() {
		items = append(items, canonical(value(item)))
	}
	slices.Sort(items)
	return items
}

func texts(list gjson.Result) (out []string) {
	for _, item := range list.Array() {
		out = append(out, item.String())
	}
	return out
}

// dropNulls removes null from options that have a default or are required, and reports whether there was one.
func dropNulls(spec *argspec.Spec, input any) (found bool) {
	switch input := input.(type) {
	case []any:
		for _, item := range input {
			found = dropNulls(spec, item) || found
		}
	case *pyval.Dict:
		input.Delete(func(name string, v any) bool {
			o := spec.Find(name)
			drop := o != nil && v == nil && (o.Required || o.Default != nil)
			found = o != nil && o.Sub != nil && dropNulls(o.Sub, v) || drop || found
			return drop
		})
	}
	return found
}

func vectorSpec(r gjson.Result, optionsKey string) *argspec.Spec {
	sets := func(key string) (out [][]string) {
		for _, set := range r.Get(key).Array() {
			out = append(out, texts(set))
		}
		return out
	}
	spec := &argspec.Spec{Rules: Rules{
		MutuallyExclusive: sets("mutually_exclusive"), RequiredTogether: sets("required_together"), RequiredOneOf: sets("required_one_of"),
	}}
	for _, rule := range r.Get("required_if").Array() {
		spec.RequiredIf = append(spec.RequiredIf, Requirement{
			Option: rule.Get("0").Str, Equals: value(rule.Get("1")), Needs: texts(rule.Get("2")), AnyOf: rule.Get("3").Bool(),
		})
	}
	for name, needs := range r.Get("required_by").ForEach {
		spec.RequiredBy = append(spec.RequiredBy, Requirement{Option: name.Str, Needs: texts(needs)})
	}
	for name, option := range r.Get(optionsKey).ForEach {
		spec.Options = append(spec.Options, vectorOption(name.Str, option))
	}
	return spec
}

func vectorOption(name string, r gjson.Result) *argspec.Option {
	o := &argspec.Option{
		Name: name, Type: r.Get("type").Str, Elements: r.Get("elements").Str, Aliases: texts(r.Get("aliases")),
		Env: texts(r.Get("fallback.env")), Default: value(r.Get("default")), Required: r.Get("required").Bool(),
		ApplyDefaults: r.Get("apply_defaults").Bool(), DeprecatedAliases: map[string]Deprecation{},
	}
	o.Choices, _ = value(r.Get("choices")).([]any)
	if r.Get("no_log").IsBool() {
		o.NoLog = new(r.Get("no_log").Bool())
	}
	if r.Get("options").Exists() {
		o.Sub = vectorSpec(r, "options")
	}
	if version, date := r.Get("removed_in_version").Str, r.Get("removed_at_date").Str; version+date != "" {
		o.Deprecated = &Deprecation{Collection: r.Get("removed_from_collection").Str, Version: version, Date: date}
	}
	for _, alias := range r.Get("deprecated_aliases").Array() {
		o.DeprecatedAliases[alias.Get("name").Str] = Deprecation{
			Collection: alias.Get("collection_name").Str, Version: alias.Get("version").Str, Date: alias.Get("date").Str,
		}
	}
	return o
}

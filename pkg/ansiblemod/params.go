package ansiblemod

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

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
	// RequiredBy take [Requirement] values.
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

func noEnv(string) (string, bool) { return "", false }

func compile(t reflect.Type, rules Rules) (*argspec.Spec, error) {
	spec := &argspec.Spec{Rules: rules}
	for _, field := range reflect.VisibleFields(t) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		o, err := compileOption(field)
		if err == nil && slices.ContainsFunc(append([]string{o.Name}, o.Aliases...), func(n string) bool { return spec.Find(n) != nil }) {
			err = errors.New("its name or an alias is already taken")
		}
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		spec.Options = append(spec.Options, o)
	}
	sets := slices.Concat(rules.MutuallyExclusive, rules.RequiredTogether, rules.RequiredOneOf)
	for _, rule := range slices.Concat(rules.RequiredIf, rules.RequiredBy) {
		sets = append(sets, rule.Needs, []string{rule.Option})
	}
	for _, name := range slices.Concat(sets...) {
		if spec.Find(name) == nil {
			return nil, fmt.Errorf("a rule names the unknown option %q", name)
		}
	}
	return spec, nil
}

func compileOption(field reflect.StructField) (*argspec.Option, error) {
	o := &argspec.Option{Field: field.Index}
	t := indirect(field.Type)
	if o.Type = ansibleType(t); o.Type == "list" {
		t = indirect(t.Elem())
		if o.Elements = ansibleType(t); o.Elements == "" {
			o.Type = ""
		}
	}
	if o.Type == "" {
		return nil, fmt.Errorf("%s has no Ansible type", field.Type)
	}
	if t.Kind() == reflect.Struct {
		var rules Rules
		if ruled, ok := reflect.New(t).Interface().(interface{ Rules() Rules }); ok {
			rules = ruled.Rules()
		}
		var err error
		if o.Sub, err = compile(t, rules); err != nil {
			return nil, err
		}
	}
	// StructTag cannot list its keys, and a mistyped key must not pass unseen.
	for rest := string(field.Tag); rest != ""; {
		key, tail, _ := strings.Cut(strings.TrimSpace(rest), ":")
		quoted, err := strconv.QuotedPrefix(tail)
		if err == nil {
			rest = tail[len(quoted):]
			err = applyTag(o, key, field.Tag.Get(key))
		}
		if err != nil {
			return nil, fmt.Errorf("tag %s: %w", key, err)
		}
	}
	switch {
	case o.Name == "" || o.Doc == "":
		return nil, errors.New("an option needs an arg tag and a doc tag")
	case o.Required && o.Default != nil:
		return nil, errors.New("a required option cannot have a default")
	}
	return o, nil
}

func applyTag(o *argspec.Option, key, value string) (err error) {
	items := strings.Split(value, ",")
	switch key {
	case "arg":
		o.Name = items[0]
		return applyFlags(o, items[1:])
	case "doc":
		o.Doc = value
	case "aliases":
		o.Aliases = items
	case "env":
		o.Env = items
	case "default":
		o.Default, err = parseDefault(o.Type, value)
	case "choices":
		kind := o.Type
		if kind == "list" {
			kind = o.Elements
		}
		o.Choices = make([]any, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			o.Choices[i], err = argspec.Convert(kind, items[i], noEnv)
		}
	case "min":
		o.Min = new(int64)
		*o.Min, err = strconv.ParseInt(value, 10, 64)
	case "max":
		o.Max = new(int64)
		*o.Max, err = strconv.ParseInt(value, 10, 64)
	case "deprecated":
		o.Deprecated = new(parseDeprecation(value))
	case "deprecated_aliases":
		o.DeprecatedAliases = map[string]Deprecation{}
		for _, item := range items {
			alias, notice, _ := strings.Cut(item, " ")
			o.DeprecatedAliases[alias] = parseDeprecation(notice)
		}
	case "json": // lets one struct serve as option and as result
	default:
		return errors.New("no such tag")
	}
	return err
}

func applyFlags(o *argspec.Option, flags []string) error {
	for _, flag := range flags {
		switch flag {
		case "required":
			o.Required = true
		case "no_log", "log":
			o.NoLog = new(flag == "no_log")
		case "hidden":
			o.Hidden = true
		case "omitempty":
			o.OmitEmpty = true
		case "apply_defaults":
			o.ApplyDefaults = true
		default:
			return fmt.Errorf("no such flag: %q", flag)
		}
	}
	return nil
}

func parseDefault(kind, text string) (any, error) {
	switch {
	case kind == "path":
		return text, nil
	case kind == "list" && text == "":
		return []any{}, nil
	case kind == "dict" && text == "":
		return pyval.NewDict(), nil
	}
	return argspec.Convert(kind, text, noEnv)
}

func parseDeprecation(text string) Deprecation {
	collection, when, _ := strings.Cut(text, " ")
	if strings.Count(when, "-") == 2 {
		return Deprecation{Collection: collection, Date: when}
	}
	return Deprecation{Collection: collection, Version: when}
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// ansibleType names the Ansible type of t, or is empty when it has none.
func ansibleType(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[Path]():
		return "path"
	case reflect.TypeFor[JSON]():
		return "json"
	case reflect.TypeFor[Bytes]():
		return "bytes"
	case reflect.TypeFor[Bits]():
		return "bits"
	}
	switch t.Kind() {
	case reflect.String:
		return "str"
	case reflect.Bool:
		return "bool"
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return "int"
	case reflect.Float32, reflect.Float64:
		return "float"
	case reflect.Slice:
		return "list"
	case reflect.Struct, reflect.Map:
		return "dict"
	case reflect.Interface:
		return "raw"
	default:
		return ""
	}
}

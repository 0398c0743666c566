package ansiblemod

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
)

func noEnv(string) (string, bool) { return "", false }

// compile turns a parameter struct into the spec that arguments are checked against.
func compile(t reflect.Type, rules Rules) (*argspec.Spec, error) {
	spec := &argspec.Spec{Rules: rules}
	for _, field := range reflect.VisibleFields(t) {
		if field.Anonymous {
			if err := checkNoneHidden(t, field); err != nil {
				return nil, err
			}
		}
		if field.Anonymous || !field.IsExported() {
			continue
		}
		o, err := compileOption(declaringStruct(t, field), field)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", field.Name, err)
		}
		for _, name := range o.Names() {
			if spec.Find(name) != nil {
				return nil, fmt.Errorf("field %s: its name or an alias is already taken", field.Name)
			}
		}
		spec.Options = append(spec.Options, o)
	}
	for _, name := range optionsNamedBy(rules) {
		if spec.Find(name) == nil {
			return nil, fmt.Errorf("a rule names the unknown option %q", name)
		}
	}
	return spec, nil
}

// checkNoneHidden refuses an embedded option that a field of the same Go name would silently remove from t.
func checkNoneHidden(t reflect.Type, embedded reflect.StructField) error {
	inner := indirect(embedded.Type)
	if inner.Kind() != reflect.Struct {
		return nil
	}
	for field := range inner.Fields() {
		option, _, _ := strings.Cut(field.Tag.Get("arg"), ",")
		if option == "" {
			continue
		}
		visible, _ := t.FieldByName(field.Name)
		if !slices.Equal(visible.Index, slices.Concat(embedded.Index, field.Index)) {
			return fmt.Errorf("field %s: another field of that name hides the option %q", field.Name, option)
		}
	}
	return nil
}

// declaringStruct returns t, or the struct embedded in t that the field comes from.
func declaringStruct(t reflect.Type, field reflect.StructField) reflect.Type {
	parents := field.Index[:len(field.Index)-1]
	if len(parents) == 0 {
		return t
	}
	return indirect(t.FieldByIndex(parents).Type)
}

func optionsNamedBy(rules Rules) []string {
	sets := slices.Concat(rules.MutuallyExclusive, rules.RequiredTogether, rules.RequiredOneOf)
	names := slices.Concat(sets...)
	for _, rule := range slices.Concat(rules.RequiredIf, rules.RequiredBy) {
		names = append(names, rule.Needs...)
		names = append(names, rule.Option)
	}
	return names
}

func compileOption(owner reflect.Type, field reflect.StructField) (*argspec.Option, error) {
	t := indirect(field.Type)
	o := &argspec.Option{Field: field.Index, Type: ansibleType(t)}
	if o.Type == "list" {
		t = indirect(t.Elem())
		o.Elements = ansibleType(t)
	}
	if ansibleType(t) == "" {
		return nil, fmt.Errorf("%s has no Ansible type", field.Type)
	}
	if t.Kind() == reflect.Struct {
		nested, err := compile(t, rulesOf(t))
		if err != nil {
			return nil, err
		}
		o.Sub = nested
	}
	if err := applyTags(o, owner, field.Tag); err != nil {
		return nil, err
	}
	switch {
	case o.Name == "" || o.Doc == "":
		return nil, errors.New("an option needs an arg tag and a doc tag")
	case o.Required && o.Default != nil:
		return nil, errors.New("a required option cannot have a default")
	}
	return o, nil
}

// rulesOf returns the rules that a nested struct states in its method Rules, if it has one.
func rulesOf(t reflect.Type) Rules {
	nested, ok := reflect.New(t).Interface().(interface{ Rules() Rules })
	if !ok {
		return Rules{}
	}
	return nested.Rules()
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

package ansiblemod

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// resultField is one key of a struct's JSON form.
type resultField struct {
	reflect.StructField
	key       string
	opening   []byte // the key as JSON, and a colon
	tagged    bool
	omitEmpty bool
}

var resultFields sync.Map // reflect.Type to []resultField

func fieldsOf(t reflect.Type) []resultField {
	if cached, ok := resultFields.Load(t); ok {
		return cached.([]resultField)
	}
	var fields []resultField
	for _, f := range reflect.VisibleFields(t) {
		tag, tagged := f.Tag.Lookup("json")
		if f.Anonymous || !f.IsExported() {
			continue
		}
		key, flags, _ := strings.Cut(tag, ",")
		if key == "" {
			key = SnakeCase(f.Name)
		}
		if tag != "-" {
			fields = append(fields, resultField{f, key, append(gjson.AppendJSONString(nil, key), ':'), tagged, !tagged || flags == "omitempty"})
		}
	}
	fields = slices.DeleteFunc(slices.Clone(fields), func(f resultField) bool {
		return slices.ContainsFunc(fields, func(outer resultField) bool { return outer.key == f.key && len(outer.Index) < len(f.Index) })
	})
	resultFields.Store(t, fields)
	return fields
}

// omitted reports whether the field is left out when it holds v.
func (f *resultField) omitted(v reflect.Value) bool {
	if !f.omitEmpty {
		return false
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.String:
		return v.IsZero()
	default:
		return f.tagged && v.IsZero()
	}
}

// SnakeCase splits a CamelCase name where Ansible does: TargetGroupARNs becomes
// target_group_arns, and VPCZoneIdentifier becomes vpc_zone_identifier.
func SnakeCase(name string) string {
	within := func(i int, low, high byte) bool { return i >= 0 && i < len(name) && name[i] >= low && name[i] <= high }
	out := make([]byte, 0, len(name)+4)
	for i := range len(name) {
		if !within(i, 'A', 'Z') {
			out = append(out, name[i])
			continue
		}
		pluralAcronym := name[i+1:] == "s" && within(i-1, 'A', 'Z') && within(i-2, 'A', 'Z')
		if i > 0 && (within(i-1, 'a', 'z') || within(i-1, '0', '9') || within(i+1, 'a', 'z') && !pluralAcronym) {
			out = append(out, '_')
		}
		out = append(out, name[i]|0x20)
	}
	return string(out)
}

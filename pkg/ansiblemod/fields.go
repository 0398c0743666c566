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

// fieldsOf returns the keys of a struct's JSON form, in order.
func fieldsOf(t reflect.Type) []resultField {
	if cached, ok := resultFields.Load(t); ok {
		return cached.([]resultField)
	}
	var all []resultField
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous && f.IsExported() && f.Tag.Get("json") != "-" {
			all = append(all, newResultField(f))
		}
	}
	var fields []resultField
	for _, f := range all {
		if !slices.ContainsFunc(all, f.isHiddenBy) {
			fields = append(fields, f)
		}
	}
	resultFields.Store(t, fields)
	return fields
}

func newResultField(f reflect.StructField) resultField {
	tag, tagged := f.Tag.Lookup("json")
	key, flags, _ := strings.Cut(tag, ",")
	if key == "" {
		key = SnakeCase(f.Name)
	}
	return resultField{
		StructField: f,
		key:         key,
		opening:     append(gjson.AppendJSONString(nil, key), ':'),
		tagged:      tagged,
		omitEmpty:   !tagged || flags == "omitempty",
	}
}

// isHiddenBy reports whether other has the same key, and is less deeply embedded.
func (f *resultField) isHiddenBy(other resultField) bool {
	return other.key == f.key && len(other.Index) < len(f.Index)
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
	within := func(i int, low, high byte) bool {
		return i >= 0 && i < len(name) && name[i] >= low && name[i] <= high
	}
	isUpper := func(i int) bool { return within(i, 'A', 'Z') }
	isLower := func(i int) bool { return within(i, 'a', 'z') }
	isDigit := func(i int) bool { return within(i, '0', '9') }

	out := make([]byte, 0, len(name)+4)
	for i := range len(name) {
		if !isUpper(i) {
			out = append(out, name[i])
			continue
		}
		followsWord := isLower(i-1) || isDigit(i-1)                            // the G of TargetGroup
		endsPluralAcronym := name[i+1:] == "s" && isUpper(i-1) && isUpper(i-2) // the N of ARNs
		startsWord := isLower(i+1) && !endsPluralAcronym                       // the Z of VPCZone
		if i > 0 && (followsWord || startsWord) {
			out = append(out, '_')
		}
		out = append(out, name[i]-'A'+'a')
	}
	return string(out)
}

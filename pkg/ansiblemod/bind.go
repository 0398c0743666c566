package ansiblemod

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// valueError says that a value does not fit its field.
type valueError struct{ option, mustBe string }

func (e valueError) Error() string { return fmt.Sprintf("option '%s' must be %s", e.option, e.mustBe) }

// bind copies validated parameters into the struct that spec was compiled from.
func bind(spec *argspec.Spec, params *pyval.Dict, to reflect.Value, prefix string) error {
	var problems []error
	for _, o := range spec.Options {
		err := assign(o, params.Get(o.Name), to.FieldByIndex(o.Field), prefix+o.Name)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// assign stores one value. name is its path for messages, such as "volumes[1].size".
func assign(o *argspec.Option, value any, to reflect.Value, name string) error {
	if value == nil || (pyval.IsUnknown(value) && to.Kind() != reflect.Interface) {
		return nil
	}
	if to.Kind() == reflect.Pointer {
		to.Set(reflect.New(to.Type().Elem()))
		to = to.Elem()
	}
	list, isList := value.([]any)
	dict, isDict := value.(*pyval.Dict)
	switch kind := to.Kind(); {
	case kind == reflect.Interface:
		to.Set(reflect.ValueOf(pyval.ToGo(value)))
	case kind == reflect.String:
		to.SetString(argspec.Text(value))
	case to.CanInt():
		return assignInt(o, value, to, name)
	case kind == reflect.Slice && isList:
		to.Set(reflect.MakeSlice(to.Type(), len(list), len(list)))
		var problems []error
		for i, item := range list {
			problems = append(problems, assign(o, item, to.Index(i), fmt.Sprintf("%s[%d]", name, i)))
		}
		return errors.Join(problems...)
	case kind == reflect.Struct && isDict:
		return bind(o.Sub, dict, to, name+".")
	case kind == reflect.Map && isDict:
		return assignMap(o, dict, to, name)
	default:
		to.Set(reflect.ValueOf(value).Convert(to.Type()))
	}
	return nil
}

func assignMap(o *argspec.Option, dict *pyval.Dict, to reflect.Value, name string) error {
	to.Set(reflect.MakeMap(to.Type()))
	for key, value := range dict.All() {
		item := reflect.New(to.Type().Elem()).Elem()
		if item.Kind() != reflect.Interface && pyval.HoldsUnknown(value) {
			continue
		}
		value, err := argspec.Convert(ansibleType(item.Type()), value, noEnv)
		if err != nil {
			return valueError{name + "." + key, err.Error()}
		}
		if err := assign(o, value, item, name+"."+key); err != nil {
			return err
		}
		to.SetMapIndex(reflect.ValueOf(key), item)
	}
	return nil
}

func assignInt(o *argspec.Option, value any, to reflect.Value, name string) error {
	// Without min and max tags, the bounds are those of the field's type.
	high := int64(math.MaxInt64) >> (64 - to.Type().Bits())
	low := -high - 1
	if o.Min != nil {
		low = *o.Min
	}
	if o.Max != nil {
		high = *o.Max
	}
	switch value { // Ansible lets a boolean pass for an integer
	case true:
		value = pyval.Int("1")
	case false:
		value = pyval.Int("0")
	}
	n, err := strconv.ParseInt(pyval.Str(value), 10, 64)
	overflows := err != nil // n is then the nearest int64
	switch {
	case n < low || (overflows && n < 0):
		return valueError{name, fmt.Sprintf("at least %d, but is %s", low, value)}
	case n > high || overflows:
		return valueError{name, fmt.Sprintf("at most %d, but is %s", high, value)}
	default:
		to.SetInt(n)
		return nil
	}
}

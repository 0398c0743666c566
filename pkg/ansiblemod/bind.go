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

// bind copies validated parameters into the struct that spec was compiled from.
func bind(spec *argspec.Spec, params *pyval.Dict, to reflect.Value, prefix string) error {
	var problems []error
	for _, o := range spec.Options {
		problems = append(problems, assign(o, params.Get(o.Name), to.FieldByIndex(o.Field), prefix+o.Name))
	}
	return errors.Join(problems...)
}

func assign(o *argspec.Option, value any, to reflect.Value, name string) error {
	if value == nil {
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
		for i, item := range list {
			if err := assign(o, item, to.Index(i), fmt.Sprintf("%s[%d]", name, i)); err != nil {
				return err
			}
		}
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
		value, err := argspec.Convert(ansibleType(item.Type()), value, noEnv)
		if err != nil {
			return fmt.Errorf("option '%s.%s' must be %w", name, key, err)
		}
		if err := assign(o, value, item, name+"."+key); err != nil {
			return err
		}
		to.SetMapIndex(reflect.ValueOf(key), item)
	}
	return nil
}

func assignInt(o *argspec.Option, value any, to reflect.Value, name string) error {
	high := int64(math.MaxInt64) >> (64 - to.Type().Bits())
	low := -high - 1
	if o.Min != nil {
		low = *o.Min
	}
	if o.Max != nil {
		high = *o.Max
	}
	if b, ok := value.(bool); ok { // Ansible lets a boolean pass for an integer
		value = map[bool]pyval.Int{false: "0", true: "1"}[b]
	}
	switch n, err := strconv.ParseInt(pyval.Str(value), 10, 64); {
	case n < low || err != nil && n < 0:
		return fmt.Errorf("option '%s' must be at least %d, but is %s", name, low, value)
	case n > high || err != nil:
		return fmt.Errorf("option '%s' must be at most %d, but is %s", name, high, value)
	default:
		to.SetInt(n)
		return nil
	}
}

package ansiblemod

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// Marshal writes v as JSON by the rules for results, without masking. It
// panics on a value that has no JSON form, such as a channel.
func Marshal(v any) []byte { return masks{}.marshal(v) }

// Timestamp writes t in UTC as Python's isoformat does.
func Timestamp(t time.Time) string {
	if t.Nanosecond() < 1000 {
		return t.UTC().Format("2006-01-02T15:04:05-07:00")
	}
	return t.UTC().Format("2006-01-02T15:04:05.000000-07:00")
}

func (m masks) marshal(v any) []byte {
	e := encoder{masks: m}
	e.value(reflect.ValueOf(v))
	return e.out
}

// encoder names, masks and writes a result in one pass. It reflects on fields
// only: reflection on methods would make the linker keep all of an API client.
type encoder struct {
	masks masks
	// key is the one that the next value stands under.
	key string
	out []byte
}

var (
	timeType   = reflect.TypeFor[time.Time]()
	rawType    = reflect.TypeFor[json.RawMessage]()
	numberType = reflect.TypeFor[json.Number]()
	intType    = reflect.TypeFor[pyval.Int]()
	dictType   = reflect.TypeFor[*pyval.Dict]()
)

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.IsValid():
		e.out = append(e.out, "null"...)
	case kind == reflect.String && (v.Type() == numberType || v.Type() == intType):
		e.number(v.String())
	case kind == reflect.String:
		e.out = gjson.AppendJSONString(e.out, e.masks.text(e.key, v.String()))
	case kind == reflect.Pointer && v.Type() == dictType:
		e.orderedDictionary(v.Interface().(*pyval.Dict))
	case kind == reflect.Pointer || kind == reflect.Interface:
		e.value(v.Elem())
	case kind == reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case v.CanInt():
		e.number(strconv.FormatInt(v.Int(), 10))
	case v.CanUint():
		e.number(strconv.FormatUint(v.Uint(), 10))
	case v.CanFloat():
		e.float(v)
	case v.Type() == timeType:
		e.value(reflect.ValueOf(Timestamp(v.Interface().(time.Time))))
	case v.Type() == rawType:
		e.raw(v.Bytes())
	case kind == reflect.Struct:
		e.object(v)
	case kind == reflect.Map:
		e.dictionary(v)
	case kind == reflect.Slice || kind == reflect.Array:
		e.list(v)
	default:
		panic(fmt.Sprintf("a result cannot hold a %s", v.Type()))
	}
}

func (e *encoder) list(v reflect.Value) {
	e.out = append(e.out, '[')
	key := e.key
	for i := range v.Len() {
		e.key = key // an item that is an object has changed it
		e.value(v.Index(i))
		e.out = append(e.out, ',')
	}
	e.end('[', ']')
}

func (e *encoder) orderedDictionary(dict *pyval.Dict) {
	e.out = append(e.out, '{')
	for key, item := range dict.All() {
		e.member(key, reflect.ValueOf(item))
	}
	e.end('{', '}')
}

func (e *encoder) number(text string) {
	if e.masks.text(e.key, text) != text {
		text = `"` + Masked + `"`
	}
	e.out = append(e.out, text...)
}

func (e *encoder) float(v reflect.Value) {
	// The round trip keeps a float32 from gaining digits.
	f, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), 64)
	if math.IsInf(f, 0) || math.IsNaN(f) {
		e.value(reflect.ValueOf(pyval.Str(f)))
		return
	}
	e.number(pyval.Str(f))
}

func (e *encoder) raw(text []byte) {
	var parsed any
	if len(text) > 0 {
		var err error
		if parsed, err = pyval.ParseJSON(string(text)); err != nil {
			panic(fmt.Sprintf("raw JSON in a result: %v", err))
		}
	}
	e.value(reflect.ValueOf(parsed))
}

func (e *encoder) object(v reflect.Value) {
	if cap(e.out)-len(e.out) < len(e.out)/16 {
		// append grows a large slice by a quarter, which would copy a large result five times over.
		e.out = slices.Grow(e.out, len(e.out))
	}
	e.out = append(e.out, '{')
	fields := fieldsOf(v.Type())
	for i := range fields {
		field := &fields[i]
		item, err := v.FieldByIndexErr(field.Index)
		// The error is that of a nil embedded pointer, whose fields are absent.
		if err != nil || field.omitted(item) {
			continue
		}
		e.out = append(e.out, field.opening...)
		e.key = field.key
		e.value(item)
		e.out = append(e.out, ',')
	}
	e.end('{', '}')
}

func (e *encoder) dictionary(v reflect.Value) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	e.out = append(e.out, '{')
	for _, key := range keys {
		e.member(key.String(), v.MapIndex(key))
	}
	e.end('{', '}')
}

func (e *encoder) member(key string, v reflect.Value) {
	e.out = append(gjson.AppendJSONString(e.out, key), ':')
	e.key = key
	e.value(v)
	e.out = append(e.out, ',')
}

// end closes a list or object, in place of the comma after its last item.
func (e *encoder) end(opening, closing byte) {
	if e.out[len(e.out)-1] != opening {
		e.out = e.out[:len(e.out)-1]
	}
	e.out = append(e.out, closing)
}

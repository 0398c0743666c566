// Package pyval models the values that a Python module would see, because
// Ansible's argument rules are stated in terms of them.
//
// A value is one of nil, bool, string, Int, float64, []any and *Dict.
package pyval

import (
	"encoding/json"
	"iter"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// Int is an integer of any size, in canonical decimal.
type Int string

// Dict is a dictionary that remembers the order of its keys.
type Dict struct {
	keys   []string
	values map[string]any
}

// NewDict returns an empty dictionary.
func NewDict() *Dict { return &Dict{values: map[string]any{}} }

// Has reports whether key is present, even with a null value.
func (d *Dict) Has(key string) bool {
	_, ok := d.values[key]
	return ok
}

// Get returns the value of key, or nil.
func (d *Dict) Get(key string) any { return d.values[key] }

// Set stores a value. A key that is set again keeps its place.
func (d *Dict) Set(key string, value any) {
	if !d.Has(key) {
		d.keys = append(d.keys, key)
	}
	d.values[key] = value
}

// Delete removes the entries that drop selects.
func (d *Dict) Delete(drop func(key string, value any) bool) {
	maps.DeleteFunc(d.values, drop)
	d.keys = slices.DeleteFunc(d.keys, func(key string) bool { return !d.Has(key) })
}

// All yields the entries in order.
func (d *Dict) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, key := range d.keys {
			if !yield(key, d.values[key]) {
				return
			}
		}
	}
}

// Clone returns a shallow copy.
func (d *Dict) Clone() *Dict {
	return &Dict{keys: slices.Clone(d.keys), values: maps.Clone(d.values)}
}

// Equal compares as Python does, where 1, 1.0 and True are all equal.
func Equal(a, b any) bool {
	if x, y := number(a), number(b); x != nil && y != nil {
		return x.Cmp(y) == 0
	}
	return Repr(a) == Repr(b)
}

func number(v any) *big.Rat {
	switch v := v.(type) {
	case bool:
		if v {
			return big.NewRat(1, 1)
		}
		return new(big.Rat)
	case Int:
		r, _ := new(big.Rat).SetString(string(v))
		return r
	case float64:
		return new(big.Rat).SetFloat64(v)
	}
	return nil
}

// ToGo converts a value to the types that encoding/json decodes into, with
// json.Number for integers.
func ToGo(v any) any {
	switch v := v.(type) {
	case Int:
		return json.Number(v)
	case Unknown:
		return UnknownText
	case []any:
		return mapList(v, ToGo)
	case *Dict:
		out := make(map[string]any, len(v.keys))
		for key, item := range v.values {
			out[key] = ToGo(item)
		}
		return out
	}
	return v
}

// FromGo is the inverse of ToGo. Keys come back sorted.
func FromGo(v any) any {
	switch v := v.(type) {
	case json.Number:
		if strings.ContainsAny(string(v), ".eE") {
			f, _ := v.Float64()
			return f
		}
		return Int(v)
	case int:
		return Int(big.NewInt(int64(v)).String())
	case []any:
		return mapList(v, FromGo)
	case map[string]any:
		out := NewDict()
		for _, key := range slices.Sorted(maps.Keys(v)) {
			out.Set(key, FromGo(v[key]))
		}
		return out
	}
	return v
}

func mapList(list []any, f func(any) any) []any {
	out := make([]any, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}

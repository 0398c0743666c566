package cluster

import (
	"reflect"
	"regexp"
	"strings"
)

// groupPlaceholder stands for the group's name in the rules of the cluster file.
const groupPlaceholder = "$GROUP"

// wordPattern finds whole names, so that demo.web.1 is found in neither demo.web.10 nor demo.web.1-jobs.
var wordPattern = regexp.MustCompile(`[\w-]+(\.[\w-]+)*`)

// retarget returns a deep copy of a value that names the group to in place of from,
// and of any other generation of its own node group.
func retarget[T any](value T, from, to string) T {
	return mapTexts(value, func(text string) string {
		if strings.HasPrefix(text, "arn:") { // it names a resource that has not changed its name
			return text
		}
		return wordPattern.ReplaceAllStringFunc(text, func(word string) string {
			if word == from || sameNodeGroup(word, to) {
				return to
			}
			return word
		})
	})
}

// mentions reports whether any text in a value names the group.
func mentions(value any, group string) (found bool) {
	mapTexts(value, func(text string) string {
		for _, word := range wordPattern.FindAllString(text, -1) {
			found = found || word == group
		}
		return text
	})
	return found
}

func sameNodeGroup(name, group string) bool {
	parts := namePattern.FindStringSubmatch(name)
	return parts != nil && strings.HasPrefix(group, parts[1]+"."+parts[2]+".")
}

// mapTexts returns a deep copy of a value, with change applied to each text but the keys of maps.
// It goes by reflection so as to reach the fields that later versions of the SDK add.
func mapTexts[T any](value T, change func(string) string) T {
	replaceTexts(reflect.ValueOf(&value).Elem(), change)
	return value
}

// replaceTexts changes v in place, after it has given v its own copy of all that it points to.
func replaceTexts(v reflect.Value, change func(string) string) {
	changedCopy := func(original reflect.Value) reflect.Value {
		copied := reflect.New(original.Type()).Elem()
		copied.Set(original)
		replaceTexts(copied, change)
		return copied
	}
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(change(v.String()))
	case reflect.Pointer:
		v.Set(changedCopy(v.Elem()).Addr())
	case reflect.Interface:
		v.Set(changedCopy(v.Elem()))
	case reflect.Struct:
		for i := range v.NumField() {
			replaceTexts(v.Field(i), change)
		}
	case reflect.Slice:
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range v.Len() {
			items.Index(i).Set(changedCopy(v.Index(i)))
		}
		v.Set(items)
	case reflect.Map:
		entries := reflect.MakeMap(v.Type())
		for key, entry := range v.Seq2() {
			entries.SetMapIndex(key, changedCopy(entry))
		}
		v.Set(entries)
	default:
	}
}

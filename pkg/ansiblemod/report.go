package ansiblemod

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// finish writes the result. A value that has no JSON form fails the task.
func (t *task) finish(value any, err error) (result []byte, ok bool) {
	t.Lock()
	defer t.Unlock()
	encodingErr := guard(func() error {
		result = t.report(value, err)
		return nil
	})
	if encodingErr != nil {
		clear(t.attached)
		return t.report(nil, encodingErr), false
	}
	return result, err == nil
}

// report writes the result: the module's own keys, then those of the protocol.
func (t *task) report(value any, err error) []byte {
	data, prose := t.secrets.masks()
	if err != nil {
		value = nil
	}
	own := data.marshal(value)
	if own[0] != '{' {
		own = []byte("{}")
	}
	envelope := t.envelope(data, prose, err)
	rest := []byte("{}")
	for _, key := range slices.Sorted(maps.Keys(envelope)) {
		if !hasKey(value, key, own) {
			// The colon tells sjson that even a number is a key, and no index.
			rest, _ = sjson.SetRawBytes(rest, ":"+gjson.Escape(key), envelope[key])
		}
	}
	return joinObjects(own, rest)
}

// envelope returns the keys that go around the module's own, each as masked JSON.
func (t *task) envelope(data, prose masks, err error) map[string][]byte {
	envelope := map[string][]byte{}
	for key, attached := range t.attached {
		if key == "diff" {
			envelope[key] = prose.marshal(attached)
		} else {
			envelope[key] = data.marshal(attached)
		}
	}
	envelope["changed"] = Marshal(len(t.done) > 0)
	if t.done != nil {
		envelope["steps"] = prose.marshal(t.done)
	}
	if t.warnings != nil {
		envelope["warnings"] = prose.marshal(t.warnings)
	}
	if t.deprecations != nil {
		envelope["deprecations"] = prose.marshal(t.deprecations)
	}
	if err == nil {
		return envelope
	}
	if detail, ok := errors.AsType[FieldsError](err); ok {
		for key, field := range detail.ResultFields() {
			envelope[key] = prose.marshal(field)
		}
	}
	maskedError := prose.usual.text(err.Error())
	envelope["failed"] = Marshal(true)
	done := t.done
	if _, ok := err.(wholeMessage); ok { //nolint:errorlint // inside another module's error, it is not the whole message
		done = nil
	}
	envelope["msg"] = prose.marshal(failureMessage(maskedError, done))
	return envelope
}

// joinObjects makes {"a":1,"b":2} of {"a":1} and {"b":2}. The second must not be empty.
// sjson would copy a large result once for each key.
func joinObjects(first, second []byte) []byte {
	if string(first) == "{}" {
		return second
	}
	first[len(first)-1] = ','
	return append(first, second[1:]...)
}

// hasKey reports whether the module's result, written as own, has the key.
func hasKey(value any, key string, own []byte) bool {
	if value == nil {
		return false
	}
	// A struct's fields tell sooner than a search through a large result.
	t := indirect(reflect.TypeOf(value))
	hasThatKey := func(f resultField) bool { return f.key == key }
	if t.Kind() == reflect.Struct && !slices.ContainsFunc(fieldsOf(t), hasThatKey) {
		return false
	}
	return gjson.GetBytes(own, gjson.Escape(key)).Exists()
}

// failureMessage takes text that is already masked, since a secret could not be found once its lines are joined.
func failureMessage(text string, done []string) string {
	const shown = 10
	msg := strings.ReplaceAll(text, "\n", "; ")
	if len(done) > shown {
		earlier := len(done) - shown
		summary := fmt.Sprintf("%d earlier changes (see steps)", earlier)
		done = append([]string{summary}, done[earlier:]...)
	}
	if len(done) > 0 {
		msg = strings.TrimSuffix(msg, ".") + ". Already done: " + strings.Join(done, "; ") + "."
	}
	return msg
}

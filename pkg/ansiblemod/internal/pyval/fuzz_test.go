package pyval

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// Whatever parses must come back the same from its own repr.
func FuzzLiteral(f *testing.F) {
	for _, seed := range []string{
		`{ 'name': 'x*', u"b": (1, [-2.5e3, None]), 0x1_0: r'\n' '''t''', } # note`, `'\x41\u00e9\101\d\` + "\n'", `-0`, `(((`, `'\`, `1_e5`, `0_0`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := ParseLiteral(text)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		again, err := ParseLiteral(Repr(v))
		if err != nil && len(Repr(v)) <= MaxDigits || err == nil && Dumps(again) != Dumps(v) {
			t.Fatalf("%q gave %s, then %s, %v", text, Repr(v), Repr(again), err)
		}
	})
}

// Any key and value survive when each character is escaped.
func FuzzPairs(f *testing.F) {
	f.Add("tag:Name", `a "b", 'c' \ =`)
	f.Add("", "x")
	f.Fuzz(func(t *testing.T, key, value string) {
		_, _ = ParsePairs(value)
		if strings.Contains(key, "=") || !utf8.ValidString(key) || !utf8.ValidString(value) {
			return
		}
		text := `"`
		for _, r := range key + "=" + value {
			text += `\` + string(r)
		}
		if dict, err := ParsePairs(text + `"`); err != nil || dict.Get(key) != value {
			t.Fatalf("%s gave %v, %v", text, dict, err)
		}
	})
}

// We accept what encoding/json does, and beyond that only Python's three words.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a": [1, 1.0, -0, 1e400, "\u00e9\ud83d\ude00"], "a": null}`, `[NaN, -Infinity]`, `{NaN: 1}`, `"\`, `--Infinity`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := ParseJSON(text)
		strict := json.Valid([]byte(strings.NewReplacer("-Infinity", "null", "Infinity", "null", "NaN", "null").Replace(text)))
		if limited := err == errTooDeep || err == errTooLong; !limited && (err == nil) != strict && !strings.Contains(text, `\`) { //nolint:errorlint // our own, unwrapped
			t.Fatalf("%q: %v", text, err)
		}
		if again, _ := ParseJSON(Dumps(v)); Dumps(again) != Dumps(v) {
			t.Fatalf("%q gave %s, then %s", text, Dumps(v), Dumps(again))
		}
	})
}

package iamx

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func withStatement(members string) string {
	return `{"Version":"2012-10-17","Statement":{` + members + `}}`
}

var comparisons = []struct {
	name, a, b string
	equal      bool
}{
	{"key order", withStatement(`"Effect":"Allow","Action":"a"`), withStatement(` "Action": "a", "Effect": "Allow" `), true},
	{"list order and repeats", withStatement(`"Action":["a","b"]`), withStatement(`"Action":["b","a","b"]`), true},
	{"statement order", `{"Statement":[{"Sid":"a"},{"Sid":"b"}]}`, `{"Statement":[{"Sid":"b"},{"Sid":"a"}]}`, true},
	{"a list of one", `{"Statement":[{"Action":["a"]}]}`, `{"Statement":{"Action":"a"}}`, true},
	{"bools and numbers", withStatement(`"Condition":{"c":{"k":[true,12345678901234567890]}}`), withStatement(`"Condition":{"c":{"k":["true","12345678901234567890"]}}`), true},
	{"escapes", withStatement(`"Sid":"\u00e9\/"`), withStatement(`"Sid":"é/"`), true},
	{"an account", withStatement(`"Principal":{"AWS":[123456789012]}`), withStatement(`"Principal":{"AWS":"arn:aws-cn:iam::123456789012:root"}`), true},
	{"anyone", withStatement(`"NotPrincipal":"*"`), withStatement(`"NotPrincipal":{"AWS":["*"]}`), true},
	{"the default version", `{"Statement":[]}`, `{"Version":"2008-10-17","Statement":[]}`, true},

	{"another version", `{"Statement":[]}`, `{"Version":"2012-10-17","Statement":[]}`, false},
	{"another effect", withStatement(`"Effect":"Allow"`), withStatement(`"Effect":"Deny"`), false},
	{"case", withStatement(`"Resource":"arn:aws:s3:::b/A"`), withStatement(`"Resource":"arn:aws:s3:::b/a"`), false},
	{"an account in a condition", withStatement(`"Condition":{"Principal":{"AWS":"1"}}`), withStatement(`"Condition":{"Principal":{"AWS":"arn:aws:iam::1:root"}}`), false},
	{"a user of the account", withStatement(`"Principal":{"AWS":"1"}`), withStatement(`"Principal":{"AWS":"arn:aws:iam::1:user/root"}`), false},
	{"any service", withStatement(`"Principal":"*"`), withStatement(`"Principal":{"Service":"*"}`), false},
	{"text that looks like a list", withStatement(`"Action":"a\",\"b"`), withStatement(`"Action":["a","b"]`), false},
	{"actions swapped between statements", `{"Statement":[{"Action":"a","Resource":"x"},{"Action":"b","Resource":"y"}]}`, `{"Statement":[{"Action":"b","Resource":"x"},{"Action":"a","Resource":"y"}]}`, false},
}

func mustParse(t *testing.T, text string) Document {
	t.Helper()
	d, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return d
}

func TestEqual(t *testing.T) {
	for _, c := range comparisons {
		if got := mustParse(t, c.a).Equal(mustParse(t, c.b)); got != c.equal {
			t.Errorf("%s: Equal = %v, want %v", c.name, got, c.equal)
		}
	}
}

func TestDecodeKeepsPlusAndPercent(t *testing.T) {
	const want = `{"a":"b+c %20"}`
	for _, sent := range []string{"%7B%22a%22%3A%20%22b+c%20%2520%22%7D", want} {
		if d, err := Decode(sent); err != nil || string(d.JSON) != want {
			t.Errorf("Decode(%q) = %s, %v; want %s", sent, d.JSON, err, want)
		}
	}
}

func TestLegacyKeys(t *testing.T) {
	got, _ := json.Marshal(snakeCased(mustParse(t, `{"Statement":[{"StringEquals":{"sts:ExternalId":"AbC"}}]}`).tree))
	if want := `{"statement":[{"string_equals":{"sts:_external_id":"AbC"}}]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// respell reverses every list, and puts every other member into a list of one.
func respell(v any) any {
	switch v := v.(type) {
	case map[string]any:
		out := map[string]any{}
		for key, item := range v {
			if _, isList := item.([]any); !isList {
				item = []any{item}
			}
			out[key] = respell(item)
		}
		return out
	case []any:
		out := []any{}
		for _, item := range slices.Backward(v) {
			out = append(out, respell(item))
		}
		return out
	}
	return v
}

func FuzzEqual(f *testing.F) {
	for _, c := range comparisons {
		f.Add(c.a, c.b)
	}
	f.Add("\ufeff{\"Version\":null,\"a\":[[],[[1e999]]]}", "{\"a\":\"\xff\"} x")
	f.Fuzz(func(t *testing.T, textA, textB string) {
		a, err := Parse(textA)
		if err != nil || len(textA) > 4096 {
			return
		}
		if stored, err := Decode(url.PathEscape(*a.Text())); err != nil || !stored.Equal(a) {
			t.Fatalf("what IAM sends back differs: %s, %v", stored.JSON, err)
		}
		respelled, _ := json.Marshal(respell(a.tree))
		if !mustParse(t, string(respelled)).Equal(a) {
			t.Fatalf("another spelling differs: %s", respelled)
		}
		if b, err := Parse(textB); err == nil && a.Equal(b) != b.Equal(a) {
			t.Fatal("Equal depends on the order of its sides")
		}
		wider := mustParse(t, textA)
		wider.tree["Statement"] = []any{wider.tree["Statement"], map[string]any{"Action": strings.Repeat("x", len(textA))}}
		if wider.Equal(a) {
			t.Fatal("one more statement is no change")
		}
	})
}

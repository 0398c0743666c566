package source

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// The expected values are what Ansible reads.
func TestScalarsAreThoseOfYAML11(t *testing.T) {
	for text, want := range map[string]string{
		"yes": "true", "Off": "false", "y": `"y"`, "yEs": `"yEs"`, "'no'": `"no"`, "~": "null", "": "null",
		"0755": "493", "089": `"089"`, "0o17": `"0o17"`, "0x1F": "31", "-0b11": "-3", "1_000": "1000", "+5": "5",
		"1:30": "90", "22:08": "1328", "80:80": `"80:80"`, "1.10": "1.1", "2.": "2.0", "1e3": `"1e3"`, "1.0e+3": "1000.0",
		"2017-01-02": `"2017-01-02"`, "10.0.0.1": `"10.0.0.1"`, "!!str 5": `"5"`, "!!int '5'": "5", "!unsafe a": `"a"`,
	} {
		got, err := json.Marshal(Parse([]byte("a: " + text)).Root.Get("a").Value)
		if err != nil || string(got) != want {
			t.Errorf("%s: got %s, want %s (%v)", text, got, want, err)
		}
	}
}

func TestEachWayToSaveAFileGivesTheSameValueAndLine(t *testing.T) {
	for _, text := range []string{
		"-\n  a: b/😀\n",
		"\ufeff-\r\n  a: b/😀\r\n",
		"---\n- a:\tb/😀\t\n...\n",
		"\ufeff[{\n\t\"a\": \"b\\/\\ud83d\\ude00\"\n}]",
	} {
		file := Parse([]byte(text))
		if file.Problem != "" {
			t.Fatalf("%q: %s", text, file.Problem)
		}
		if field := file.Root.Items[0].Fields[0]; field.Line != 2 || field.Value.Text() != "b/😀" {
			t.Errorf("%q: line %d, %q", text, field.Line, field.Value.Text())
		}
	}
}

func TestKeyValues(t *testing.T) {
	for text, want := range map[string]string{
		`a=1  b="x y" c='it"s' d=`:        `a:1 b:x y c:it"s d: []`,
		"a=1\nb=2 \\\n a=3\n":             "a:3 b:2 []",
		`a={{ f("x y") }}-{% if b %} c=d`: `a:{{ f("x y") }}-{% if b %} c:d []`,
		`a=b=c d\=e f =g`:                 `a:b=c [d\=e f =g]`,
		`a="x\ny" b=c:\dir d="\"q\" r"`:   "a:x\ny b:c:\\dir d:\"q\" r []",
		"a=1\tb=2":                        "a:1\tb=2 []",
		`{{ a == b }} a={"b":{"c":1}}`:    `a:{"b":{"c":1}} [{{ a == b }}]`,
		`a="open`:                         "error",
		`a={{ open`:                       "error",
	} {
		fields, rest, err := KeyValues(text, 1)
		var parts []string
		for _, field := range fields {
			parts = append(parts, field.Key+":"+field.Value.Text())
		}
		got := strings.Join(append(parts, fmt.Sprint(rest)), " ")
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

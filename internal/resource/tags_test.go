package resource

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type tags = map[string]string

func TestWantTags(t *testing.T) {
	have := tags{"Team": "a", "aws:stack": "s"}
	for _, c := range []struct {
		given              tags
		purge              bool
		want, ignoringCase tags
	}{
		{nil, true, have, have},
		{tags{}, false, have, have},
		{tags{}, true, tags{"aws:stack": "s"}, tags{"aws:stack": "s"}},
		{tags{"team": "b"}, true, tags{"team": "b", "aws:stack": "s"}, tags{"team": "b", "aws:stack": "s"}},
		{tags{"team": "b"}, false, tags{"Team": "a", "team": "b", "aws:stack": "s"}, tags{"team": "b", "aws:stack": "s"}},
	} {
		if got := WantTags(have, c.given, c.purge); !maps.Equal(got, c.want) {
			t.Errorf("%v with purge %v gives %v", c.given, c.purge, got)
		}
		if got := WantTagsIgnoringCase(have, c.given, c.purge); !maps.Equal(got, c.ignoringCase) {
			t.Errorf("%v with purge %v, ignoring case, gives %v", c.given, c.purge, got)
		}
	}
	if !maps.Equal(have, tags{"Team": "a", "aws:stack": "s"}) {
		t.Errorf("the stored tags became %v", have)
	}
}

func TestDiffTags(t *testing.T) {
	set, remove := DiffTags(tags{"same": "1", "changed": "1", "z": "", "b": "1"}, tags{"same": "1", "changed": "2", "empty": ""})
	if !maps.Equal(set, tags{"changed": "2", "empty": ""}) || !slices.Equal(remove, []string{"b", "z"}) {
		t.Errorf("set %v and remove %v", set, remove)
	}
}

func TestTagListIsSortedAndSharesNoPointers(t *testing.T) {
	list := TagList(tags{"b": "2", "a": "1"}, func(name, value *string) [2]*string { return [2]*string{name, value} })
	if got := *list[0][0] + *list[0][1] + *list[1][0] + *list[1][1]; got != "a1b2" {
		t.Error(got)
	}
}

func TestCheckTags(t *testing.T) {
	full := tags{strings.Repeat("é", 128): strings.Repeat("é", 256)}
	for n := range 49 {
		full[strconv.Itoa(n)] = ""
	}
	if err := CheckTags("tags", full); err != nil {
		t.Errorf("tags at every limit: %v", err)
	}
	if err := CheckTagCount("tags", WantTags(tags{"aws:stack": "s"}, full, true)); err != nil {
		t.Errorf("a reserved tag was counted: %v", err)
	}
	for want, bad := range map[string]tags{
		"cannot be empty": {" ": "a"},
		`"AWS:x" does`:    {"AWS:x": "a"},
		"more than 128":   {strings.Repeat("n", 129): "a"},
		"more than 256":   {"a": strings.Repeat("v", 257)},
		"makes 51 tags":   WantTags(full, tags{"more": ""}, false),
	} {
		if err := CheckTags("tags", bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

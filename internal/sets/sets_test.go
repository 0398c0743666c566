package sets

import (
	"reflect"
	"strings"
	"testing"
)

// letters turns "aba" into a, b, a, and "" into nil.
func letters(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "")
}

func TestOperations(t *testing.T) {
	for _, c := range []struct {
		a, b                                   string
		without, add, remove, distinct, sorted string
		equal                                  bool
	}{
		{equal: true},
		{a: "ba", b: "aab", distinct: "ba", sorted: "ab", equal: true},
		{a: "cab", b: "a", without: "cb", remove: "cb", distinct: "cab", sorted: "abc"},
		{a: "", b: "ba", add: "ba", sorted: "ab"},
		{a: "cbc", b: "bdd", without: "cc", add: "d", remove: "c", distinct: "cb", sorted: "bcd"},
	} {
		a, b := letters(c.a), letters(c.b)
		expect := func(what string, got []string, want string) {
			t.Helper()
			if !reflect.DeepEqual(got, letters(want)) {
				t.Errorf("%q and %q: %s is %#v, want %q", c.a, c.b, what, got, want)
			}
		}
		add, remove := Diff(a, b)
		expect("what to add", add, c.add)
		expect("what to remove", remove, c.remove)
		expect("Without", Without(a, b), c.without)
		expect("Distinct", Distinct(a), c.distinct)
		expect("Sorted", Sorted(a, b), c.sorted)
		if Equal(a, b) != c.equal {
			t.Errorf("%q and %q: Equal is %v", c.a, c.b, !c.equal)
		}
		Sorted(a)
		expect("the first argument afterwards", a, c.a)
		expect("the second argument afterwards", b, c.b)
	}
}

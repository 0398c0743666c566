package ec2asgfacts

import (
	"cmp"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestNames(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		matches       bool
		only          string
	}{
		{"web", "web-2", true, ""},
		{"web", "my-web", false, ""},
		{"web", "Web", false, ""},
		{"x|1", "a1", true, ""},
		{"^web$", "web-2", false, "web"},
		{`a\ b\.c\-1$`, "a b.c-1", true, "a b.c-1"},
		{"a.c$", "abc", true, ""},
		{"(?i)web$", "WEB", true, ""},
		{"a$|b$", "ab", true, ""},
	} {
		s, err := newSelector(c.pattern, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.matches(&types.AutoScalingGroup{AutoScalingGroupName: &c.name}); got != c.matches || s.onlyName() != c.only {
			t.Errorf("%q on %q: got %v and the name %q, want %v and %q", c.pattern, c.name, got, s.onlyName(), c.matches, c.only)
		}
	}
}

func TestLikelyName(t *testing.T) {
	for pattern, want := range map[string]string{
		"web": "web", "^web$": "web", "shop.web.1": "shop.web.1", `a\.b$`: "a.b",
		"": "", "web.*": "", "a|b": "", "(?i)web": "", `web\d`: "",
	} {
		s, err := newSelector(pattern, nil)
		if err != nil || s.likelyName() != want {
			t.Errorf("%q: got %q, %v, want %q", pattern, s.likelyName(), err, want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, pattern := range []string{"(?!old)", `(a)\1`, "*web", "web("} {
		ansiblemodtest.Fails(t, Module, ansiblemodtest.Args{"name": pattern}, "name must be a regular expression")
	}
}

func TestCompareNames(t *testing.T) {
	sorted := []string{"", "9", "10", "a", "a 01", "a 1", "a 1b", "a 2.9", "a 2.10", "a 9", "a 10", "a 99999999999999999999", "a b", "a-1", "b"}
	for i, a := range sorted {
		for j, b := range sorted {
			if got := cmp.Compare(compareNames(a, b), 0); got != cmp.Compare(i, j) {
				t.Errorf("compareNames(%q, %q) = %d", a, b, got)
			}
		}
	}
}

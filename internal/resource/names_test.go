package resource

import (
	"strings"
	"testing"
)

func TestIsBalancerName(t *testing.T) {
	for _, name := range []string{"a", "Web-1", "a--b", strings.Repeat("a", 32)} {
		if !IsBalancerName(name) {
			t.Errorf("%q is refused", name)
		}
	}
	for _, name := range []string{"", "-", "-a", "a-", "a_b", "a b", "a\n", "wéb", "a*", strings.Repeat("a", 33)} {
		if IsBalancerName(name) {
			t.Errorf("%q is accepted", name)
		}
	}
}

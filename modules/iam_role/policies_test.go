package main

import (
	"slices"
	"strings"
	"testing"
)

func TestAttachingComesFirstWithinTheQuota(t *testing.T) {
	for _, c := range []struct {
		have, want string
		steps      []string
	}{
		{"ab", "bcd", []string{"attach c", "attach d", "detach a"}},
		{"abcdefghi", "cdefghixyz", []string{"attach x", "detach a", "attach y", "detach b", "attach z"}},
	} {
		var (
			r     planner
			steps []string
		)
		r.updatePolicies(strings.Split(c.have, ""), strings.Split(c.want, ""))
		for _, step := range r.Steps {
			words := strings.Fields(step.Name)
			steps = append(steps, words[0]+" "+words[2])
		}
		if !slices.Equal(steps, c.steps) {
			t.Errorf("%s to %s: got %q, want %q", c.have, c.want, steps, c.steps)
		}
	}
}

// Package ansiblemodtest runs a module in process, for its tests.
package ansiblemodtest

import (
	"context"
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/testhook"
)

// Module is any ansiblemod.Module.
type Module interface {
	Run(ctx context.Context, args string, env func(string) (string, bool)) ([]byte, bool)
}

// Args are a task's options.
type Args map[string]any

// With returns a copy of the arguments with more of them.
func (a Args) With(more Args) Args {
	all := Args{}
	maps.Copy(all, a)
	maps.Copy(all, more)
	return all
}

// Check returns the arguments for a run in check mode.
func (a Args) Check() Args { return a.With(Args{"_ansible_check_mode": true}) }

// Diff returns the arguments for a run in diff mode.
func (a Args) Diff() Args { return a.With(Args{"_ansible_diff": true}) }

// Run runs the module and returns its result, failed or not. Options that fall
// back on the environment find it empty.
func Run(ctx context.Context, t testing.TB, m Module, args Args) gjson.Result {
	t.Helper()
	text, err := json.Marshal(args.With(nil))
	if err != nil {
		t.Fatalf("arguments: %v", err)
	}
	result, _ := m.Run(ctx, string(text), func(string) (string, bool) { return "", false })
	if !gjson.ValidBytes(result) {
		t.Fatalf("the result is not JSON: %s", result)
	}
	return gjson.ParseBytes(result)
}

// OK runs the module and stops the test if it fails.
func OK(t testing.TB, m Module, args Args) gjson.Result {
	t.Helper()
	return succeed(t.Context(), t, m, args)
}

func succeed(ctx context.Context, t testing.TB, m Module, args Args) gjson.Result {
	t.Helper()
	result := Run(ctx, t, m, args)
	if result.Get("failed").Bool() {
		t.Fatalf("the module failed: %s\n%s", result.Get("msg"), result.Get("exception"))
	}
	return result
}

// Fails runs the module and stops the test unless it fails with a message that holds want.
func Fails(t testing.TB, m Module, args Args, want string) gjson.Result {
	t.Helper()
	result := Run(t.Context(), t, m, args)
	msg := result.Get("msg").Str
	if !result.Get("failed").Bool() || !strings.Contains(msg, want) {
		t.Fatalf("want a failure with %q, got failed=%v, msg=%q", want, result.Get("failed").Bool(), msg)
	}
	return result
}

// Converges checks what every module that writes must do: check mode writes
// nothing, the run changes, and a second run does not. What the second run reads,
// its plan's Before, must be what check mode predicted as After. So a plan
// sets Before even when it has no steps.
//
// writes counts the writes so far. Converges returns the result of the changing run.
func Converges(t testing.TB, m Module, args Args, writes func() int) gjson.Result {
	t.Helper()
	args = args.Diff()
	before := writes()
	predicted := OK(t, m, args.Check())
	if !predicted.Get("changed").Bool() || writes() != before {
		t.Fatalf("check mode: changed=%v with %d writes; want a change and no write", predicted.Get("changed"), writes()-before)
	}
	result := OK(t, m, args)
	if !result.Get("changed").Bool() || writes() == before {
		t.Fatalf("run: changed=%v with %d writes; want a change", result.Get("changed"), writes()-before)
	}
	if want, got := predicted.Get("diff").Raw, result.Get("diff").Raw; want != got {
		t.Fatalf("check mode predicted the diff\n%s\nbut the run gave\n%s", want, got)
	}
	before = writes()
	again := succeed(testhook.WithDiffAlways(t.Context()), t, m, args)
	if again.Get("changed").Bool() || writes() != before {
		t.Fatalf("second run: %d writes, steps %s; want no change", writes()-before, again.Get("steps"))
	}
	if wrong := mispredictions(predicted.Get("diff"), again.Get("diff.before"), result); wrong != nil {
		t.Fatalf("check mode's diff differs from a fresh read (the next plan's Before):\n%s", strings.Join(wrong, "\n"))
	}
	return result
}

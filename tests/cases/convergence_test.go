package cases

import (
	"reflect"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// For a module that writes: check mode writes nothing and predicts the run, the
// run changes, and a second run does not. A read-only module only returns something.
func TestConvergence(t *testing.T) {
	forEachCase(t, func(t *testing.T, c testCase) {
		inWorld(t, c, func(w *world) {
			switch {
			case !c.writes:
				w.onlyReads(c)
			case c.PartialDiff:
				w.wantReturns(c, w.convergesWithPartialDiff())
			default:
				w.wantReturns(c, ansiblemodtest.Converges(w.t, w.module, w.args, w.account.Writes))
			}
		})
	})
}

func (w *world) onlyReads(c testCase) {
	if len(c.Returns) == 0 {
		w.t.Fatal("the case of a read-only module must say what it returns")
	}
	for _, args := range []ansiblemodtest.Args{w.args.Check(), w.args} {
		result := ansiblemodtest.OK(w.t, w.module, args)
		if result.Get("changed").Bool() || w.account.Writes() > 0 {
			w.t.Errorf("changed=%v with %d writes; want neither", result.Get("changed"), w.account.Writes())
		}
		w.wantReturns(c, result)
	}
}

// convergesWithPartialDiff compares check mode's diff with the run's, but not with a fresh read.
func (w *world) convergesWithPartialDiff() gjson.Result {
	predicted := ansiblemodtest.OK(w.t, w.module, w.args.Diff().Check())
	if !predicted.Get("changed").Bool() || w.account.Writes() > 0 {
		w.t.Fatalf("check mode: changed=%v with %d writes", predicted.Get("changed"), w.account.Writes())
	}
	result := ansiblemodtest.OK(w.t, w.module, w.args.Diff())
	if !result.Get("changed").Bool() || result.Get("diff").Raw != predicted.Get("diff").Raw {
		w.t.Fatalf("check mode predicted\n%s\nbut the run gave\n%s", predicted.Raw, result.Raw)
	}
	w.account.Calls = nil
	if w.run().Get("changed").Bool() || w.account.Writes() > 0 {
		w.t.Fatalf("the second run was a change, with %d writes", w.account.Writes())
	}
	return result
}

func (w *world) wantReturns(c testCase, result gjson.Result) {
	w.t.Helper()
	for path, value := range c.Returns {
		got := at(result, path)
		want := w.asJSON(w.fill(value))
		if !got.Exists() || !reflect.DeepEqual(got.Value(), want.Value()) {
			w.t.Errorf("%s is %s, want %s, in\n%s", path, got.Raw, want.Raw, result.Raw)
		}
	}
}

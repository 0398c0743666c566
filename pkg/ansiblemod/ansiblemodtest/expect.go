package ansiblemodtest

import (
	"testing"

	"github.com/tidwall/gjson"
)

// Has checks values of a result. Each key of want is a gjson path, and its value is JSON text, or "" for absent.
func Has(t testing.TB, result gjson.Result, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := result.Get(path).Raw; got != value {
			t.Errorf("%s is %q, want %q", path, got, value)
		}
	}
}

// Unchanged runs the module and stops the test unless it succeeds with no change.
func Unchanged(t testing.TB, m Module, args Args) gjson.Result {
	t.Helper()
	result := OK(t, m, args.Diff())
	if result.Get("changed").Bool() {
		t.Fatalf("want no change, got %s with the diff %s", result.Get("steps"), result.Get("diff"))
	}
	return result
}

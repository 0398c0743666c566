package resource

import (
	"bytes"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Same compares what two values hold and point to, as a result would show them.
func Same[T any](a, b T) bool { return bytes.Equal(ansiblemod.Marshal(a), ansiblemod.Marshal(b)) }

// The rest serve a resource that AWS writes whole, in one call, such as an alarm.

// SameView reports whether two states look the same in the diff. Either may be nil.
func SameView[State any](view func(*State) any, a, b *State) bool {
	if a == nil || b == nil {
		return a == b
	}
	return Same(view(a), view(b))
}

// PendingWhole is Pending for such a resource. Its one write shows all at once,
// so any read that differs from the old state is a fresh one.
func PendingWhole[State any](view func(*State) any, have, want, now *State) string {
	switch {
	case want == nil && now != nil:
		return "it is still listed"
	case want != nil && now == nil:
		return "it is not listed"
	case SameView(view, have, now):
		return "it still has its old settings"
	}
	return ""
}

package awstest

import (
	"strings"
	"time"
)

// Call is one attempt at an operation.
type Call struct {
	Service   string // the name of the SDK's package, such as elasticloadbalancingv2
	Operation string
	Input     any
	At        time.Time
	Actor     string // as given to ConfigFor or BindFor
}

// Action names the call as IAM does, such as elasticloadbalancing:CreateRule.
func (c Call) Action() string { return strings.TrimSuffix(c.Service, "v2") + ":" + c.Operation }

// Writes reports whether the call can change anything.
func (c Call) Writes() bool {
	for _, verb := range []string{"Describe", "Get", "List"} {
		if strings.HasPrefix(c.Operation, verb) {
			return false
		}
	}
	return true
}

// Count returns the number of calls to an operation so far.
func (a *Account) Count(operation string) (n int) {
	for _, call := range a.Calls {
		if call.Operation == operation {
			n++
		}
	}
	return n
}

// Writes returns the number of writes so far.
func (a *Account) Writes() (n int) {
	for _, call := range a.Calls {
		if call.Writes() {
			n++
		}
	}
	return n
}

package iamrole

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/iamfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

const policyPrefix = "arn:aws:iam::" + awstest.AccountID + ":policy/"

// Tasks for the role "node".
var (
	present = args{"name": "node", "assume_role_policy_document": trustDocument("x")}
	absent  = args{"name": "node", "state": "absent"}
	purge   = absent.With(args{"delete_instance_profile": true})
)

// account starts with the managed policies "one" and "two".
type account struct {
	t      *testing.T
	aws    *awstest.Account
	iam    *iamfake.Service
	module ansiblemodtest.Module
}

func newAccount(t *testing.T) *account {
	a := &account{t: t, aws: awstest.New()}
	a.iam = iamfake.Of(a.aws)
	a.module = a.aws.Bind(Module)
	a.iam.AddPolicy("one", policyDocument("a"))
	a.iam.AddPolicy("two", policyDocument("b"))
	return a
}

func inAccount(t *testing.T, test func(*account)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newAccount(t)) })
}

func (a *account) run(task args) gjson.Result {
	a.t.Helper()
	return ansiblemodtest.OK(a.t, a.module, task)
}

func (a *account) converges(task args) gjson.Result {
	a.t.Helper()
	return ansiblemodtest.Converges(a.t, a.module, task, a.aws.Writes)
}

// refuses checks that the task fails before it writes.
func (a *account) refuses(task args, want string) {
	a.t.Helper()
	before := a.aws.Writes()
	result := ansiblemodtest.Fails(a.t, a.module, task, want)
	if a.aws.Writes() != before || result.Get("changed").Bool() {
		a.t.Errorf("%v wrote before it failed", task)
	}
}

// deny refuses these operations from now on, and no others.
func (a *account) deny(operations ...string) {
	a.aws.Before = func(call awstest.Call) error {
		if slices.Contains(operations, call.Operation) {
			return awstest.Denied
		}
		return nil
	}
}

// holds checks the account's roles and profiles, written as "role node(one two), profile node(node)".
func (a *account) holds(want string) {
	a.t.Helper()
	var all []string
	state := a.iam.State
	for _, name := range slices.Sorted(maps.Keys(state.Roles)) {
		all = append(all, fmt.Sprintf("role %s(%s)", name, strings.Join(attachedNames(state.Roles[name]), " ")))
	}
	for _, name := range slices.Sorted(maps.Keys(state.Profiles)) {
		all = append(all, fmt.Sprintf("profile %s(%s)", name, state.Profiles[name].Role))
	}
	if got := strings.Join(all, ", "); got != want {
		a.t.Errorf("the account holds %q, want %q", got, want)
	}
}

func (a *account) equal(result gjson.Result, path, want string) {
	a.t.Helper()
	if got := result.Get(path).String(); got != want {
		a.t.Errorf("%s is %s, want %s", path, got, want)
	}
}

func attachedNames(role *iamfake.Role) []string {
	var names []string
	for _, arn := range role.Attached {
		names = append(names, path.Base(arn))
	}
	slices.Sort(names)
	return names
}

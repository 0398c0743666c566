package readonly

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/allfakes"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

// world is an account with the prepared network.
type world struct {
	t       *testing.T
	account *awstest.Account
	ec2     *ec2fake.Service
	ids     ec2fake.Seeded
}

func inWorld(t *testing.T, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		account := allfakes.New()
		service := ec2fake.Of(account)
		test(&world{t: t, account: account, ec2: service, ids: service.Seed()})
	})
}

func (w *world) module(name string) ansiblemodtest.Module {
	i := slices.IndexFunc(modules.All, func(m ansiblemod.Program) bool { return m.Names().Name == name })
	return w.account.Bind(modules.All[i])
}

func (w *world) ok(module string, task args) gjson.Result {
	w.t.Helper()
	return ansiblemodtest.OK(w.t, w.module(module), task)
}

func (w *world) fails(module string, task args, want string) gjson.Result {
	w.t.Helper()
	return ansiblemodtest.Fails(w.t, w.module(module), task, want)
}

// calledAs is the option by which Ansible says which name a task used.
func calledAs(name string) args { return args{"_ansible_module_name": name} }

// refuse fails one operation from now on.
func (w *world) refuse(operation, code string) {
	w.account.Before = func(call awstest.Call) error {
		if call.Operation == operation {
			return awstest.Refusal(code, "No.")
		}
		return nil
	}
}

// has checks the value at a gjson path, as fmt prints it. A missing value prints as null does.
func (w *world) has(result gjson.Result, path string, want any) {
	w.t.Helper()
	if got := result.Get(path).Value(); fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("%s is %v, want %v", path, got, want)
	}
}

// hasJSON checks the value at a path, with its type. An empty want means that there is no such key.
func (w *world) hasJSON(result gjson.Result, path, want string) {
	w.t.Helper()
	if got := result.Get(path).Raw; got != want {
		w.t.Errorf("%s is %s, want %s", path, got, want)
	}
}

func (w *world) warns(result gjson.Result, want string) {
	w.t.Helper()
	if !strings.Contains(result.Get("warnings.0").Str, want) {
		w.t.Errorf("want a warning with %q, got %s", want, result.Get("warnings"))
	}
}

func (w *world) madeCalls(want int) {
	w.t.Helper()
	if len(w.account.Calls) != want {
		w.t.Errorf("%d calls, want %d", len(w.account.Calls), want)
	}
}

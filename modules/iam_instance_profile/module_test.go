package iaminstanceprofile

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/iamfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

var nodes = args{"name": "nodes"}

// withProfile starts with the roles blue and green, and with blue in the profile nodes. Reads lag.
func withProfile(t *testing.T, test func(*testing.T, *awstest.Account, ansiblemodtest.Module)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		for _, name := range []string{"blue", "green"} {
			if _, err := iamfake.Of(a).CreateRole(&iam.CreateRoleInput{RoleName: &name, AssumeRolePolicyDocument: new(`{"Statement": []}`)}); err != nil {
				t.Fatal(err)
			}
		}
		iamfake.Of(a).Lag = 3 * time.Second
		m := a.Bind(Module)
		ansiblemodtest.Converges(t, m, nodes.With(args{"role": "blue", "tags": args{"team": "web"}}), a.Writes)
		test(t, a, m)
	})
}

func wantRole(t *testing.T, a *awstest.Account, want string) {
	t.Helper()
	if got := iamfake.Of(a).State.Profiles["nodes"].Role; got != want {
		t.Errorf("the profile holds %q, want %q", got, want)
	}
}

func TestOmittedOptionsAreLeftAlone(t *testing.T) {
	withProfile(t, func(t *testing.T, a *awstest.Account, m ansiblemodtest.Module) {
		for _, task := range []args{nodes, {"name": "NODES", "role": "Blue"}} {
			result := ansiblemodtest.OK(t, m, task.With(args{"path": "/other/"}))
			if result.Get("changed").Bool() || result.Get("diff").Exists() || !strings.Contains(result.Get("warnings").Raw, "cannot move") {
				t.Errorf("got %s", result.Raw)
			}
		}
		ansiblemodtest.Converges(t, m, nodes.With(args{"role": ""}), a.Writes)
		wantRole(t, a, "")
	})
}

func TestABadRoleCostsNoGoodOne(t *testing.T) {
	withProfile(t, func(t *testing.T, a *awstest.Account, m ansiblemodtest.Module) {
		writes := a.Writes()
		ansiblemodtest.OK(t, m, nodes.With(args{"role": "gren"}).Check())
		ansiblemodtest.Fails(t, m, nodes.With(args{"role": "gren"}), "the role gren does not exist")
		ansiblemodtest.Fails(t, m, nodes.With(args{"role": " "}), "role must be")
		if a.Writes() != writes {
			t.Error("a mistyped role led to a write")
		}
		a.Before = func(call awstest.Call) error {
			if in, adds := call.Input.(*iam.AddRoleToInstanceProfileInput); adds && *in.RoleName == "green" {
				return awstest.Denied
			}
			return nil
		}
		ansiblemodtest.Fails(t, m, nodes.With(args{"role": "green"}), "The role blue was put back")
		wantRole(t, a, "blue")
	})
}

func TestDeletingKeepsTheRole(t *testing.T) {
	withProfile(t, func(t *testing.T, a *awstest.Account, m ansiblemodtest.Module) {
		result := ansiblemodtest.OK(t, m, nodes.With(args{"state": "absent"}))
		state := iamfake.Of(a).State
		if len(state.Profiles) != 0 || len(state.Roles) != 2 || result.Get("diff.before.roles.0.role_name").Str != "blue" {
			t.Errorf("got %s, and %v", result.Raw, state)
		}
	})
}

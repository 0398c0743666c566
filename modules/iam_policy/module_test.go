package iampolicy

import (
	"os"
	"path/filepath"
	"strconv"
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

func allow(actions string) string {
	return `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": [` + actions + `], "Resource": "arn:aws:s3:::a+b c/*"}]}`
}

var (
	read   = args{"iam_type": "role", "iam_name": "node", "policy_name": "read", "policy_json": allow(`"s3:GetObject"`)}
	absent = read.With(args{"state": "absent"})
)

// inAccount runs a test in an account with a role, a user and a group, each named "node".
func inAccount(t *testing.T, test func(*testing.T, *awstest.Account, ansiblemodtest.Module)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		fake := iamfake.Of(a)
		fake.ShortPages = 1
		fake.AddUser("node")
		fake.AddGroup("node")
		if _, err := fake.CreateRole(&iam.CreateRoleInput{RoleName: new("node"), AssumeRolePolicyDocument: new(`{"Statement": []}`)}); err != nil {
			t.Fatal(err)
		}
		test(t, a, a.Bind(Module))
	})
}

func TestLifecycle(t *testing.T) {
	// The same as the second document, in another order, and as Windows saves it.
	file := filepath.Join(t.TempDir(), "policy.json")
	if err := os.WriteFile(file, []byte("\ufeff"+allow("\r\n\"s3:PutObject\",\r\n\"s3:GetObject\"")), 0o600); err != nil {
		t.Fatal(err)
	}
	fromFile := args{"policy_json": nil, "policy_document": file}
	for _, kind := range []string{"user", "group", "role"} {
		inAccount(t, func(t *testing.T, a *awstest.Account, m ansiblemodtest.Module) {
			for _, step := range []struct {
				task           args
				changes        bool
				message, names string
			}{
				{args{"iam_name": "nobody", "state": "absent"}, false, "nobody does not exist", `[]`},
				{args{"state": "absent"}, false, "is already absent", `[]`},
				{args{}, true, "is written", `["read"]`},
				{args{"policy_json": allow(`"s3:GetObject", "s3:PutObject"`)}, true, "is written", `["read"]`},
				{fromFile, false, "is up to date", `["read"]`},
				{fromFile.With(args{"policy_name": "READ"}), false, "policy read of", `["read"]`},
				{fromFile.With(args{"policy_name": "copy", "skip_duplicates": true}), false, "is skipped", `["read"]`},
				{fromFile.With(args{"policy_name": "copy"}), true, "is written", `["copy","read"]`},
				{args{"state": "absent"}, true, "is removed", `["copy"]`},
			} {
				task := read.With(args{"iam_type": kind}).With(step.task)
				result := ansiblemodtest.OK(t, m, task.Check())
				if step.changes {
					result = ansiblemodtest.Converges(t, m, task, a.Writes)
				}
				if result.Get("changed").Bool() != step.changes || !strings.Contains(result.Get("msg").Str, step.message) ||
					result.Get("policy_names").Raw != step.names || result.Get("policies").Raw != step.names ||
					result.Get(kind+"_name").Str != task["iam_name"] {
					t.Errorf("%v gave %s", task, result)
				}
			}
		})
	}
}

func TestTheIdentityIsAwaitedButMustExist(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m ansiblemodtest.Module) {
		ansiblemodtest.Fails(t, m, read.With(args{"iam_name": "nobody"}), "role nobody")
		seen := time.Now().Add(3 * time.Second)
		a.Before = func(call awstest.Call) error {
			if call.At.Before(seen) {
				return awstest.Refusal("NoSuchEntity", "not yet")
			}
			return nil
		}
		if result := ansiblemodtest.OK(t, m, read); result.Get("policy_names").Raw != `["read"]` {
			t.Error(result)
		}
		if last := a.Calls[len(a.Calls)-1]; last.Operation != "PutRolePolicy" {
			t.Errorf("the write was followed by %s", last.Operation)
		}
	})
}

func TestBadInputWritesNothing(t *testing.T) {
	for want, bad := range map[string]args{
		"policy_name must be":  {"policy_name": "", "state": "absent"},
		"missing: policy_json": {"policy_json": nil},
		"mutually exclusive":   {"policy_document": "/policy.json"},
		"not a JSON object":    {"policy_json": strconv.Quote(allow(""))},
	} {
		inAccount(t, func(t *testing.T, a *awstest.Account, m ansiblemodtest.Module) {
			ansiblemodtest.Fails(t, m, read.With(bad), want)
			if a.Writes() != 0 {
				t.Errorf("%s: %d writes", want, a.Writes())
			}
		})
	}
}

func TestDeniedIsNotAbsent(t *testing.T) {
	for _, denied := range []string{"ListRolePolicies", "GetRolePolicy", "DeleteRolePolicy"} {
		inAccount(t, func(t *testing.T, a *awstest.Account, m ansiblemodtest.Module) {
			ansiblemodtest.OK(t, m, read)
			a.Before = func(call awstest.Call) error {
				if call.Operation == denied {
					return awstest.Denied
				}
				return nil
			}
			ansiblemodtest.Fails(t, m, absent, "iam:"+denied)
		})
	}
}

func TestLostReplies(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m ansiblemodtest.Module) {
		a.After = func(call awstest.Call) error {
			if call.Writes() && a.Count(call.Operation) == 1 {
				return awstest.LostReply
			}
			return nil
		}
		for _, task := range []args{read, absent} {
			if result := ansiblemodtest.OK(t, m, task); !result.Get("changed").Bool() {
				t.Error(result)
			}
		}
	})
}

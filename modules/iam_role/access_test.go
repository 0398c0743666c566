package iamrole

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/iamfake"
)

// In these tests an action or a principal is one letter, and a policy's name says
// what it does: "ab" allows a and b, "-a" denies a, and "b-a" does both.
type role struct {
	trusted, boundary string
	policies, inline  []string
}

// access lists who can do what, by "Policy evaluation logic" in the IAM User Guide: an
// action needs an Allow in a policy and in the boundary, if there is one, and no Deny.
func (r *role) access() map[string]bool {
	var allowed, denied string
	for _, name := range slices.Concat(r.policies, r.inline) {
		allows, denies, _ := strings.Cut(name, "-")
		allowed, denied = allowed+allows, denied+denies
	}
	access := map[string]bool{}
	for _, who := range r.trusted {
		for _, action := range allowed {
			if !strings.ContainsRune(denied, action) && (r.boundary == "" || strings.ContainsRune(r.boundary, action)) {
				access[fmt.Sprintf("%c can %c", who, action)] = true
			}
		}
	}
	return access
}

func trustDocument(trusted string) string {
	var statements []string
	for _, who := range trusted {
		statements = append(statements, fmt.Sprintf(`{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"%c"}}`, who))
	}
	return `{"Version":"2012-10-17","Statement":[` + strings.Join(statements, ",") + `]}`
}

func trustedBy(document *string) (trusted string) {
	for _, who := range gjson.Get(*document, `Statement.#(Effect=="Allow")#.Principal.Service`).Array() {
		trusted += who.Str
	}
	return trusted
}

func policyDocument(name string) string {
	allows, denies, _ := strings.Cut(name, "-")
	var statements []string
	for effect, actions := range map[string]string{"Allow": allows, "Deny": denies} {
		if actions != "" {
			statements = append(statements, fmt.Sprintf(`{"Effect":%q,"Action":%q}`, effect, actions))
		}
	}
	return `{"Statement":[` + strings.Join(statements, ",") + `]}`
}

// stored reads the role from the account. One that does not exist trusts nobody.
func (a *account) stored() *role {
	found := a.iam.State.Roles["node"]
	if found == nil {
		return &role{}
	}
	r := &role{trusted: trustedBy(found.AssumeRolePolicyDocument), policies: attachedNames(found), inline: found.Inline.Names()}
	if found.PermissionsBoundary != nil {
		r.boundary = path.Base(*found.PermissionsBoundary.PermissionsBoundaryArn)
	}
	return r
}

// taskFor adds the policies that a role needs, and returns the task that makes the role.
func (a *account) taskFor(r role) args {
	if r.trusted == "" {
		return absent
	}
	arns := []string{}
	for _, name := range r.policies {
		arns = append(arns, a.iam.AddPolicy(name, policyDocument(name)))
	}
	var boundary string
	if r.boundary != "" {
		boundary = a.iam.AddPolicy(r.boundary, policyDocument(r.boundary))
	}
	return args{
		"name": "node", "assume_role_policy_document": trustDocument(r.trusted), "managed_policies": arns,
		"boundary": boundary, "create_instance_profile": false,
	}
}

// put stores a role, with no help from the module.
func (a *account) put(r role) {
	if r.trusted == "" {
		return
	}
	task := a.taskFor(r)
	input := &iam.CreateRoleInput{RoleName: new("node"), AssumeRolePolicyDocument: new(trustDocument(r.trusted))}
	if r.boundary != "" {
		input.PermissionsBoundary = new(policyPrefix + r.boundary)
	}
	if _, err := a.iam.CreateRole(input); err != nil {
		a.t.Fatal(err)
	}
	stored := a.iam.State.Roles["node"]
	stored.Attached = task["managed_policies"].([]string)
	for _, name := range r.inline {
		stored.Inline[name] = iamfake.InlinePolicy{Name: name, Document: policyDocument(name)}
	}
}

// change takes a role from one state to another, and returns its access after each write.
func change(t *testing.T, from, to role) (history []map[string]bool) {
	t.Helper()
	a := newAccount(t)
	a.put(from)
	a.aws.After = func(call awstest.Call) error {
		if call.Writes() {
			history = append(history, a.stored().access())
		}
		return nil
	}
	a.run(a.taskFor(to))
	if !maps.Equal(a.stored().access(), to.access()) {
		t.Fatalf("%v to %v ended as %v", from, to, a.stored())
	}
	return history
}

func checkNothingIsGained(t *testing.T, from, to role) {
	t.Helper()
	before, after := from.access(), to.access()
	for step, access := range change(t, from, to) {
		for gained := range access {
			if !before[gained] && !after[gained] {
				t.Fatalf("%v to %v: after write %d, %s", from, to, step+1, gained)
			}
		}
	}
}

func TestARoleNeverHoldsMoreThanBeforeOrAfter(t *testing.T) {
	roles := []role{{}}
	for _, trusted := range []string{"x", "xy", "yz"} {
		for _, boundary := range []string{"", "ab", "bc"} {
			for _, policies := range [][]string{{"a"}, {"abc"}, {"-a", "abc"}, {"-ab", "abc"}, {"bc", "z-b"}} {
				roles = append(roles, role{trusted: trusted, boundary: boundary, policies: policies})
			}
		}
	}
	for _, from := range roles {
		for _, to := range roles {
			checkNothingIsGained(t, from, to)
		}
	}
	checkNothingIsGained(t, role{trusted: "x", policies: []string{"-a"}, inline: []string{"ab"}}, role{})
	checkNothingIsGained(t, role{trusted: "x", policies: []string{"ab"}, inline: []string{"-a"}}, role{})
}

func TestInstancesKeepTheirPermissionsWhilePoliciesAreSwapped(t *testing.T) {
	for _, c := range []struct{ from, to role }{
		{role{trusted: "x", policies: []string{"ab"}}, role{trusted: "x", policies: []string{"ac"}}},
		{role{trusted: "x", policies: []string{"ab"}, boundary: "ab"}, role{trusted: "xy", policies: []string{"ac"}}},
		{role{trusted: "xy", policies: []string{"ab"}}, role{trusted: "x", policies: []string{"ac"}, boundary: "ac"}},
		// The quota leaves room for one more at a time.
		{role{trusted: "x", policies: strings.Split("abcdefghi", "")}, role{trusted: "x", policies: strings.Fields("aa c d e f g h i j k")}},
	} {
		for step, access := range change(t, c.from, c.to) {
			if !access["x can a"] {
				t.Errorf("%v to %v: access is lost after write %d", c.from, c.to, step+1)
			}
		}
	}
}

package iamrole

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/smithy-go/middleware"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// In these tests an action or a principal is one letter, and a policy's name says
// what it does: "ab" allows a and b, "-a" denies a, and "b-a" does both.
const policyPrefix = "arn:aws:iam::123456789012:policy/"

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

func policyDocument(name string) *string {
	allows, denies, _ := strings.Cut(name, "-")
	var statements []string
	for effect, actions := range map[string]string{"Allow": allows, "Deny": denies} {
		if actions != "" {
			statements = append(statements, fmt.Sprintf(`{"Effect":%q,"Action":%q}`, effect, actions))
		}
	}
	return new(`{"Statement":[` + strings.Join(statements, ",") + `]}`)
}

func nameOf(arn *string) string { return strings.TrimPrefix(aws.ToString(arn), policyPrefix) }

// account holds at most one role.
type account struct {
	role
	exists bool
	// history has the role's access after each write.
	history []map[string]bool
}

func (a *account) read(input any) (any, error) {
	switch in := input.(type) {
	case *iam.GetRoleInput:
		if !a.exists {
			return nil, awstest.Refusal(iamx.NotFound, "No such role.")
		}
		stored := &types.Role{AssumeRolePolicyDocument: new(trustDocument(a.trusted))}
		if a.boundary != "" {
			stored.PermissionsBoundary = &types.AttachedPermissionsBoundary{PermissionsBoundaryArn: new(policyPrefix + a.boundary)}
		}
		return &iam.GetRoleOutput{Role: stored}, nil
	case *iam.ListAttachedRolePoliciesInput:
		out := &iam.ListAttachedRolePoliciesOutput{}
		for _, name := range a.policies {
			out.AttachedPolicies = append(out.AttachedPolicies, types.AttachedPolicy{PolicyArn: new(policyPrefix + name)})
		}
		return out, nil
	case *iam.ListRolePoliciesInput:
		return &iam.ListRolePoliciesOutput{PolicyNames: slices.Clone(a.inline)}, nil
	case *iam.ListInstanceProfilesForRoleInput:
		return &iam.ListInstanceProfilesForRoleOutput{}, nil
	case *iam.GetPolicyInput:
		return &iam.GetPolicyOutput{Policy: &types.Policy{Arn: in.PolicyArn, DefaultVersionId: new("v1")}}, nil
	case *iam.GetPolicyVersionInput:
		return &iam.GetPolicyVersionOutput{PolicyVersion: &types.PolicyVersion{Document: policyDocument(nameOf(in.PolicyArn))}}, nil
	case *iam.GetRolePolicyInput:
		return &iam.GetRolePolicyOutput{PolicyDocument: policyDocument(*in.PolicyName)}, nil
	}
	return nil, awstest.Refusal("InvalidAction", "the fake has no %T", input)
}

func (a *account) write(input any) (any, error) {
	switch in := input.(type) {
	case *iam.CreateRoleInput:
		a.exists, a.trusted, a.boundary = true, trustedBy(in.AssumeRolePolicyDocument), nameOf(in.PermissionsBoundary)
		return &iam.CreateRoleOutput{Role: &types.Role{}}, nil
	case *iam.UpdateAssumeRolePolicyInput:
		a.trusted = trustedBy(in.PolicyDocument)
		return &iam.UpdateAssumeRolePolicyOutput{}, nil
	case *iam.PutRolePermissionsBoundaryInput:
		a.boundary = nameOf(in.PermissionsBoundary)
		return &iam.PutRolePermissionsBoundaryOutput{}, nil
	case *iam.DeleteRolePermissionsBoundaryInput:
		a.boundary = ""
		return &iam.DeleteRolePermissionsBoundaryOutput{}, nil
	case *iam.AttachRolePolicyInput:
		if len(a.policies) == 10 {
			return nil, awstest.Refusal("LimitExceeded", "Cannot exceed quota for PoliciesPerRole: 10")
		}
		a.policies = append(slices.Clone(a.policies), nameOf(in.PolicyArn))
		return &iam.AttachRolePolicyOutput{}, nil
	case *iam.DetachRolePolicyInput:
		a.policies = sets.Without(a.policies, []string{nameOf(in.PolicyArn)})
		return &iam.DetachRolePolicyOutput{}, nil
	case *iam.DeleteRolePolicyInput:
		a.inline = sets.Without(a.inline, []string{*in.PolicyName})
		return &iam.DeleteRolePolicyOutput{}, nil
	case *iam.DeleteRoleInput:
		a.exists, a.role = false, role{}
		return &iam.DeleteRoleOutput{}, nil
	}
	return nil, awstest.Refusal("InvalidAction", "the fake has no %T", input)
}

func (a *account) client() *iam.Client {
	answer := func(ctx context.Context, in middleware.InitializeInput, _ middleware.InitializeHandler) (out middleware.InitializeOutput, _ middleware.Metadata, err error) {
		if name := middleware.GetOperationName(ctx); strings.HasPrefix(name, "Get") || strings.HasPrefix(name, "List") {
			out.Result, err = a.read(in.Parameters)
		} else {
			out.Result, err = a.write(in.Parameters)
			a.history = append(a.history, a.access())
		}
		return out, middleware.Metadata{}, err
	}
	return iam.New(iam.Options{Region: "us-east-1", APIOptions: []func(*middleware.Stack) error{func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("Fake", answer), middleware.After)
	}}})
}

// change takes a role from one state to another, where one that trusts nobody does not exist.
func change(t *testing.T, from, to role) *account {
	t.Helper()
	a := &account{role: from, exists: from.trusted != ""}
	task := ansiblemodtest.Args{"name": "node", "state": "absent"}
	if to.trusted != "" {
		arns := []string{}
		for _, name := range to.policies {
			arns = append(arns, policyPrefix+name)
		}
		task = ansiblemodtest.Args{
			"name": "node", "assume_role_policy_document": trustDocument(to.trusted), "managed_policies": arns,
			"boundary": "", "create_instance_profile": false,
		}
		if to.boundary != "" {
			task["boundary"] = policyPrefix + to.boundary
		}
	}
	m := Module
	m.Plan = func(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
		return resource.Plan(ctx, keeper{options: p, role: iamx.Role{Client: a.client(), Name: p.Name}})
	}
	ansiblemodtest.OK(t, m, task)
	if !maps.Equal(a.access(), to.access()) {
		t.Fatalf("%v to %v ended as %v", from, to, a.role)
	}
	return a
}

func checkNothingIsGained(t *testing.T, from, to role) {
	t.Helper()
	before, after := from.access(), to.access()
	for step, access := range change(t, from, to).history {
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
		for step, access := range change(t, c.from, c.to).history {
			if !access["x can a"] {
				t.Errorf("%v to %v: access is lost after write %d", c.from, c.to, step+1)
			}
		}
	}
}

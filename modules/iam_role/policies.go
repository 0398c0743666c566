package iamrole

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func isPolicyARN(text string) bool {
	parsed, err := arn.Parse(text)
	return err == nil && parsed.Service == "iam" && strings.HasPrefix(parsed.Resource, "policy/")
}

func policyName(arn string) string { return arn[strings.LastIndex(arn, "/")+1:] }

// named returns those of the ARNs that have the name. IAM ignores its case.
func named(arns []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(arns), func(arn string) bool { return !strings.EqualFold(policyName(arn), name) })
}

// resolvePolicies returns the sorted ARNs that should be attached, and fails for a policy that does not exist.
func (r *planner) resolvePolicies(ctx context.Context, attached []string) ([]string, error) {
	// Listing all policies is slow, and not needed for a name that is attached already.
	all := sync.OnceValues(func() ([]string, error) { return r.listPolicies(ctx) })
	given := slices.DeleteFunc(slices.Clone(r.params.ManagedPolicies), func(policy any) bool { return policy == nil })
	arns, err := awsx.Map(ctx, given, func(ctx context.Context, item any) (string, error) {
		policy := strings.TrimSpace(ansiblemod.Text(item))
		// Taken for another policy, a different spelling would get the attached one detached.
		if i := slices.IndexFunc(attached, func(arn string) bool { return strings.EqualFold(arn, policy) }); i >= 0 {
			return attached[i], nil
		}
		if isPolicyARN(policy) {
			return r.confirmPolicy(ctx, policy)
		}
		matches := named(attached, policy)
		if len(matches) == 0 {
			known, err := all()
			if err != nil {
				return "", err
			}
			matches = named(known, policy)
		}
		switch len(matches) {
		case 0:
			return "", fmt.Errorf("managed_policies: no managed policy is named %q", policy)
		case 1:
			return matches[0], nil
		}
		return "", fmt.Errorf("managed_policies: %q names both %s; give the ARN of one", policy, strings.Join(matches, " and "))
	})
	if !r.params.PurgePolicies {
		arns = append(arns, attached...)
	}
	slices.Sort(arns)
	return slices.Compact(arns), err
}

func (r *planner) listPolicies(ctx context.Context) ([]string, error) {
	pages := iam.NewListPoliciesPaginator(r.Client, &iam.ListPoliciesInput{Scope: types.PolicyScopeTypeAll, MaxItems: iamx.PageSize()})
	arns, err := awsx.All(ctx, pages, func(page *iam.ListPoliciesOutput) (arns []string) {
		for _, policy := range page.Policies {
			arns = append(arns, aws.ToString(policy.Arn))
		}
		return arns
	})
	if err != nil {
		return nil, fmt.Errorf("list managed policies, to find them by name: %w", err)
	}
	return arns, nil
}

// confirmPolicy catches a mistyped ARN before the first write, and returns IAM's spelling of it.
func (r *planner) confirmPolicy(ctx context.Context, arn string) (string, error) {
	stored, err := r.readPolicy(ctx, arn)
	if awsx.IsDenied(err) { // a caller may attach a policy that it may not read
		r.unconfirmed.Store(arn, err)
		return arn, nil
	}
	return stored, err
}

// readPolicy returns IAM's spelling of the ARN.
func (r *planner) readPolicy(ctx context.Context, arn string) (string, error) {
	err := wait.While(ctx, iamx.NameLag, iamx.IsNotFound, func(ctx context.Context) error {
		out, err := r.Client.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
		if err == nil && out.Policy != nil && out.Policy.Arn != nil {
			arn = *out.Policy.Arn
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("read managed policy %s: %w", arn, err)
	}
	return arn, nil
}

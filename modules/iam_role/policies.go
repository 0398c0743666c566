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

// resolved is an item of managed_policies.
type resolved struct {
	arn string
	// denied is set if the caller may not read the policy. It may still be allowed to attach it.
	denied error
}

// resolvePolicies finds the ARN of each given name or ARN, and fails for a policy that does not exist.
func resolvePolicies(ctx context.Context, client *iam.Client, items []any, attached []string) ([]resolved, error) {
	var given []string
	for _, item := range items {
		if item != nil {
			given = append(given, strings.TrimSpace(ansiblemod.Text(item)))
		}
	}
	listAll := sync.OnceValues(func() ([]string, error) { return listPolicies(ctx, client) })
	return awsx.Map(ctx, given, func(ctx context.Context, policy string) (resolved, error) {
		// Taken for another policy, a different spelling would get the attached one detached.
		for _, arn := range attached {
			if strings.EqualFold(arn, policy) {
				return resolved{arn: arn}, nil
			}
		}
		if !isPolicyARN(policy) {
			arn, err := resolveName(policy, attached, listAll)
			return resolved{arn: arn}, err
		}
		// The read catches a mistyped ARN before the first write.
		arn, err := readPolicyARN(ctx, client, policy)
		if awsx.IsDenied(err) {
			return resolved{arn: policy, denied: err}, nil
		}
		return resolved{arn: arn}, err
	})
}

// resolveName looks among the attached policies first, since listing all of them is slow.
func resolveName(name string, attached []string, listAll func() ([]string, error)) (string, error) {
	matches := named(attached, name)
	if len(matches) == 0 {
		all, err := listAll()
		if err != nil {
			return "", err
		}
		matches = named(all, name)
	}
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("managed_policies: no managed policy is named %q", name)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("managed_policies: %q names both %s; give the ARN of one", name, strings.Join(matches, " and "))
}

func listPolicies(ctx context.Context, client *iam.Client) ([]string, error) {
	pages := iam.NewListPoliciesPaginator(client, &iam.ListPoliciesInput{Scope: types.PolicyScopeTypeAll, MaxItems: iamx.PageSize()})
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

// readPolicyARN returns IAM's spelling of the ARN.
func readPolicyARN(ctx context.Context, client *iam.Client, arn string) (string, error) {
	err := wait.While(ctx, iamx.NameLag, iamx.IsNotFound, func(ctx context.Context) error {
		out, err := client.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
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

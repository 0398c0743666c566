package iamrole

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// effect says what a policy does. Policies are attached in this order and detached
// in the reverse, since a Deny must be in place for as long as the Allow that it limits.
type effect int

const (
	onlyDenies effect = iota
	mayDeny           // it has both kinds of statement, or was not read
	onlyAllows
)

// effectOf takes the outcome of reading a document. The read only improves the
// order of the steps, so the task goes on if it is denied or the policy has just gone.
func effectOf(text *string, err error) (effect, error) {
	if awsx.IsDenied(err) || iamx.IsNotFound(err) {
		return mayDeny, nil
	}
	if err != nil {
		return mayDeny, err
	}
	document, err := iamx.Decode(aws.ToString(text))
	switch {
	case err != nil:
		return mayDeny, err
	case !document.Denies():
		return onlyAllows, nil
	case !document.Allows():
		return onlyDenies, nil
	}
	return mayDeny, nil
}

// policy is a managed policy by its ARN, or an inline one by its name.
type policy struct {
	id     string
	inline bool
	effect effect
}

func managedPolicies(arns []string) []policy {
	var policies []policy
	for _, arn := range arns {
		policies = append(policies, policy{id: arn, effect: mayDeny})
	}
	return policies
}

// readEffects returns the policies with their effects, in the order in which to attach them.
func readEffects(ctx context.Context, role iamx.Role, policies []policy) ([]policy, error) {
	policies, err := awsx.Map(ctx, policies, func(ctx context.Context, p policy) (policy, error) {
		var err error
		if p.inline {
			p.effect, err = effectOf(inlineDocument(ctx, role, p.id))
		} else {
			p.effect, err = effectOf(managedDocument(ctx, role.Client, p.id))
		}
		return p, err
	})
	sorting.SortStableFunc(policies, func(a, b policy) int { return cmp.Compare(a.effect, b.effect) })
	return policies, err
}

func inlineDocument(ctx context.Context, role iamx.Role, name string) (*string, error) {
	if planned, known := iamx.PlannedPolicies.Lookup(ctx, iamx.PoliciesSubject("role", role.Name).Name); known {
		return new(planned[name]), nil
	}
	out, err := role.Client.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &role.Name, PolicyName: &name})
	if err != nil {
		return nil, fmt.Errorf("read policy %s of role %s: %w", name, role.Name, err)
	}
	return out.PolicyDocument, nil
}

func managedDocument(ctx context.Context, client *iam.Client, arn string) (*string, error) {
	policy, err := client.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
	if err != nil {
		return nil, fmt.Errorf("read managed policy %s: %w", arn, err)
	}
	version, err := client.GetPolicyVersion(ctx, &iam.GetPolicyVersionInput{PolicyArn: &arn, VersionId: policy.Policy.DefaultVersionId})
	if err != nil {
		return nil, fmt.Errorf("read the document of managed policy %s: %w", arn, err)
	}
	return version.PolicyVersion.Document, nil
}

package iamrole

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

// policyQuota is how many managed policies a role takes, unless the account has asked for more.
const policyQuota = 10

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

func (r *planner) managedDocument(ctx context.Context, arn string) (*string, error) {
	policy, err := r.Client.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})
	if err != nil {
		return nil, fmt.Errorf("read managed policy %s: %w", arn, err)
	}
	version, err := r.Client.GetPolicyVersion(ctx, &iam.GetPolicyVersionInput{PolicyArn: &arn, VersionId: policy.Policy.DefaultVersionId})
	if err != nil {
		return nil, fmt.Errorf("read the document of managed policy %s: %w", arn, err)
	}
	return version.PolicyVersion.Document, nil
}

// policy is a managed policy by its ARN, or an inline one by its name.
type policy struct {
	id     string
	inline bool
	effect effect
}

func managed(arns []string) (policies []policy) {
	for _, arn := range arns {
		policies = append(policies, policy{id: arn, effect: mayDeny})
	}
	return policies
}

// readEffects returns the policies in the order in which to attach them.
func (r *planner) readEffects(ctx context.Context, policies []policy) ([]policy, error) {
	policies, err := awsx.Map(ctx, policies, func(ctx context.Context, p policy) (_ policy, err error) {
		if p.inline {
			p.effect, err = effectOf(r.inlineDocument(ctx, p.id))
		} else {
			p.effect, err = effectOf(r.managedDocument(ctx, p.id))
		}
		return p, err
	})
	slices.SortStableFunc(policies, func(a, b policy) int { return cmp.Compare(a.effect, b.effect) })
	return policies, err
}

// policyChange adds the steps that take a role from one set of managed policies to another.
type policyChange struct {
	planner *planner
	// toAttach and toDetach are what has no step yet, in the order for that.
	toAttach, toDetach []policy
	attached           int
	hasDetached        bool
	// err is set if the role would lose a policy for one that may not exist.
	err error
}

// newPolicyChange reads the documents unless there is only one step, and nothing to order it around.
func (r *planner) newPolicyChange(ctx context.Context, have, want []string, aroundOtherSteps bool) (*policyChange, error) {
	changing := managed(slices.Concat(without(want, have), without(have, want)))
	if len(changing) > 1 || aroundOtherSteps {
		var err error
		if changing, err = r.readEffects(ctx, changing); err != nil {
			return nil, err
		}
	}
	c := &policyChange{planner: r, attached: len(have)}
	for _, p := range changing {
		if slices.Contains(want, p.id) {
			c.toAttach = append(c.toAttach, p)
		} else {
			c.toDetach = append(c.toDetach, p)
		}
	}
	slices.SortStableFunc(c.toDetach, func(a, b policy) int { return cmp.Compare(b.effect, a.effect) })
	return c, nil
}

// attach adds the steps for the new policies, from those that only deny up to those with the effect last.
func (c *policyChange) attach(last effect) {
	r := c.planner
	for len(c.toAttach) > 0 && c.toAttach[0].effect <= last {
		if c.attached >= policyQuota && len(c.toDetach) > 0 {
			c.detachNext()
		}
		arn := c.toAttach[0].id
		c.toAttach = c.toAttach[1:]
		c.attached++
		if denied, unconfirmed := r.unconfirmed.Load(arn); unconfirmed && c.hasDetached {
			c.err = fmt.Errorf("a policy must be detached first, so the new one has to be known to exist: %w", denied.(error))
		}
		r.write(func(ctx context.Context) error {
			_, err := r.Client.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: &r.Name, PolicyArn: &arn})
			return err
		}, "attach policy %s to role %s", arn, r.Name)
	}
}

// detach adds the steps for the old policies, from those that only allow down to those with the effect last.
func (c *policyChange) detach(last effect) {
	for len(c.toDetach) > 0 && c.toDetach[0].effect >= last {
		c.detachNext()
	}
}

func (c *policyChange) detachNext() {
	c.planner.detach(c.toDetach[0].id)
	c.toDetach = c.toDetach[1:]
	c.attached--
	c.hasDetached = true
}

func (r *planner) detach(arn string) {
	r.remove(func(ctx context.Context) error {
		_, err := r.Client.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &r.Name, PolicyArn: &arn})
		return err
	}, "detach policy %s from role %s", arn, r.Name)
}

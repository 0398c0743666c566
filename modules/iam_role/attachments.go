package iamrole

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// policyQuota is how many managed policies a role takes, unless the account has asked for more.
const policyQuota = 10

// policyChange adds the steps that take a role from one set of managed policies to another.
type policyChange struct {
	planner planner
	// toAttach and toDetach are the policies that have no step yet, in the order of their steps.
	toAttach, toDetach []policy
	// attached counts the role's policies after the steps so far.
	attached    int
	hasDetached bool
	unreadable  map[string]error
	// err is set if the role would lose a policy for one that may not exist.
	err error
}

// newPolicyChange reads the documents unless there is only one step, and nothing to order it around.
func (p planner) newPolicyChange(ctx context.Context, have, want *state, aroundOtherSteps bool) (*policyChange, error) {
	add, remove := sets.Diff(have.policies, want.policies)
	changing := managedPolicies(slices.Concat(add, remove))
	if len(changing) > 1 || aroundOtherSteps {
		var err error
		changing, err = readEffects(ctx, p.role, changing)
		if err != nil {
			return nil, err
		}
	}
	c := &policyChange{planner: p, attached: len(have.policies), unreadable: want.unreadable}
	for _, policy := range changing {
		if slices.Contains(add, policy.id) {
			c.toAttach = append(c.toAttach, policy)
		} else {
			c.toDetach = append(c.toDetach, policy)
		}
	}
	sorting.SortStableFunc(c.toDetach, func(a, b policy) int { return cmp.Compare(b.effect, a.effect) })
	return c, nil
}

// attachUpTo adds the steps for the new policies, from those that only deny up to those with the effect last.
func (c *policyChange) attachUpTo(last effect) {
	for len(c.toAttach) > 0 && c.toAttach[0].effect <= last {
		if c.attached >= policyQuota && len(c.toDetach) > 0 {
			c.detachNext()
		}
		c.attachNext()
	}
}

// detachDownTo adds the steps for the old policies, from those that only allow down to those with the effect last.
func (c *policyChange) detachDownTo(last effect) {
	for len(c.toDetach) > 0 && c.toDetach[0].effect >= last {
		c.detachNext()
	}
}

func (c *policyChange) attachNext() {
	arn := c.toAttach[0].id
	if denied := c.unreadable[arn]; denied != nil && c.hasDetached {
		c.err = fmt.Errorf("a policy must be detached first, so the new one has to be known to exist: %w", denied)
	}
	c.planner.attach(arn)
	c.toAttach = c.toAttach[1:]
	c.attached++
}

func (c *policyChange) detachNext() {
	c.planner.detach(c.toDetach[0].id)
	c.toDetach = c.toDetach[1:]
	c.attached--
	c.hasDetached = true
}

func (p planner) attach(arn string) {
	iamx.AddWrite(p.steps, func(ctx context.Context) error {
		_, err := p.role.Client.AttachRolePolicy(ctx, &iam.AttachRolePolicyInput{RoleName: &p.role.Name, PolicyArn: &arn})
		return err
	}, "attach policy %s to role %s", arn, p.role.Name)
}

func (p planner) detach(arn string) {
	iamx.AddRemoval(p.steps, func(ctx context.Context) error {
		_, err := p.role.Client.DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: &p.role.Name, PolicyArn: &arn})
		return err
	}, "detach policy %s from role %s", arn, p.role.Name)
}

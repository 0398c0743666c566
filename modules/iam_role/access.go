package iamrole

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// updateAccess orders the changes to the boundary, the trust policy and the managed policies.
// After each step, and so after a failure too, nobody can do anything with the
// role that they could not do before the task or cannot do after it:
//
//  1. What only restricts: a first boundary, a narrower trust policy, policies that only deny.
//  2. What grants. New policies are attached before old ones are detached, so that running
//     instances keep their permissions. But if the boundary or the trust policy is exchanged
//     for another, the old policies go before that and the new ones come after.
//  3. What lifts a restriction: the reverse of 1.
func (p planner) updateAccess(ctx context.Context, have, want *state) error {
	boundaryAdded := have.boundary == "" && want.boundary != ""
	boundaryRemoved := have.boundary != "" && want.boundary == ""
	boundaryExchanged := have.boundary != want.boundary && !boundaryAdded && !boundaryRemoved

	trustChanged := !want.trust.Equal(have.trust)
	trustNarrowed := trustChanged && want.trust.Within(have.trust)
	trustWidened := trustChanged && !trustNarrowed && have.trust.Within(want.trust)
	trustExchanged := trustChanged && !trustNarrowed && !trustWidened

	policies, err := p.newPolicyChange(ctx, have, want, boundaryExchanged || trustExchanged)
	if err != nil {
		return err
	}

	if boundaryAdded {
		p.setBoundary(want.boundary)
	}
	if trustNarrowed {
		p.setTrust(want.trust)
	}
	if want.sessionDuration < have.sessionDuration {
		p.updateSettings(have, want)
	}
	policies.attachUpTo(onlyDenies)

	if boundaryExchanged || trustExchanged {
		policies.detachDownTo(mayDeny)
	}
	if boundaryExchanged {
		// Policies must not be detached to make way for a boundary that does not exist.
		if policies.hasDetached {
			if _, err := readPolicyARN(ctx, p.role.Client, want.boundary); err != nil {
				return err
			}
		}
		if trustExchanged { // neither side's principals may meet the other side's boundary
			common, err := iamx.CommonTrust(have.trust, want.trust)
			if err != nil {
				return err
			}
			p.writeTrust(common, "narrow the trust policy of role %s while its boundary changes")
		}
		p.setBoundary(want.boundary)
	}
	if trustExchanged {
		p.setTrust(want.trust)
	}
	p.updateTags(have.tags, want.tags)
	policies.attachUpTo(onlyAllows)
	policies.detachDownTo(onlyDenies)

	if want.sessionDuration >= have.sessionDuration {
		p.updateSettings(have, want)
	}
	if trustWidened {
		p.setTrust(want.trust)
	}
	if boundaryRemoved {
		p.removeBoundary()
	}
	return policies.err
}

func (p planner) setBoundary(arn string) {
	iamx.AddWrite(p.steps, func(ctx context.Context) error {
		input := &iam.PutRolePermissionsBoundaryInput{RoleName: &p.role.Name, PermissionsBoundary: &arn}
		_, err := p.role.Client.PutRolePermissionsBoundary(ctx, input)
		return err
	}, "set the boundary of role %s to %s", p.role.Name, arn)
}

func (p planner) removeBoundary() {
	iamx.AddRemoval(p.steps, func(ctx context.Context) error {
		_, err := p.role.Client.DeleteRolePermissionsBoundary(ctx, &iam.DeleteRolePermissionsBoundaryInput{RoleName: &p.role.Name})
		return err
	}, "remove the boundary of role %s", p.role.Name)
}

func (p planner) setTrust(trust iamx.Document) {
	p.writeTrust(trust, "update the trust policy of role %s")
}

func (p planner) writeTrust(trust iamx.Document, step string) {
	iamx.AddWrite(p.steps, func(ctx context.Context) error {
		return whilePrincipalUnknown(ctx, func(ctx context.Context) error {
			input := &iam.UpdateAssumeRolePolicyInput{RoleName: &p.role.Name, PolicyDocument: trust.Text()}
			_, err := p.role.Client.UpdateAssumeRolePolicy(ctx, input)
			return err
		})
	}, step, p.role.Name)
}

// whilePrincipalUnknown repeats a write while IAM does not yet know a new principal that the trust policy names.
func whilePrincipalUnknown(ctx context.Context, write func(context.Context) error) error {
	unknown := func(err error) bool {
		return awsx.IsCode(err, "MalformedPolicyDocument") && strings.Contains(awsx.Message(err), "Invalid principal")
	}
	return wait.While(ctx, awsx.ReadLag, unknown, write)
}

func (p planner) updateSettings(have, want *state) {
	if want.description == have.description && want.sessionDuration == have.sessionDuration {
		return
	}
	iamx.AddWrite(p.steps, func(ctx context.Context) error {
		// Both are sent, since the API resets an omitted duration to one hour.
		_, err := p.role.Client.UpdateRole(ctx, &iam.UpdateRoleInput{
			RoleName:           &p.role.Name,
			Description:        &want.description,
			MaxSessionDuration: &want.sessionDuration,
		})
		return err
	}, "update role %s", p.role.Name)
}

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
func (r *planner) updateAccess(ctx context.Context, have, want *state) error {
	boundaryAdded := have.Boundary == "" && want.Boundary != ""
	boundaryRemoved := have.Boundary != "" && want.Boundary == ""
	boundaryExchanged := have.Boundary != want.Boundary && !boundaryAdded && !boundaryRemoved

	trustChanged := !want.trust.Equal(have.trust)
	trustNarrowed := trustChanged && want.trust.Within(have.trust)
	trustWidened := trustChanged && !trustNarrowed && have.trust.Within(want.trust)
	trustExchanged := trustChanged && !trustNarrowed && !trustWidened

	policies, err := r.newPolicyChange(ctx, have.Policies, want.Policies, boundaryExchanged || trustExchanged)
	if err != nil {
		return err
	}

	if boundaryAdded {
		r.setBoundary(want.Boundary)
	}
	if trustNarrowed {
		r.setTrust(want.trust)
	}
	if want.SessionDuration < have.SessionDuration {
		r.updateSettings(have, want)
	}
	policies.attach(onlyDenies)

	if boundaryExchanged || trustExchanged {
		policies.detach(mayDeny)
	}
	if boundaryExchanged {
		if err := r.checkBoundary(ctx, want.Boundary, policies); err != nil {
			return err
		}
		if trustExchanged { // neither side's principals may meet the other side's boundary
			common, err := iamx.CommonTrust(have.trust, want.trust)
			if err != nil {
				return err
			}
			r.writeTrust(common, "narrow the trust policy of role %s while its boundary changes")
		}
		r.setBoundary(want.Boundary)
	}
	if trustExchanged {
		r.setTrust(want.trust)
	}
	r.updateTags(have.Tags, want.Tags)
	policies.attach(onlyAllows)
	policies.detach(onlyDenies)

	if want.SessionDuration >= have.SessionDuration {
		r.updateSettings(have, want)
	}
	if trustWidened {
		r.setTrust(want.trust)
	}
	if boundaryRemoved {
		r.removeBoundary()
	}
	return policies.err
}

// checkBoundary makes sure that a boundary exists if policies are detached to make way for it.
func (r *planner) checkBoundary(ctx context.Context, arn string, policies *policyChange) error {
	if !policies.hasDetached {
		return nil
	}
	_, err := r.readPolicy(ctx, arn)
	return err
}

func (r *planner) setBoundary(arn string) {
	r.write(func(ctx context.Context) error {
		_, err := r.Client.PutRolePermissionsBoundary(ctx, &iam.PutRolePermissionsBoundaryInput{RoleName: &r.Name, PermissionsBoundary: &arn})
		return err
	}, "set the boundary of role %s to %s", r.Name, arn)
}

func (r *planner) removeBoundary() {
	r.remove(func(ctx context.Context) error {
		_, err := r.Client.DeleteRolePermissionsBoundary(ctx, &iam.DeleteRolePermissionsBoundaryInput{RoleName: &r.Name})
		return err
	}, "remove the boundary of role %s", r.Name)
}

func (r *planner) setTrust(trust iamx.Document) {
	r.writeTrust(trust, "update the trust policy of role %s")
}

func (r *planner) writeTrust(trust iamx.Document, step string) {
	r.write(func(ctx context.Context) error {
		return whilePrincipalUnknown(ctx, func(ctx context.Context) error {
			_, err := r.Client.UpdateAssumeRolePolicy(ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: &r.Name, PolicyDocument: trust.Text()})
			return err
		})
	}, step, r.Name)
}

// whilePrincipalUnknown repeats a write while IAM does not yet know a new principal that the trust policy names.
func whilePrincipalUnknown(ctx context.Context, write func(context.Context) error) error {
	return wait.While(ctx, awsx.ReadLag, func(err error) bool {
		return awsx.IsCode(err, "MalformedPolicyDocument") && strings.Contains(awsx.Message(err), "Invalid principal")
	}, write)
}

func (r *planner) updateSettings(have, want *state) {
	if want.Description == have.Description && want.SessionDuration == have.SessionDuration {
		return
	}
	r.write(func(ctx context.Context) error {
		// Both are sent, since the API resets an omitted duration to one hour.
		_, err := r.Client.UpdateRole(ctx, &iam.UpdateRoleInput{RoleName: &r.Name, Description: &want.Description, MaxSessionDuration: &want.SessionDuration})
		return err
	}, "update role %s", r.Name)
}

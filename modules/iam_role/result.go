package iamrole

import (
	"context"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

type result struct {
	roleView
	IAMRole roleView `json:"iam_role" returned:"when state is present" doc:"The role, in today's form. Its keys are repeated at the top level, in the form of Ansible 2.x."`
}

type roleView struct {
	iamx.RoleView
	AttachedPolicies []types.AttachedPolicy `json:"attached_policies" doc:"The attached managed policies."`
	Predicted        bool                   `json:"made_in_check_mode,omitempty" returned:"when check mode would create the role" doc:"True, and then its ARN and id are placeholders."`
}

// side is one side of the diff.
type side struct {
	Path            string            `json:"path"`
	Description     string            `json:"description"`
	SessionDuration int32             `json:"max_session_duration"`
	Boundary        string            `json:"boundary"`
	Tags            map[string]string `json:"tags"`
	Policies        []string          `json:"managed_policies"`
	Profiles        []string          `json:"instance_profiles"`
	Trust           json.RawMessage   `json:"assume_role_policy_document"`
	// InlinePolicies shows only for a deletion, which takes them too.
	InlinePolicies *[]string `json:"inline_policies,omitempty"`
}

func (k keeper) View(s *state) any {
	view := side{
		Path:            s.path,
		Description:     s.description,
		SessionDuration: s.sessionDuration,
		Boundary:        s.boundary,
		Tags:            s.tags,
		Policies:        s.policies,
		Profiles:        s.profiles,
		Trust:           s.trust.JSON,
	}
	if k.options.absent() {
		view.InlinePolicies = &s.inlinePolicies
	}
	return view
}

func (keeper) Result(_ context.Context, _, after *state) (*result, error) {
	if after == nil {
		return nil, nil
	}
	role := asRole(after)
	legacy, err := iamx.View(role, true)
	if err != nil {
		return nil, err
	}
	current, err := iamx.View(role, false)
	if err != nil {
		return nil, err
	}
	attached := attachedPolicies(after)
	predicted := iamx.PlannedRoles.IsPlaceholder(role.Arn)
	return &result{
		roleView: roleView{RoleView: legacy, AttachedPolicies: attached, Predicted: predicted},
		IAMRole:  roleView{RoleView: current, AttachedPolicies: attached, Predicted: predicted},
	}, nil
}

func attachedPolicies(s *state) []types.AttachedPolicy {
	var attached []types.AttachedPolicy
	for _, arn := range s.policies {
		attached = append(attached, types.AttachedPolicy{PolicyArn: &arn, PolicyName: new(policyName(arn))})
	}
	return attached
}

// asRole returns the state as GetRole would show it.
func asRole(s *state) *types.Role {
	role := s.stored
	role.Path = &s.path
	role.MaxSessionDuration = &s.sessionDuration
	role.AssumeRolePolicyDocument = s.trust.Text()
	role.Tags = iamx.TagList(s.tags)
	if s.description != aws.ToString(role.Description) {
		role.Description = &s.description
	}
	role.PermissionsBoundary = nil
	if s.boundary != "" {
		role.PermissionsBoundary = &types.AttachedPermissionsBoundary{PermissionsBoundaryArn: &s.boundary, PermissionsBoundaryType: "Policy"}
		// The type is in AWS's own word, once it has given one.
		if stored := s.stored.PermissionsBoundary; stored != nil {
			role.PermissionsBoundary.PermissionsBoundaryType = stored.PermissionsBoundaryType
		}
	}
	return &role
}

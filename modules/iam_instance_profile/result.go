package iaminstanceprofile

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

type result struct {
	Profile *profileView `json:"iam_instance_profile" doc:"The profile. It is null after state=absent, and its ARN and id are placeholders when check mode would create it."`
	Diff    *diff        `json:"diff,omitempty" returned:"when changed, in diff mode or not" doc:"The name, path, role and tags before and after."`
}

type profileView struct {
	types.InstanceProfile
	Roles []iamx.RoleView   `json:"roles" doc:"The role in the profile, or none."`
	Tags  map[string]string `json:"tags" doc:"The profile's tags."`
}

type diff struct {
	Before any `json:"before" doc:"The profile before, or an empty dictionary."`
	After  any `json:"after" doc:"The profile after, or an empty dictionary."`
}

// side is one side of the diff.
type side struct {
	Name  *string           `json:"instance_profile_name"`
	Path  *string           `json:"path"`
	Roles []types.Role      `json:"roles"`
	Tags  map[string]string `json:"tags"`
}

// View also takes nil, for the result's own diff.
func (keeper) View(s *state) any {
	if s == nil {
		return struct{}{}
	}
	return side{Name: s.stored.InstanceProfileName, Path: s.stored.Path, Roles: rolesNamed(s.role), Tags: s.tags}
}

func rolesNamed(name string) []types.Role {
	if name == "" {
		return nil
	}
	return []types.Role{{RoleName: &name}}
}

func (k keeper) Result(_ context.Context, before, after *state) (*result, error) {
	r := &result{}
	if !resource.SameView(k.View, before, after) {
		r.Diff = &diff{Before: k.View(before), After: k.View(after)}
	}
	if after == nil {
		return r, nil
	}
	roles := after.stored.Roles
	if iamx.RoleIn(&after.stored) != after.role {
		roles = rolesNamed(after.role)
	}
	r.Profile = &profileView{InstanceProfile: after.stored, Tags: after.tags}
	for _, role := range roles {
		view, err := iamx.View(&role, false)
		if err != nil {
			return nil, err
		}
		r.Profile.Roles = append(r.Profile.Roles, view)
	}
	return r, nil
}

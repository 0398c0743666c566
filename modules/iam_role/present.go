package iamrole

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (r *planner) present(ctx context.Context) error {
	have, err := r.find(ctx)
	if err != nil {
		return err
	}
	base := have
	if have == nil {
		base = &state{Path: cmp.Or(r.params.Path, "/"), SessionDuration: defaultSessionDuration}
		base.stored.RoleName = &r.Name
	}
	want, err := r.overlay(ctx, base)
	if err != nil {
		return err
	}
	if have == nil {
		r.create(want)
		created := *want // CreateRole takes all but the policies
		created.Policies = nil
		base = &created
	}
	if err := r.updateAccess(ctx, base, want); err != nil {
		return err
	}
	if r.params.CreateProfile {
		if err := r.joinProfile(ctx, want); err != nil {
			return err
		}
	}
	r.await(func(ctx context.Context) (string, error) {
		now, err := r.find(ctx)
		return want.pending(now), err
	})
	r.Before, r.After = have, want
	// Built from what was written, because a read may still show the old role.
	r.Reread = func(context.Context) (*result, error) { return want.result() }
	r.Result, err = want.result()
	return err
}

// overlay returns the state that the options make of base.
func (r *planner) overlay(ctx context.Context, base *state) (*state, error) {
	p, want := r.params, *base
	trust, err := iamx.Parse(string(p.Trust))
	if err != nil {
		return nil, err
	}
	if base.TrustJSON == nil || !trust.Equal(base.trust) {
		want.trust, want.TrustJSON = trust, trust.JSON
	}
	if p.Path != "" && p.Path != base.Path {
		ansiblemod.Warnf(ctx, "The role %s stays at the path %s: IAM cannot move it to %s.", r.Name, base.Path, p.Path)
	}
	want.Description = *cmp.Or(p.Description, &base.Description)
	want.SessionDuration = *cmp.Or(p.SessionDuration, &base.SessionDuration)
	want.Boundary = *cmp.Or(p.Boundary, &base.Boundary)
	want.Tags = overlayTags(base.Tags, p.Tags, p.PurgeTags)
	if err := resource.CheckTagCount("tags", want.Tags); err != nil {
		return nil, err
	}
	if p.ManagedPolicies != nil {
		if want.Policies, err = r.resolvePolicies(ctx, base.Policies); err != nil {
			return nil, err
		}
	}
	return &want, nil
}

func overlayTags(have, given map[string]string, purge bool) map[string]string {
	want := map[string]string{}
	for key, value := range have {
		// A role's tags ignore case in their names, so team replaces Team.
		replaced := slices.ContainsFunc(slices.Collect(maps.Keys(given)), func(name string) bool { return strings.EqualFold(name, key) })
		if given == nil || resource.IsReservedTag(key) || !purge && !replaced {
			want[key] = value
		}
	}
	maps.Copy(want, given)
	return want
}

// pending says what IAM does not show of s yet. It leaves out the trust policy,
// which IAM may rewrite, and ignores what others have added meanwhile.
func (s *state) pending(now *state) string {
	switch {
	case now == nil:
		return "IAM does not show the role"
	case now.Description != s.Description || now.SessionDuration != s.SessionDuration || now.Boundary != s.Boundary:
		return "IAM shows the old settings"
	case len(changedTags(now.Tags, s.Tags)) > 0:
		return "IAM shows the old tags"
	case len(without(s.Policies, now.Policies)) > 0:
		return "IAM does not show every policy as attached"
	case len(without(s.Profiles, now.Profiles)) > 0:
		return "IAM does not show the role in its instance profile"
	}
	return ""
}

func (r *planner) create(want *state) {
	input := &iam.CreateRoleInput{
		RoleName: &r.Name, Path: &want.Path, AssumeRolePolicyDocument: want.trust.Text(),
		Description: r.params.Description, MaxSessionDuration: r.params.SessionDuration, Tags: tagList(want.Tags),
	}
	if want.Boundary != "" {
		input.PermissionsBoundary = &want.Boundary
	}
	r.Add(func(ctx context.Context) error {
		var out *iam.CreateRoleOutput
		err := whilePrincipalUnknown(ctx, func(ctx context.Context) (err error) {
			out, err = r.Client.CreateRole(ctx, input)
			return awsx.PlanAgainOn(err, iamx.Exists)
		})
		if err != nil {
			return err
		}
		if out == nil || out.Role == nil { // the reply was lost
			out = &iam.CreateRoleOutput{}
			if err := wait.While(ctx, awsx.ReadLag, iamx.IsNotFound, iamx.Into(&out.Role, r.Get)); err != nil {
				return err
			}
		}
		want.stored = *out.Role
		return nil
	}, "create role %s", r.Name)
}

func (r *planner) updateTags(have, want map[string]string) {
	// Removal comes first: it makes room, and would take a new spelling of the same name with it.
	if removed := without(slices.Sorted(maps.Keys(have)), slices.Collect(maps.Keys(want))); len(removed) > 0 {
		r.write(func(ctx context.Context) error {
			_, err := r.Client.UntagRole(ctx, &iam.UntagRoleInput{RoleName: &r.Name, TagKeys: removed})
			return err
		}, "remove the tags %s from role %s", strings.Join(removed, ", "), r.Name)
	}
	if changed := changedTags(have, want); len(changed) > 0 {
		r.write(func(ctx context.Context) error {
			_, err := r.Client.TagRole(ctx, &iam.TagRoleInput{RoleName: &r.Name, Tags: tagList(changed)})
			return err
		}, "tag role %s", r.Name)
	}
}

func changedTags(have, want map[string]string) map[string]string {
	changed := maps.Clone(want)
	maps.DeleteFunc(changed, func(key, value string) bool {
		old, exists := have[key]
		return exists && old == value
	})
	return changed
}

func without(items, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}

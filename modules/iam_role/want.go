package iamrole

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Want returns the state that the options make of have.
func (k keeper) Want(ctx context.Context, have *state) (*state, error) {
	p := k.options
	if p.absent() {
		return nil, nil
	}
	want := state{
		path:            cmp.Or(p.Path, "/"),
		sessionDuration: defaultSessionDuration,
		stored:          types.Role{RoleName: &p.Name},
	}
	if have != nil {
		want = *have
	}
	trust, err := iamx.Parse(string(p.Trust))
	if err != nil {
		return nil, err
	}
	// The stored spelling stays if it means the same, so that the diff shows no change.
	if have == nil || !trust.Equal(have.trust) {
		want.trust = trust
	}
	if p.Path != "" && p.Path != want.path {
		ansiblemod.Warnf(ctx, "The role %s stays at the path %s: IAM cannot move it to %s.", p.Name, want.path, p.Path)
	}
	if p.Description != nil {
		want.description = *p.Description
	}
	if p.SessionDuration != nil {
		want.sessionDuration = *p.SessionDuration
	}
	if p.Boundary != nil {
		want.boundary = *p.Boundary
	}
	want.tags = resource.WantTagsIgnoringCase(want.tags, p.Tags, p.PurgeTags)
	if err := resource.CheckTagCount("tags", want.tags); err != nil {
		return nil, err
	}
	// Each of the two sets its own fields of want.
	err = awsx.RunAll(ctx,
		func(ctx context.Context) error { return k.setWantedPolicies(ctx, &want) },
		func(ctx context.Context) error { return k.addWantedProfile(ctx, &want) },
	)
	if err != nil {
		return nil, err
	}
	return &want, nil
}

func (k keeper) setWantedPolicies(ctx context.Context, want *state) error {
	if k.options.ManagedPolicies == nil {
		return nil
	}
	given, err := resolvePolicies(ctx, k.role.Client, k.options.ManagedPolicies, want.policies)
	if err != nil {
		return err
	}
	var arns []string
	if !k.options.PurgePolicies {
		arns = slices.Clone(want.policies)
	}
	want.unreadable = map[string]error{}
	for _, policy := range given {
		arns = append(arns, policy.arn)
		if policy.denied != nil {
			want.unreadable[policy.arn] = policy.denied
		}
	}
	want.policies = sets.Sorted(arns)
	return nil
}

// addWantedProfile adds the profile of the role's name, if the task asks for it.
// Deleting a role leaves that profile behind, empty, so it may exist before the role does.
func (k keeper) addWantedProfile(ctx context.Context, want *state) error {
	if !k.options.CreateProfile || slices.ContainsFunc(want.profiles, k.role.IsNamed) {
		return nil
	}
	profile, err := namesake(k.role).Find(ctx)
	// Policies written for the Python module do not allow the read. Creating the profile then tells as much.
	if err != nil && !awsx.IsDenied(err) {
		return err
	}
	name := k.role.Name
	if profile != nil {
		if other := otherRole(profile, k.role); other != "" {
			return fmt.Errorf("instance profile %s holds another role, %s, which instances launched with it would get; "+
				"take that role out, or set create_instance_profile=false", name, other)
		}
		name = aws.ToString(profile.InstanceProfileName)
	}
	want.profileToJoin = profile
	want.profiles = sets.Sorted(want.profiles, []string{name})
	return nil
}

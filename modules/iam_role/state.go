package iamrole

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// defaultSessionDuration is what AWS gives a role that states none.
const defaultSessionDuration = 3600

// state is a role as it is or should be.
type state struct {
	path            string
	description     string
	sessionDuration int32
	boundary        string
	tags            map[string]string
	trust           iamx.Document
	policies        []string // ARNs of the managed policies, sorted
	profiles        []string // names of the instance profiles, sorted

	// stored holds what only AWS can assign, such as the ARN.
	stored types.Role

	// Only a deletion needs these two.
	inlinePolicies []string
	profileIDs     map[string]string // by name

	// Only a wanted state has these two.
	// profileToJoin is the profile of the role's name, if it exists and profiles has just gained it.
	profileToJoin *types.InstanceProfile
	// unreadable holds, by ARN, the denial for each policy that the caller may not read, and that so may not exist.
	unreadable map[string]error
}

// Find returns nil when there is no such role.
func (k keeper) Find(ctx context.Context) (*state, error) {
	var (
		role     *types.Role
		inline   []string
		attached []types.AttachedPolicy
		profiles []types.InstanceProfile
		lookUps  []func(context.Context) error
	)
	if k.options.absent() {
		lookUps = append(lookUps, awsx.Into(&inline, k.role.InlinePolicies))
	}
	lookUps = append(lookUps, awsx.Into(&attached, k.role.AttachedPolicies))
	if k.options.CreateProfile || k.options.absent() {
		lookUps = append(lookUps, awsx.Into(&profiles, k.role.Profiles))
	}
	readLists := func(ctx context.Context) error { return awsx.RunAll(ctx, lookUps...) }

	var listErr error
	exists := func() bool { return role != nil }
	err := awsx.Speculate(ctx, awsx.Into(&role, k.role.Find), exists, awsx.KeepError(&listErr, readLists))
	if err != nil || role == nil {
		return nil, err
	}
	// A role that one call shows and another does not is new, or was just deleted.
	if iamx.IsNotFound(listErr) {
		listErr = wait.While(ctx, iamx.NameLag, iamx.IsNotFound, readLists)
	}
	if listErr != nil {
		return nil, awsx.Ignore(listErr, iamx.NotFound)
	}
	return newState(role, attached, inline, profiles)
}

func newState(role *types.Role, attached []types.AttachedPolicy, inline []string, profiles []types.InstanceProfile) (*state, error) {
	trust, err := iamx.Trust(role)
	if err != nil {
		return nil, err
	}
	s := &state{
		path:            aws.ToString(role.Path),
		description:     aws.ToString(role.Description),
		sessionDuration: cmp.Or(aws.ToInt32(role.MaxSessionDuration), defaultSessionDuration),
		tags:            iamx.Tags(role.Tags),
		trust:           trust,
		stored:          *role,
		inlinePolicies:  inline,
		profileIDs:      map[string]string{},
	}
	if role.PermissionsBoundary != nil {
		s.boundary = aws.ToString(role.PermissionsBoundary.PermissionsBoundaryArn)
	}
	for _, policy := range attached {
		s.policies = append(s.policies, aws.ToString(policy.PolicyArn))
	}
	for _, profile := range profiles {
		name := aws.ToString(profile.InstanceProfileName)
		s.profiles = append(s.profiles, name)
		s.profileIDs[name] = aws.ToString(profile.InstanceProfileId)
	}
	slices.Sort(s.policies)
	slices.Sort(s.profiles)
	return s, nil
}

// Pending leaves out the trust policy, which IAM may rewrite, and ignores what
// others have added meanwhile. A deletion has its own wait, and does not come here.
func (keeper) Pending(_, want, now *state) string {
	if now == nil {
		return "IAM does not show the role"
	}
	unseenTags, _ := resource.DiffTags(now.tags, want.tags)
	switch {
	case now.description != want.description || now.sessionDuration != want.sessionDuration || now.boundary != want.boundary:
		return "IAM shows the old settings"
	case len(unseenTags) > 0:
		return "IAM shows the old tags"
	case len(sets.Without(want.policies, now.policies)) > 0:
		return "IAM does not show every policy as attached"
	case len(sets.Without(want.profiles, now.profiles)) > 0:
		return "IAM does not show the role in its instance profile"
	}
	return ""
}

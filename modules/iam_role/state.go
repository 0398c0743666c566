package iamrole

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planner builds the plan for one role.
type planner struct {
	iamx.Role
	ansiblemod.Plan[result]
	params params
	// unconfirmed holds, by ARN, the denial for each wanted policy that could not be read.
	unconfirmed sync.Map
}

// state is a role as it is or should be. Its exported fields are one side of the diff.
type state struct {
	Path            string            `json:"path"`
	Description     string            `json:"description"`
	SessionDuration int32             `json:"max_session_duration"`
	Boundary        string            `json:"boundary"`
	Tags            map[string]string `json:"tags"`
	Policies        []string          `json:"managed_policies"`  // ARNs, sorted
	Profiles        []string          `json:"instance_profiles"` // names, sorted
	TrustJSON       json.RawMessage   `json:"assume_role_policy_document"`

	trust      iamx.Document
	profileIDs map[string]string // by name
	stored     types.Role        // holds what only AWS can assign
}

// defaultSessionDuration is what AWS gives a role that states none.
const defaultSessionDuration = 3600

// find returns nil when there is no such role.
func (r *planner) find(ctx context.Context, more ...func(context.Context) error) (*state, error) {
	role, err := r.Get(ctx)
	if err != nil {
		return nil, awsx.Ignore(err, iamx.NotFound)
	}
	var (
		attached []types.AttachedPolicy
		profiles []types.InstanceProfile
	)
	more = append(more, iamx.Into(&attached, r.AttachedPolicies))
	if r.params.CreateProfile || r.params.State == "absent" {
		more = append(more, iamx.Into(&profiles, r.Profiles))
	}
	// A role that one call has shown and the next does not is new, or was just deleted.
	if err := wait.While(ctx, iamx.NameLag, iamx.IsNotFound, func(ctx context.Context) error { return awsx.Together(ctx, more...) }); err != nil {
		return nil, awsx.Ignore(err, iamx.NotFound)
	}
	trust, err := iamx.Trust(role)
	if err != nil {
		return nil, err
	}
	s := &state{
		Path: aws.ToString(role.Path), Description: aws.ToString(role.Description), SessionDuration: defaultSessionDuration,
		Tags: iamx.Tags(role.Tags), TrustJSON: trust.JSON, trust: trust, stored: *role, profileIDs: map[string]string{},
	}
	if role.MaxSessionDuration != nil {
		s.SessionDuration = *role.MaxSessionDuration
	}
	if role.PermissionsBoundary != nil {
		s.Boundary = aws.ToString(role.PermissionsBoundary.PermissionsBoundaryArn)
	}
	for _, policy := range attached {
		s.Policies = append(s.Policies, aws.ToString(policy.PolicyArn))
	}
	for _, profile := range profiles {
		s.Profiles = append(s.Profiles, aws.ToString(profile.InstanceProfileName))
		s.profileIDs[aws.ToString(profile.InstanceProfileName)] = aws.ToString(profile.InstanceProfileId)
	}
	slices.Sort(s.Policies)
	slices.Sort(s.Profiles)
	return s, nil
}

// write adds a step, and repeats it while IAM does not yet see what an earlier one created.
func (r *planner) write(do func(context.Context) error, format string, args ...any) {
	r.Add(func(ctx context.Context) error { return wait.While(ctx, awsx.ReadLag, iamx.IsNotFound, do) }, format, args...)
}

// remove adds a step whose aim is met when its object is already gone.
func (r *planner) remove(do func(context.Context) error, format string, args ...any) {
	// DeleteConflict is IAM not yet seeing what an earlier step took away.
	conflict := func(err error) bool { return awsx.IsCode(err, "DeleteConflict") }
	r.Add(func(ctx context.Context) error {
		return awsx.Ignore(wait.While(ctx, awsx.ReadLag, conflict, do), iamx.NotFound)
	}, format, args...)
}

// await adds the step that waits for the changes to show, if there are any and the task asks for it.
func (r *planner) await(probe func(context.Context) (pending string, err error)) {
	if r.params.Wait && len(r.Steps) > 0 {
		r.Await(func(ctx context.Context) error {
			return awsx.Until(ctx, time.Duration(r.params.WaitTimeout)*time.Second, probe)
		}, "wait for role %s", r.Name)
	}
}

func (s *state) result() (*result, error) {
	role := s.stored
	role.Path, role.MaxSessionDuration, role.AssumeRolePolicyDocument = &s.Path, &s.SessionDuration, s.trust.Text()
	if s.Description != aws.ToString(role.Description) {
		role.Description = &s.Description
	}
	if role.PermissionsBoundary = nil; s.Boundary != "" {
		// The type is in AWS's own word, once it has given one.
		role.PermissionsBoundary = new(*cmp.Or(s.stored.PermissionsBoundary, &types.AttachedPermissionsBoundary{PermissionsBoundaryType: "Policy"}))
		role.PermissionsBoundary.PermissionsBoundaryArn = &s.Boundary
	}
	role.Tags = tagList(s.Tags)
	var attached []types.AttachedPolicy
	for _, arn := range s.Policies {
		attached = append(attached, types.AttachedPolicy{PolicyArn: &arn, PolicyName: new(policyName(arn))})
	}
	legacy, err := iamx.View(&role, true)
	if err != nil {
		return nil, err
	}
	current, err := iamx.View(&role, false)
	return &result{roleView{legacy, attached, role.Arn == nil}, roleView{current, attached, role.Arn == nil}}, err
}

func tagList(tags map[string]string) (list []types.Tag) {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{Key: &key, Value: new(tags[key])})
	}
	return list
}

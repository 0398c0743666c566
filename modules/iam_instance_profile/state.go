package iaminstanceprofile

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// state is a profile as it is or should be.
type state struct {
	// role is empty if the profile holds none.
	role string
	tags map[string]string
	// stored is the profile as last read. One that is still to be made has only a name and a path.
	stored types.InstanceProfile
}

func (k keeper) Find(ctx context.Context) (*state, error) {
	stored, err := k.profile.Find(ctx)
	if stored == nil {
		return nil, err
	}
	return &state{role: iamx.RoleIn(stored), tags: iamx.Tags(stored.Tags), stored: *stored}, nil
}

func (k keeper) Want(ctx context.Context, have *state) (*state, error) {
	p := k.options
	if p.absent() {
		return nil, nil
	}
	want := state{stored: types.InstanceProfile{InstanceProfileName: &p.Name, Path: new(cmp.Or(p.Path, "/"))}}
	if have != nil {
		want = *have
	}
	if path := aws.ToString(want.stored.Path); p.Path != "" && p.Path != path {
		ansiblemod.Warnf(ctx, "The instance profile %s stays at the path %s: IAM cannot move it to %s.", p.Name, path, p.Path)
	}
	if role := strings.TrimSpace(aws.ToString(p.Role)); p.Role != nil && !strings.EqualFold(role, want.role) {
		want.role = role
	}
	want.tags = resource.WantTags(want.tags, p.Tags, p.PurgeTags)
	return &want, resource.CheckTagCount("tags", want.tags)
}

func (keeper) Pending(_, want, now *state) string {
	switch {
	case want == nil && now != nil:
		return "IAM still shows the profile"
	case want == nil:
		return ""
	case now == nil:
		return "IAM does not show the profile"
	case !strings.EqualFold(now.role, want.role) || !maps.Equal(now.tags, want.tags):
		return "IAM shows the old role or tags"
	}
	return ""
}

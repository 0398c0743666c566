package ec2ami

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// image is one task's view of one image.
type image struct {
	options params
	client  *ec2.Client
	// id is empty until a new image has been created.
	id string
	// deregistered says that the steps have done so, and deletedSnapshots what went with the image.
	deregistered     bool
	deletedSnapshots []string
}

// state holds what a task can set. Its exported fields make the diff.
type state struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Tags        map[string]string `json:"tags"`
	Grantees    []string          `json:"launch_permissions"`

	// stored is the image as AWS listed it.
	stored types.Image
}

var errGone = errors.New("the image does not exist")

func (r *image) Find(ctx context.Context) (*state, error) {
	if r.id == "" {
		return nil, nil
	}
	var found state
	lookUps := []func(context.Context) error{func(ctx context.Context) error {
		stored, err := ec2x.Image(ctx, r.client, r.id)
		if stored == nil {
			return cmp.Or(err, errGone) // an error ends the other look-up
		}
		found.stored = *stored
		return nil
	}}
	knownPrivate := r.options.creates() && r.options.Sharing == nil
	if r.options.State != absent && !knownPrivate {
		lookUps = append(lookUps, func(ctx context.Context) (err error) {
			found.Grantees, err = r.readGrantees(ctx)
			return err
		})
	}
	err := awsx.Together(ctx, lookUps...)
	if errors.Is(err, errGone) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	found.Name = aws.ToString(found.stored.Name)
	found.Description = aws.ToString(found.stored.Description)
	found.Tags = ec2x.Tags(found.stored.Tags)
	return &found, nil
}

func (r *image) Want(ctx context.Context, have *state) (*state, error) {
	p := r.options
	if p.State == absent {
		return nil, nil
	}
	if have == nil && !p.creates() {
		return nil, fmt.Errorf("the image %s does not exist in this region", p.ImageID)
	}
	want := state{Name: p.Name, stored: types.Image{State: types.ImageStatePending}}
	if have != nil {
		want = *have
	}
	want.Description = cmp.Or(p.Description, want.Description)
	want.Tags = resource.WantTags(want.Tags, p.Tags, p.PurgeTags && len(p.Tags) > 0)
	if p.Sharing != nil {
		grantees, err := p.Sharing.grantees(ctx, want.Grantees)
		if err != nil {
			return nil, err
		}
		want.Grantees = grantees
	}
	return &want, resource.CheckTagCount("tags", want.Tags)
}

func (r *image) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	switch {
	case have == nil && want == nil:
		return nil
	case want == nil:
		r.planRemoval(steps, have)
		return nil
	case have == nil:
		if err := r.planCreation(ctx, steps); err != nil {
			return err
		}
		created := *want
		created.Grantees = nil
		have = &created
	}
	r.planChanges(steps, have, want)
	return nil
}

func (r *image) planChanges(steps *resource.Steps, have, want *state) {
	subject := "image " + cmp.Or(r.id, want.Name)
	ec2x.PlanTags(steps, r.client, subject, have.Tags, want.Tags, r.id)

	grant, revoke := sets.Diff(have.Grantees, want.Grantees)
	shares := len(grant)+len(revoke) > 0
	describes := have.Description != want.Description
	modifiesPending := (shares || describes) && have.stored.State == types.ImageStatePending
	if modifiesPending || r.options.Wait && have.stored.State != types.ImageStateAvailable {
		steps.Await(func(ctx context.Context) error {
			available, err := ec2x.AwaitImage(ctx, r.client, r.id, r.options.timeout())
			if err == nil {
				want.stored = *available
			}
			return err
		}, "wait until %s is available", subject)
	}
	if describes {
		steps.Add(func(ctx context.Context) error {
			_, err := r.client.ModifyImageAttribute(ctx, &ec2.ModifyImageAttributeInput{ImageId: &r.id, Description: &types.AttributeValue{Value: &want.Description}})
			return err
		}, "set the description of %s", subject)
	}
	if shares {
		steps.Add(func(ctx context.Context) error {
			changes := types.LaunchPermissionModifications{Add: permissions(grant), Remove: permissions(revoke)}
			_, err := r.client.ModifyImageAttribute(ctx, &ec2.ModifyImageAttributeInput{ImageId: &r.id, LaunchPermission: &changes})
			return err
		}, "set who may launch %s", subject)
	}
}

func (r *image) Pending(have, want, now *state) string {
	if want == nil && now == nil {
		return ""
	}
	if want == nil || now == nil {
		return resource.PendingWhole(r.View, have, want, now)
	}
	switch {
	case have != nil && (now.Description != want.Description || !maps.Equal(now.Tags, want.Tags)):
		return "it still has its old description or tags"
	case !slices.Equal(now.Grantees, want.Grantees):
		return "it still has its old launch permissions"
	case r.options.Wait && now.stored.State != types.ImageStateAvailable:
		return "it still shows as " + string(now.stored.State)
	}
	return ""
}

func (*image) View(s *state) any { return *s }

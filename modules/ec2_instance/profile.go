package ec2instance

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// profileName gives the name in an ARN, or the name itself. IAM ignores its case, and it is unique in an account.
func profileName(nameOrARN string) string {
	if nameOrARN == "" {
		return ""
	}
	return strings.ToLower(path.Base(nameOrARN))
}

func nameOf(profile *types.IamInstanceProfile) string {
	if profile == nil {
		return ""
	}
	return profileName(aws.ToString(profile.Arn))
}

var profileField = instances.Field[string]{Name: "iam_instance_profile", Read: func(i *types.Instance) string { return nameOf(i.IamInstanceProfile) }}

// checkProfile tells a mistyped name from one that EC2 does not see yet. An ARN needs no permission in IAM.
func (r *planner) checkProfile(ctx context.Context) error {
	profile := instances.Profile(r.params.InstanceProfile)
	if profile == nil || profile.Name == nil || r.checkedProfile {
		return nil
	}
	r.checkedProfile = true
	found, err := iamx.Profile{Client: iam.NewFromConfig(r.cfg), Name: *profile.Name}.Find(ctx)
	if found == nil && err == nil {
		r.fleet.PlanFailure(ctx, fmt.Errorf("instance profile %q does not exist", *profile.Name))
	}
	return err
}

func (r *planner) planProfile(ctx context.Context, i *types.Instance) error {
	want := profileName(r.params.InstanceProfile)
	if want == "" || !instances.Differs(r.fleet, i, profileField, want) {
		return nil
	}
	id := *i.InstanceId
	write := func(ctx context.Context) error { return r.setProfile(ctx, id) }
	written := func(ctx context.Context) (bool, error) {
		association, err := r.association(ctx, id)
		return association != nil && nameOf(association.IamInstanceProfile) == want, err
	}
	r.addSettled(i, "set the instance profile of", func(ctx context.Context) error { return awsx.Once(ctx, write, written) })
	return r.checkProfile(ctx)
}

// association returns what ties an instance to its profile, or nil.
func (r *planner) association(ctx context.Context, id string) (*types.IamInstanceProfileAssociation, error) {
	filters := []types.Filter{ec2x.Filter("instance-id", id)}
	out, err := r.fleet.Client.DescribeIamInstanceProfileAssociations(ctx, &ec2.DescribeIamInstanceProfileAssociationsInput{Filters: filters})
	if err != nil {
		return nil, err
	}
	for _, association := range out.IamInstanceProfileAssociations {
		if association.State == types.IamInstanceProfileAssociationStateAssociated || association.State == types.IamInstanceProfileAssociationStateAssociating {
			return &association, nil
		}
	}
	return nil, nil
}

// setProfile replaces the profile in one call, which EC2 allows only on a running instance.
func (r *planner) setProfile(ctx context.Context, id string) error {
	client, profile := r.fleet.Client, instances.Profile(r.params.InstanceProfile)
	old, err := r.association(ctx, id)
	if err != nil {
		return err
	}
	switch {
	case old == nil:
		return r.associate(ctx, id, profile)
	case instances.State(r.fleet.Latest([]string{id})[0]) != instances.Running:
		return r.exchangeProfile(ctx, old, profile)
	}
	return wait.While(ctx, awsx.ProfileLag, isPassingRefusal, func(ctx context.Context) error {
		input := &ec2.ReplaceIamInstanceProfileAssociationInput{AssociationId: old.AssociationId, IamInstanceProfile: profile}
		_, err := client.ReplaceIamInstanceProfileAssociation(ctx, input)
		return err
	})
}

// exchangeProfile takes a stopped instance's profile away, and puts it back if EC2 refuses the new one.
func (r *planner) exchangeProfile(ctx context.Context, old *types.IamInstanceProfileAssociation, next *types.IamInstanceProfileSpecification) error {
	if _, err := r.fleet.Client.DisassociateIamInstanceProfile(ctx, &ec2.DisassociateIamInstanceProfileInput{AssociationId: old.AssociationId}); err != nil {
		return err
	}
	id, arn := aws.ToString(old.InstanceId), aws.ToString(old.IamInstanceProfile.Arn)
	err := r.associate(ctx, id, next)
	if err == nil || awsx.IsUncertain(err) {
		return err
	}
	if lost := r.associate(context.WithoutCancel(ctx), id, instances.Profile(arn)); lost != nil {
		ansiblemod.Didf(ctx, "remove the instance profile of %s", id)
		return fmt.Errorf("%w. Putting %s back failed too, so the instance may have no profile: %s", err, arn, lost.Error())
	}
	return fmt.Errorf("%w. The profile %s was put back", err, arn)
}

func (r *planner) associate(ctx context.Context, id string, profile *types.IamInstanceProfileSpecification) error {
	return wait.While(ctx, awsx.ProfileLag, isPassingRefusal, func(ctx context.Context) error {
		_, err := r.fleet.Client.AssociateIamInstanceProfile(ctx, &ec2.AssociateIamInstanceProfileInput{InstanceId: &id, IamInstanceProfile: profile})
		return err
	})
}

func isPassingRefusal(err error) bool {
	return instances.IsProfileUnseen(err) || awsx.IsCode(err, "IncorrectState")
}

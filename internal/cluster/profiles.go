package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

// profileUse says that a group, or an instance outside any group, has an instance profile, given by name or ARN.
type profileUse struct{ user, profile string }

// profileUses returns who uses which instance profile in the region, apart from some groups.
func (a *account) profileUses(ctx context.Context, groups []astypes.AutoScalingGroup, except []string) ([]profileUse, error) {
	uses, err := a.groupProfiles(ctx, groups, except)
	if err != nil {
		return nil, err
	}
	alive := ec2x.Filter("instance-state-name", "pending", "running", "stopping", "stopped")
	instances, err := ec2x.Instances(ctx, a.ec2, ec2x.Search{Filters: []types.Filter{alive}})
	for _, instance := range instances {
		group := ec2x.Tags(instance.Tags)["aws:autoscaling:groupName"]
		if instance.IamInstanceProfile != nil && !slices.Contains(except, group) {
			user := cmp.Or(group, aws.ToString(instance.InstanceId))
			uses = append(uses, profileUse{user: user, profile: aws.ToString(instance.IamInstanceProfile.Arn)})
		}
	}
	return uses, err
}

// groupProfiles returns the instance profiles that groups launch with.
func (a *account) groupProfiles(ctx context.Context, groups []astypes.AutoScalingGroup, except []string) ([]profileUse, error) {
	listing, err := launchconfig.List(ctx, a.cfg, nil)
	if err != nil {
		return nil, err
	}
	profileOf := map[string]string{}
	for _, c := range listing.Configurations {
		profileOf[aws.ToString(c.LaunchConfigurationName)] = aws.ToString(c.IamInstanceProfile)
	}
	uses, err := awsx.Map(ctx, groups, func(ctx context.Context, g astypes.AutoScalingGroup) ([]profileUse, error) {
		name := aws.ToString(g.AutoScalingGroupName)
		if slices.Contains(except, name) {
			return nil, nil
		}
		uses := []profileUse{{name, profileOf[aws.ToString(g.LaunchConfigurationName)]}}
		for _, template := range asgx.SourceOf(&g).Templates() {
			profile, err := a.templateProfile(ctx, template)
			if err != nil {
				return nil, fmt.Errorf("find out which IAM role %s uses: %w", name, err)
			}
			uses = append(uses, profileUse{name, profile})
		}
		return uses, nil
	})
	return slices.Concat(uses...), err
}

func (a *account) templateProfile(ctx context.Context, t *asgx.Template) (string, error) {
	version, err := a.templateVersion(ctx, t)
	if version == nil || version.LaunchTemplateData == nil || version.LaunchTemplateData.IamInstanceProfile == nil {
		return "", err
	}
	profile := version.LaunchTemplateData.IamInstanceProfile
	return aws.ToString(cmp.Or(profile.Arn, profile.Name)), nil
}

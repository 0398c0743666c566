package ec2lc

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

// withInstance fills in from instance_id what the options leave out. Auto Scaling
// does that itself for a launch configuration, but EC2 does not for a template.
func withInstance(ctx context.Context, cfg aws.Config, id *string, c astypes.LaunchConfiguration) (astypes.LaunchConfiguration, error) {
	if id == nil {
		return c, nil
	}
	client := ec2.NewFromConfig(cfg)
	out, err := client.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{*id}})
	if err == nil && (len(out.Reservations) == 0 || len(out.Reservations[0].Instances) == 0) {
		err = errors.New("there is no such instance")
	}
	if err != nil {
		return c, fmt.Errorf("describe instance %s: %w", *id, err)
	}
	if c.UserData == nil {
		input := &ec2.DescribeInstanceAttributeInput{InstanceId: id, Attribute: ec2types.InstanceAttributeNameUserData}
		stored, err := client.DescribeInstanceAttribute(ctx, input)
		if err != nil {
			return c, fmt.Errorf("read the user data of instance %s: %w", *id, err)
		}
		if stored.UserData != nil {
			c.UserData = given(aws.ToString(stored.UserData.Value))
			launchconfig.ConcealUserData(ctx, c.UserData)
		}
	}
	return inherit(c, out.Reservations[0].Instances[0]), nil
}

func inherit(c astypes.LaunchConfiguration, i ec2types.Instance) astypes.LaunchConfiguration {
	fill := func(to **string, from *string) { *to = cmp.Or(*to, given(aws.ToString(from))) }
	fill(&c.ImageId, i.ImageId)
	fill(&c.InstanceType, new(string(i.InstanceType)))
	fill(&c.KeyName, i.KeyName)
	fill(&c.KernelId, i.KernelId)
	fill(&c.RamdiskId, i.RamdiskId)
	if i.IamInstanceProfile != nil {
		fill(&c.IamInstanceProfile, i.IamInstanceProfile.Arn)
	}
	if i.Placement != nil && i.Placement.Tenancy == ec2types.TenancyDedicated {
		fill(&c.PlacementTenancy, new(string(i.Placement.Tenancy)))
	}
	if len(c.SecurityGroups) == 0 {
		for _, group := range i.SecurityGroups {
			c.SecurityGroups = append(c.SecurityGroups, aws.ToString(group.GroupId))
		}
	}
	if m := i.MetadataOptions; m != nil && c.MetadataOptions == nil {
		c.MetadataOptions = &astypes.InstanceMetadataOptions{
			HttpTokens:              astypes.InstanceMetadataHttpTokensState(m.HttpTokens),
			HttpEndpoint:            astypes.InstanceMetadataEndpointState(m.HttpEndpoint),
			HttpPutResponseHopLimit: m.HttpPutResponseHopLimit,
		}
	}
	return c
}

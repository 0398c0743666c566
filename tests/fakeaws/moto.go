package main

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
)

// copyNetwork makes the fake's VPCs, subnets, security groups and instances those of moto.
func copyNetwork(from *ec2.Client, to *ec2fake.Service) error {
	ctx := context.Background()
	vpcs, err := from.DescribeVpcs(ctx, nil)
	if err != nil {
		return err
	}
	subnets, err := from.DescribeSubnets(ctx, nil)
	if err != nil {
		return err
	}
	groups, err := from.DescribeSecurityGroups(ctx, nil)
	if err != nil {
		return err
	}
	instances, err := from.DescribeInstances(ctx, nil)
	if err != nil {
		return err
	}
	to.VPCs = vpcs.Vpcs
	to.Subnets = subnets.Subnets
	to.SecurityGroups = groups.SecurityGroups
	to.Instances = nil
	for _, reservation := range instances.Reservations {
		to.Instances = append(to.Instances, reservation.Instances...)
	}
	return nil
}

func sickImagesOf(api *ec2.Client) func(image string) bool {
	names := map[string]string{} // by image id; the fake calls us under its lock
	return func(image string) bool {
		if _, known := names[image]; !known {
			names[image] = ""
			out, err := api.DescribeImages(context.Background(), &ec2.DescribeImagesInput{ImageIds: []string{image}})
			if err == nil && len(out.Images) == 1 {
				names[image] = aws.ToString(out.Images[0].Name)
			}
		}
		return strings.HasSuffix(image, "sick") || strings.HasSuffix(names[image], "sick")
	}
}

func templatesOf(api *ec2.Client) func(id, name *string) *asgfake.Template {
	return func(id, name *string) *asgfake.Template {
		out, err := api.DescribeLaunchTemplateVersions(context.Background(), &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: id, LaunchTemplateName: name})
		if err != nil || len(out.LaunchTemplateVersions) == 0 {
			return nil
		}
		t := &asgfake.Template{Default: 1}
		for _, version := range out.LaunchTemplateVersions {
			t.ID, t.Name = aws.ToString(version.LaunchTemplateId), aws.ToString(version.LaunchTemplateName)
			t.Images = append(t.Images, aws.ToString(version.LaunchTemplateData.ImageId))
			if aws.ToBool(version.DefaultVersion) {
				t.Default = len(t.Images)
			}
		}
		return t
	}
}

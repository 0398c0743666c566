package scalingfake

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// NewAccount returns an account with empty groups of these names, for tests of their rules.
func NewAccount(groups ...string) *awstest.Account {
	a := awstest.New()
	cloud := Of(a).groups
	config := "nodes"
	cloud.Configurations[config] = types.LaunchConfiguration{LaunchConfigurationName: &config, ImageId: new("ami-1"), InstanceType: new("t3.small")}
	cloud.CatchUp()
	for _, name := range groups {
		_, err := cloud.CreateAutoScalingGroup(&as.CreateAutoScalingGroupInput{
			AutoScalingGroupName:    &name,
			LaunchConfigurationName: &config,
			AvailabilityZones:       []string{awstest.Zones[0]},
			MinSize:                 aws.Int32(0),
			MaxSize:                 aws.Int32(0),
		})
		if err != nil {
			panic(err)
		}
	}
	return a
}

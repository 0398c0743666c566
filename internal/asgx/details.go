package asgx

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// InstanceDetails describes a group's instances as DescribeAutoScalingInstances does, sorted by id.
func InstanceDetails(group string, instances []types.Instance) []types.AutoScalingInstanceDetails {
	var details []types.AutoScalingInstanceDetails
	for _, i := range instances {
		details = append(details, types.AutoScalingInstanceDetails{
			AutoScalingGroupName:    &group,
			AvailabilityZone:        i.AvailabilityZone,
			AvailabilityZoneId:      i.AvailabilityZoneId,
			HealthStatus:            i.HealthStatus,
			ImageId:                 i.ImageId,
			InstanceId:              i.InstanceId,
			InstanceType:            i.InstanceType,
			LaunchConfigurationName: i.LaunchConfigurationName,
			LaunchTemplate:          i.LaunchTemplate,
			LifecycleState:          new(string(i.LifecycleState)),
			ProtectedFromScaleIn:    i.ProtectedFromScaleIn,
			WeightedCapacity:        i.WeightedCapacity,
		})
	}
	NormalizeDetails(details)
	return details
}

// NormalizeDetails sorts instances by id, and puts their health in capitals: AWS's calls spell it both ways.
func NormalizeDetails(details []types.AutoScalingInstanceDetails) {
	for n, i := range details {
		details[n].HealthStatus = new(strings.ToUpper(aws.ToString(i.HealthStatus)))
	}
	sorting.SortFunc(details, func(a, b types.AutoScalingInstanceDetails) int {
		return strings.Compare(aws.ToString(a.InstanceId), aws.ToString(b.InstanceId))
	})
}

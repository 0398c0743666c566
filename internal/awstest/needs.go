package awstest

import (
	"reflect"
	"slices"
	"strings"
)

// Needs returns the IAM actions that AWS asks of the caller: the call's own, and those that it checks besides.
//
// The sources are "Amazon EC2 Auto Scaling API permissions", "Control Amazon EC2 launch template usage
// in Auto Scaling groups", "Elastic Load Balancing API permissions", "Elastic Load Balancing service-linked role",
// the managed policy ElasticLoadBalancingFullAccess, and the pages on tagging during creation.
// Where it depends on the account, as on what a launch template holds, this assumes the most.
func (c Call) Needs() []string {
	return slices.Concat([]string{c.Action()}, c.alwaysNeeds(), c.needsForInput())
}

func (c Call) alwaysNeeds() []string {
	const linkedRole = "iam:CreateServiceLinkedRole"
	switch c.Service + ":" + c.Operation {
	case "autoscaling:CreateAutoScalingGroup":
		return []string{linkedRole}
	case "autoscaling:CreateLaunchConfiguration":
		return describe("Images Instances InstanceAttribute KeyPairs SecurityGroups SpotInstanceRequests VpcClassicLink")
	case "elasticloadbalancingv2:CreateLoadBalancer":
		reads := describe("AccountAttributes Addresses AvailabilityZones InternetGateways SecurityGroups Subnets Vpcs")
		return append(reads, "ec2:GetSecurityGroupsForVpc", linkedRole)
	case "elasticloadbalancingv2:CreateTargetGroup":
		return append(describe("InternetGateways Vpcs"), linkedRole)
	case "elasticloadbalancingv2:RegisterTargets":
		return describe("Instances InternetGateways Subnets Vpcs")
	case "elasticloadbalancingv2:SetIpAddressType", "elasticloadbalancingv2:SetSubnets", "elasticloadbalancing:AttachLoadBalancerToSubnets":
		return describe("Subnets")
	case "elasticloadbalancing:ApplySecurityGroupsToLoadBalancer":
		return describe("AccountAttributes SecurityGroups")
	case "elasticloadbalancing:CreateLoadBalancer":
		return append(describe("AccountAttributes InternetGateways SecurityGroups Subnets Vpcs"), "ec2:CreateSecurityGroup", linkedRole)
	case "elasticloadbalancing:DeregisterInstancesFromLoadBalancer", "elasticloadbalancing:DescribeInstanceHealth":
		return describe("ClassicLinkInstances Instances")
	case "elasticloadbalancing:DescribeLoadBalancers":
		return describe("SecurityGroups")
	case "elasticloadbalancing:DisableAvailabilityZonesForLoadBalancer":
		return describe("AccountAttributes InternetGateways Vpcs")
	case "elasticloadbalancing:EnableAvailabilityZonesForLoadBalancer":
		return describe("AccountAttributes InternetGateways Subnets Vpcs")
	case "elasticloadbalancing:RegisterInstancesWithLoadBalancer":
		return describe("AccountAttributes ClassicLinkInstances Instances Vpcs")
	case "iam:AddRoleToInstanceProfile":
		return []string{"iam:PassRole"}
	}
	return nil
}

func (c Call) needsForInput() (actions []string) {
	switch {
	case c.Service == "autoscaling" && c.has("LaunchTemplate", "MixedInstancesPolicy", "DesiredConfiguration"):
		actions = append(actions, "ec2:RunInstances", "ec2:CreateTags", "iam:PassRole")
	case c.Operation == "RunInstances" && c.has("LaunchTemplate"):
		actions = append(actions, "ec2:CreateTags", "iam:PassRole")
	}
	if c.has("IamInstanceProfile", "RoleARN") {
		actions = append(actions, "iam:PassRole")
	}
	if c.has("InstanceMarketOptions") {
		actions = append(actions, "iam:CreateServiceLinkedRole")
	}
	if c.has("TagSpecifications") {
		actions = append(actions, "ec2:CreateTags")
	}
	if strings.HasPrefix(c.Operation, "Create") && c.has("Tags") {
		switch {
		case strings.HasPrefix(c.Service, "elasticloadbalancing"):
			actions = append(actions, "elasticloadbalancing:AddTags")
		case c.Service == "iam":
			actions = append(actions, "iam:Tag"+strings.TrimPrefix(c.Operation, "Create"))
		}
	}
	return actions
}

// has reports whether the call's input sets any of the fields.
func (c Call) has(fields ...string) bool {
	return slices.ContainsFunc(fields, func(name string) bool {
		field := reflect.ValueOf(c.Input).Elem().FieldByName(name)
		return field.IsValid() && !field.IsZero()
	})
}

// describe gives ec2:DescribeSubnets and ec2:DescribeVpcs for "Subnets Vpcs".
func describe(resources string) (actions []string) {
	for resource := range strings.FieldsSeq(resources) {
		actions = append(actions, "ec2:Describe"+resource)
	}
	return actions
}

package ec2cluster

import (
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	autoscalinglifecyclehook "github.com/ansiblego/ansible-go-aws/modules/autoscaling_lifecycle_hook"
	autoscalingpolicy "github.com/ansiblego/ansible-go-aws/modules/autoscaling_policy"
	autoscalingscheduledaction "github.com/ansiblego/ansible-go-aws/modules/autoscaling_scheduled_action"
	cloudwatchmetricalarm "github.com/ansiblego/ansible-go-aws/modules/cloudwatch_metric_alarm"
	ec2asg "github.com/ansiblego/ansible-go-aws/modules/ec2_asg"
	ec2lc "github.com/ansiblego/ansible-go-aws/modules/ec2_lc"
	iampolicy "github.com/ansiblego/ansible-go-aws/modules/iam_policy"
	iamrole "github.com/ansiblego/ansible-go-aws/modules/iam_role"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// ownPermissions are for the calls that it makes itself.
var ownPermissions = []string{
	"autoscaling:AttachTrafficSources",
	"autoscaling:CreateOrUpdateTags",
	"autoscaling:DeleteTags",
	"autoscaling:DescribeAutoScalingGroups",
	"autoscaling:DescribeLaunchConfigurations",
	"autoscaling:DescribeLifecycleHooks",
	"autoscaling:DescribePolicies",
	"autoscaling:DescribeScalingActivities",
	"autoscaling:DescribeScheduledActions",
	"autoscaling:PutLifecycleHook",
	"autoscaling:PutScalingPolicy",
	"autoscaling:PutScheduledUpdateGroupAction",
	"autoscaling:ResumeProcesses",
	"autoscaling:SuspendProcesses",
	"autoscaling:UpdateAutoScalingGroup",
	"cloudwatch:DeleteAlarms",
	"cloudwatch:DescribeAlarms",
	"cloudwatch:PutMetricAlarm",
	"ec2:DescribeImages",
	"ec2:DescribeInstances",
	"ec2:DescribeLaunchTemplateVersions",
	"ec2:DescribeLaunchTemplates",
	"ec2:DescribeSecurityGroups",
	"ec2:DescribeSubnets",
	"ec2:DescribeVpcs",
	"elasticloadbalancing:DescribeInstanceHealth",
	"elasticloadbalancing:DescribeTargetHealth",
	"iam:GetRole",
	"iam:GetRolePolicy",
	"iam:ListAttachedRolePolicies",
	"iam:ListInstanceProfilesForRole",
	"iam:ListRoles",
	"iam:TagRole",
	"iam:UntagRole",
	"vpc-lattice:RegisterTargets", // AWS asks it of whoever attaches a VPC Lattice target group
}

// allPermissions returns its own permissions and the siblings', for any options that it may give them.
func allPermissions() []string {
	anyTask := ansiblemod.Task{Options: `{}`, MoreOptions: true}
	forRole := ansiblemod.Task{Options: `{"iam_type": "role"}`, MoreOptions: true}
	return slices.Concat(
		ownPermissions,
		autoscalinglifecyclehook.Module.Inspect(anyTask).Permissions,
		autoscalingpolicy.Module.Inspect(anyTask).Permissions,
		autoscalingscheduledaction.Module.Inspect(anyTask).Permissions,
		cloudwatchmetricalarm.Module.Inspect(anyTask).Permissions,
		ec2asg.Module.Inspect(anyTask).Permissions,
		ec2lc.Module.Inspect(anyTask).Permissions,
		iampolicy.Module.Inspect(forRole).Permissions,
		iamrole.Module.Inspect(anyTask).Permissions,
	)
}

func readPermissions() []string { return slices.DeleteFunc(allPermissions(), awsx.IsWriteAction) }

func writePermissions() []string { return slices.DeleteFunc(allPermissions(), awsx.IsReadAction) }

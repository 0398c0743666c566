// Package modules is the one list of modules. The executable, the collection's
// routing, the reference pages and the shared tests all derive from it.
package modules

import (
	autoscalinginstance "github.com/ansiblego/ansible-go-aws/modules/autoscaling_instance"
	autoscalinginstanceinfo "github.com/ansiblego/ansible-go-aws/modules/autoscaling_instance_info"
	autoscalinginstancerefreshinfo "github.com/ansiblego/ansible-go-aws/modules/autoscaling_instance_refresh_info"
	autoscalinglaunchconfigfind "github.com/ansiblego/ansible-go-aws/modules/autoscaling_launch_config_find"
	autoscalinglifecyclehook "github.com/ansiblego/ansible-go-aws/modules/autoscaling_lifecycle_hook"
	autoscalingpolicy "github.com/ansiblego/ansible-go-aws/modules/autoscaling_policy"
	autoscalingscheduledaction "github.com/ansiblego/ansible-go-aws/modules/autoscaling_scheduled_action"
	awsazinfo "github.com/ansiblego/ansible-go-aws/modules/aws_az_info"
	cloudwatchmetricalarm "github.com/ansiblego/ansible-go-aws/modules/cloudwatch_metric_alarm"
	ec2 "github.com/ansiblego/ansible-go-aws/modules/ec2"
	ec2ami "github.com/ansiblego/ansible-go-aws/modules/ec2_ami"
	ec2amicopy "github.com/ansiblego/ansible-go-aws/modules/ec2_ami_copy"
	ec2amifacts "github.com/ansiblego/ansible-go-aws/modules/ec2_ami_facts"
	ec2amifind "github.com/ansiblego/ansible-go-aws/modules/ec2_ami_find"
	ec2asg "github.com/ansiblego/ansible-go-aws/modules/ec2_asg"
	ec2asgfacts "github.com/ansiblego/ansible-go-aws/modules/ec2_asg_facts"
	ec2asginstancerefresh "github.com/ansiblego/ansible-go-aws/modules/ec2_asg_instance_refresh"
	ec2cluster "github.com/ansiblego/ansible-go-aws/modules/ec2_cluster"
	ec2groupfacts "github.com/ansiblego/ansible-go-aws/modules/ec2_group_facts"
	ec2instance "github.com/ansiblego/ansible-go-aws/modules/ec2_instance"
	ec2instancefacts "github.com/ansiblego/ansible-go-aws/modules/ec2_instance_facts"
	ec2inventorygroups "github.com/ansiblego/ansible-go-aws/modules/ec2_inventory_groups"
	ec2key "github.com/ansiblego/ansible-go-aws/modules/ec2_key"
	ec2launchtemplate "github.com/ansiblego/ansible-go-aws/modules/ec2_launch_template"
	ec2launchtemplateinfo "github.com/ansiblego/ansible-go-aws/modules/ec2_launch_template_info"
	ec2lc "github.com/ansiblego/ansible-go-aws/modules/ec2_lc"
	ec2lcfacts "github.com/ansiblego/ansible-go-aws/modules/ec2_lc_facts"
	ec2remotefacts "github.com/ansiblego/ansible-go-aws/modules/ec2_remote_facts"
	ec2securitygroup "github.com/ansiblego/ansible-go-aws/modules/ec2_security_group"
	ec2tag "github.com/ansiblego/ansible-go-aws/modules/ec2_tag"
	ec2vpcnetfacts "github.com/ansiblego/ansible-go-aws/modules/ec2_vpc_net_facts"
	ec2vpcsubnetfacts "github.com/ansiblego/ansible-go-aws/modules/ec2_vpc_subnet_facts"
	elbapplicationlb "github.com/ansiblego/ansible-go-aws/modules/elb_application_lb"
	elbapplicationlbinfo "github.com/ansiblego/ansible-go-aws/modules/elb_application_lb_info"
	elbclassiclb "github.com/ansiblego/ansible-go-aws/modules/elb_classic_lb"
	elbclassiclbinfo "github.com/ansiblego/ansible-go-aws/modules/elb_classic_lb_info"
	elbinstance "github.com/ansiblego/ansible-go-aws/modules/elb_instance"
	elbtarget "github.com/ansiblego/ansible-go-aws/modules/elb_target"
	elbtargetgroup "github.com/ansiblego/ansible-go-aws/modules/elb_target_group"
	elbtargetgroupinfo "github.com/ansiblego/ansible-go-aws/modules/elb_target_group_info"
	iaminstanceprofile "github.com/ansiblego/ansible-go-aws/modules/iam_instance_profile"
	iampolicy "github.com/ansiblego/ansible-go-aws/modules/iam_policy"
	iamrole "github.com/ansiblego/ansible-go-aws/modules/iam_role"
	iamrolefacts "github.com/ansiblego/ansible-go-aws/modules/iam_role_facts"
	iamservercertificate "github.com/ansiblego/ansible-go-aws/modules/iam_server_certificate"
	scalegroupsserial "github.com/ansiblego/ansible-go-aws/modules/scale_groups_serial"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// All lists every module, sorted by name.
var All = []ansiblemod.Program{
	autoscalinginstance.Module,
	autoscalinginstanceinfo.Module,
	autoscalinginstancerefreshinfo.Module,
	autoscalinglaunchconfigfind.Module,
	autoscalinglifecyclehook.Module,
	autoscalingpolicy.Module,
	autoscalingscheduledaction.Module,
	awsazinfo.Module,
	cloudwatchmetricalarm.Module,
	ec2.Module,
	ec2ami.Module,
	ec2amicopy.Module,
	ec2amifacts.Module,
	ec2amifind.Module,
	ec2asg.Module,
	ec2asgfacts.Module,
	ec2asginstancerefresh.Module,
	ec2cluster.Module,
	ec2groupfacts.Module,
	ec2instance.Module,
	ec2instancefacts.Module,
	ec2inventorygroups.Module,
	ec2key.Module,
	ec2launchtemplate.Module,
	ec2launchtemplateinfo.Module,
	ec2lc.Module,
	ec2lcfacts.Module,
	ec2remotefacts.Module,
	ec2securitygroup.Module,
	ec2tag.Module,
	ec2vpcnetfacts.Module,
	ec2vpcsubnetfacts.Module,
	elbapplicationlb.Module,
	elbapplicationlbinfo.Module,
	elbclassiclb.Module,
	elbclassiclbinfo.Module,
	elbinstance.Module,
	elbtarget.Module,
	elbtargetgroup.Module,
	elbtargetgroupinfo.Module,
	iaminstanceprofile.Module,
	iampolicy.Module,
	iamrole.Module,
	iamrolefacts.Module,
	iamservercertificate.Module,
	scalegroupsserial.Module,
}

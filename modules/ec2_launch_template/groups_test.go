package ec2launchtemplate

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// addGroup has the group "shop" launch from web. It comes after a page of other groups.
func (a *account) addGroup(place string, version *string) {
	spec := &astypes.LaunchTemplateSpecification{LaunchTemplateId: a.Templates[0].LaunchTemplateId, Version: version}
	group := astypes.AutoScalingGroup{AutoScalingGroupName: new("shop")}
	switch place {
	case "plain":
		group.LaunchTemplate = spec
	case "mixed":
		group.MixedInstancesPolicy = &astypes.MixedInstancesPolicy{LaunchTemplate: &astypes.LaunchTemplate{LaunchTemplateSpecification: spec}}
	case "override":
		overrides := []astypes.LaunchTemplateOverrides{{}, {LaunchTemplateSpecification: spec}}
		group.MixedInstancesPolicy = &astypes.MixedInstancesPolicy{LaunchTemplate: &astypes.LaunchTemplate{Overrides: overrides}}
	}
	other := astypes.AutoScalingGroup{
		AutoScalingGroupName: new("other"),
		LaunchTemplate:       &astypes.LaunchTemplateSpecification{LaunchTemplateId: new("lt-other"), Version: new("1")},
	}
	a.Groups = []astypes.AutoScalingGroup{other, other, other, group}
}

func (a *account) denyGroups() {
	a.Answer = func(input any) (any, error) {
		if _, ok := input.(*autoscaling.DescribeAutoScalingGroupsInput); ok {
			return nil, awstest.Refusal("AccessDenied", "No.")
		}
		return nil, nil
	}
}

func TestWhatAGroupLaunchesFromIsNotDeleted(t *testing.T) {
	for _, place := range []string{"plain", "mixed", "override"} {
		for version, used := range map[*string]int{new("3"): 3, new("$Latest"): 4, new("$Default"): 2, nil: 2} {
			inAccount(t, func(a *account) {
				a.addVersions(4)
				a.converges(args{"default_version": 2})
				a.addGroup(place, version)
				absent := args{"state": "absent"}
				a.refuses(absent, "attached to AutoScalingGroup shop.")
				a.refuses(absent.With(args{"versions_to_delete": []int{1, used}}), "attached to AutoScalingGroup shop.")
				if predicted := ansiblemodtest.OK(a.t, a.Module, web(absent).Check()); !strings.Contains(predicted.Get("warnings").Raw, "shop") {
					a.t.Errorf("check mode does not name the group: %s", predicted)
				}
				a.converges(absent.With(args{"versions_to_delete": 1}))
			})
		}
	}
}

func TestTheDefaultCanBeMovedAndDeletedInOneTask(t *testing.T) {
	inAccount(t, func(a *account) {
		a.addVersions(2)
		a.addGroup("plain", new("$Default"))
		a.converges(args{"state": "absent", "versions_to_delete": 2, "default_version": 1})
	})
}

func TestWhatARefreshLaunchesFromIsNotDeleted(t *testing.T) {
	inAccount(t, func(a *account) {
		a.addVersions(3)
		a.addGroup("plain", new("1"))
		target := &astypes.LaunchTemplateSpecification{LaunchTemplateName: new("web"), Version: new("2")}
		refresh := astypes.InstanceRefresh{
			AutoScalingGroupName: new("shop"),
			Status:               astypes.InstanceRefreshStatusPending,
			DesiredConfiguration: &astypes.DesiredConfiguration{LaunchTemplate: target},
		}
		a.Refreshes = []astypes.InstanceRefresh{refresh}
		prune := args{"state": "absent", "versions_to_delete": 2}
		a.refuses(prune, "attached to AutoScalingGroup shop.")

		// The group is on its way from another template.
		shop := &a.Groups[len(a.Groups)-1]
		shop.LaunchTemplate = a.Groups[0].LaunchTemplate
		shop.Instances = []astypes.Instance{{LaunchTemplate: target}}
		a.refuses(args{"state": "absent"}, "attached to AutoScalingGroup shop.")

		a.Refreshes[0].Status = astypes.InstanceRefreshStatusCancelled
		a.converges(prune)
	})
}

func TestNothingIsDeletedUnlessTheGroupsCanBeListed(t *testing.T) {
	inAccount(t, func(a *account) {
		a.denyGroups()
		a.addVersions(2)
		a.refuses(args{"state": "absent"}, "look for groups that use launch template web")
		a.refuses(args{"state": "absent", "versions_to_delete": 1}, "look for groups")
		a.unchanged(args{"state": "absent", "name": "gone"})
	})
}

func TestAFollowerIsNotGivenWhatItCannotLaunch(t *testing.T) {
	spot := args{"instance_market_options": args{"market_type": "spot"}}
	persistent := args{"instance_market_options": args{"spot_options": args{"instance_interruption_behavior": "stop"}}}
	inAccount(t, func(a *account) {
		a.addVersions(1)
		a.addGroup("mixed", new("$Latest"))
		a.refuses(spot, "group shop launches from version $Latest")
		a.addGroup("plain", new("$Default"))
		a.refuses(args{"network_interfaces": []args{{"private_ip_address": "10.0.0.9"}}}, "a fixed private_ip_address")
		a.converges(spot)
		a.refuses(persistent, "persistent")
		a.converges(persistent.With(args{"default_version": ""}))
		a.refuses(args{"default_version": 3}, "persistent")
		a.addGroup("plain", new("2"))
		a.converges(args{"default_version": 3})
	})
}

func TestAVersionThatEC2FindsInvalidDoesNotStay(t *testing.T) {
	inAccount(t, func(a *account) {
		a.addVersions(1)
		a.Answer = func(input any) (any, error) {
			if _, ok := input.(*ec2.CreateLaunchTemplateVersionInput); !ok {
				return nil, nil
			}
			stored := types.LaunchTemplateVersion{VersionNumber: new(int64(2))}
			a.Templates[0].Versions = append(a.Templates[0].Versions, stored)
			problem := types.ValidationError{Code: new("InvalidSecurityGroupID.NotFound"), Message: new("There is no sg-typo")}
			return &ec2.CreateLaunchTemplateVersionOutput{LaunchTemplateVersion: &stored, Warning: &types.ValidationWarning{Errors: []types.ValidationError{problem}}}, nil
		}
		ansiblemodtest.Fails(a.t, a.Module, web(args{"security_group_ids": "sg-typo"}), "There is no sg-typo")
		a.equal(a.unchanged(nil), "[default_version,latest_version]", "[1,1]")
	})
}

func TestEmptyOptionsThatRemoveNothingKeepARollback(t *testing.T) {
	inAccount(t, func(a *account) {
		a.converges(args{"image_id": "ami-1"})
		a.converges(args{"image_id": "ami-2", "key_name": "k"})
		a.converges(args{"default_version": 1})
		a.unchanged(args{"security_group_ids": []string{}, "user_data": "", "iam_instance_profile": ""}.With(nics(args{})))
		a.equal(a.converges(args{"key_name": ""}), "default_version", "3")
	})
}

func TestTwoRunsCreateTheSameTemplate(t *testing.T) {
	inAccount(t, func(a *account) {
		task := args{"image_id": "ami-1", "tags": args{"a": "b"}}
		go ansiblemodtest.Run(a.t.Context(), a.t, a.Module, web(task))
		time.Sleep(time.Second) // the template exists, but reads do not show it yet
		a.equal(a.unchanged(task), "latest_version", "1")
		time.Sleep(time.Minute)
	})
}

// listedGroups is an Auto Scaling service that lists just what a test has set, three groups to a page.
type listedGroups struct {
	Groups    []astypes.AutoScalingGroup
	Refreshes []astypes.InstanceRefresh // newest first
}

func (l *listedGroups) DescribeAutoScalingGroups(in *autoscaling.DescribeAutoScalingGroupsInput) (*autoscaling.DescribeAutoScalingGroupsOutput, error) {
	groups, next, err := awstest.Page(awstest.Paging{Usual: 3, Most: 3}, l.Groups, in.NextToken, nil)
	return &autoscaling.DescribeAutoScalingGroupsOutput{AutoScalingGroups: groups, NextToken: next}, err
}

func (l *listedGroups) DescribeInstanceRefreshes(in *autoscaling.DescribeInstanceRefreshesInput) (*autoscaling.DescribeInstanceRefreshesOutput, error) {
	out := &autoscaling.DescribeInstanceRefreshesOutput{}
	for _, refresh := range l.Refreshes {
		if *refresh.AutoScalingGroupName == *in.AutoScalingGroupName {
			out.InstanceRefreshes = append(out.InstanceRefreshes, refresh)
		}
	}
	return out, nil
}

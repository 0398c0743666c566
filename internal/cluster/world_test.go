package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/smithy-go/middleware"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/scalingfake"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

const (
	front = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/front/0123"
	back  = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/back/0123"
	good  = "ami-good"
	sick  = asgfake.ImageSick
)

// world is a fake account and a cluster file. Its node groups name an instance
// profile, so they have no role; tests/playbooks covers roles, with the real modules.
type world struct {
	*asgfake.Cloud
	t *testing.T
	// file holds the settings of each node group.
	file map[string]Args
	// images are what the file's pattern matches, the oldest first.
	images []string
	// rolePaths are the paths of the account's IAM roles.
	rolePaths []string
	// history names the groups that runs have deleted.
	history []string
	// beforeModule sees each module that is about to run, other than in check mode.
	beforeModule func(module string, args Args)
	// beforeCall sees the input of each call that a run makes.
	beforeCall func(input any)
}

// inWorld runs a test on the fake clock. The file has the node group web.
func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{Cloud: asgfake.New(), t: t, file: map[string]Args{}, images: []string{good}}
		scalingfake.Of(w.Account)
		w.declare("web")
		test(w)
	})
}

func (w *world) declare(nodeGroups ...string) {
	for _, name := range nodeGroups {
		w.file[name] = Args{
			"name": name, "min_size": 1, "max_size": 8, "image": Args{"name": "node-*"}, "instance_types": []string{"t3.small"},
			"subnets": []string{"subnet-a"}, "security_groups": []string{"nodes"}, "instance_profile": "nodes",
		}
	}
}

// add makes a group as 0.1.0 did, with the EC2 health check, and lets its nodes boot.
func (w *world) add(name string, size int32, image string, targetGroups ...string) {
	w.t.Helper()
	parts := strings.Split(name, ".")
	var tags []types.Tag
	for key, value := range map[string]string{tagCluster: parts[0], tagNodeGroup: parts[1], tagSerial: parts[2], tagImage: image} {
		tags = append(tags, types.Tag{Key: &key, Value: &value, PropagateAtLaunch: new(true)})
	}
	w.Do(func() { w.AddConfiguration(name, image) })
	_, err := w.operator().CreateAutoScalingGroup(w.t.Context(), &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &name, LaunchConfigurationName: &name, MinSize: new(int32(0)), MaxSize: new(int32(30)), DesiredCapacity: &size,
		VPCZoneIdentifier: new("subnet-a"), TargetGroupARNs: targetGroups, Tags: tags,
	})
	w.must(err)
	time.Sleep(2 * time.Minute)
}

func (w *world) operator() *autoscaling.Client {
	return autoscaling.NewFromConfig(w.ConfigFor("operator"))
}

func (w *world) scale(name string, size int32) {
	_, err := w.operator().UpdateAutoScalingGroup(w.t.Context(), &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: &name, MinSize: new(int32(0)), DesiredCapacity: &size, MaxSize: new(int32(30)),
	})
	w.must(err)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Error(err)
	}
}

// fleet reads the groups without a call.
func (w *world) fleet() (f fleet) {
	w.Do(func() {
		var all []types.AutoScalingGroup
		for _, g := range w.Groups {
			all = append(all, g.AutoScalingGroup)
		}
		f = newFleet("demo", all)
	})
	return f
}

// serves checks the groups that exist, and how many nodes the fake knows to serve in each: "web.1=2 web.2=0".
func (w *world) serves(want string) {
	w.t.Helper()
	var got []string
	w.Do(func() {
		for _, name := range slices.Sorted(maps.Keys(w.Groups)) {
			got = append(got, fmt.Sprintf("%s=%d", strings.TrimPrefix(name, "demo."), w.Healthy(w.Groups[name])))
		}
	})
	if strings.Join(got, " ") != want {
		w.t.Errorf("serving: got %s, want %s", strings.Join(got, " "), want)
	}
}

func (w *world) writes() (n int) {
	w.Do(func() { n = w.Writes() })
	return n
}

func (w *world) args(action Action, more ...Args) ansiblemodtest.Args {
	var nodeGroups []Args
	for _, name := range slices.Sorted(maps.Keys(w.file)) {
		nodeGroups = append(nodeGroups, w.file[name])
	}
	return merged(Args{"action": action, "cluster": Args{"name": "demo", "vpc": "demo", "node_groups": nodeGroups}}, merged(more...))
}

// module is the module, with its calls made in the name of the action.
func (w *world) module(action Action) ansiblemodtest.Module {
	cfg := w.ConfigFor(string(action))
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("LookUps", w.answerLookUps), middleware.Before)
	})
	return ansiblemod.Module[Request, Result]{
		Name: "ec2_cluster",
		Plan: func(ctx context.Context, request Request) (*ansiblemod.Plan[Result], error) {
			return Plan(ctx, cfg, w.modules(cfg), request)
		},
	}
}

func (w *world) ok(action Action, more ...Args) gjson.Result {
	w.t.Helper()
	return w.released(ansiblemodtest.OK(w.t, w.module(action), w.args(action, more...)))
}

func (w *world) fails(action Action, want string, more ...Args) gjson.Result {
	w.t.Helper()
	return ansiblemodtest.Fails(w.t, w.module(action), w.args(action, more...), want)
}

// refuses checks that the run fails before its first write, and that check mode predicts that.
func (w *world) refuses(action Action, want string, more ...Args) {
	w.t.Helper()
	before := w.writes()
	w.fails(action, want, append(more, Args{"_ansible_check_mode": true, "wait": false})...)
	w.fails(action, want, more...)
	if n := w.writes() - before; n > 0 {
		w.t.Errorf("%s made %d writes before it refused", action, n)
	}
}

func (w *world) unchanged(action Action, more ...Args) {
	w.t.Helper()
	before := w.writes()
	if result := w.ok(action, more...); result.Get("changed").Bool() || w.writes() != before {
		w.t.Errorf("%s made %d writes, with the steps %s; want none", action, w.writes()-before, result.Get("steps"))
	}
}

func (w *world) released(result gjson.Result) gjson.Result {
	w.t.Helper()
	if records := w.fleet().ownerRecords(); len(records) > 0 {
		w.t.Errorf("the run left the owner records %v", records)
	}
	return result
}

// start runs an action in the background. The function that it returns waits for the result.
func (w *world) start(ctx context.Context, action Action, more ...Args) func() gjson.Result {
	done := make(chan gjson.Result, 1)
	args := w.args(action, more...)
	go func() { done <- ansiblemodtest.Run(ctx, w.t, w.module(action), args) }()
	return func() gjson.Result { return <-done }
}

func (w *world) failed(result gjson.Result, want string) {
	w.t.Helper()
	if msg := result.Get("msg").Str; !result.Get("failed").Bool() || !strings.Contains(msg, want) {
		w.t.Errorf("want a failure with %q, got %q", want, msg)
	}
}

// answerLookUps answers the calls that the fake lacks. subnet-z is in another VPC.
func (w *world) answerLookUps(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (out middleware.InitializeOutput, _ middleware.Metadata, _ error) {
	if w.beforeCall != nil {
		w.beforeCall(in.Parameters)
	}
	switch input := in.Parameters.(type) {
	case *autoscaling.AttachTrafficSourcesInput:
		w.Do(func() { w.Groups[*input.AutoScalingGroupName].TrafficSources = input.TrafficSources })
		out.Result = &autoscaling.AttachTrafficSourcesOutput{}
	case *ec2.DescribeVpcsInput:
		out.Result = &ec2.DescribeVpcsOutput{Vpcs: []ec2types.Vpc{{VpcId: new("vpc-1")}}}
	case *ec2.DescribeSubnetsInput:
		subnets := map[string][]ec2types.Subnet{
			"vpc-1":    {{SubnetId: new("subnet-a"), VpcId: new("vpc-1")}},
			"subnet-z": {{SubnetId: new("subnet-z"), VpcId: new("vpc-2")}},
		}
		out.Result = &ec2.DescribeSubnetsOutput{Subnets: subnets[input.Filters[0].Values[0]]}
	case *ec2.DescribeSecurityGroupsInput:
		out.Result = &ec2.DescribeSecurityGroupsOutput{SecurityGroups: []ec2types.SecurityGroup{{GroupId: new("sg-1"), GroupName: new("nodes")}}}
	case *ec2.DescribeImagesInput:
		var images []ec2types.Image
		for n, id := range w.images {
			if wanted := input.Filters[1].Values[0]; wanted == id || wanted == "node-*" {
				images = append(images, ec2types.Image{ImageId: &id, Name: new(fmt.Sprint("node-", n)), CreationDate: new(fmt.Sprint(2000 + n))})
			}
		}
		out.Result = &ec2.DescribeImagesOutput{Images: images}
	case *ec2.DescribeLaunchTemplatesInput:
		out.Result = &ec2.DescribeLaunchTemplatesOutput{}
	case *ec2.DescribeInstancesInput:
		out.Result = &ec2.DescribeInstancesOutput{}
	case *autoscaling.DescribeScalingActivitiesInput:
		if !aws.ToBool(input.IncludeDeletedGroups) {
			return next.HandleInitialize(ctx, in)
		}
		var activities []types.Activity
		for _, name := range w.history {
			activities = append(activities, types.Activity{AutoScalingGroupName: &name})
		}
		out.Result = &autoscaling.DescribeScalingActivitiesOutput{Activities: activities}
	case *iam.GetRoleInput:
		return out, middleware.Metadata{}, awstest.Refusal("NoSuchEntity", "no such role")
	case *iam.ListRolesInput:
		var roles []iamtypes.Role
		for _, path := range w.rolePaths {
			if strings.HasPrefix(path, *input.PathPrefix) {
				roles = append(roles, iamtypes.Role{RoleName: new("other"), Path: &path})
			}
		}
		out.Result = &iam.ListRolesOutput{Roles: roles}
	default:
		return next.HandleInitialize(ctx, in)
	}
	return out, middleware.Metadata{}, nil
}

// moduleArgs are the options of ec2_lc and ec2_asg that these tests depend on.
type moduleArgs struct {
	Name, State  string
	Check        bool     `json:"_ansible_check_mode"`
	Image        string   `json:"image_id"`
	Min          *int32   `json:"min_size"`
	Max          *int32   `json:"max_size"`
	Desired      *int32   `json:"desired_capacity"`
	TargetGroups []string `json:"target_group_arns"`
	Tags         []map[string]any
}

// modules stands in for ec2_lc and ec2_asg, which are programs of their own and so cannot share the fake clock.
func (w *world) modules(cfg aws.Config) Modules {
	api := autoscaling.NewFromConfig(cfg)
	return func(ctx context.Context, module string, args Args) (gjson.Result, error) {
		var a moduleArgs
		w.must(json.Unmarshal(ansiblemod.Marshal(args), &a))
		if w.beforeModule != nil && !a.Check {
			w.beforeModule(module, args)
		}
		if module == "ec2_asg" && a.State == "absent" && !a.Check {
			w.Do(func() { w.history = append(w.history, a.Name) })
		}
		do := w.keepConfig
		if module == "ec2_asg" {
			do = keepGroup
		}
		changed, err := do(ctx, api, a)
		return gjson.Parse(fmt.Sprintf(`{"changed": %v}`, changed)), err
	}
}

func (w *world) keepConfig(ctx context.Context, api *autoscaling.Client, a moduleArgs) (changed bool, err error) {
	var exists bool
	w.Do(func() { _, exists = w.Configurations[a.Name] })
	changed = exists == (a.State == "absent")
	switch {
	case a.Check || !changed:
	case exists:
		_, err = api.DeleteLaunchConfiguration(ctx, &autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: &a.Name})
	default:
		_, err = api.CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{LaunchConfigurationName: &a.Name, ImageId: &a.Image, InstanceType: new("t3.small")})
	}
	return changed, err
}

func keepGroup(ctx context.Context, api *autoscaling.Client, a moduleArgs) (changed bool, err error) {
	g, err := asgx.Find(ctx, api, a.Name)
	switch {
	case err != nil:
		return false, err
	case a.State == "absent":
		if g != nil && !a.Check {
			err = deleteGroup(ctx, api, g)
		}
		return g != nil, err
	case a.Min == nil: // it only waits
		return false, wait.Sleep(ctx, 2*time.Minute)
	case g == nil && !a.Check:
		_, err = api.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: &a.Name, LaunchConfigurationName: &a.Name, MinSize: a.Min, MaxSize: a.Max, DesiredCapacity: a.Desired,
			VPCZoneIdentifier: new("subnet-a"), TargetGroupARNs: a.TargetGroups, Tags: apiTags(a.Tags),
		})
		return true, err
	case g == nil:
		return true, nil
	}
	have := asgx.SizesOf(g)
	want := asgx.Sizes{Min: *a.Min, Desired: min(max(have.Desired, aws.ToInt32(a.Desired)), *a.Max), Max: *a.Max}
	if !a.Check {
		err = asgx.Resize(ctx, api, a.Name, have, want)
	}
	return have != want, err
}

func apiTags(dictionaries []map[string]any) (tags []types.Tag) {
	for _, dictionary := range dictionaries {
		for key, value := range dictionary {
			if text, isTag := value.(string); isTag {
				tags = append(tags, types.Tag{Key: &key, Value: &text, PropagateAtLaunch: new(dictionary["propagate_at_launch"] == nil)})
			}
		}
	}
	return tags
}

func deleteGroup(ctx context.Context, api *autoscaling.Client, g *types.AutoScalingGroup) error {
	if err := asgx.Resize(ctx, api, *g.AutoScalingGroupName, asgx.SizesOf(g), asgx.Sizes{}); err != nil {
		return err
	}
	if err := wait.Sleep(ctx, 2*time.Minute); err != nil { // the nodes drain
		return err
	}
	_, err := api.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: g.AutoScalingGroupName})
	return errors.Join(err, wait.Sleep(ctx, time.Minute))
}

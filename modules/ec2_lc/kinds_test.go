package ec2lc

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	ec2launchtemplate "github.com/ansiblego/ansible-go-aws/modules/ec2_launch_template"
	ec2lcfacts "github.com/ansiblego/ansible-go-aws/modules/ec2_lc_facts"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

var (
	bothKinds    = []string{kindConfiguration, kindTemplate}
	asTemplate   = web.With(args{"kind": kindTemplate})
	templateName = launchconfig.TemplateName("web 1")
)

// region is an account that can hold both kinds.
type region struct {
	t         *testing.T
	aws       *awstest.Account
	lc, facts ansiblemodtest.Module
	// refusals holds an error for each operation that is to fail.
	refusals map[string]error
}

// inRegion runs a test in an account where kind=auto gives the kind.
func inRegion(t *testing.T, kind string, test func(*region)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &region{t: t, aws: awstest.New(), refusals: map[string]error{}}
		ec2fake.Of(r.aws)
		r.lc = r.aws.Bind(Module)
		r.facts = r.aws.Bind(ec2lcfacts.Module)
		r.aws.Before = func(call awstest.Call) error { return r.refusals[call.Operation] }
		if kind == kindTemplate {
			r.refusals["CreateLaunchConfiguration"] = awstest.Refusal("UnsupportedOperation", "Not available.")
		}
		test(r)
	})
}

func (r *region) run(task args) gjson.Result {
	r.t.Helper()
	return ansiblemodtest.OK(r.t, r.lc, task)
}

// refuses checks that a task fails, with each of the phrases, before it writes.
func (r *region) refuses(m ansiblemodtest.Module, task args, phrases ...string) gjson.Result {
	r.t.Helper()
	before := r.aws.Writes()
	result := ansiblemodtest.Fails(r.t, m, task, phrases[0])
	r.mentions(result, "msg", phrases...)
	if r.aws.Writes() != before || result.Get("changed").Bool() {
		r.t.Errorf("%v wrote before it failed", task)
	}
	return result
}

func (r *region) equal(result gjson.Result, path, want string) {
	r.t.Helper()
	if got := result.Get(path).String(); got != want {
		r.t.Errorf("%s is %s, want %s", path, got, want)
	}
}

func (r *region) mentions(result gjson.Result, path string, phrases ...string) {
	r.t.Helper()
	for _, phrase := range phrases {
		if got := result.Get(path).String(); !strings.Contains(got, phrase) {
			r.t.Errorf("%s is %q, without %q", path, got, phrase)
		}
	}
}

// stored counts both kinds.
func (r *region) stored() int {
	return len(asgfake.Of(r.aws).Configurations) + len(ec2fake.TemplatesOf(r.aws).Templates)
}

// addGroup adds the group "nodes", which launches from web.
func (r *region) addGroup(kind string) {
	r.t.Helper()
	input := &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: new("nodes"),
		MinSize:              new(int32(0)),
		MaxSize:              new(int32(0)),
		AvailabilityZones:    awstest.Zones,
	}
	if kind == kindTemplate {
		input.LaunchTemplate = &astypes.LaunchTemplateSpecification{LaunchTemplateName: &templateName, Version: new("1")}
	} else {
		input.LaunchConfigurationName = new("web 1")
	}
	if _, err := autoscaling.NewFromConfig(r.aws.Config()).CreateAutoScalingGroup(r.t.Context(), input); err != nil {
		r.t.Fatal(err)
	}
}

func TestOnlyAnInstanceTypeThatEC2KnowsGetsATemplate(t *testing.T) {
	inRegion(t, kindConfiguration, func(r *region) {
		r.refusals["CreateLaunchConfiguration"] = awstest.Refusal("ValidationError", "The specified instance type m7a.large is not valid")
		r.aws.Answer = func(input any) (any, error) {
			in, ok := input.(*ec2.DescribeInstanceTypesInput)
			if !ok {
				return nil, nil
			}
			if in.InstanceTypes[0] != "m7a.large" {
				return nil, awstest.Refusal("InvalidInstanceType", "The supplied instance types do not exist.")
			}
			return &ec2.DescribeInstanceTypesOutput{InstanceTypes: make([]ec2types.InstanceTypeInfo, 1)}, nil
		}
		r.refuses(r.lc, web.With(args{"instance_type": "m7a.lrage"}), "does not know instance type m7a.lrage")
		r.refuses(r.lc, web.With(args{"kind": kindConfiguration}), "kind=auto")
		result := r.run(web)
		r.equal(result, "[kind,instance_type,warnings.#]", `["launch_template","m7a.large",1]`)
		r.mentions(result, "warnings.0", "instance type")
	})
}

func TestAnotherRefusalIsNoReasonForATemplate(t *testing.T) {
	const secret = "join --token s3cr3t-bootstrap"
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	inRegion(t, kindConfiguration, func(r *region) {
		r.refusals["CreateLaunchConfiguration"] = awstest.Refusal("ValidationError", "Bad: %s", encoded)
		result := r.refuses(r.lc, web.With(args{"user_data": secret}), "Bad: ")
		r.equal(result, "error.code", "ValidationError")
		if strings.Contains(result.Raw, "s3cr3t") || strings.Contains(result.Raw, encoded[:24]) {
			t.Errorf("the user data shows in %s", result)
		}
	})
}

func TestDeletingIsRefusedWhileAGroupUsesIt(t *testing.T) {
	for _, kind := range bothKinds {
		inRegion(t, kind, func(r *region) {
			r.run(web)
			r.addGroup(kind)
			r.equal(r.refuses(r.lc, absent, "nodes"), "[error.code,warnings.0]", `["ResourceInUse"]`)
			r.mentions(r.run(absent.Check()), "warnings.0", "nodes")
			if kind == kindTemplate {
				r.refuses(r.aws.Bind(ec2launchtemplate.Module), args{"name": templateName, "state": "absent"}, "nodes")
			}
		})
	}
}

func TestAStandInThatCannotBeListedIsNotTakenForMissing(t *testing.T) {
	for _, migrated := range []bool{false, true} {
		inRegion(t, kindConfiguration, func(r *region) {
			if migrated {
				r.run(web)
			}
			r.run(asTemplate)
			r.addGroup(kindTemplate)
			r.refusals["DescribeLaunchTemplates"] = awstest.Refusal("UnauthorizedOperation", "No.")
			why := []string{"group nodes", "ec2:DescribeLaunchTemplates"}
			r.refuses(r.lc, web, why...)
			r.refuses(r.lc, absent, why...)
			r.refuses(r.facts, args{"name": "web 1"}, why...)
			r.refuses(r.facts, args{}, why...)
			r.equal(r.run(web.With(args{"name": "another"})), "kind", kindConfiguration)
		})
	}
}

func TestOnlyATemplateIsKeptWhenItsUsersCannotBeListed(t *testing.T) {
	for _, kind := range bothKinds {
		inRegion(t, kind, func(r *region) {
			r.run(web)
			r.refusals["DescribeAutoScalingGroups"] = awstest.Denied
			if kind == kindTemplate {
				r.refuses(r.lc, absent, "autoscaling:DescribeAutoScalingGroups")
			} else {
				r.equal(r.run(absent), "changed", "true")
			}
		})
	}
}

func TestATemplateThatIsNotOursIsLeftAlone(t *testing.T) {
	inRegion(t, kindConfiguration, func(r *region) {
		ansiblemodtest.OK(r.t, r.aws.Bind(ec2launchtemplate.Module), args{"name": templateName, "key_name": "theirs"})
		r.equal(r.run(absent), "changed", "false")
		r.equal(ansiblemodtest.OK(r.t, r.facts, args{"name": "web 1"}), "launch_configurations", "[]")
		r.refuses(r.lc, asTemplate, "lacks the tag")
		if r.aws.Writes() != 1 {
			t.Errorf("%d writes", r.aws.Writes())
		}
	})
}

func TestPurgingAStandInsTagsLeavesItOurs(t *testing.T) {
	inRegion(t, kindTemplate, func(r *region) {
		r.run(web)
		ansiblemodtest.OK(r.t, r.aws.Bind(ec2launchtemplate.Module), args{"name": templateName, "tags": args{"team": "a"}})
		r.equal(r.run(web), "changed", "false")
	})
}

func TestRealConfigurationsNeedNoPermissionForTemplates(t *testing.T) {
	const permission = "ec2:DescribeLaunchTemplates"
	inRegion(t, kindConfiguration, func(r *region) {
		r.refusals["DescribeLaunchTemplates"] = awstest.Refusal("UnauthorizedOperation", "No.")
		r.equal(r.run(web), "[changed,warnings]", "[true]")
		r.equal(r.run(web), "[changed,warnings]", "[false]")
		r.equal(ansiblemodtest.OK(r.t, r.facts, args{"name": "web 1"}), "[changed,warnings]", "[false]")
		r.equal(r.run(absent), "[changed,warnings]", "[true]")

		r.mentions(r.run(absent), "warnings.0", permission)
		r.mentions(ansiblemodtest.OK(r.t, r.facts, args{}), "warnings.0", permission)
		r.refuses(r.lc, asTemplate, permission)
		r.refuses(r.lc, asTemplate.With(args{"state": "absent"}), permission)
	})
}

func TestDeniedIsNotAbsent(t *testing.T) {
	inRegion(t, kindConfiguration, func(r *region) {
		r.refusals["DescribeLaunchConfigurations"] = awstest.Denied
		r.equal(r.refuses(r.lc, absent, "autoscaling:DescribeLaunchConfigurations"), "error.code", "AccessDenied")
		r.equal(r.refuses(r.facts, args{}, "autoscaling:DescribeLaunchConfigurations"), "error.code", "AccessDenied")
	})
}

func TestLostReplies(t *testing.T) {
	for _, kind := range bothKinds {
		inRegion(t, kind, func(r *region) {
			r.aws.After = func(call awstest.Call) error {
				if call.Writes() && r.aws.Count(call.Operation) == 1 {
					return awstest.LostReply
				}
				return nil
			}
			r.equal(r.run(web), "[changed,drift]", "[true,[]]")
			if r.stored() != 1 {
				t.Errorf("%s: %d were created", kind, r.stored())
			}
			r.equal(r.run(absent), "changed", "true")
		})
	}
}

func TestWaitsForANewProfileAndForADeletedGroup(t *testing.T) {
	inRegion(t, kindConfiguration, func(r *region) {
		r.refusals["CreateLaunchConfiguration"] = awstest.Refusal("ValidationError", "Invalid IamInstanceProfile: nodes")
		r.refusals["DeleteLaunchConfiguration"] = awstest.Refusal("ResourceInUse", "No.")
		var attempts []string
		r.aws.Before = func(call awstest.Call) error {
			if call.Writes() {
				attempts = append(attempts, strings.TrimSuffix(call.Operation, "LaunchConfiguration"))
			}
			refusal := r.refusals[call.Operation]
			delete(r.refusals, call.Operation)
			return refusal
		}
		r.equal(r.run(web.With(args{"instance_profile_name": "nodes"})), "kind", kindConfiguration)
		r.equal(r.run(absent), "changed", "true")
		if !slices.Equal(attempts, []string{"Create", "Create", "Delete", "Delete"}) {
			t.Error(attempts)
		}
	})
}

func TestUserDataPathTakesAnyBytes(t *testing.T) {
	var content []byte
	for b := range 256 {
		content = append(content, byte(b))
	}
	file := filepath.Join(t.TempDir(), "data.gz")
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
	encoded := base64.StdEncoding.EncodeToString(content)
	for _, kind := range bothKinds {
		inRegion(t, kind, func(r *region) {
			if result := r.run(web.With(args{"user_data_path": file}).Diff()); strings.Contains(result.Raw, encoded[:24]) {
				t.Errorf("the user data shows in %s", result)
			}
			r.equal(ansiblemodtest.OK(r.t, r.facts, args{}), "launch_configurations.0.user_data", encoded)
		})
	}
}

func TestSecurityGroupNames(t *testing.T) {
	inRegion(t, kindConfiguration, func(r *region) {
		network := ec2fake.Of(r.aws)
		seeded := network.Seed()
		only := network.AddSecurityGroup(seeded.VPCID, "only")
		network.AddSecurityGroup(network.AddVPC("third", "10.3.0.0/16"), "apart")
		with := func(groups string) args { return web.With(args{"security_groups": groups}) }

		r.refuses(r.lc, with("nodes"), "set vpc_id")
		r.refuses(r.lc, with("only, apart"), "no one VPC")
		r.equal(r.run(with("nodes, only")), "security_groups", `["`+seeded.SecurityGroupIDs["nodes"]+`","`+only+`"]`)
		r.equal(r.run(with("nodes")), "changed", "false")
		r.refuses(r.lc, with("node*"), `named "node*"`)
	})
}

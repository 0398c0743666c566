package ec2lc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

var (
	web    = args{"name": "web 1", "kind": "auto", "image_id": "ami-1", "instance_type": "m7a.large"}
	absent = web.With(args{"state": "absent"})
)

// account has no launch configurations, and answers a request for one with refusal.
type account struct {
	*awstest.Account
	*ec2fake.LaunchTemplates
	Module  ansiblemodtest.Module
	refusal error
	groups  func() []astypes.AutoScalingGroup
}

func inAccount(t *testing.T, test func(*testing.T, *account)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := &account{refusal: awstest.Refusal("UnsupportedOperation", "Not available."), groups: func() []astypes.AutoScalingGroup { return nil }}
		a.Account = awstest.New()
		a.LaunchTemplates = ec2fake.TemplatesOf(a.Account)
		a.Answer = func(input any) (any, error) {
			switch input.(type) {
			case *autoscaling.DescribeLaunchConfigurationsInput:
				return &autoscaling.DescribeLaunchConfigurationsOutput{}, nil
			case *autoscaling.DescribeAutoScalingGroupsInput:
				return &autoscaling.DescribeAutoScalingGroupsOutput{AutoScalingGroups: a.groups()}, nil
			case *autoscaling.CreateLaunchConfigurationInput:
				return nil, a.refusal
			}
			return nil, nil
		}
		a.Module = a.Bind(Module)
		test(t, a)
	})
}

func TestConvergesThoughReadsLag(t *testing.T) {
	for _, name := range []string{"a", "web 1", " {{ \"*\" }}: ", strings.Repeat("節", 255)} {
		inAccount(t, func(t *testing.T, a *account) {
			a.Lag, a.refusal = 10*time.Second, awstest.Refusal("UnsupportedOperationException", "Not available.")
			created := ansiblemodtest.Converges(t, a.Module, web.With(args{"name": name}), a.Writes)
			if created.Get("name").Str != name || created.Get("warnings.#").Int() != 1 ||
				created.Get("arn").Str != "arn:aws:ec2:us-east-1:123456789012:launch-template/"+*a.Templates[0].LaunchTemplateId {
				t.Error(created)
			}
			ansiblemodtest.Converges(t, a.Module, absent.With(args{"name": name}), a.Writes)
		})
	}
}

func TestIOPSAreLeftOutForATypeThatTakesNone(t *testing.T) {
	inAccount(t, func(t *testing.T, a *account) {
		disk := args{"device_name": "/dev/sdb", "volume_size": 8, "volume_type": "gp2", "iops": 100}
		ansiblemodtest.Converges(t, a.Module, web.With(args{"volumes": []args{disk}}), a.Writes)
		if iops := a.Templates[0].Versions[0].LaunchTemplateData.BlockDeviceMappings[0].Ebs.Iops; iops != nil {
			t.Errorf("the template has %d iops, with which it cannot launch", *iops)
		}
	})
}

func TestLosingARaceToAnotherHostIsNoFailure(t *testing.T) {
	inAccount(t, func(t *testing.T, a *account) {
		a.Lag = 10 * time.Second
		go ansiblemodtest.Run(t.Context(), t, a.Module, web)
		time.Sleep(time.Second)
		result := ansiblemodtest.OK(t, a.Module, web.With(args{"image_id": "ami-2"}))
		if result.Get("changed").Bool() || result.Get("drift").Raw != `["image_id"]` || result.Get("image_id").Str != "ami-1" {
			t.Error(result)
		}
		time.Sleep(time.Minute)
	})
}

func TestTheWaitForAProfileIsBounded(t *testing.T) {
	inAccount(t, func(t *testing.T, a *account) {
		a.refusal = awstest.Refusal("ValidationError", "Invalid IamInstanceProfile: typo")
		start := time.Now()
		ansiblemodtest.Fails(t, a.Module, web.With(args{"instance_profile_name": "typo"}), "Check instance_profile_name")
		if waited := time.Since(start); waited != awsx.ProfileLag || a.Writes() != 0 {
			t.Errorf("waited %v, with %d writes", waited, a.Writes())
		}
	})
}

func TestDeletingWhatAGroupUses(t *testing.T) {
	inAccount(t, func(t *testing.T, a *account) {
		ansiblemodtest.OK(t, a.Module, web)
		ours := &astypes.LaunchTemplateSpecification{LaunchTemplateId: a.Templates[0].LaunchTemplateId}
		for _, mixed := range []astypes.LaunchTemplate{
			{LaunchTemplateSpecification: ours},
			{Overrides: []astypes.LaunchTemplateOverrides{{}, {LaunchTemplateSpecification: ours}}},
		} {
			a.groups = func() []astypes.AutoScalingGroup {
				return []astypes.AutoScalingGroup{{AutoScalingGroupName: new("spot"), MixedInstancesPolicy: &astypes.MixedInstancesPolicy{LaunchTemplate: &mixed}}}
			}
			ansiblemodtest.Fails(t, a.Module, absent, "attached to AutoScalingGroup spot")
		}

		gone := time.Now().Add(launchconfig.GroupDeletion + time.Minute)
		a.groups = func() []astypes.AutoScalingGroup {
			if time.Now().After(gone) {
				return nil
			}
			return []astypes.AutoScalingGroup{{AutoScalingGroupName: new("old"), LaunchTemplate: ours, Status: new("Delete in progress")}}
		}
		ansiblemodtest.Fails(t, a.Module, absent, "still being deleted: group old")
		if !ansiblemodtest.OK(t, a.Module, absent).Get("changed").Bool() || time.Now().Before(gone) {
			t.Error("it did not wait for the group, then delete")
		}
	})
}

func TestBadInputWritesNothing(t *testing.T) {
	large := filepath.Join(t.TempDir(), "large")
	if err := os.WriteFile(large, make([]byte, 50000), 0o600); err != nil {
		t.Fatal(err)
	}
	volume := func(item args) args { return args{"volumes": []args{args{"device_name": "/dev/sdb"}.With(item)}} }
	for want, bad := range map[string]args{
		"name is empty":                       {"name": " ", "state": "absent"},
		"256 characters":                      {"name": strings.Repeat("n", 256)},
		"needs image_id and instance_type":    {"image_id": ""},
		"is 16385 bytes":                      {"user_data": strings.Repeat("x", 16385)},
		"is 50000 bytes":                      {"user_data_path": large},
		"cannot read user_data_path":          {"user_data_path": large + ".missing"},
		"mutually exclusive":                  {"user_data": "x", "user_data_path": large},
		"security_groups has an empty item":   {"security_groups": []string{"sg-1", ""}},
		"spot_price must be at least":         {"spot_price": 0},
		"must be at most 64":                  {"metadata_options": args{"http_put_response_hop_limit": 65}},
		"volumes[0]: device_name is required": {"volumes": []args{{"volume_size": 8}}},
		"volumes[1]: an earlier item":         {"volumes": []args{{"device_name": "a", "volume_size": 8}, {"device_name": "a", "no_device": true}}},
		"volume_size is required":             volume(args{"no_device": "no"}),
		`whole number, but is "8G"`:           volume(args{"volume_size": "8G"}),
		`true or false, but is "maybe"`:       volume(args{"volume_size": 8, "encrypted": "maybe"}),
		"give only one":                       volume(args{"volume_size": 8, "volume_type": "gp2", "device_type": "gp2"}),
		"exclude each other":                  volume(args{"snapshot": "snap-1", "ephemeral": "ephemeral0"}),
		"io1 needs iops":                      volume(args{"snapshot": "snap-1", "volume_type": "io1"}),
		"io2 needs iops":                      volume(args{"volume_size": 8, "volume_type": "io2"}),
		"volume_size of at least 125":         volume(args{"volume_size": 8, "volume_type": "st1"}),
		"cannot have kms_key_id":              volume(args{"volume_size": 8, "encrypted": true, "kms_key_id": "key"}),
		"no key encrypt; write encrypted":     volume(args{"volume_size": 8, "encrypt": true}),
		"no key snapshot_id; write snapshot":  volume(args{"volume_size": 8, "snapshot_id": "snap-1"}),
		"write delete_on_termination":         volume(args{"volume_size": 8, "DeleteOnTermination": false}),
		"throughput needs volume_type gp3":    volume(args{"volume_size": 8, "throughput": 200}),
	} {
		inAccount(t, func(t *testing.T, a *account) {
			if ansiblemodtest.Fails(t, a.Module, web.With(bad), want); a.Writes() != 0 {
				t.Errorf("%s: %d writes", want, a.Writes())
			}
		})
	}
}

func TestOptionsWithoutEffectAreNamed(t *testing.T) {
	inAccount(t, func(t *testing.T, a *account) {
		task := web.With(args{
			"kind": "launch_template", "associate_public_ip_address": true, "classic_link_vpc_id": "vpc-1",
			"volumes": []args{{"device_name": "/dev/sdb", "volume_size": "40.0", "label": "data"}},
		})
		result := ansiblemodtest.OK(t, a.Module, task)
		for _, option := range []string{"associate_public_ip_address", "classic_link", "label"} {
			if !strings.Contains(result.Get("warnings").Raw, option) {
				t.Errorf("no warning about %s: %s", option, result.Get("warnings"))
			}
		}
		if result.Get("result.associate_public_ip_address").Exists() || result.Get("result.block_device_mappings.0.ebs.volume_size").Int() != 40 {
			t.Error(result)
		}
	})
}

func TestDrift(t *testing.T) {
	whole := web.With(args{
		"key_name": "key", "security_groups": []string{"sg-1", "sg-2"}, "instance_profile_name": "nodes", "spot_price": 0.5, "ebs_optimized": true,
		"volumes": []args{{"device_name": "a", "volume_size": 8}, {"device_name": "b", "no_device": true}},
	})
	inAccount(t, func(t *testing.T, a *account) {
		ansiblemodtest.OK(t, a.Module, whole)
		for _, c := range []struct {
			task args
			want string
		}{
			{args{"name": "web 1", "kind": "auto"}, `[]`},
			{whole.With(args{
				"security_groups": "sg-2,sg-1,sg-2", "instance_profile_name": "arn:aws:iam::1:instance-profile/x/nodes", "spot_price": "0.50",
				"placement_tenancy": "default", "metadata_options": args{"http_endpoint": "enabled"},
				"volumes": []args{{"device_name": "b", "no_device": "yes"}, {"device_name": "a", "volume_size": "8", "delete_on_termination": true}},
			}), `[]`},
			{web, `["key_name","security_groups","instance_profile_name","volumes","spot_price","ebs_optimized"]`},
			{whole.With(args{"metadata_options": args{"http_tokens": "required"}, "assign_public_ip": true}), `["metadata_options","assign_public_ip"]`},
			{whole.With(args{"volumes": []args{{"device_name": "a", "volume_size": 8, "encrypted": true}, {"device_name": "b", "no_device": true}}}), `["volumes"]`},
		} {
			if got := ansiblemodtest.OK(t, a.Module, c.task).Get("drift").Raw; got != c.want {
				t.Errorf("%v: drift is %s, want %s", c.task, got, c.want)
			}
		}
	})
}

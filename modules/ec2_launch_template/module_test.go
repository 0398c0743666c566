package ec2launchtemplate

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

// account runs the module on the template "web", with reads that lag.
type account struct {
	*awstest.Account
	*ec2fake.LaunchTemplates
	listedGroups
	t      *testing.T
	Module ansiblemodtest.Module
}

func inAccount(t *testing.T, test func(*account)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := &account{Account: awstest.New(), t: t}
		ec2fake.Of(a.Account)
		a.LaunchTemplates = ec2fake.TemplatesOf(a.Account)
		a.Register(&a.listedGroups)
		a.Module = a.Bind(Module)
		a.Lag = 5 * time.Second
		test(a)
	})
}

func web(more args) args { return args{"name": "web"}.With(more) }

func (a *account) converges(task args) gjson.Result {
	a.t.Helper()
	return ansiblemodtest.Converges(a.t, a.Module, web(task), a.Writes)
}

func (a *account) unchanged(task args) gjson.Result {
	a.t.Helper()
	result := ansiblemodtest.OK(a.t, a.Module, web(task))
	a.equal(result, "changed", "false")
	return result
}

func (a *account) refuses(task args, want string) {
	a.t.Helper()
	before := a.Writes()
	if ansiblemodtest.Fails(a.t, a.Module, web(task), want); a.Writes() != before {
		a.t.Errorf("%v wrote before it failed", task)
	}
}

func (a *account) equal(result gjson.Result, path, want string) {
	a.t.Helper()
	if got := result.Get(path).String(); got != want {
		a.t.Errorf("%s is %s, want %s", path, got, want)
	}
}

func (a *account) addVersions(count int) {
	for i := 1; i <= count; i++ {
		ansiblemodtest.OK(a.t, a.Module, web(args{"image_id": fmt.Sprint("ami-", i)}))
	}
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

const latestData = "latest_template.launch_template_data"

// strays lists the fields of from that to lacks, and that convert would drop.
func strays(from, to reflect.Type, path string) (lost []string) {
	for from.Kind() == reflect.Pointer || from.Kind() == reflect.Slice {
		from = from.Elem()
	}
	for to.Kind() == reflect.Pointer || to.Kind() == reflect.Slice {
		to = to.Elem()
	}
	if from.Kind() != reflect.Struct {
		return nil
	}
	for field := range from.Fields() {
		twin, ok := to.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, field.Name) })
		switch {
		case !field.IsExported() || field.Tag.Get("json") == "-":
		case !ok:
			lost = append(lost, path+field.Name)
		default:
			lost = append(lost, strays(field.Type, twin.Type, path+field.Name+".")...)
		}
	}
	return lost
}

func TestNoSettingIsLostBetweenTheSDKsTypes(t *testing.T) {
	if lost := strays(reflect.TypeFor[settings](), reflect.TypeFor[data](), ""); lost != nil {
		t.Errorf("options that never reach EC2: %v", lost)
	}
	readOnly := []string{"MetadataOptions.State", "NetworkInterfaces.Ipv6Addresses.IsPrimaryIpv6", "Operator.HiddenByDefault", "Operator.Managed"}
	if lost := strays(reflect.TypeFor[types.ResponseLaunchTemplateData](), reflect.TypeFor[data](), ""); !slices.Equal(lost, readOnly) {
		t.Errorf("settings that a new version would not inherit: %v", lost)
	}
}

func TestVersionsInheritAndConverge(t *testing.T) {
	inAccount(t, func(a *account) {
		first := a.converges(args{
			"image_id": "ami-1", "key_name": "key", "security_group_ids": "sg-1,sg-2", "metadata_options": args{"http_tokens": "required"},
			"block_device_mappings":   []args{{"device_name": "a", "ebs": args{"snapshot_id": "snap-1"}}, {"device_name": "b", "no_device": ""}},
			"tag_specifications":      []args{{"tags": args{"a_b": 1, "empty": ""}}, {"resource_type": "volume"}},
			"instance_market_options": args{"spot_options": args{"max_price": 0.5}},
		})
		a.equal(first, latestData+".tag_specifications", `[{"resource_type":"instance","tags":[{"key":"a_b","value":"1"},{"key":"empty","value":""}]}]`)
		a.equal(first, latestData+".metadata_options.http_put_response_hop_limit", "1")
		a.unchanged(args{"security_group_ids": []string{"sg-2", "sg-1"}, "placement": args{}, "instance_market_options": args{"spot_options": args{"max_price": "0.500000"}}})

		second := a.converges(args{
			"metadata_options": args{"http_put_response_hop_limit": 2}, "key_name": "", "security_group_ids": []string{},
			"network_interfaces": []args{{"device_index": 0, "groups": "sg-1", "associate_public_ip_address": false, "ipv6_addresses": "2001:db8::1"}},
		})
		a.equal(second, "[latest_version,default_version,default_template.default_version]", "[2,2,true]")
		a.equal(second, latestData+".[image_id,metadata_options.http_tokens,key_name,security_group_ids]", `["ami-1","required"]`)
		a.equal(second, latestData+".block_device_mappings", `[{"device_name":"a","ebs":{"snapshot_id":"snap-1"}},{"device_name":"b","no_device":""}]`)
		a.equal(second, latestData+".network_interfaces.0", `{"associate_public_ip_address":false,"device_index":0,"groups":["sg-1"],"ipv6_addresses":[{"ipv6_address":"2001:db8::1"}]}`)

		a.equal(a.converges(args{"source_version": 1, "image_id": "ami-3"}), latestData+".[image_id,key_name]", `["ami-3","key"]`)
		a.equal(a.converges(args{"source_version": "", "image_id": "ami-3"}), latestData, `{"image_id":"ami-3"}`)
		a.equal(a.converges(args{"version_description": "five"}), "latest_template.[version_number,version_description]", `[5,"five"]`)
		a.equal(a.unchanged(args{"name": nil, "id": *a.Templates[0].LaunchTemplateId}), "versions.#", "5")
	})
}

func TestDefaultVersion(t *testing.T) {
	inAccount(t, func(a *account) {
		a.addVersions(2)
		const numbers = "[default_version,latest_version]"
		a.equal(a.converges(args{"default_version": 1}), numbers, "[1,2]")
		a.equal(a.converges(args{"default_version": "", "image_id": "ami-3"}), numbers, "[1,3]")
		a.equal(a.converges(args{"default_version": 4, "image_id": "ami-4"}), numbers, "[4,4]")
		a.converges(args{"default_version": 2})
		a.equal(ansiblemodtest.OK(a.t, a.Module, web(args{"image_id": "ami-5"}).Check()), numbers, "[5,5]")
		a.equal(a.unchanged(nil), numbers, "[2,4]")
		a.equal(a.unchanged(args{"placement": args{}, "metadata_options": args{}}), numbers, "[2,4]")
		a.equal(a.converges(args{"tags": args{"a": "b"}}), numbers, "[2,4]")
		a.equal(a.converges(args{"version_description": "five"}), numbers, "[2,5]")
		a.equal(a.converges(args{"default_version": "latest"}), numbers, "[5,5]")
		a.converges(args{"default_version": 2})
		a.equal(a.converges(args{"image_id": "ami-4"}), numbers, "[5,5]")
		a.refuses(args{"default_version": 9, "image_id": "ami-9"}, "default_version: launch template web has no version 9")
		a.refuses(args{"source_version": 9}, "source_version: launch template web has no version 9")
	})
}

func TestTags(t *testing.T) {
	inAccount(t, func(a *account) {
		a.converges(args{"image_id": "ami-1", "tags": args{"a": 1, "b": "x"}})
		a.Templates[0].Tags = append(a.Templates[0].Tags, types.Tag{Key: new("aws:stack"), Value: new("s")})
		a.unchanged(nil)
		a.equal(a.converges(args{"tags": args{"b": "y"}, "purge_tags": false}), "template.tags", `{"a":"1","aws:stack":"s","b":"y"}`)
		a.equal(a.converges(args{"tags": args{"c.d": "{{ z }}"}}), "template.tags", `{"aws:stack":"s","c.d":"{{ z }}"}`)
		a.equal(a.converges(args{"tags": args{}}), "[template.tags,latest_version]", `[{"aws:stack":"s"},1]`)
	})
}

func TestDelete(t *testing.T) {
	inAccount(t, func(a *account) {
		a.addVersions(7)
		a.converges(args{"default_version": 3})
		remove := func(versions ...int) args {
			return args{"state": "absent", "versions_to_delete": append([]int{}, versions...)}
		}
		const defaults = "[diff.before.default_version,diff.after.default_version]"
		a.unchanged(remove())
		a.refuses(remove(1, 99), "has no version 99")
		a.refuses(remove(1, 2, 3, 4, 5, 6, 7), "cannot delete the default version")
		a.refuses(remove(3).With(args{"default_version": ""}), "cannot delete the default version")
		a.refuses(remove(4).With(args{"default_version": 4}), "cannot delete the default version")
		tidied := a.converges(remove(2, 1, 2))
		a.equal(tidied, "[deleted_versions.#.version_number,deleted_template]", "[[1,2],{}]")
		a.equal(tidied, defaults, "[3,3]")
		a.equal(a.converges(remove(3, 7)), defaults, "[3,6]")
		a.equal(a.converges(remove(4).With(args{"default_version": 5})), defaults, "[6,5]")
		a.equal(a.converges(args{"image_id": "ami-8"}), "default_version", "8")
		a.equal(a.converges(args{"state": "absent"}), "[deleted_template.launch_template_name,deleted_versions.#]", `["web",2]`)
		a.equal(a.unchanged(args{"state": "absent"}), "[deleted_template,deleted_versions]", "[{},[]]")
	})
}

func TestDeletingManyVersions(t *testing.T) {
	inAccount(t, func(a *account) {
		a.addVersions(1)
		var numbers []int64
		for n := int64(2); n <= 203; n++ {
			a.Templates[0].Versions, numbers = append(a.Templates[0].Versions, types.LaunchTemplateVersion{VersionNumber: &n}), append(numbers, n)
		}
		a.Lag, a.Templates[0].LatestVersionNumber = 0, new(int64(203))
		task := args{"state": "absent", "versions_to_delete": numbers}
		a.Answer = func(input any) (any, error) {
			if in, ok := input.(*ec2.DeleteLaunchTemplateVersionsInput); ok && len(in.Versions) == 2 {
				return &ec2.DeleteLaunchTemplateVersionsOutput{UnsuccessfullyDeletedLaunchTemplateVersions: []types.DeleteLaunchTemplateVersionsResponseErrorItem{
					{VersionNumber: new(int64(203)), ResponseError: &types.ResponseError{Code: "unexpectedError"}},
				}}, nil
			}
			return nil, nil
		}
		a.equal(ansiblemodtest.Fails(a.t, a.Module, web(task), "version 203 (unexpectedError)"), "changed", "true")
		a.Answer = nil
		a.equal(a.converges(task), "deleted_versions.#.version_number", "[202,203]")
	})
}

func TestInstanceProfile(t *testing.T) {
	const profileARN = "arn:aws:iam::123456789012:instance-profile/team/nodes"
	inAccount(t, func(a *account) {
		visible, lookUps := time.Now().Add(20*time.Second), 0
		a.Answer = func(input any) (any, error) {
			in, ok := input.(*iam.GetInstanceProfileInput)
			if !ok {
				return nil, nil
			}
			if lookUps++; *in.InstanceProfileName != "nodes" || time.Now().Before(visible) {
				return nil, awstest.Refusal("NoSuchEntity", "Not found.")
			}
			return &iam.GetInstanceProfileOutput{InstanceProfile: &iamtypes.InstanceProfile{Arn: new(profileARN)}}, nil
		}
		a.equal(a.converges(args{"iam_instance_profile": "nodes"}), latestData+".iam_instance_profile", `{"arn":"`+profileARN+`"}`)
		lookUps = 0
		a.unchanged(args{"iam_instance_profile": profileARN})
		a.converges(args{"iam_instance_profile": "nodes", "image_id": "ami-2"})
		if lookUps != 0 {
			t.Errorf("%d needless look-ups", lookUps)
		}
		a.refuses(args{"iam_instance_profile": "typo"}, "look up instance profile typo")
		a.equal(a.converges(args{"iam_instance_profile": ""}), latestData, `{"image_id":"ami-2"}`)
	})
}

func TestUserDataIsNeverShown(t *testing.T) {
	inAccount(t, func(a *account) {
		one, two := encoded("token=first-s3cr3t"), encoded("token=second-s3cr3t")
		outputs := []gjson.Result{a.converges(args{"user_data": one}), a.converges(args{"user_data": two[:8] + "\n" + two[8:] + "\n"}), a.unchanged(args{"user_data": two})}
		a.equal(outputs[1], "diff.after.data.user_data", ansiblemod.Masked+" (changed)")
		a.equal(gjson.ParseBytes(ansiblemod.Marshal(a.Templates[0].Versions[1])), "launch_template_data.user_data", two)
		a.Answer = func(input any) (any, error) {
			if in, ok := input.(*ec2.CreateLaunchTemplateVersionInput); ok {
				return nil, awstest.Refusal("InvalidParameterValue", "Bad: %s", *in.LaunchTemplateData.UserData)
			}
			return nil, nil
		}
		outputs = append(outputs,
			ansiblemodtest.Fails(a.t, a.Module, web(args{"image_id": "ami-1"}), "Bad: "),
			ansiblemodtest.Fails(a.t, a.Module, web(args{"user_data": "#!/bin/sh s3cr3t"}), "b64encode"),
			a.converges(args{"state": "absent"}))
		for _, output := range outputs {
			if strings.Contains(output.Raw, "s3cr3t") || strings.Contains(output.Raw, one[:8]) {
				t.Errorf("user data in %s", output)
			}
		}
	})
}

func TestBadInputWritesNothing(t *testing.T) {
	inAccount(t, func(a *account) {
		a.refuses(nil, "needs at least one setting")
		a.addVersions(1)
		a.refuses(args{"name": "", "state": "absent"}, "both empty")
		a.refuses(args{"name": "web*", "state": "absent"}, "template_name must be")
		a.refuses(args{"name": "other", "id": *a.Templates[0].LaunchTemplateId, "state": "absent"}, "is named web, not other")
		a.refuses(args{"id": "lt-404", "image_id": "ami-1"}, "there is no launch template lt-404")
		a.refuses(args{"default_version": "newest"}, "default_version must be latest")
		a.refuses(args{"user_data": encoded(strings.Repeat("x", 16385))}, "is 16385 bytes")
		a.refuses(args{"image_id": "ami-2", "tags": args{"aws:x": "y"}}, "cannot be empty or start with aws:")
		a.Answer = func(any) (any, error) { return nil, awstest.Refusal("UnauthorizedOperation", "No.") }
		a.refuses(args{"state": "absent"}, "describe launch template web")
	})
}

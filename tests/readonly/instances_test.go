package readonly

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

func (w *world) launch(tags map[string]string) string {
	return w.ec2.AddInstance(w.ids.ImageID, w.ids.SubnetIDs[1], tags)
}

func TestInstancesKeepTheirTagsAsTheyAre(t *testing.T) {
	inWorld(t, func(w *world) {
		odd := map[string]string{"My.Tag_Name": `{{ "é" }} <*>`}
		ids := []string{w.launch(odd), w.launch(odd)}
		result := w.ok("ec2_instance_facts", args{"filters": args{"tag-key": "My.Tag_Name"}})
		w.has(result, "instances.#.instance_id", ids)
		w.has(result, "instances.0.tags", odd)
		w.has(result, "instances.0.launch_time", "2000-01-01T00:00:00+00:00")
		w.hasJSON(result, "instances.0.id", "")
		w.hasJSON(result, "instances.0.attributes", "")
	})
}

func TestInstanceAttributes(t *testing.T) {
	inWorld(t, func(w *world) {
		result := w.ok("ec2_instance_facts", args{"instance_ids": w.ids.InstanceIDs[0], "attributes": "instanceType, disableApiTermination"})
		w.hasJSON(result, "instances.0.attributes", `{"disable_api_termination":{"value":false},"instance_type":{"value":"t3.small"}}`)
	})
}

func TestUptime(t *testing.T) {
	inWorld(t, func(w *world) {
		time.Sleep(2 * time.Minute)
		w.launch(nil)
		time.Sleep(59 * time.Minute)
		w.has(w.ok("ec2_instance_facts", args{"uptime": 60}), "instances.#.instance_id", w.ids.InstanceIDs)
	})
}

func TestRemoteFactsKeepTheirOwnShape(t *testing.T) {
	inWorld(t, func(w *world) {
		w.launch(map[string]string{"host_type": "node"})
		id := w.launch(map[string]string{"host_type": "master"})
		master := &w.ec2.Instances[len(w.ec2.Instances)-1]
		master.AmiLaunchIndex = aws.Int32(0)
		master.SourceDestCheck = new(true)
		master.Placement.Tenancy = types.TenancyDefault
		master.SecurityGroups = []types.GroupIdentifier{{GroupId: new("sg-1"), GroupName: new("web")}}
		master.BlockDeviceMappings = []types.InstanceBlockDeviceMapping{{Ebs: &types.EbsInstanceBlockDevice{VolumeId: new("vol-1")}}}

		result := w.ok("ec2_remote_facts", args{"filters": args{"tag:host_type": "master", "instance_state_name": "running"}})
		w.has(result, "instances.#.id", []string{id})
		for path, want := range map[string]string{
			"state":                            `"running"`,
			"region":                           `"us-east-1"`,
			"placement":                        `{"tenancy":"default","zone":"us-east-1b"}`,
			"groups":                           `[{"id":"sg-1","name":"web"}]`,
			"ami_launch_index":                 `"0"`,
			"source_destination_check":         `"true"`,
			"instance_profile":                 "null",
			"spot_instance_request_id":         "null",
			"persistent":                       "false",
			"launch_time":                      `"2000-01-01T00:00:00.000Z"`,
			"block_device_mapping.0.volume_id": `"vol-1"`,
			"instance_type":                    "",
		} {
			w.hasJSON(result, "instances.0."+path, want)
		}
	})
}

func pageOfInstances(next *string, ids ...string) *ec2.DescribeInstancesOutput {
	page := &ec2.DescribeInstancesOutput{NextToken: next}
	for _, id := range ids {
		page.Reservations = append(page.Reservations, types.Reservation{Instances: []types.Instance{{InstanceId: &id}}})
	}
	return page
}

func TestEveryPageOrNone(t *testing.T) {
	inWorld(t, func(w *world) {
		pages := map[string]*ec2.DescribeInstancesOutput{
			"":  pageOfInstances(new("a"), "i-1"),
			"a": pageOfInstances(new("b")),
			"b": pageOfInstances(nil, "i-2", "i-3"),
		}
		w.account.Answer = func(input any) (any, error) {
			in := input.(*ec2.DescribeInstancesInput)
			if size := aws.ToInt32(in.MaxResults); size != 1000 {
				t.Errorf("asked for pages of %d", size)
			}
			page := pages[aws.ToString(in.NextToken)]
			if page == nil {
				return nil, awstest.Denied
			}
			return page, nil
		}
		w.has(w.ok("ec2_instance_facts", nil), "instances.#.instance_id", []string{"i-1", "i-2", "i-3"})

		delete(pages, "a")
		w.hasJSON(w.fails("ec2_instance_facts", nil, "AccessDenied"), "instances", "")
		pages["a"] = pageOfInstances(new("a"), "i-2")
		w.fails("ec2_instance_facts", nil, "same page")
	})
}

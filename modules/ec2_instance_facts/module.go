// Package ec2instancefacts lists instances.
package ec2instancefacts

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	InstanceIDs   []string     `arg:"instance_ids" doc:"Ids of the instances. An empty list matches nothing."`
	Filters       ec2x.Filters `arg:"filters" default:"" doc:"Filters of DescribeInstances, each with one value or a list. An empty list matches nothing."`
	MinimumUptime int          `arg:"minimum_uptime" aliases:"uptime" min:"0" doc:"Only instances launched at least this many minutes ago."`
	Attributes    []string     `arg:"include_attributes" aliases:"attributes" choices_from:"attributes" doc:"Attributes to read as well, at one call for each instance and attribute. User data may hold secrets, so ask for it with no_log."`
}

// Choices holds the long lists of choices.
func (params) Choices() map[string][]string {
	return map[string][]string{"attributes": {
		"instanceType", "kernel", "ramdisk", "userData", "disableApiTermination",
		"instanceInitiatedShutdownBehavior", "rootDeviceName", "blockDeviceMapping", "productCodes", "sourceDestCheck",
		"groupSet", "ebsOptimized", "sriovNetSupport", "enclaveOptions", "disableApiStop",
	}}
}

type result struct {
	Instances []instance `json:"instances" doc:"The instances that match."`
}

type instance struct {
	*types.Instance
	Tags       map[string]string          `json:"tags" doc:"The instance's tags."`
	Attributes map[string]json.RawMessage `json:"attributes,omitempty" returned:"with include_attributes" doc:"The attributes asked for, under snake_case names. Most are a dictionary with the key value."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_instance_facts",
	Aliases:  []string{"ec2_instance_info"},
	Replaces: awsx.Collections,
	Summary:  "List instances",
	Description: []string{
		"Returns the instances of a region, by id or by filters.",
		"AWS lists a terminated instance for about an hour. Filter on instance-state-name to leave those out.",
	},
	Notes: []string{"An unknown id fails the task under the name ec2_instance_facts, and is skipped under ec2_instance_info."},
	Examples: `
- name: Find a cluster's running instances
  ec2_instance_facts:
    filters:
      tag:cluster: production
      instance-state-name: running
  register: found

- name: See whether an instance is protected from termination
  ec2_instance_facts:
    instance_ids: [i-0123456789abcdef0]
    include_attributes: [disableApiTermination]
  register: found
`,
	// Only check mode reads templates, for the tags of instances that a group would launch.
	Permissions: []string{"ec2:DescribeInstances", "ec2:DescribeLaunchTemplateVersions"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "include_attributes", Actions: []string{"ec2:DescribeInstanceAttribute"}},
	},
	Rules:          ansiblemod.Rules{MutuallyExclusive: [][]string{{"instance_ids", "filters"}}},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	search, err := ec2x.NewSearch(ctx, p.Filters, "instance_ids", p.InstanceIDs)
	if err != nil {
		return nil, err
	}
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	found, err := ec2x.InstancesWithPlanned(ctx, client, search)
	if err != nil {
		return nil, err
	}
	instances := make([]instance, 0, len(found))
	for _, i := range found {
		if upFor(i, p.MinimumUptime) {
			instances = append(instances, instance{Instance: i, Tags: ec2x.Tags(i.Tags)})
		}
	}
	return &result{Instances: instances}, addAttributes(ctx, client, instances, p.Attributes)
}

func upFor(i *types.Instance, minutes int) bool {
	if minutes == 0 {
		return true // even if our clock runs behind AWS's, and the launch seems to lie ahead
	}
	return i.LaunchTime != nil && time.Since(*i.LaunchTime).Minutes() >= float64(minutes)
}

// addAttributes makes one call for each instance and name.
func addAttributes(ctx context.Context, client *ec2.Client, instances []instance, names []string) error {
	var lock sync.Mutex
	return ansiblemod.ForEach(ctx, len(instances)*len(names), awsx.Concurrency, func(ctx context.Context, n int) error {
		i := &instances[n/len(names)]
		name := names[n%len(names)]
		if ansiblemod.HasPlaceholder(aws.ToString(i.InstanceId)) {
			return nil
		}
		input := &ec2.DescribeInstanceAttributeInput{InstanceId: i.InstanceId, Attribute: types.InstanceAttributeName(name)}
		out, err := client.DescribeInstanceAttribute(ctx, input)
		if err != nil {
			return fmt.Errorf("read %s of instance %s: %w", name, aws.ToString(i.InstanceId), err)
		}
		lock.Lock()
		defer lock.Unlock()
		if i.Attributes == nil {
			i.Attributes = map[string]json.RawMessage{}
		}
		for key, value := range gjson.ParseBytes(ansiblemod.Marshal(out)).ForEach {
			if key.Str != "instance_id" && key.Str != "result_metadata" {
				i.Attributes[key.Str] = json.RawMessage(value.Raw)
			}
		}
		return nil
	})
}

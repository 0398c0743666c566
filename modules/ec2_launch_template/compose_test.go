package ec2launchtemplate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// storeVersion makes web with one version, as another tool may have written it.
func (a *account) storeVersion(content string) {
	a.addVersions(1)
	a.Templates[0].Versions[0].LaunchTemplateData = convert[*types.ResponseLaunchTemplateData](json.RawMessage(content))
}

const (
	onlyImage      = `{"ImageId":"ami-1"}`
	groupsAtTop    = `{"SecurityGroupIds":["sg-1"]}`
	groupsByName   = `{"SecurityGroups":["web"]}`
	groupsInNIC    = `{"NetworkInterfaces":[{"DeviceIndex":0,"Groups":["sg-1"]}]}`
	groupsInBoth   = `{"SecurityGroupIds":["sg-2"],"NetworkInterfaces":[{"DeviceIndex":0,"Groups":["sg-1"]}]}`
	persistentSpot = `{"ImageId":"ami-1","InstanceMarketOptions":{"MarketType":"spot","SpotOptions":
		{"SpotInstanceType":"persistent","InstanceInterruptionBehavior":"stop","ValidUntil":"2030-01-01T00:00:00Z"}}}`
	onAHost = `{"Placement":{"Tenancy":"host","HostId":"h-1","Affinity":"host"}}`
)

func nics(items ...args) args { return args{"network_interfaces": append([]args{}, items...)} }

func volume(item args) args {
	return args{"block_device_mappings": []args{args{"device_name": "a"}.With(item)}}
}

func spotOptions(options args) args {
	return args{"instance_market_options": args{"spot_options": options}}
}

func TestTheVersionThatCanLaunchIsBuilt(t *testing.T) {
	const inInterface = `{"network_interfaces":[{"device_index":0,"groups":["sg-2"]}]}`
	for name, c := range map[string]struct {
		stored string
		task   args
		want   string
	}{
		"ids beside an interface":         {groupsAtTop, nics(args{"device_index": 0}).With(args{"security_group_ids": "sg-2"}), inInterface},
		"ids, inherited interface":        {groupsInNIC, args{"security_group_ids": "sg-2"}, inInterface},
		"interface groups, inherited ids": {groupsAtTop, nics(args{"groups": "sg-2"}), inInterface},
		"ids over a stored clash":         {groupsInBoth, args{"security_group_ids": "sg-2"}, inInterface},
		"interface, inherited ids": {groupsAtTop, nics(args{"associate_public_ip_address": true}),
			`{"network_interfaces":[{"associate_public_ip_address":true,"device_index":0,"groups":["sg-1"]}]}`},
		"only a second interface": {groupsAtTop, nics(args{"device_index": 1}),
			`{"network_interfaces":[{"delete_on_termination":true,"device_index":0,"groups":["sg-1"]},{"device_index":1}]}`},
		"existing interface": {groupsAtTop, nics(args{"network_interface_id": "eni-1"}),
			`{"network_interfaces":[{"device_index":0,"network_interface_id":"eni-1"}]}`},
		"interfaces removed": {groupsInNIC, nics(), `{"security_group_ids":["sg-1"]}`},
		"groups removed":     {groupsInNIC, nics(args{"groups": []string{}}), `{"network_interfaces":[{"device_index":0}]}`},
		"ids replace names":  {groupsByName, args{"security_group_ids": "sg-2"}, `{"security_group_ids":["sg-2"]}`},
		"names replace ids":  {groupsAtTop, args{"security_groups": "web"}, `{"security_groups":["web"]}`},
		"an id among names":  {groupsByName, args{"security_groups": "sg-2"}, `{"security_group_ids":["sg-2"]}`},
		"addresses and their count": {onlyImage, nics(args{"ipv6_addresses": "::1", "ipv6_address_count": 1}).With(args{"image_id": ""}),
			`{"network_interfaces":[{"device_index":0,"ipv6_addresses":[{"ipv6_address":"::1"}]}]}`},

		"type replaces requirements": {`{"InstanceRequirements":{"VCpuCount":{"Min":2},"MemoryMiB":{"Min":1}}}`,
			args{"instance_type": "m5.large"}, `{"instance_type":"m5.large"}`},
		"credits go with the T type": {`{"InstanceType":"t3.small","CreditSpecification":{"CpuCredits":"unlimited"}}`,
			args{"instance_type": "m5.large"}, `{"instance_type":"m5.large"}`},
		"profile by name and ARN": {`{"IamInstanceProfile":{"Name":"a","Arn":"arn:aws:iam::1:instance-profile/a"}}`,
			args{"key_name": "k"}, `{"iam_instance_profile":{"arn":"arn:aws:iam::1:instance-profile/a"},"key_name":"k"}`},
		"names replace placement ids": {`{"Placement":{"AvailabilityZoneId":"use1-az1","GroupId":"pg-1"}}`,
			args{"placement": args{"availability_zone": "z", "group_name": "g"}}, `{"placement":{"availability_zone":"z","group_name":"g"}}`},
		"off a host": {onAHost, args{"placement": args{"tenancy": "default"}}, `{"placement":{"tenancy":"default"}}`},

		"spot options imply spot": {onlyImage, spotOptions(args{"max_price": 1}),
			`{"image_id":"ami-1","instance_market_options":{"market_type":"spot","spot_options":{"max_price":"1"}}}`},
		"back to one-time": {persistentSpot, spotOptions(args{"spot_instance_type": "one-time"}),
			`{"image_id":"ami-1","instance_market_options":{"market_type":"spot","spot_options":{"instance_interruption_behavior":"terminate","spot_instance_type":"one-time"}}}`},
		"back to On-Demand": {persistentSpot, args{"instance_market_options": args{"market_type": ""}}, `{"image_id":"ami-1"}`},

		"no_device true": {onlyImage, volume(args{"no_device": true}), `{"block_device_mappings":[{"device_name":"a","no_device":""}],"image_id":"ami-1"}`},
		"no_device false, a key, no iops": {onlyImage, volume(args{"no_device": false, "ebs": args{"kms_key_id": "k", "iops": 0}}),
			`{"block_device_mappings":[{"device_name":"a","ebs":{"encrypted":true,"kms_key_id":"k"}}],"image_id":"ami-1"}`},
		"one resource type twice": {onlyImage, args{"tag_specifications": []args{{"tags": args{"a": 1}}, {"tags": args{"b": 2}}}},
			`{"image_id":"ami-1","tag_specifications":[{"resource_type":"instance","tags":[{"key":"a","value":"1"},{"key":"b","value":"2"}]}]}`},

		"empty text removes enums": {
			`{"ImageId":"ami-1","InstanceType":"m5.large","InstanceInitiatedShutdownBehavior":"stop","Placement":{"Tenancy":"dedicated"},
				"MetadataOptions":{"HttpTokens":"required","HttpEndpoint":"enabled","HttpProtocolIpv6":"enabled","InstanceMetadataTags":"enabled"}}`,
			args{
				"instance_type": "", "instance_initiated_shutdown_behavior": "", "placement": args{"tenancy": ""},
				"metadata_options": args{"http_endpoint": "", "http_protocol_ipv6": "", "instance_metadata_tags": ""},
			}, `{"image_id":"ami-1","metadata_options":{"http_tokens":"required","state":"applied"}}`},
		"empty text removes Spot choices": {persistentSpot, spotOptions(args{"spot_instance_type": "", "instance_interruption_behavior": ""}),
			`{"image_id":"ami-1","instance_market_options":{"market_type":"spot"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			inAccount(t, func(a *account) {
				a.storeVersion(c.stored)
				a.equal(a.converges(c.task), latestData, c.want)
			})
		})
	}
}

// Roles pass an empty value, or omit, for each option that their caller left out.
func TestAnEmptyOptionTakesNoOtherSecurityGroupsAway(t *testing.T) {
	const (
		atTop       = `{"key_name":"k","security_group_ids":["sg-1"]}`
		inInterface = `{"key_name":"k","network_interfaces":[{"device_index":0,"groups":["sg-1"]}]}`
	)
	for name, c := range map[string]struct {
		stored string
		task   args
		want   string
	}{
		"blank names, inherited ids":  {groupsAtTop, args{"security_groups": ""}, atTop},
		"blank names beside ids":      {groupsByName, args{"security_groups": "", "security_group_ids": "sg-1"}, atTop},
		"blank ids beside names":      {groupsAtTop, args{"security_groups": "web", "security_group_ids": ""}, `{"key_name":"k","security_groups":["web"]}`},
		"blank ids beside interface":  {groupsAtTop, nics(args{"groups": "sg-1"}).With(args{"security_group_ids": ""}), inInterface},
		"no ids, inherited interface": {groupsInNIC, args{"security_group_ids": []string{}}, inInterface},
		"no ids ends a stored clash":  {groupsInBoth, args{"security_group_ids": []string{}}, inInterface},
		"no ids, new interface": {groupsInNIC, nics(args{"device_index": 0}).With(args{"security_group_ids": []string{}}),
			`{"key_name":"k","network_interfaces":[{"device_index":0}]}`},
		"an interface with nothing in it": {groupsByName, nics(args{"subnet_id": nil}), `{"key_name":"k","security_groups":["web"]}`},
		"one id in both options":          {groupsByName, args{"security_groups": "sg-1", "security_group_ids": "sg-1"}, atTop},
	} {
		t.Run(name, func(t *testing.T) {
			inAccount(t, func(a *account) {
				a.storeVersion(c.stored)
				a.equal(a.converges(c.task.With(args{"key_name": "k"})), latestData, c.want)
			})
		})
	}
}

// Templates that Terraform's Auto Scaling module makes have both, and groups launch from them.
func TestAVolumeMayHaveNoDeviceBesideEBS(t *testing.T) {
	inAccount(t, func(a *account) {
		a.storeVersion(`{"BlockDeviceMappings":[{"DeviceName":"a","NoDevice":"0","Ebs":{"VolumeSize":20}}]}`)
		a.equal(a.converges(args{"image_id": "ami-2"}), latestData+".block_device_mappings",
			`[{"device_name":"a","ebs":{"volume_size":20},"no_device":"0"}]`)
	})
}

func TestWhatCannotLaunchIsRefused(t *testing.T) {
	manyTags := args{}
	for i := range 51 {
		manyTags[fmt.Sprint(i)] = i
	}
	for want, c := range map[string]struct {
		stored string
		task   args
	}{
		"by name or by id, not both":       {onlyImage, args{"security_groups": "web", "security_group_ids": "sg-1"}},
		"give the ids of web":              {groupsByName, nics(args{"device_index": 0})},
		"interface 0 differ":               {onlyImage, nics(args{"groups": "sg-1"}).With(args{"security_group_ids": "sg-2"})},
		"in source_version":                {groupsInBoth, args{"image_id": "ami-2"}},
		"two have device_index 0":          {onlyImage, nics(args{"description": "a"}, args{"device_index": 0})},
		"with one interface":               {onlyImage, nics(args{"associate_public_ip_address": true}, args{"description": "b"})},
		"names an existing interface":      {onlyImage, nics(args{"network_interface_id": "eni-1", "subnet_id": "subnet-1"})},
		"ipv6_addresses exclude":           {onlyImage, nics(args{"ipv6_addresses": "::1", "ipv6_address_count": 2})},
		"device_name is required":          {onlyImage, volume(args{"device_name": nil, "no_device": ""})},
		"a is given twice":                 {onlyImage, args{"block_device_mappings": []args{{"device_name": "a"}, {"device_name": "a"}}}},
		"iops needs volume_type":           {onlyImage, volume(args{"ebs": args{"volume_type": "gp2", "iops": 3000}})},
		"io2 needs iops":                   {onlyImage, volume(args{"ebs": args{"volume_type": "io2"}})},
		"throughput needs volume_type gp3": {onlyImage, volume(args{"ebs": args{"volume_type": "gp2", "throughput": 200}})},
		"kms_key_id needs encrypted":       {onlyImage, volume(args{"ebs": args{"kms_key_id": "k", "encrypted": false}})},
		"host_id needs tenancy host":       {onlyImage, args{"placement": args{"host_id": "h-1", "tenancy": "default"}}},
		"persistent goes with":             {onlyImage, spotOptions(args{"spot_instance_type": "persistent"})},
		"max_price must be":                {onlyImage, spotOptions(args{"max_price": 0})},
		"disable_api_termination":          {persistentSpot, args{"disable_api_termination": true}},
		"needs both core_count":            {onlyImage, args{"cpu_options": args{"threads_per_core": 1}}},
		"Elastic Graphics":                 {onlyImage, args{"elastic_gpu_specifications": []args{{"type": "eg1.medium"}}}},
		"has two values":                   {onlyImage, args{"tag_specifications": []args{{"tags": args{"a": 1}}, {"tags": args{"a": 2}}}}},
		"that makes 51 tags":               {onlyImage, args{"image_id": "ami-2", "tags": manyTags}},
		"more than 256 characters":         {onlyImage, args{"tag_specifications": []args{{"tags": args{"a": strings.Repeat("x", 257)}}}}},
		`one is "a/b"`: {`{"MetadataOptions":{"InstanceMetadataTags":"enabled"}}`,
			args{"tag_specifications": []args{{"tags": args{"a/b": 1}}}}},
	} {
		t.Run(want, func(t *testing.T) {
			inAccount(t, func(a *account) {
				a.storeVersion(c.stored)
				a.refuses(c.task, want)
				a.converges(args{"tags": args{"still": "taggable"}})
			})
		})
	}
}

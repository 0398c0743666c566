package ec2instance

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	present    = "present"
	started    = "started"
	running    = "running"
	stopped    = "stopped"
	restarted  = "restarted"
	rebooted   = "rebooted"
	terminated = "terminated"
	absent     = "absent"
)

type params struct {
	awsx.Connection
	State       string       `arg:"state" default:"present" choices:"present,started,running,stopped,restarted,rebooted,terminated,absent" doc:"present leaves a stopped instance stopped. restarted and rebooted both stop and start. started and restarted also wait for the status checks."`
	Wait        bool         `arg:"wait" default:"true" doc:"Wait until the instances are in the state."`
	WaitTimeout int          `arg:"wait_timeout" default:"600" min:"0" doc:"Seconds for each wait."`
	InstanceIDs []string     `arg:"instance_ids" doc:"Selects these instances. An empty list matches nothing."`
	Filters     ec2x.Filters `arg:"filters" doc:"Selects by the filters of DescribeInstances, in place of name, subnet and image. Values may have wildcards."`
	Name        string       `arg:"name" doc:"The tag Name. Without instance_ids and filters it also selects, and is compared exactly."`
	Count       *int         `arg:"count" min:"0" max:"100000" doc:"Launch this many more instances, on every run."`
	ExactCount  *int         `arg:"exact_count" min:"0" max:"100000" doc:"How many instances should match. Stopped ones count, and those started longest ago are terminated first."`

	Tags                  map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the instances. At launch, their volumes get them too."`
	PurgeTags             bool              `arg:"purge_tags" default:"false" doc:"Remove the tags that are not in tags, if that is given."`
	InstanceType          string            `arg:"instance_type" doc:"Instance type. A launch with neither this nor a template gets t2.micro."`
	InstanceProfile       string            `arg:"iam_instance_profile" aliases:"instance_role" doc:"Name or ARN of an IAM instance profile."`
	SecurityGroups        []string          `arg:"security_groups" doc:"Security groups, by name or id."`
	SecurityGroup         string            `arg:"security_group" doc:"One security group, by name or id."`
	TerminationProtection *bool             `arg:"termination_protection" doc:"Whether EC2 refuses to terminate the instances."`
	EBSOptimized          *bool             `arg:"ebs_optimized" doc:"Whether they are optimised for EBS. It can change only while they are stopped."`
	SourceDestCheck       *bool             `arg:"source_dest_check" doc:"Whether to drop traffic for other addresses."`
	Metadata              *metadataOptions  `arg:"metadata_options" doc:"Settings of the instance metadata service. Those that are omitted stay as they are."`

	ImageID          string         `arg:"image_id" doc:"Id of the image."`
	Image            image          `arg:"image" doc:"The image, with its kernel and RAM disk."`
	Template         *template      `arg:"launch_template" doc:"A launch template, which the other options override."`
	KeyName          string         `arg:"key_name" doc:"Name of a key pair."`
	UserData         string         `arg:"user_data,hidden" doc:"User data as plain text, of up to 16 KiB. It never appears in the output."`
	Callback         *callback      `arg:"aap_callback" aliases:"tower_callback" doc:"Makes user data that asks Ansible Automation Platform to provision the instance."`
	Volumes          []volume       `arg:"volumes" doc:"Block devices."`
	Monitoring       *bool          `arg:"detailed_monitoring" doc:"Turn on detailed monitoring."`
	ShutdownBehavior string         `arg:"instance_initiated_shutdown_behavior,omitempty" choices:"stop,terminate" doc:"What a shutdown from inside does."`
	Hibernation      bool           `arg:"hibernation_options" default:"false" doc:"Allow hibernation. It needs volumes, all of them encrypted."`
	CPUCredits       string         `arg:"cpu_credit_specification,omitempty" choices:"standard,unlimited" doc:"Credit option of a burstable type."`
	CPU              *cpuOptions    `arg:"cpu_options" doc:"Numbers of cores and threads."`
	Licenses         []license      `arg:"license_specifications" doc:"License configurations."`
	AdditionalInfo   string         `arg:"additional_info" doc:"Reserved by AWS."`
	Placement        placement      `arg:"placement" doc:"Where the instances run."`
	Tenancy          string         `arg:"tenancy,omitempty" choices:"dedicated,default" doc:"The old name of placement.tenancy."`
	PlacementGroup   string         `arg:"placement_group" doc:"The old name of placement.group_name."`
	Subnet           string         `arg:"vpc_subnet_id" aliases:"subnet_id" doc:"Id of the subnet. Without it or a template, a default subnet is used."`
	Zone             string         `arg:"availability_zone" doc:"The zone whose default subnet is used."`
	Network          *network       `arg:"network" doc:"The old form of network_interfaces and network_interfaces_ids."`
	NewInterfaces    []newInterface `arg:"network_interfaces" doc:"Network interfaces to create at launch."`
	Attachments      []attachment   `arg:"network_interfaces_ids" doc:"Existing network interfaces to attach."`
}

type image struct {
	ID      string `arg:"id" doc:"Id of the image."`
	Ramdisk string `arg:"ramdisk" doc:"Id of a RAM disk."`
	Kernel  string `arg:"kernel" doc:"Id of a kernel."`
}

type template struct {
	ID      string `arg:"id" doc:"Id of the template."`
	Name    string `arg:"name" doc:"Name of the template, if id is not given."`
	Version string `arg:"version" doc:"A number, $Latest or $Default."`
}

type metadataOptions struct {
	Endpoint string `arg:"http_endpoint,omitempty" json:"http_endpoint" choices:"enabled,disabled" doc:"Whether the service answers."`
	HopLimit *int32 `arg:"http_put_response_hop_limit" json:"http_put_response_hop_limit" min:"1" max:"64" doc:"How many network hops a token may travel."`
	Tokens   string `arg:"http_tokens,omitempty" json:"http_tokens" choices:"optional,required" doc:"With required, only version 2 of the service answers."`
	IPv6     string `arg:"http_protocol_ipv6,omitempty" json:"http_protocol_ipv6" choices:"disabled,enabled" doc:"Whether it answers over IPv6."`
	Tags     string `arg:"instance_metadata_tags,omitempty" json:"instance_metadata_tags" choices:"disabled,enabled" doc:"Whether it shows the instance's tags."`
}

type cpuOptions struct {
	Cores   int32 `arg:"core_count,required" doc:"Number of cores."`
	Threads int32 `arg:"threads_per_core,required" choices:"1,2" doc:"Threads on each core."`
}

type license struct {
	ARN string `arg:"license_configuration_arn,required" doc:"ARN of the configuration."`
}

type placement struct {
	Affinity  string `arg:"affinity" doc:"Whether a restart stays on the same Dedicated Host."`
	Zone      string `arg:"availability_zone" doc:"Availability Zone."`
	Group     string `arg:"group_name" doc:"Name of a placement group."`
	HostID    string `arg:"host_id" doc:"Id of a Dedicated Host."`
	HostGroup string `arg:"host_resource_group_arn" doc:"ARN of a host resource group."`
	Partition *int32 `arg:"partition_number" doc:"Partition of the placement group."`
	Tenancy   string `arg:"tenancy,omitempty" choices:"dedicated,default,host" doc:"Whether the hardware is shared."`
}

type volume struct {
	DeviceName  string  `arg:"device_name" doc:"Name of the device, such as /dev/sdb."`
	VirtualName string  `arg:"virtual_name" doc:"An instance store volume, such as ephemeral0."`
	NoDevice    *string `arg:"no_device" doc:"An empty text leaves out the image's device of this name."`
	EBS         *ebs    `arg:"ebs" doc:"An EBS volume."`
}

type ebs struct {
	Size                *int32 `arg:"volume_size,omitempty" doc:"Size in GiB."`
	Type                string `arg:"volume_type" doc:"Type, such as gp3."`
	IOPS                *int32 `arg:"iops,omitempty" doc:"Operations a second."`
	Throughput          *int32 `arg:"throughput,omitempty" doc:"MiB a second, for gp3."`
	InitializationRate  *int32 `arg:"volume_initialization_rate,omitempty" doc:"MiB a second at which the snapshot is copied in."`
	Snapshot            string `arg:"snapshot_id" doc:"Snapshot to start from."`
	Encrypted           *bool  `arg:"encrypted,omitempty" doc:"Whether it is encrypted."`
	KMSKey              string `arg:"kms_key_id" doc:"Key to encrypt it with."`
	Outpost             string `arg:"outpost_arn" doc:"Outpost that holds the snapshot."`
	DeleteOnTermination *bool  `arg:"delete_on_termination,omitempty" doc:"Whether it goes with the instance."`
}

// normalise folds the older and alternative spellings into one, and refuses what cannot work.
func (p *params) normalise(ctx context.Context) error {
	p.Subnet = strings.TrimSpace(p.Subnet)
	p.ImageID = strings.TrimSpace(cmp.Or(p.ImageID, p.Image.ID))
	p.Placement.Tenancy = cmp.Or(p.Placement.Tenancy, p.Tenancy)
	p.Placement.Group = cmp.Or(p.Placement.Group, p.PlacementGroup)
	if p.SecurityGroup != "" {
		p.SecurityGroups = []string{p.SecurityGroup}
	}
	if p.State == terminated {
		p.State = absent
	}
	// A launch without the template that was meant would lack its subnet, groups and profile.
	meantOne := ansiblemod.WrittenEmpty(ctx, "launch_template.id") || ansiblemod.WrittenEmpty(ctx, "launch_template.name")
	if p.Template != nil && *p.Template == (template{}) && !meantOne {
		p.Template = nil
	}
	if p.Template != nil && p.Template.ID == "" && p.Template.Name == "" {
		return errors.New("launch_template needs id or name")
	}
	if err := p.foldNetwork(); err != nil {
		return err
	}
	if p.State == absent {
		return nil
	}
	return resource.CheckTags("tags", p.tags())
}

// tags returns tags with name on top, or nil if the task gives neither.
func (p *params) tags() map[string]string {
	if strings.TrimSpace(p.Name) == "" {
		return p.Tags
	}
	tags := map[string]string{}
	maps.Copy(tags, p.Tags)
	tags["Name"] = p.Name
	return tags
}

// canLaunch reports whether the task says what to launch.
func (p *params) canLaunch() bool { return p.State != absent && (p.ImageID != "" || p.Template != nil) }

func (p *params) restarts() bool { return p.State == restarted || p.State == rebooted }

// Rules lets the keys pass that older releases ignored.
func (template) Rules() ansiblemod.Rules { return ansiblemod.Rules{WarnUnknown: true} }

package ec2launchtemplate

// settings are the options that make up a version. The fields are named as in
// ec2's RequestLaunchTemplateData, to which JSON carries them; those whose
// form differs are converted in request.go. Choices end in an empty one, which removes the setting.
type settings struct {
	ImageID                           *string            `arg:"image_id" doc:"The AMI."`
	InstanceType                      *string            `arg:"instance_type" doc:"The instance type."`
	KeyName                           *string            `arg:"key_name" doc:"The SSH key pair."`
	KernelID                          *string            `arg:"kernel_id" doc:"The kernel image."`
	RAMDiskID                         *string            `arg:"ram_disk_id" doc:"The RAM disk image."`
	UserData                          *string            `arg:"user_data,hidden" json:"-" doc:"User data, already in base64, of up to 16 KiB before that. It never appears in the output."`
	IAMInstanceProfile                *string            `arg:"iam_instance_profile" json:"-" doc:"Name or ARN of the instance profile. A name that IAM does not list yet is waited for, up to 30 seconds."`
	SecurityGroupIDs                  []string           `arg:"security_group_ids" doc:"Security groups by id. With network_interfaces, they become the groups of interface 0."`
	SecurityGroups                    []string           `arg:"security_groups" doc:"Security groups by name, which works in a default VPC only, and not beside ids or network_interfaces."`
	DisableAPITermination             *bool              `arg:"disable_api_termination" doc:"Whether instances are protected from termination through EC2's API."`
	EbsOptimized                      *bool              `arg:"ebs_optimized" doc:"Whether instances are EBS-optimized."`
	InstanceInitiatedShutdownBehavior *string            `arg:"instance_initiated_shutdown_behavior" choices:"stop,terminate," doc:"What a shutdown from inside an instance does."`
	BlockDeviceMappings               []blockDevice      `arg:"block_device_mappings" doc:"The volumes."`
	NetworkInterfaces                 []networkInterface `arg:"network_interfaces" doc:"The network interfaces."`
	TagSpecifications                 []tagSpecification `arg:"tag_specifications" json:"-" doc:"Tags for what is launched."`
	CPUOptions                        *cpuOptions        `arg:"cpu_options" doc:"The processor's layout. It needs both numbers."`
	CreditSpecification               *credits           `arg:"credit_specification" doc:"CPU credits of a burstable instance type."`
	ElasticGPUSpecifications          []elasticGPU       `arg:"elastic_gpu_specifications" doc:"Elastic Graphics accelerators. AWS has retired them, so only an empty list is accepted."`
	InstanceMarketOptions             *market            `arg:"instance_market_options" doc:"How instances are bought."`
	MetadataOptions                   *metadata          `arg:"metadata_options" doc:"Settings of the instance metadata service. The defaults apply only when source_version has no such settings."`
	Monitoring                        *monitoring        `arg:"monitoring" doc:"CloudWatch monitoring."`
	Placement                         *placement         `arg:"placement" doc:"Where instances run."`
}

type blockDevice struct {
	DeviceName  *string `arg:"device_name" doc:"Such as /dev/sdb."`
	Ebs         *ebs    `arg:"ebs" doc:"Settings of an EBS volume."`
	NoDevice    *string `arg:"no_device" doc:"An empty text or true leaves out this device of the AMI."`
	VirtualName *string `arg:"virtual_name" doc:"An instance store volume, such as ephemeral0."`
}

type ebs struct {
	DeleteOnTermination *bool   `arg:"delete_on_termination" doc:"Whether the volume goes with its instance."`
	Encrypted           *bool   `arg:"encrypted" doc:"Whether it is encrypted."`
	Iops                *int32  `arg:"iops" doc:"Provisioned operations a second."`
	KMSKeyID            *string `arg:"kms_key_id" doc:"The key to encrypt with. It implies encrypted."`
	SnapshotID          *string `arg:"snapshot_id" doc:"The snapshot to start from."`
	Throughput          *int32  `arg:"throughput" doc:"MiB a second, for gp3."`
	VolumeSize          *int32  `arg:"volume_size" doc:"Size in GiB."`
	VolumeType          *string `arg:"volume_type" doc:"Such as gp3."`
}

type networkInterface struct {
	AssociatePublicIPAddress *bool    `arg:"associate_public_ip_address" doc:"Whether it gets a public IPv4 address."`
	DeleteOnTermination      *bool    `arg:"delete_on_termination" doc:"Whether it goes with its instance."`
	Description              *string  `arg:"description" doc:"Its description."`
	DeviceIndex              *int32   `arg:"device_index" doc:"Its position; 0 is the primary interface. Its place in the list when omitted."`
	Groups                   []string `arg:"groups" doc:"Its security groups, by id. Interface 0 inherits the instance's groups when omitted."`
	IPv6AddressCount         *int32   `arg:"ipv6_address_count" doc:"How many IPv6 addresses it gets."`
	IPv6Addresses            []string `arg:"ipv6_addresses" json:"-" doc:"Particular IPv6 addresses."`
	NetworkInterfaceID       *string  `arg:"network_interface_id" doc:"An existing interface to attach."`
	PrivateIPAddress         *string  `arg:"private_ip_address" doc:"Its primary IPv4 address."`
	SubnetID                 *string  `arg:"subnet_id" doc:"Its subnet."`
}

type tagSpecification struct {
	ResourceType string            `arg:"resource_type" default:"instance" choices:"instance,volume,network-interface,spot-instances-request" doc:"What to tag."`
	Tags         map[string]string `arg:"tags" doc:"The tags."`
}

type cpuOptions struct {
	CoreCount      *int32 `arg:"core_count" doc:"Number of cores."`
	ThreadsPerCore *int32 `arg:"threads_per_core" doc:"1 turns off simultaneous multithreading."`
}

type credits struct {
	CPUCredits *string `arg:"cpu_credits" doc:"standard or unlimited."`
}

type elasticGPU struct {
	Type *string `arg:"type" doc:"The accelerator's type."`
}

type market struct {
	MarketType  *string `arg:"market_type" doc:"Such as spot, which spot_options implies. An empty text goes back to On-Demand."`
	SpotOptions *spot   `arg:"spot_options" doc:"Settings for Spot instances."`
}

type spot struct {
	BlockDurationMinutes         *int32  `arg:"block_duration_minutes" doc:"A fixed duration, which AWS no longer offers."`
	InstanceInterruptionBehavior *string `arg:"instance_interruption_behavior" choices:"hibernate,stop,terminate," doc:"What an interruption does."`
	MaxPrice                     *string `arg:"max_price" doc:"The highest price an hour."`
	SpotInstanceType             *string `arg:"spot_instance_type" choices:"one-time,persistent," doc:"The kind of Spot request."`
}

type metadata struct {
	HTTPEndpoint            *string `arg:"http_endpoint" choices:"enabled,disabled," doc:"Whether instances can reach the service. Default: enabled."`
	HTTPProtocolIPv6        *string `arg:"http_protocol_ipv6" choices:"disabled,enabled," doc:"Whether they can over IPv6. Default: disabled."`
	HTTPPutResponseHopLimit *int32  `arg:"http_put_response_hop_limit" min:"1" max:"64" doc:"How many network hops a token may travel. Default: 1."`
	HTTPTokens              *string `arg:"http_tokens" choices:"optional,required," doc:"required allows IMDSv2 only. Default: optional."`
	InstanceMetadataTags    *string `arg:"instance_metadata_tags" choices:"disabled,enabled," doc:"Whether the service shows an instance's tags. Default: disabled."`
}

type monitoring struct {
	Enabled *bool `arg:"enabled" doc:"Whether monitoring is detailed."`
}

type placement struct {
	Affinity         *string `arg:"affinity" doc:"Affinity to a Dedicated Host."`
	AvailabilityZone *string `arg:"availability_zone" doc:"The zone."`
	GroupName        *string `arg:"group_name" doc:"The placement group."`
	HostID           *string `arg:"host_id" doc:"The Dedicated Host."`
	Tenancy          *string `arg:"tenancy" doc:"default, dedicated or host."`
}

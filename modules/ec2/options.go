package ec2

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	present   = "present"
	absent    = "absent"
	running   = "running"
	restarted = "restarted"
	stopped   = "stopped"
)

type params struct {
	awsx.Connection
	State       string   `arg:"state" default:"present" choices:"present,absent,running,restarted,stopped" doc:"present launches, absent terminates, and restarted reboots."`
	InstanceIDs []string `arg:"instance_ids" aliases:"instance_id" doc:"The instances to terminate, start, stop or reboot."`
	Count       int      `arg:"count" default:"1" min:"0" max:"100000" doc:"How many instances to launch."`
	ExactCount  *int     `arg:"exact_count" min:"0" max:"100000" doc:"How many instances should match count_tag, within vpc_subnet_id and zone if those are given."`
	CountTag    any      `arg:"count_tag" doc:"What exact_count counts: a tag's name, a dictionary of tags, or a list of those, which must all hold. Values may have wildcards."`
	ID          string   `arg:"id" doc:"A client token of up to 64 characters. The instances that carry it count towards count, so a rerun launches no more."`
	Wait        bool     `arg:"wait" default:"false" doc:"Wait until the instances are running, stopped or terminated."`
	WaitTimeout int      `arg:"wait_timeout" default:"300" min:"0" doc:"Seconds to wait."`

	Tags                  map[string]string `arg:"instance_tags" doc:"Tags of new instances. With running, stopped or restarted, selects the instances that have exactly these values."`
	Groups                []string          `arg:"group" aliases:"groups" doc:"Names of security groups. Also applied with running and stopped."`
	GroupIDs              []string          `arg:"group_id" doc:"Ids of security groups, if group is not given."`
	SourceDestCheck       *bool             `arg:"source_dest_check" doc:"Whether to drop traffic for other addresses. Also applied with running, stopped and restarted."`
	TerminationProtection *bool             `arg:"termination_protection" doc:"Whether EC2 refuses to terminate the instances. Also applied with running, stopped and restarted."`

	Image             string           `arg:"image" doc:"Id of the image. Required with state=present."`
	InstanceType      string           `arg:"instance_type" aliases:"type" doc:"Instance type."`
	KeyName           string           `arg:"key_name" aliases:"keypair" doc:"Name of a key pair."`
	Kernel            string           `arg:"kernel" doc:"Id of a kernel."`
	Ramdisk           string           `arg:"ramdisk" doc:"Id of a RAM disk."`
	UserData          string           `arg:"user_data,hidden" doc:"User data as plain text, of up to 16 KiB. It never appears in the output."`
	InstanceProfile   string           `arg:"instance_profile_name" doc:"Name or ARN of an IAM instance profile."`
	Monitoring        bool             `arg:"monitoring" default:"false" doc:"Turn on detailed monitoring."`
	EBSOptimized      bool             `arg:"ebs_optimized" default:"false" doc:"Optimise the instances for EBS."`
	ShutdownBehavior  string           `arg:"instance_initiated_shutdown_behavior,omitempty" choices:"stop,terminate" doc:"What a shutdown from inside does. EC2's default is stop."`
	Volumes           []map[string]any `arg:"volumes" doc:"Block devices, with the keys device_name, volume_size, volume_type, snapshot, ephemeral, iops, encrypted and delete_on_termination, which is false unless given."`
	Zone              string           `arg:"zone" aliases:"aws_zone,ec2_zone" doc:"Availability Zone."`
	PlacementGroup    string           `arg:"placement_group" doc:"Name of a placement group."`
	Tenancy           string           `arg:"tenancy" default:"default" choices:"default,dedicated" doc:"Whether the hardware is shared."`
	Subnet            string           `arg:"vpc_subnet_id" doc:"Id of the subnet."`
	AssignPublicIP    *bool            `arg:"assign_public_ip" doc:"Whether to give a public address. It needs vpc_subnet_id. If omitted, the subnet decides."`
	PrivateIP         string           `arg:"private_ip" doc:"Private address of a single instance."`
	NetworkInterfaces []string         `arg:"network_interfaces" aliases:"network_interface" doc:"Ids of existing network interfaces, in device order."`

	SpotPrice       string `arg:"spot_price" doc:"Launch Spot instances, at no more than this many dollars an hour."`
	SpotType        string `arg:"spot_type" default:"one-time" choices:"one-time,persistent" doc:"A persistent request starts its instance again after an interruption."`
	SpotLaunchGroup string `arg:"spot_launch_group" doc:"Has no effect but a warning. One task's instances always launch together."`
	SpotWaitTimeout int    `arg:"spot_wait_timeout" default:"600" min:"0" doc:"With wait, the seconds to go on asking for Spot capacity."`
}

func (p *params) check() error {
	p.Subnet = strings.TrimSpace(p.Subnet)
	p.Zone = strings.TrimSpace(p.Zone)
	switch {
	case p.ExactCount != nil && p.State != present:
		return fmt.Errorf("exact_count cannot be used with state=%s", p.State)
	case p.State == present && strings.TrimSpace(p.Image) == "":
		return ansiblemod.Missingf("image is required with state=present")
	case len(p.ID) > 64:
		return errors.New("id can have at most 64 characters")
	}
	return nil
}

// groups returns the security groups that the task gives, by name or id.
func (p *params) groups() []string {
	for _, list := range [][]string{p.Groups, p.GroupIDs} {
		named := sets.Without(list, []string{""})
		if len(named) > 0 {
			return named
		}
	}
	return nil
}

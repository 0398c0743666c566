package ec2ami

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const absent = "absent"

type params struct {
	awsx.Connection
	State          string            `arg:"state" default:"present" choices:"present,absent" doc:"Whether the image should exist."`
	ImageID        string            `arg:"image_id" doc:"The image to change or deregister. Without it, an image is created."`
	Name           string            `arg:"name" doc:"The name of a new image, which no other image of the account may have."`
	Description    string            `arg:"description" default:"" doc:"The image's description. An empty one leaves it alone."`
	InstanceID     *string           `arg:"instance_id" doc:"The instance to create an image of."`
	NoReboot       bool              `arg:"no_reboot" default:"false" doc:"Whether to leave the instance running, at the risk of an inconsistent file system in the image."`
	Devices        []device          `arg:"device_mapping" doc:"The devices of a new image. Those of instance_id need not be listed."`
	Sharing        *sharing          `arg:"launch_permissions" doc:"Who else may launch the image. Everyone not listed loses that right. Omitted, sharing stays as it is."`
	Tags           map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the image. The snapshots of a new image get them too."`
	PurgeTags      bool              `arg:"purge_tags" default:"false" doc:"Whether to remove the tags that are not in tags. It does nothing while tags is omitted or empty."`
	DeleteSnapshot bool              `arg:"delete_snapshot" default:"false" doc:"Whether deregistering also deletes the image's snapshots, except those that another image uses."`
	Wait           bool              `arg:"wait" default:"false" doc:"Whether to wait until the image is available, or gone."`
	WaitTimeout    int               `arg:"wait_timeout" default:"1200" min:"0" doc:"How many seconds to wait."`
	hardware
}

// hardware describes an image that is registered. One made from an instance takes all this from the instance.
type hardware struct {
	Architecture       string   `arg:"architecture" default:"x86_64" doc:"The processor's architecture, for registering."`
	VirtualizationType string   `arg:"virtualization_type" default:"hvm" doc:"hvm or paravirtual, for registering."`
	RootDeviceName     *string  `arg:"root_device_name,omitempty" doc:"The device in device_mapping to boot from, for registering."`
	ImageLocation      *string  `arg:"image_location,omitempty" doc:"The path of a manifest in S3, for registering."`
	KernelID           *string  `arg:"kernel_id,omitempty" doc:"The kernel, for registering."`
	RamdiskID          *string  `arg:"ramdisk_id,omitempty" doc:"The RAM disk, for registering."`
	EnhancedNetworking *bool    `arg:"enhanced_networking,omitempty" doc:"Whether the image supports ENA, for registering."`
	SriovNetSupport    *string  `arg:"sriov_net_support,omitempty" doc:"simple turns on the Intel 82599 interface, for registering."`
	BillingProducts    []string `arg:"billing_products,omitempty" doc:"Billing product codes, for registering."`
	BootMode           string   `arg:"boot_mode,omitempty" choices:"legacy-bios,uefi,uefi-preferred" doc:"How instances boot, for registering."`
	TPMSupport         string   `arg:"tpm_support,omitempty" doc:"v2.0 turns on NitroTPM, for registering. It needs the boot_mode uefi."`
	UEFIData           *string  `arg:"uefi_data,omitempty" doc:"The UEFI variable store in base64, for registering."`
}

type device struct {
	Name                string  `arg:"device_name,required" aliases:"DeviceName" doc:"The device's name, such as /dev/sdb."`
	VirtualName         *string `arg:"virtual_name,omitempty" aliases:"VirtualName" doc:"The name of an instance store volume, such as ephemeral0."`
	NoDevice            any     `arg:"no_device" aliases:"NoDevice" doc:"Whether to leave the device out of the image. An empty text means true, as in Ansible 2.x."`
	SnapshotID          *string `arg:"snapshot_id,omitempty" doc:"The snapshot that the volume starts from."`
	Size                *int32  `arg:"volume_size,omitempty" aliases:"size" doc:"The size in GiB."`
	Type                string  `arg:"volume_type,omitempty" doc:"The type, such as gp3."`
	IOPS                *int32  `arg:"iops,omitempty" doc:"The operations a second that the volume is provisioned for."`
	Encrypted           *bool   `arg:"encrypted,omitempty" doc:"Whether a new, empty volume is encrypted."`
	DeleteOnTermination *bool   `arg:"delete_on_termination,omitempty" doc:"Whether the volume is deleted with its instance."`
}

// Rules lets unknown keys pass, as Ansible 2.x did.
func (device) Rules() ansiblemod.Rules { return ansiblemod.Rules{WarnUnknown: true} }

func (p *params) trim() {
	p.ImageID = strings.TrimSpace(p.ImageID)
	p.Name = strings.TrimSpace(p.Name)
	if p.InstanceID != nil {
		p.InstanceID = new(strings.TrimSpace(*p.InstanceID))
	}
}

func (p *params) timeout() time.Duration { return time.Duration(p.WaitTimeout) * time.Second }

// creates reports whether the task makes a new image.
func (p *params) creates() bool { return p.ImageID == "" }

func (p *params) check(ctx context.Context) error {
	if p.State == absent {
		if p.ImageID == "" {
			return errors.New("image_id is empty: give the id of the image to deregister")
		}
		return nil
	}
	if p.DeleteSnapshot {
		ansiblemod.Warnf(ctx, "delete_snapshot does nothing unless state is absent.")
	}
	if p.PurgeTags && p.Tags != nil && len(p.Tags) == 0 {
		ansiblemod.Warnf(ctx, "purge_tags removes nothing while tags is empty. To remove every tag, use ec2_tag.")
	}
	if err := resource.CheckTags("tags", p.Tags); err != nil {
		return err
	}
	if p.creates() {
		return p.checkCreation()
	}
	return nil
}

// validName is compiled when needed: at start-up it would cost the tasks of every module 0.3 ms.
var validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w()\[\] ./'@-]{3,128}$`) })

func (p *params) checkCreation() error {
	switch {
	case p.Name == "":
		return ansiblemod.Missingf("one of the following is required: name, image_id")
	case !validName().MatchString(p.Name):
		return fmt.Errorf("the name %q must be 3 to 128 letters, digits, spaces and ( ) [ ] . / - ' @ _", p.Name)
	case p.InstanceID == nil && len(p.Devices) == 0 && p.ImageLocation == nil:
		return ansiblemod.Missingf("creating an image needs instance_id or device_mapping")
	case p.TPMSupport != "" && p.BootMode != "uefi":
		return ansiblemod.Missingf("tpm_support needs boot_mode: uefi")
	}
	return nil
}

// mappings returns device_mapping in the API's form.
func (p *params) mappings() ([]types.BlockDeviceMapping, error) {
	var mappings []types.BlockDeviceMapping
	for _, d := range p.Devices {
		leftOut, err := d.leftOut()
		if err != nil {
			return nil, fmt.Errorf("no_device of %s in device_mapping: %w", d.Name, err)
		}
		if leftOut {
			mappings = append(mappings, types.BlockDeviceMapping{DeviceName: &d.Name, NoDevice: new("")})
			continue
		}
		mapping := types.BlockDeviceMapping{DeviceName: &d.Name, VirtualName: d.VirtualName}
		volume := types.EbsBlockDevice{
			SnapshotId:          d.SnapshotID,
			VolumeSize:          d.Size,
			VolumeType:          types.VolumeType(d.Type),
			Iops:                d.IOPS,
			Encrypted:           d.Encrypted,
			DeleteOnTermination: d.DeleteOnTermination,
		}
		if volume != (types.EbsBlockDevice{}) {
			mapping.Ebs = &volume
		}
		mappings = append(mappings, mapping)
	}
	return mappings, nil
}

func (d device) leftOut() (bool, error) {
	switch d.NoDevice {
	case nil:
		return false, nil
	case "":
		return true, nil
	}
	return ansiblemod.Bool(d.NoDevice)
}

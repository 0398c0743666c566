package ec2lc

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// request returns what the options describe, short of the security groups, whose names need a look-up.
func (p params) request(ctx context.Context) (astypes.LaunchConfiguration, error) {
	userData, badUserData := p.userData(ctx)
	devices, badVolumes := parseVolumes(ctx, p.Volumes)
	want := astypes.LaunchConfiguration{
		LaunchConfigurationName: &p.Name, ImageId: given(p.ImageID), InstanceType: given(p.InstanceType), KeyName: given(p.KeyName),
		KernelId: given(p.KernelID), RamdiskId: given(p.RamdiskID), IamInstanceProfile: given(p.InstanceProfileName),
		PlacementTenancy: given(p.PlacementTenancy), AssociatePublicIpAddress: p.AssignPublicIP, EbsOptimized: &p.EbsOptimized,
		InstanceMonitoring: &astypes.InstanceMonitoring{Enabled: &p.InstanceMonitoring},
		UserData:           userData, BlockDeviceMappings: devices, ClassicLinkVPCId: given(p.ClassicLinkVpcID),
	}
	if len(p.ClassicLinkVpcSecurityGroups) > 0 {
		want.ClassicLinkVPCSecurityGroups = p.ClassicLinkVpcSecurityGroups
	}
	if m := p.MetadataOptions; m != nil && *m != (metadataOptions{}) {
		want.MetadataOptions = &astypes.InstanceMetadataOptions{
			HttpTokens:              astypes.InstanceMetadataHttpTokensState(m.HTTPTokens),
			HttpEndpoint:            astypes.InstanceMetadataEndpointState(m.HTTPEndpoint),
			HttpPutResponseHopLimit: m.HopLimit,
		}
	}
	var badPrice error
	if price := p.SpotPrice; price != nil {
		want.SpotPrice = new(strconv.FormatFloat(*price, 'f', -1, 64))
		if !(*price >= 0.001) {
			badPrice = fmt.Errorf("spot_price must be at least 0.001, but is %s; omit it for On-Demand instances", *want.SpotPrice)
		}
	}
	if p.AssociatePublicIPAddress != nil {
		ansiblemod.Warnf(ctx, "associate_public_ip_address has no effect. Use assign_public_ip.")
	}
	return want, errors.Join(badUserData, badVolumes, badPrice)
}

// given is nil for a blank option, as an undefined variable leaves behind.
func given(option string) *string {
	if option = strings.TrimSpace(option); option == "" {
		return nil
	}
	return &option
}

// userData returns the user data in base64, which the SDK does not apply.
func (p params) userData(ctx context.Context) (*string, error) {
	data, size := []byte(p.UserData), int64(len(p.UserData))
	if p.UserDataPath != "" {
		var err error
		if data, size, err = readStart(string(p.UserDataPath)); err != nil {
			return nil, fmt.Errorf("cannot read user_data_path: %w", err)
		}
	}
	if err := launchconfig.CheckUserDataSize(size); err != nil {
		return nil, err
	}
	encoded := given(base64.StdEncoding.EncodeToString(data))
	launchconfig.ConcealUserData(ctx, encoded)
	return encoded, nil
}

// readStart reads no further than it takes to know that a file is too large.
func readStart(path string) (data []byte, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	data, err = io.ReadAll(io.LimitReader(file, launchconfig.MaxUserData+1))
	return data, max(info.Size(), int64(len(data))), err
}

// withInstance fills in from instance_id what the options leave out. Auto Scaling
// does that itself for a launch configuration, but EC2 does not for a template.
func (t task) withInstance(ctx context.Context, c astypes.LaunchConfiguration) (astypes.LaunchConfiguration, error) {
	id := given(t.InstanceID)
	if id == nil {
		return c, nil
	}
	client := ec2.NewFromConfig(t.cfg)
	out, err := client.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{*id}})
	if err == nil && (len(out.Reservations) == 0 || len(out.Reservations[0].Instances) == 0) {
		err = errors.New("there is no such instance")
	}
	if err != nil {
		return c, fmt.Errorf("describe instance %s: %w", *id, err)
	}
	if c.UserData == nil {
		stored, err := client.DescribeInstanceAttribute(ctx, &ec2.DescribeInstanceAttributeInput{InstanceId: id, Attribute: ec2types.InstanceAttributeNameUserData})
		if err != nil {
			return c, fmt.Errorf("read the user data of instance %s: %w", *id, err)
		}
		if stored.UserData != nil {
			c.UserData = given(aws.ToString(stored.UserData.Value))
			launchconfig.ConcealUserData(ctx, c.UserData)
		}
	}
	return inherit(c, out.Reservations[0].Instances[0]), nil
}

func inherit(c astypes.LaunchConfiguration, i ec2types.Instance) astypes.LaunchConfiguration {
	fill := func(to **string, from *string) { *to = cmp.Or(*to, given(aws.ToString(from))) }
	fill(&c.ImageId, i.ImageId)
	fill(&c.InstanceType, new(string(i.InstanceType)))
	fill(&c.KeyName, i.KeyName)
	fill(&c.KernelId, i.KernelId)
	fill(&c.RamdiskId, i.RamdiskId)
	if i.IamInstanceProfile != nil {
		fill(&c.IamInstanceProfile, i.IamInstanceProfile.Arn)
	}
	if i.Placement != nil && i.Placement.Tenancy == ec2types.TenancyDedicated {
		fill(&c.PlacementTenancy, new(string(i.Placement.Tenancy)))
	}
	if len(c.SecurityGroups) == 0 {
		for _, group := range i.SecurityGroups {
			c.SecurityGroups = append(c.SecurityGroups, aws.ToString(group.GroupId))
		}
	}
	if m := i.MetadataOptions; m != nil && c.MetadataOptions == nil {
		c.MetadataOptions = &astypes.InstanceMetadataOptions{
			HttpTokens:              astypes.InstanceMetadataHttpTokensState(m.HttpTokens),
			HttpEndpoint:            astypes.InstanceMetadataEndpointState(m.HttpEndpoint),
			HttpPutResponseHopLimit: m.HttpPutResponseHopLimit,
		}
	}
	return c
}

package ec2lc

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// request returns what the options describe, short of the security groups, whose names need a look-up.
func (p params) request(ctx context.Context) (astypes.LaunchConfiguration, error) {
	userData, badUserData := p.userData(ctx)
	devices, badVolumes := launchconfig.ParseVolumes(ctx, p.Volumes)
	want := astypes.LaunchConfiguration{
		LaunchConfigurationName:  &p.Name,
		ImageId:                  given(p.ImageID),
		InstanceType:             given(p.InstanceType),
		KeyName:                  given(p.KeyName),
		KernelId:                 given(p.KernelID),
		RamdiskId:                given(p.RamdiskID),
		IamInstanceProfile:       given(p.InstanceProfileName),
		PlacementTenancy:         given(p.PlacementTenancy),
		AssociatePublicIpAddress: p.AssignPublicIP,
		EbsOptimized:             &p.EbsOptimized,
		InstanceMonitoring:       &astypes.InstanceMonitoring{Enabled: &p.InstanceMonitoring},
		UserData:                 userData,
		BlockDeviceMappings:      devices,
		ClassicLinkVPCId:         given(p.ClassicLinkVpcID),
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
		if err := ansiblemod.RefusePlaceholderInFile(ctx, p.UserDataPath, data); err != nil {
			return nil, err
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

package ec2fake

import (
	"cmp"
	"encoding/base64"
	"reflect"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// launch is what EC2 remembers of a client token. The fake never forgets one,
// and keeps it for the region, where EC2 keeps it for the zone if the request names a zone or a subnet.
type launch struct {
	request *ec2.RunInstancesInput
	reply   []types.Instance
}

// RunInstances keeps the rules in the SDK's comments on its input.
func (m *Machines) RunInstances(in *ec2.RunInstancesInput) (*ec2.RunInstancesOutput, error) {
	in = awstest.Copy[*ec2.RunInstancesInput](in)
	token := aws.ToString(in.ClientToken)
	if earlier, used := m.launches[token]; used && token != "" {
		return m.replay(earlier, in)
	}
	if err := checkLaunch(in); err != nil {
		return nil, err
	}
	model, err := m.model(in)
	if err != nil {
		return nil, err
	}
	out := &ec2.RunInstancesOutput{}
	made := launch{request: in}
	for n := range *in.MaxCount {
		i := awstest.Copy[types.Instance](model)
		id := m.ec2.account.NextID("i")
		i.InstanceId = &id
		i.AmiLaunchIndex = &n
		i.PrivateIpAddress = cmp.Or(i.PrivateIpAddress, runningInstance(id, "", nil).PrivateIpAddress)
		for k := range i.NetworkInterfaces {
			i.NetworkInterfaces[k].NetworkInterfaceId = cmp.Or(i.NetworkInterfaces[k].NetworkInterfaceId, new(m.ec2.account.NextID("eni")))
		}
		m.Enter(&i, "pending")
		record := m.Machine(id)
		record.Request = in
		record.Protected = aws.ToBool(in.DisableApiTermination)
		record.fresh = time.Now().Add(m.Lag * time.Duration(n+1) / time.Duration(*in.MaxCount))
		m.ec2.Instances = append(m.ec2.Instances, i)
		made.reply = append(made.reply, awstest.Copy[types.Instance](i))
		out.Instances = append(out.Instances, awstest.Copy[types.Instance](i))
	}
	m.launches[token] = made
	return out, nil
}

// replay follows "Ensuring idempotency in Amazon EC2 API requests".
func (m *Machines) replay(earlier launch, in *ec2.RunInstancesInput) (*ec2.RunInstancesOutput, error) {
	if !reflect.DeepEqual(earlier.request, in) {
		return nil, awstest.Refusal("IdempotentParameterMismatch", "Arguments on this idempotent request are inconsistent with arguments used in previous request(s).")
	}
	if m.ReplayUnchanged {
		return &ec2.RunInstancesOutput{Instances: awstest.Copy[[]types.Instance](earlier.reply)}, nil
	}
	out := &ec2.RunInstancesOutput{}
	for _, launched := range earlier.reply {
		i := m.ec2.Instance(*launched.InstanceId)
		if i.State.Name == "terminated" && !m.ReplayTerminated {
			return nil, awstest.Refusal("IdempotentInstanceTerminated", "The client token you have provided is associated with a terminated instance.")
		}
		out.Instances = append(out.Instances, awstest.Copy[types.Instance](i))
	}
	return out, nil
}

func checkLaunch(in *ec2.RunInstancesInput) error {
	userData, badUserData := base64.StdEncoding.DecodeString(aws.ToString(in.UserData))
	switch {
	case *in.MinCount < 1 || *in.MaxCount < *in.MinCount || len(aws.ToString(in.ClientToken)) > 64:
		return invalid("The counts or the client token are not valid")
	case badUserData != nil || len(userData) > 16<<10:
		return invalid("User data is limited to 16384 bytes, in base64")
	case len(in.NetworkInterfaces) > 0 && (in.SubnetId != nil || in.PrivateIpAddress != nil || len(in.SecurityGroupIds) > 0):
		return badCombination("Network interfaces and an instance-level subnet, address or security groups may not be specified on the same request")
	case in.PrivateIpAddress != nil && *in.MaxCount > 1:
		return badCombination("A private address cannot be given to several instances")
	}
	for _, n := range in.NetworkInterfaces {
		if n.AssociatePublicIpAddress != nil && (len(in.NetworkInterfaces) > 1 || n.NetworkInterfaceId != nil) {
			return badCombination("The associatePublicIPAddress parameter needs a single new network interface")
		}
		if n.NetworkInterfaceId != nil && (*in.MaxCount > 1 || aws.ToBool(n.DeleteOnTermination)) {
			return badCombination("An existing network interface serves one instance, and is not deleted with it")
		}
	}
	if market := in.InstanceMarketOptions; market != nil && market.SpotOptions.SpotInstanceType == "persistent" && market.SpotOptions.InstanceInterruptionBehavior == "" {
		return badCombination("A persistent request needs the interruption behavior stop or hibernate")
	}
	return nil
}

func badCombination(message string) error {
	return awstest.Refusal("InvalidParameterCombination", "%s", message)
}

// withTemplate returns the request on top of its launch template, and the template's id.
func (m *Machines) withTemplate(in *ec2.RunInstancesInput) (*ec2.RunInstancesInput, *string, error) {
	if in.LaunchTemplate == nil {
		return in, nil, nil
	}
	t, err := findTemplate(m.templates.Templates, in.LaunchTemplate.LaunchTemplateId, in.LaunchTemplate.LaunchTemplateName)
	if err != nil {
		return nil, nil, err
	}
	version := cmp.Or(aws.ToString(in.LaunchTemplate.Version), "$Default")
	if t.index(version) < 0 {
		return nil, nil, noVersion(version)
	}
	data := t.Versions[t.index(version)].LaunchTemplateData
	merged := *in
	merged.ImageId = cmp.Or(in.ImageId, data.ImageId)
	merged.InstanceType = cmp.Or(in.InstanceType, data.InstanceType)
	if len(in.NetworkInterfaces) == 0 {
		merged.NetworkInterfaces = awstest.Copy[[]types.InstanceNetworkInterfaceSpecification](data.NetworkInterfaces)
	}
	return &merged, t.LaunchTemplateId, checkLaunch(&merged)
}

// model returns what the instances of a launch have in common.
func (m *Machines) model(in *ec2.RunInstancesInput) (*types.Instance, error) {
	in, template, err := m.withTemplate(in)
	if err != nil {
		return nil, err
	}
	if _, err := imageKind.search(m.ec2.Images, []string{aws.ToString(in.ImageId)}, nil); err != nil {
		return nil, err
	}
	tags, err := SpecifiedTags(in.TagSpecifications, types.ResourceTypeInstance)
	if err != nil {
		return nil, err
	}
	if template != nil {
		tags = append(tags, types.Tag{Key: new("aws:ec2launchtemplate:id"), Value: template})
	}
	i := &types.Instance{
		ClientToken:     in.ClientToken,
		EbsOptimized:    new(aws.ToBool(in.EbsOptimized)),
		ImageId:         in.ImageId,
		InstanceType:    cmp.Or(in.InstanceType, types.InstanceTypeM1Small),
		KeyName:         in.KeyName,
		LaunchTime:      new(time.Now()),
		MetadataOptions: awstest.Copy[*types.InstanceMetadataOptionsResponse](in.MetadataOptions),
		RootDeviceType:  types.DeviceTypeEbs,
		SourceDestCheck: new(true),
		Tags:            tags,
	}
	if i.IamInstanceProfile, err = m.profile(in.IamInstanceProfile); err != nil {
		return nil, err
	}
	return i, m.connect(i, in)
}

// connect gives an instance its subnet, groups and interfaces. Existing interfaces are taken to be in the first subnet.
func (m *Machines) connect(i *types.Instance, in *ec2.RunInstancesInput) (err error) {
	interfaces := in.NetworkInterfaces
	if len(interfaces) == 0 {
		interfaces = []types.InstanceNetworkInterfaceSpecification{{DeviceIndex: aws.Int32(0), SubnetId: in.SubnetId, Groups: in.SecurityGroupIds, PrivateIpAddress: in.PrivateIpAddress}}
	}
	primary := interfaces[0]
	n := slices.IndexFunc(m.ec2.Subnets, func(subnet types.Subnet) bool {
		if primary.SubnetId != nil {
			return *subnet.SubnetId == *primary.SubnetId
		}
		return *subnet.DefaultForAz || primary.NetworkInterfaceId != nil
	})
	switch {
	case n < 0 && primary.SubnetId == nil:
		return awstest.Refusal("VPCIdNotSpecified", "No default VPC for this user")
	case n < 0:
		return awstest.Refusal(subnetKind.notFound, "The subnet ID '%s' does not exist", *primary.SubnetId)
	}
	place(i, &m.ec2.Subnets[n])
	i.PrivateIpAddress = primary.PrivateIpAddress
	for _, specification := range interfaces {
		attach(i, specification.NetworkInterfaceId, specification.DeviceIndex)
	}
	i.SecurityGroups, err = m.groupsIn(*i.VpcId, primary.Groups)
	return err
}

func attach(i *types.Instance, id *string, index *int32) {
	attachment := &types.InstanceNetworkInterfaceAttachment{DeviceIndex: index}
	i.NetworkInterfaces = append(i.NetworkInterfaces, types.InstanceNetworkInterface{NetworkInterfaceId: id, Attachment: attachment})
}

func (m *Machines) groupsIn(vpc string, ids []string) ([]types.GroupIdentifier, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	groups, err := securityGroupKind.search(m.ec2.SecurityGroups, ids, nil)
	for _, group := range groups {
		if *group.VpcId != vpc {
			return nil, awstest.Refusal("InvalidParameter", "Security group %s and the subnet belong to different networks.", *group.GroupId)
		}
	}
	return awstest.Copy[[]types.GroupIdentifier](groups), err
}

package ec2fake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/iamfake"
)

func (m *Machines) DescribeInstanceAttribute(in *ec2.DescribeInstanceAttributeInput) (*ec2.DescribeInstanceAttributeOutput, error) {
	if m.ec2.Instance(*in.InstanceId) == nil {
		return nil, awstest.Refusal(instanceKind.notFound, "The instance ID '%s' does not exist", *in.InstanceId)
	}
	record := m.Machine(*in.InstanceId)
	out := &ec2.DescribeInstanceAttributeOutput{InstanceId: in.InstanceId}
	switch in.Attribute {
	case types.InstanceAttributeNameDisableApiTermination:
		out.DisableApiTermination = &types.AttributeBooleanValue{Value: new(record.Protected)}
	case types.InstanceAttributeNameUserData:
		out.UserData = &types.AttributeValue{}
		if record.Request != nil {
			out.UserData.Value = record.Request.UserData
		}
	default:
		return m.ec2.DescribeInstanceAttribute(in)
	}
	return out, nil
}

// toEdit is toWrite for one instance, which must be in one of the states.
func (m *Machines) toEdit(id *string, states ...types.InstanceStateName) (*types.Instance, error) {
	found, err := m.toWrite(*id)
	if err != nil {
		return nil, err
	}
	return found[0], needState(found[0], states...)
}

// ModifyInstanceAttribute takes one attribute a call, and some only while the instance is stopped (the SDK's comment on it).
func (m *Machines) ModifyInstanceAttribute(in *ec2.ModifyInstanceAttributeInput) (*ec2.ModifyInstanceAttributeOutput, error) {
	given := []bool{in.DisableApiTermination != nil, in.SourceDestCheck != nil, in.Groups != nil, in.InstanceType != nil, in.EbsOptimized != nil}
	if len(slices.DeleteFunc(given, func(is bool) bool { return !is })) != 1 {
		return nil, badCombination("Give exactly one attribute")
	}
	states := []types.InstanceStateName{"pending", "running", "stopping", "stopped"}
	if in.InstanceType != nil || in.EbsOptimized != nil {
		states = []types.InstanceStateName{"stopped"}
	}
	i, err := m.toEdit(in.InstanceId, states...)
	switch {
	case err != nil:
	case in.DisableApiTermination != nil:
		m.Machine(*i.InstanceId).Protected = *in.DisableApiTermination.Value
	case in.InstanceType != nil:
		i.InstanceType = types.InstanceType(*in.InstanceType.Value)
	case in.EbsOptimized != nil:
		i.EbsOptimized = new(*in.EbsOptimized.Value)
	case len(i.NetworkInterfaces) > 1:
		err = awstest.Refusal("InvalidInstanceID", "There are multiple interfaces attached to instance '%s'. Please specify an interface ID for the operation instead.", *i.InstanceId)
	case in.SourceDestCheck != nil:
		i.SourceDestCheck = new(*in.SourceDestCheck.Value)
	default:
		groups, err := m.groupsIn(*i.VpcId, in.Groups)
		if err != nil {
			return nil, err
		}
		i.SecurityGroups = groups
	}
	return &ec2.ModifyInstanceAttributeOutput{}, err
}

// holder returns the instance that an interface is attached to, or nil.
func (m *Machines) holder(id string) *types.Instance {
	for n, i := range m.ec2.Instances {
		if slices.ContainsFunc(i.NetworkInterfaces, func(n types.InstanceNetworkInterface) bool { return *n.NetworkInterfaceId == id }) {
			return &m.ec2.Instances[n]
		}
	}
	return nil
}

// ModifyNetworkInterfaceAttribute takes only the source and destination check. An instance shows that of its first interface.
func (m *Machines) ModifyNetworkInterfaceAttribute(in *ec2.ModifyNetworkInterfaceAttributeInput) (*ec2.ModifyNetworkInterfaceAttributeOutput, error) {
	i := m.holder(*in.NetworkInterfaceId)
	if i == nil {
		return nil, awstest.Refusal("InvalidNetworkInterfaceID.NotFound", "The interface '%s' does not exist", *in.NetworkInterfaceId)
	}
	if *i.NetworkInterfaces[0].NetworkInterfaceId == *in.NetworkInterfaceId {
		i.SourceDestCheck = new(*in.SourceDestCheck.Value)
	}
	return &ec2.ModifyNetworkInterfaceAttributeOutput{}, nil
}

// AttachNetworkInterface takes any id for that of an interface that exists.
func (m *Machines) AttachNetworkInterface(in *ec2.AttachNetworkInterfaceInput) (*ec2.AttachNetworkInterfaceOutput, error) {
	i, err := m.toEdit(in.InstanceId, "running", "stopped")
	if err != nil {
		return nil, err
	}
	if m.holder(*in.NetworkInterfaceId) != nil {
		return nil, awstest.Refusal("InvalidNetworkInterface.InUse", "Interface: [%s] in use.", *in.NetworkInterfaceId)
	}
	if slices.ContainsFunc(i.NetworkInterfaces, func(n types.InstanceNetworkInterface) bool { return *n.Attachment.DeviceIndex == *in.DeviceIndex }) {
		return nil, invalid("The instance already has an interface attached at device index '%d'.", *in.DeviceIndex)
	}
	attach(i, new(*in.NetworkInterfaceId), new(*in.DeviceIndex))
	return &ec2.AttachNetworkInterfaceOutput{}, nil
}

// ModifyInstanceMetadataOptions keeps what is omitted (the SDK's comments on its input).
func (m *Machines) ModifyInstanceMetadataOptions(in *ec2.ModifyInstanceMetadataOptionsInput) (*ec2.ModifyInstanceMetadataOptionsOutput, error) {
	i, err := m.toEdit(in.InstanceId, "running", "stopped")
	if err != nil {
		return nil, err
	}
	old := cmp.Or(i.MetadataOptions, &types.InstanceMetadataOptionsResponse{})
	i.MetadataOptions = &types.InstanceMetadataOptionsResponse{
		HttpEndpoint:            cmp.Or(in.HttpEndpoint, old.HttpEndpoint),
		HttpProtocolIpv6:        cmp.Or(in.HttpProtocolIpv6, old.HttpProtocolIpv6),
		HttpPutResponseHopLimit: cmp.Or(in.HttpPutResponseHopLimit, old.HttpPutResponseHopLimit),
		HttpTokens:              cmp.Or(in.HttpTokens, old.HttpTokens),
		InstanceMetadataTags:    cmp.Or(in.InstanceMetadataTags, old.InstanceMetadataTags),
	}
	return &ec2.ModifyInstanceMetadataOptionsOutput{}, nil
}

// profile looks an instance profile up in the account's IAM.
func (m *Machines) profile(given *types.IamInstanceProfileSpecification) (*types.IamInstanceProfile, error) {
	if given == nil {
		return nil, nil
	}
	for _, profile := range iamfake.Of(m.ec2.account).State.Profiles {
		if *profile.Arn == aws.ToString(given.Arn) || strings.EqualFold(*profile.InstanceProfileName, aws.ToString(given.Name)) {
			return &types.IamInstanceProfile{Arn: profile.Arn, Id: profile.InstanceProfileId}, nil
		}
	}
	return nil, invalid("Value for parameter iamInstanceProfile is invalid. Invalid IAM Instance Profile name")
}

// DescribeIamInstanceProfileAssociations takes only the filter instance-id, first, with one value.
func (m *Machines) DescribeIamInstanceProfileAssociations(in *ec2.DescribeIamInstanceProfileAssociationsInput) (*ec2.DescribeIamInstanceProfileAssociationsOutput, error) {
	out := &ec2.DescribeIamInstanceProfileAssociationsOutput{}
	if i := m.ec2.Instance(in.Filters[0].Values[0]); i != nil && i.IamInstanceProfile != nil {
		record := m.Machine(*i.InstanceId)
		record.association = cmp.Or(record.association, new(m.ec2.account.NextID("iip-assoc")))
		out.IamInstanceProfileAssociations = []types.IamInstanceProfileAssociation{
			{AssociationId: record.association, InstanceId: i.InstanceId, IamInstanceProfile: i.IamInstanceProfile, State: "associated"},
		}
	}
	return out, nil
}

// AssociateIamInstanceProfile works on a running or stopped instance that has none (the SDK's comment on it).
func (m *Machines) AssociateIamInstanceProfile(in *ec2.AssociateIamInstanceProfileInput) (*ec2.AssociateIamInstanceProfileOutput, error) {
	i, err := m.toEdit(in.InstanceId, "running", "stopped")
	if err != nil {
		return nil, err
	}
	if i.IamInstanceProfile != nil {
		return nil, awstest.Refusal("IncorrectState", "There is an existing association for instance %s", *i.InstanceId)
	}
	i.IamInstanceProfile, err = m.profile(in.IamInstanceProfile)
	return &ec2.AssociateIamInstanceProfileOutput{}, err
}

// ReplaceIamInstanceProfileAssociation works only on a running instance (the SDK's comment on it).
func (m *Machines) ReplaceIamInstanceProfileAssociation(in *ec2.ReplaceIamInstanceProfileAssociationInput) (*ec2.ReplaceIamInstanceProfileAssociationOutput, error) {
	return &ec2.ReplaceIamInstanceProfileAssociationOutput{}, m.reassociate(*in.AssociationId, in.IamInstanceProfile, "running")
}

func (m *Machines) DisassociateIamInstanceProfile(in *ec2.DisassociateIamInstanceProfileInput) (*ec2.DisassociateIamInstanceProfileOutput, error) {
	return &ec2.DisassociateIamInstanceProfileOutput{}, m.reassociate(*in.AssociationId, nil, "running", "stopped")
}

func (m *Machines) reassociate(association string, given *types.IamInstanceProfileSpecification, states ...types.InstanceStateName) error {
	profile, err := m.profile(given)
	if err != nil {
		return err
	}
	for id, record := range m.records {
		if aws.ToString(record.association) != association {
			continue
		}
		i, err := m.toEdit(&id, states...)
		if err == nil {
			i.IamInstanceProfile = profile
			record.association = nil
		}
		return err
	}
	return awstest.Refusal("InvalidAssociationID.NotFound", "An invalid association-id of '%s' was given", association)
}

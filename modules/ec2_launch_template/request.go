package ec2launchtemplate

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// request is the settings that a task gives.
type request struct {
	data data
	// tree is the same, and also has each "" that removes a setting. The SDK's enums cannot tell that from unset.
	tree tree
	// onDemand says that market_type is "", which removes the Spot options with it.
	onDemand bool
}

func (s settings) request(ctx context.Context) (request, error) {
	d := convert[data](s)
	for i, nic := range s.NetworkInterfaces {
		for _, address := range nic.IPv6Addresses {
			d.NetworkInterfaces[i].Ipv6Addresses = append(d.NetworkInterfaces[i].Ipv6Addresses, types.InstanceIpv6AddressRequest{Ipv6Address: &address})
		}
	}
	d.NetworkInterfaces = numberInterfaces(d.NetworkInterfaces)
	for i, device := range s.BlockDeviceMappings {
		d.BlockDeviceMappings[i].NoDevice = noDevice(device.NoDevice)
	}
	if s.IAMInstanceProfile != nil {
		// Both are set, so that neither is inherited.
		name := strings.TrimSpace(*s.IAMInstanceProfile)
		var profileARN string
		if arn.IsARN(name) || ansiblemod.HasPlaceholder(name) {
			profileARN = name
			name = ""
		}
		d.IamInstanceProfile = &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Name: &name, Arn: &profileARN}
	}
	var badTags, badUserData error
	d.TagSpecifications, badTags = s.tagSpecifications()
	d.UserData, badUserData = s.userData(ctx)

	r := request{data: d, tree: merge(treeOf(d), removals(convert[tree](s)))}
	if market := s.InstanceMarketOptions; market != nil && market.MarketType != nil {
		r.onDemand = *market.MarketType == ""
	}
	return r, errors.Join(badTags, badUserData)
}

// removals returns the options that are "", at any depth of dictionaries.
func removals(options tree) tree {
	found := tree{}
	for name, value := range options {
		if inner, isTree := value.(tree); isTree {
			found[strings.ToLower(name)] = removals(inner)
		} else if value == "" {
			found[strings.ToLower(name)] = ""
		}
	}
	return found
}

// hasSettings reports whether a tree holds anything but empty dictionaries.
func hasSettings(t tree) bool {
	for _, value := range t {
		if inner, isTree := value.(tree); !isTree || hasSettings(inner) {
			return true
		}
	}
	return false
}

// tagSpecifications has one item for each resource type that has tags, since EC2 refuses a second or an empty one.
func (s settings) tagSpecifications() ([]types.LaunchTemplateTagSpecificationRequest, error) {
	if s.TagSpecifications == nil {
		return nil, nil
	}
	var order []string
	byType := map[string]map[string]string{}
	for _, spec := range s.TagSpecifications {
		for name, value := range spec.Tags {
			if byType[spec.ResourceType] == nil {
				byType[spec.ResourceType] = map[string]string{}
				order = append(order, spec.ResourceType)
			}
			if earlier, given := byType[spec.ResourceType][name]; given && earlier != value {
				return nil, fmt.Errorf("tag_specifications: the %s tag %q has two values", spec.ResourceType, name)
			}
			byType[spec.ResourceType][name] = value
		}
	}
	specs := []types.LaunchTemplateTagSpecificationRequest{}
	for _, resourceType := range order {
		if err := resource.CheckTags("tag_specifications", byType[resourceType]); err != nil {
			return nil, err
		}
		specs = append(specs, types.LaunchTemplateTagSpecificationRequest{
			ResourceType: types.ResourceType(resourceType),
			Tags:         ec2x.TagList(byType[resourceType]),
		})
	}
	return specs, nil
}

func (s settings) userData(ctx context.Context) (*string, error) {
	if s.UserData == nil {
		return nil, nil
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(*s.UserData))
	if err != nil {
		return nil, errors.New("user_data must already be in base64; pass it through the b64encode filter")
	}
	encoded := new(base64.StdEncoding.EncodeToString(decoded))
	launchconfig.ConcealUserData(ctx, encoded)
	return encoded, launchconfig.CheckUserDataSize(int64(len(decoded)))
}

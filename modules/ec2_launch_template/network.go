package ec2launchtemplate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

type nic = types.LaunchTemplateInstanceNetworkInterfaceSpecificationRequest

// numberInterfaces gives an interface with no device_index its position in the
// list, and leaves out one that sets nothing, as omit can leave it.
func numberInterfaces(given []nic) []nic {
	numbered := given[:0] // nil only if the option was omitted
	for position, n := range given {
		if isEmpty(n) && n.Groups == nil {
			continue
		}
		n.DeviceIndex = cmp.Or(n.DeviceIndex, new(int32(position)))
		numbered = append(numbered, n)
	}
	return numbered
}

// primary returns the instance's first interface, or nil if the template does not describe it.
func primary(d data) *nic {
	for i, n := range d.NetworkInterfaces {
		if aws.ToInt32(n.DeviceIndex) == 0 && aws.ToInt32(n.NetworkCardIndex) == 0 {
			return &d.NetworkInterfaces[i]
		}
	}
	return nil
}

// securityGroups are an instance's groups, wherever the template has them.
type securityGroups struct {
	ids   []string
	names []string
}

func securityGroupsOf(d data) (securityGroups, error) {
	var groups securityGroups
	for _, group := range groupsIn(d.SecurityGroupIds, d.SecurityGroups) {
		if ec2x.IsSecurityGroupID(group) || slices.Contains(d.SecurityGroupIds, group) {
			groups.ids = append(groups.ids, group)
		} else {
			groups.names = append(groups.names, group)
		}
	}
	if first := primary(d); first != nil {
		inInterface := groupsIn(first.Groups)
		if len(groups.ids) == 0 {
			groups.ids = inInterface
		} else if len(inInterface) > 0 && !sets.Equal(groups.ids, inInterface) {
			return groups, errors.New("security_group_ids and the groups of network interface 0 differ, and an instance has one list; give it once")
		}
	}
	if len(groups.ids) > 0 && len(groups.names) > 0 {
		return groups, errors.New("EC2 takes security groups by name or by id, not both; give them all in security_group_ids")
	}
	return groups, nil
}

// groupsIn leaves out repeated items and empty ones. A list option given as "" holds one empty item.
func groupsIn(lists ...[]string) []string {
	return sets.Without(sets.Distinct(slices.Concat(lists...)), []string{""})
}

// chooseSecurityGroups returns the task's groups if it gives any, and else those of the source version.
func chooseSecurityGroups(source, given data) (securityGroups, error) {
	groups, err := securityGroupsOf(given)
	if err != nil || len(groups.ids) > 0 || len(groups.names) > 0 {
		return groups, err
	}
	first := primary(given)
	if first != nil && aws.ToString(first.NetworkInterfaceId) != "" {
		return securityGroups{}, nil // an existing interface brings its own
	}

	// Each list that the task gives is empty by now, and says which inherited groups to remove.
	if given.SecurityGroups != nil {
		source.SecurityGroups = nil
	}
	if given.SecurityGroupIds != nil {
		source.SecurityGroupIds = nil
		if given.NetworkInterfaces != nil { // an interface that is inherited keeps its groups
			source.NetworkInterfaces = nil
		}
	}
	if first != nil && first.Groups != nil {
		source.SecurityGroupIds = nil
		source.NetworkInterfaces = nil
	}
	groups, err = securityGroupsOf(source)
	if err != nil {
		return groups, fmt.Errorf("in source_version, %w", err)
	}
	return groups, nil
}

// placeSecurityGroups puts the groups where EC2 accepts them: in the primary
// interface if the template has any interface, and else at the top.
func placeSecurityGroups(d *data, groups securityGroups) error {
	d.SecurityGroupIds = nil
	d.SecurityGroups = nil
	first := primary(*d)
	switch {
	case len(d.NetworkInterfaces) == 0:
		d.SecurityGroupIds = groups.ids
		d.SecurityGroups = groups.names
	case len(groups.names) > 0:
		return fmt.Errorf("network_interfaces take security groups by id only; give the ids of %s in security_group_ids", strings.Join(groups.names, ", "))
	case first != nil:
		first.Groups = groups.ids
	case len(groups.ids) > 0:
		added := nic{DeviceIndex: new(int32(0)), Groups: groups.ids, DeleteOnTermination: new(true)}
		d.NetworkInterfaces = slices.Insert(d.NetworkInterfaces, 0, added)
	}
	return nil
}

// reconcileInterfaces applies the rules of EC2's InstanceNetworkInterfaceSpecification.
func reconcileInterfaces(nics []nic) error {
	addressable := 0
	for _, n := range nics {
		if aws.ToString(n.InterfaceType) != "efa-only" {
			addressable++
		}
	}
	type slot struct{ card, device int32 }
	taken := map[slot]bool{}
	for i := range nics {
		n := &nics[i]
		at := slot{card: aws.ToInt32(n.NetworkCardIndex), device: aws.ToInt32(n.DeviceIndex)}
		if taken[at] {
			return fmt.Errorf("network_interfaces: two have device_index %d", at.device)
		}
		taken[at] = true
		if err := reconcileInterface(n, addressable == 1); err != nil {
			return fmt.Errorf("network_interfaces, device_index %d: %w", at.device, err)
		}
	}
	return nil
}

func reconcileInterface(n *nic, alone bool) error {
	if len(n.Ipv6Addresses) > 0 {
		if count := int(aws.ToInt32(n.Ipv6AddressCount)); count != 0 && count != len(n.Ipv6Addresses) {
			return errors.New("ipv6_address_count and ipv6_addresses exclude each other")
		}
		n.Ipv6AddressCount = nil
	}
	public := aws.ToBool(n.AssociatePublicIpAddress)
	if public && (!alone || aws.ToInt32(n.DeviceIndex) != 0) {
		return errors.New("associate_public_ip_address works only for an instance with one interface")
	}
	describesNew := public || n.SubnetId != nil || n.PrivateIpAddress != nil || len(n.Groups) > 0 || aws.ToBool(n.DeleteOnTermination)
	if n.NetworkInterfaceId != nil && describesNew {
		return errors.New("network_interface_id names an existing interface, " +
			"which takes no subnet_id, private_ip_address, security groups, public address or delete_on_termination")
	}
	return nil
}

package ec2instance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type newInterface struct {
	PublicIP            *bool     `arg:"assign_public_ip" doc:"Whether to give a public address. If omitted, the subnet decides."`
	PrivateIP           string    `arg:"private_ip_address" doc:"Primary private address."`
	PrivateIPs          []address `arg:"private_ip_addresses" doc:"Private addresses."`
	IPv6                []string  `arg:"ipv6_addresses" doc:"IPv6 addresses."`
	Description         string    `arg:"description" doc:"Description of the interface."`
	Subnet              string    `arg:"subnet_id" doc:"Its subnet, in place of vpc_subnet_id."`
	Groups              []string  `arg:"groups" doc:"Its security groups, in place of the task's."`
	DeleteOnTermination bool      `arg:"delete_on_termination" default:"true" doc:"Whether it goes with the instance."`
	Index               int32     `arg:"device_index" default:"0" doc:"Its place among the interfaces."`
}

type address struct {
	Address string `arg:"private_ip_address,required" doc:"The address."`
	Primary *bool  `arg:"primary" doc:"Whether it is the primary one."`
}

type attachment struct {
	ID    string `arg:"id,required" doc:"Id of the interface."`
	Index int32  `arg:"device_index" default:"0" doc:"Its place among the interfaces."`
}

type network struct {
	newInterface
	SourceDestCheck *bool `arg:"source_dest_check" doc:"The old place of source_dest_check."`
	EBSOptimized    *bool `arg:"ebs_optimized" doc:"The old place of ebs_optimized."`
	Interfaces      []any `arg:"interfaces" doc:"Interfaces in device order: an id, a dictionary with id, or a new one with subnet_id, private_ip_address, ipv6_addresses, description and delete_on_termination."`
}

// Rules lets the keys pass that older releases ignored.
func (network) Rules() ansiblemod.Rules { return ansiblemod.Rules{WarnUnknown: true} }

// foldNetwork rewrites the option network as the options that have replaced it.
func (p *params) foldNetwork() error {
	old := p.Network
	if old == nil {
		return nil
	}
	p.SourceDestCheck = cmp.Or(p.SourceDestCheck, old.SourceDestCheck)
	p.EBSOptimized = cmp.Or(p.EBSOptimized, old.EBSOptimized)
	if len(old.Interfaces) == 0 {
		// An interface with no settings would only displace that of a launch template.
		if !reflect.DeepEqual(old.newInterface, newInterface{DeleteOnTermination: true}) {
			p.NewInterfaces = []newInterface{old.newInterface}
		}
		return nil
	}
	if len(p.SecurityGroups) > 0 {
		return errors.New("network.interfaces cannot be used with security_group or security_groups")
	}
	for n, item := range old.Interfaces {
		keys, isDict := item.(map[string]any)
		if !isDict {
			keys = map[string]any{"id": item}
		}
		if id, exists := keys["id"]; exists {
			p.Attachments = append(p.Attachments, attachment{ID: ansiblemod.Text(id), Index: int32(n)})
			continue
		}
		created, err := parseOldInterface(keys)
		if err != nil {
			return fmt.Errorf("network.interfaces[%d]: %w", n, err)
		}
		created.Index = int32(n)
		if n == 0 {
			created.PublicIP = old.PublicIP
		}
		p.NewInterfaces = append(p.NewInterfaces, created)
	}
	return nil
}

func parseOldInterface(keys map[string]any) (created newInterface, err error) {
	created = newInterface{
		Subnet:              ansiblemod.Text(keys["subnet_id"]),
		PrivateIP:           ansiblemod.Text(keys["private_ip_address"]),
		Description:         ansiblemod.Text(keys["description"]),
		DeleteOnTermination: true,
	}
	if addresses := keys["ipv6_addresses"]; addresses != nil {
		for _, item := range query.Values(addresses) {
			created.IPv6 = append(created.IPv6, ansiblemod.Text(item))
		}
	}
	if value := keys["delete_on_termination"]; value != nil {
		created.DeleteOnTermination, err = ansiblemod.Bool(value)
	}
	return created, err
}

// primary returns the new interface at index 0, or one with no settings.
func (p *params) primary() newInterface {
	if n := slices.IndexFunc(p.NewInterfaces, func(i newInterface) bool { return i.Index == 0 }); n >= 0 {
		return p.NewInterfaces[n]
	}
	return newInterface{}
}

// subnet returns the subnet that the task gives, or "".
func (p *params) subnet() string { return cmp.Or(strings.TrimSpace(p.primary().Subnet), p.Subnet) }

// groupsOf returns the security groups that the task gives an interface.
func (p *params) groupsOf(i newInterface) []string {
	if len(i.Groups) > 0 {
		return i.Groups
	}
	return p.SecurityGroups
}

// defaultSubnet returns the default subnet of the task's zone, or of the first zone by name.
func (r *planner) defaultSubnet(ctx context.Context) (string, error) {
	if r.foundSubnet != "" {
		return r.foundSubnet, nil
	}
	filter := types.Filter{Name: new("default-for-az"), Values: []string{"true"}}
	out, err := r.fleet.Client.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: []types.Filter{filter}})
	if err != nil {
		return "", fmt.Errorf("look up the default subnets: %w", err)
	}
	sorting.SortFunc(out.Subnets, func(a, b types.Subnet) int {
		return strings.Compare(aws.ToString(a.AvailabilityZone), aws.ToString(b.AvailabilityZone))
	})
	zone := cmp.Or(r.params.Zone, r.params.Placement.Zone)
	for _, subnet := range out.Subnets {
		if zone == "" || zone == aws.ToString(subnet.AvailabilityZone) {
			r.foundSubnet = aws.ToString(subnet.SubnetId)
			return r.foundSubnet, nil
		}
	}
	return "", fmt.Errorf("there is no default subnet in %s. Give vpc_subnet_id", cmp.Or(zone, "this region"))
}

// addNetwork puts the subnet, the security groups and the interfaces into a launch.
func (r *planner) addNetwork(ctx context.Context, request *ec2.RunInstancesInput) (err error) {
	p := r.params
	subnet := p.subnet()
	if subnet == "" && p.Template == nil && len(p.Attachments) == 0 {
		if subnet, err = r.defaultSubnet(ctx); err != nil {
			return err
		}
	}
	if p.Template != nil && p.Zone != "" {
		ansiblemod.Warnf(ctx, "availability_zone has no effect with launch_template. Use vpc_subnet_id or placement.availability_zone.")
	}
	if len(p.NewInterfaces)+len(p.Attachments) == 0 {
		return r.addPlainNetwork(ctx, request, subnet)
	}
	for _, existing := range p.Attachments {
		specification := types.InstanceNetworkInterfaceSpecification{NetworkInterfaceId: &existing.ID, DeviceIndex: &existing.Index}
		request.NetworkInterfaces = append(request.NetworkInterfaces, specification)
	}
	for _, created := range p.NewInterfaces {
		specification, err := r.specify(ctx, created, cmp.Or(created.Subnet, p.Subnet, subnet))
		if err != nil {
			return err
		}
		request.NetworkInterfaces = append(request.NetworkInterfaces, specification)
	}
	taken := map[int32]bool{}
	for _, specification := range request.NetworkInterfaces {
		if taken[*specification.DeviceIndex] {
			return fmt.Errorf("two network interfaces have the device_index %d", *specification.DeviceIndex)
		}
		taken[*specification.DeviceIndex] = true
	}
	return nil
}

// addPlainNetwork is for a task with no interface. If its template has some, EC2 takes
// the subnet and the groups only inside one, so the request repeats the template's.
func (r *planner) addPlainNetwork(ctx context.Context, request *ec2.RunInstancesInput, subnet string) error {
	p := r.params
	if subnet == "" && len(p.SecurityGroups) == 0 {
		return nil
	}
	interfaces, err := r.templateInterfaces(ctx)
	if err != nil {
		return err
	}
	n := slices.IndexFunc(interfaces, func(i types.InstanceNetworkInterfaceSpecification) bool { return aws.ToInt32(i.DeviceIndex) == 0 })
	if n >= 0 {
		subnet = cmp.Or(subnet, aws.ToString(interfaces[n].SubnetId))
	}
	groups, err := r.fleet.GroupIDsFor(ctx, subnet, p.SecurityGroups)
	if n < 0 {
		request.SubnetId = instances.Given(subnet)
		request.SecurityGroupIds = groups
		return err
	}
	interfaces[n].SubnetId = instances.Given(subnet)
	if len(groups) > 0 {
		interfaces[n].Groups = groups
	}
	request.NetworkInterfaces = interfaces
	return err
}

func (r *planner) specify(ctx context.Context, i newInterface, subnet string) (types.InstanceNetworkInterfaceSpecification, error) {
	groups, err := r.fleet.GroupIDsFor(ctx, subnet, r.params.groupsOf(i))
	specification := types.InstanceNetworkInterfaceSpecification{
		AssociatePublicIpAddress: i.PublicIP,
		DeleteOnTermination:      &i.DeleteOnTermination,
		Description:              instances.Given(i.Description),
		DeviceIndex:              &i.Index,
		Groups:                   groups,
		PrivateIpAddress:         instances.Given(i.PrivateIP),
		SubnetId:                 instances.Given(subnet),
	}
	// With several interfaces EC2 gives no public address, and refuses to be told so.
	if len(r.params.NewInterfaces)+len(r.params.Attachments) > 1 && !aws.ToBool(i.PublicIP) {
		specification.AssociatePublicIpAddress = nil
	}
	hasPrimary := i.PrivateIP != ""
	for _, private := range i.PrivateIPs {
		if aws.ToBool(private.Primary) && hasPrimary {
			return specification, errors.New("only one private address of an interface can be the primary one")
		}
		hasPrimary = hasPrimary || aws.ToBool(private.Primary)
		item := types.PrivateIpAddressSpecification{PrivateIpAddress: &private.Address, Primary: private.Primary}
		specification.PrivateIpAddresses = append(specification.PrivateIpAddresses, item)
	}
	for _, ipv6 := range i.IPv6 {
		specification.Ipv6Addresses = append(specification.Ipv6Addresses, types.InstanceIpv6Address{Ipv6Address: &ipv6})
	}
	return specification, err
}

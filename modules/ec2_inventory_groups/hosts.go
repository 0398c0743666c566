package ec2inventorygroups

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// groupTag is set by Auto Scaling on each instance that it runs.
const groupTag = "aws:autoscaling:groupName"

type host struct {
	Name   string   `json:"name" doc:"Name in the inventory. One that another instance or a group has too gets _ and its id appended."`
	Groups []string `json:"groups" doc:"Names of its groups."`
	variables
}

// variables are also a host's variables in the dynamic inventory.
type variables struct {
	Address          string            `json:"ansible_host" doc:"Address to connect to."`
	InstanceID       string            `json:"instance_id" doc:"Id of the instance."`
	InstanceType     string            `json:"instance_type" doc:"Instance type. Like the keys below, it is empty when unknown."`
	ImageID          string            `json:"image_id" doc:"Image that it was launched from."`
	State            string            `json:"instance_state" doc:"State of the instance, such as running."`
	ScalingGroup     string            `json:"scaling_group" doc:"Name of its Auto Scaling group."`
	Zone             string            `json:"availability_zone" doc:"Availability Zone."`
	VPCID            string            `json:"vpc_id" doc:"Id of the VPC."`
	SubnetID         string            `json:"subnet_id" doc:"Id of the subnet."`
	PublicDNSName    string            `json:"public_dns_name" doc:"Public DNS name."`
	PublicIPAddress  string            `json:"public_ip_address" doc:"Public IPv4 address."`
	PrivateDNSName   string            `json:"private_dns_name" doc:"Private DNS name."`
	PrivateIPAddress string            `json:"private_ip_address" doc:"Private IPv4 address."`
	IPv6Address      string            `json:"ipv6_address" doc:"IPv6 address."`
	Tags             map[string]string `json:"ec2_tags" doc:"The instance's tags. Ansible reserves the name tags."`
}

func fetch(ctx context.Context, connection awsx.Connection, filters ec2x.Filters) ([]host, error) {
	search, err := ec2x.NewDashedSearch(ctx, filters)
	if err != nil {
		return nil, err
	}
	namesState := func(f types.Filter) bool { return strings.HasPrefix(*f.Name, "instance-state-") }
	if !slices.ContainsFunc(search.Filters, namesState) {
		search.Filters = append(search.Filters, ec2x.Filter("instance-state-name", "running"))
	}
	client, err := ec2x.Connect(ctx, connection)
	if err != nil {
		return nil, err
	}
	instances, err := ec2x.Instances(ctx, client, search)
	if err != nil {
		return nil, err
	}
	hosts := make([]host, len(instances))
	for n, i := range instances {
		v := variables{
			InstanceID:       aws.ToString(i.InstanceId),
			InstanceType:     string(i.InstanceType),
			ImageID:          aws.ToString(i.ImageId),
			VPCID:            aws.ToString(i.VpcId),
			SubnetID:         aws.ToString(i.SubnetId),
			Tags:             ec2x.Tags(i.Tags),
			PublicDNSName:    aws.ToString(i.PublicDnsName),
			PublicIPAddress:  aws.ToString(i.PublicIpAddress),
			PrivateDNSName:   aws.ToString(i.PrivateDnsName),
			PrivateIPAddress: aws.ToString(i.PrivateIpAddress),
			IPv6Address:      aws.ToString(i.Ipv6Address),
		}
		if i.State != nil {
			v.State = string(i.State.Name)
		}
		if i.Placement != nil {
			v.Zone = aws.ToString(i.Placement.AvailabilityZone)
		}
		v.ScalingGroup = v.Tags[groupTag]
		hosts[n].variables = v
	}
	return hosts, nil
}

// hostsFromFacts reads instances in the shape of ec2_instance_facts or of ec2_remote_facts.
func hostsFromFacts(instances []map[string]any) ([]host, error) {
	hosts := make([]host, len(instances))
	for n, i := range instances {
		text := func(key string) string { return textAt(i, key) }
		tags, isDict := i["tags"].(map[string]any)
		v := variables{
			InstanceID:       cmp.Or(text("instance_id"), text("id")),
			InstanceType:     text("instance_type"),
			ImageID:          text("image_id"),
			State:            cmp.Or(textAt(i["state"], "name"), text("state")),
			Zone:             cmp.Or(textAt(i["placement"], "availability_zone"), textAt(i["placement"], "zone")),
			VPCID:            text("vpc_id"),
			SubnetID:         text("subnet_id"),
			Tags:             map[string]string{},
			ScalingGroup:     textAt(tags, groupTag),
			PublicDNSName:    text("public_dns_name"),
			PublicIPAddress:  text("public_ip_address"),
			PrivateDNSName:   text("private_dns_name"),
			PrivateIPAddress: text("private_ip_address"),
			IPv6Address:      text("ipv6_address"),
		}
		if v.InstanceID == "" || !isDict && i["tags"] != nil {
			return nil, fmt.Errorf("instances[%d] needs an instance_id, and its tags as a dictionary: "+
				"give the instances list of ec2_instance_facts or ec2_remote_facts", n)
		}
		for key := range tags {
			v.Tags[key] = textAt(tags, key)
		}
		hosts[n].variables = v
	}
	// An instance that check mode has only pretended to launch cannot be connected to.
	return slices.DeleteFunc(hosts, func(h host) bool { return ansiblemod.HasPlaceholder(h.InstanceID) }), nil
}

// textAt returns the text under a key, or "" when v is no dictionary or lacks it.
func textAt(v any, key string) string {
	dict, _ := v.(map[string]any)
	return ansiblemod.Text(dict[key])
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// addressFields are in the order of preference.
var addressFields = []string{"public_dns_name", "public_ip_address", "private_dns_name", "private_ip_address", "ipv6_address"}

// naming holds the fields that give a host its name and its address.
type naming struct{ names, addresses []string }

func newNaming(hostnames, addresses []string) (naming, error) {
	names, err := fields("hostnames", hostnames)
	if addresses == nil {
		among := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(addressFields, name) })
		return naming{names, append(among, addressFields...)}, err
	}
	addresses, other := fields("addresses", addresses)
	return naming{names, addresses}, errors.Join(err, other)
}

// fields checks a list of fields. It also takes the names of EC2's filters, as the aws_ec2 inventory does.
func fields(option string, given []string) (names []string, err error) {
	for _, name := range given {
		if name = strings.TrimSpace(name); !strings.HasPrefix(name, "tag:") || name == "tag:" {
			name = strings.ReplaceAll(name, "-", "_")
			if name == "dns_name" || name == "ip_address" {
				name = "public_" + name
			}
			if name != "instance_id" && !slices.Contains(addressFields, name) {
				return nil, fmt.Errorf("%s: %q is not one of %s, instance_id and tag:NAME", option, name, strings.Join(addressFields, ", "))
			}
		}
		names = append(names, name)
	}
	if names == nil {
		return nil, fmt.Errorf("%s must name at least one field", option)
	}
	return names, nil
}

func (v *variables) field(name string) string {
	switch name {
	case "instance_id":
		return v.InstanceID
	case "public_dns_name":
		return v.PublicDNSName
	case "public_ip_address":
		return v.PublicIPAddress
	case "private_dns_name":
		return v.PrivateDNSName
	case "private_ip_address":
		return v.PrivateIPAddress
	case "ipv6_address":
		return v.IPv6Address
	}
	return strings.TrimSpace(v.Tags[strings.TrimPrefix(name, "tag:")])
}

// first returns the first field's value that is neither empty nor unfit to be a host.
func (v *variables) first(ctx context.Context, fields []string) string {
	for _, name := range fields {
		switch value := v.field(name); {
		case value == "":
		// Ansible would evaluate a template or a #jinja2 header in a host's name, ssh would take -x
		// for an option, and the plays for localhost would go to a host so named.
		case strings.ContainsAny(value, "{}") || strings.ContainsAny(value[:1], "-#") || slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, value):
			ansiblemod.Warnf(ctx, "The %s of %s is skipped, since it is unfit to be a host's name or address.", name, v.InstanceID)
		default:
			return value
		}
	}
	return ""
}

// apply returns the hosts that have a name and an address, sorted by name.
func (n naming) apply(ctx context.Context, hosts []host) (named []host) {
	var nameless []string
	uses := map[string]int{}
	for _, h := range hosts {
		if h.Name, h.Address = h.first(ctx, n.names), h.first(ctx, n.addresses); h.Name == "" || h.Address == "" {
			nameless = append(nameless, h.InstanceID)
			continue
		}
		uses[h.Name]++
		named = append(named, h)
	}
	if nameless != nil {
		ansiblemod.Warnf(ctx, "Left out for lack of a name or an address (see hostnames and addresses): %s.", strings.Join(nameless, ", "))
	}
	// Ansible would merge hosts of one name, and all of a scaling group's instances have the same Name tag.
	// The second pass is for a tag that spells out another host's longer name.
	for clash := true; clash; {
		clash = false
		for i := range named {
			if h := &named[i]; uses[h.Name] > 1 {
				h.Name += "_" + h.InstanceID
				uses[h.Name]++
				clash = true
			}
		}
	}
	slices.SortFunc(named, func(a, b host) int { return cmp.Compare(a.Name, b.Name) })
	return named
}

package ec2inventorygroups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// addressFields are in the order of preference.
var addressFields = []string{"public_dns_name", "public_ip_address", "private_dns_name", "private_ip_address", "ipv6_address"}

// naming holds the fields that give a host its name and its address.
type naming struct{ names, addresses []string }

func newNaming(hostnames, addresses []string) (naming, error) {
	names, badNames := fields("hostnames", hostnames)
	if addresses == nil {
		// The addresses among the names come first, and then every address.
		for _, name := range names {
			if slices.Contains(addressFields, name) {
				addresses = append(addresses, name)
			}
		}
		addresses = append(addresses, addressFields...)
		return naming{names: names, addresses: addresses}, badNames
	}
	addresses, badAddresses := fields("addresses", addresses)
	return naming{names: names, addresses: addresses}, errors.Join(badNames, badAddresses)
}

// fields checks a list of fields. It also takes the names of EC2's filters, as the aws_ec2 inventory does.
func fields(option string, given []string) ([]string, error) {
	var names []string
	for _, name := range given {
		name = strings.TrimSpace(name)
		if strings.HasPrefix(name, "tag:") && name != "tag:" {
			names = append(names, name)
			continue
		}
		name = strings.ReplaceAll(name, "-", "_")
		if name == "dns_name" || name == "ip_address" {
			name = "public_" + name
		}
		if name != "instance_id" && !slices.Contains(addressFields, name) {
			return nil, fmt.Errorf("%s: %q is not one of %s, instance_id and tag:NAME", option, name, strings.Join(addressFields, ", "))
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

// unfitAsAddress reports text that Ansible or ssh would act on. Ansible would evaluate a template or a #jinja2
// header, ssh would take -x for an option, and the plays for localhost would go to a host so named.
func unfitAsAddress(text string) bool {
	return strings.ContainsAny(text, "{}") || strings.ContainsAny(text[:1], "-#") ||
		slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, text)
}

// patternSyntax finds what has a meaning in a host pattern. A host named web* or !db would be selected
// by that pattern, in place of what the pattern means, and add_host reads web:22 as web with a port.
var patternSyntax = regexp.MustCompile(`^[!&~@]|[*?\[\],:]`)

func unfitAsName(text string) bool {
	if address, err := netip.ParseAddr(text); err == nil && address.Zone() == "" {
		return unfitAsAddress(text) // Ansible knows an IPv6 address from a pattern
	}
	return unfitAsAddress(text) || patternSyntax.MatchString(text)
}

// first returns the first field's value that is neither empty nor unfit, or "".
func (v *variables) first(ctx context.Context, fields []string, unfit func(string) bool) string {
	for _, name := range fields {
		value := v.field(name)
		if value == "" {
			continue
		}
		if !unfit(value) {
			return value
		}
		ansiblemod.Warnf(ctx, "The %s of %s is skipped, since it is unfit to be a host's name or address.", name, v.InstanceID)
	}
	return ""
}

// apply gives each host its address, and a name that no other host and none of groups has. It sorts them by name.
func (n naming) apply(ctx context.Context, hosts []host, groups []string) {
	var lacking []string
	for i := range hosts {
		h := &hosts[i]
		name := h.first(ctx, n.names, unfitAsName)
		address := h.first(ctx, n.addresses, unfitAsAddress)
		if name == "" || address == "" {
			lacking = append(lacking, h.InstanceID)
		}
		// Leaving the instance out would let a deployment succeed without it.
		h.Name = cmp.Or(name, h.InstanceID)
		h.Address = cmp.Or(address, h.InstanceID)
	}
	if lacking != nil {
		ansiblemod.Warnf(ctx, "These lack a name or an address, so their id is used (see hostnames and addresses): %s.", strings.Join(lacking, ", "))
	}
	makeUnique(hosts, groups)
	sorting.SortFunc(hosts, func(a, b host) int { return cmp.Compare(a.Name, b.Name) })
}

// invalidInGroup finds what Ansible turns into _ in a group's name, under force_valid_group_names.
var invalidInGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d|[^\pL\pN_]`) })

// makeUnique appends the instance id to names that clash. Ansible would merge hosts of one name, and all of a
// scaling group's instances have the same Name tag. And the pattern web selects a host web, not the group.
func makeUnique(hosts []host, groups []string) {
	uses := map[string]int{"all": 1, "ungrouped": 1}
	for _, group := range groups {
		uses[group] = 1
		uses[invalidInGroup().ReplaceAllString(group, "_")] = 1
	}
	for _, h := range hosts {
		uses[h.Name]++
	}
	// The second pass is for a tag that spells out another host's longer name.
	for clash := true; clash; {
		clash = false
		for i := range hosts {
			h := &hosts[i]
			if uses[h.Name] > 1 {
				h.Name += "_" + h.InstanceID
				uses[h.Name]++
				clash = true
			}
		}
	}
}

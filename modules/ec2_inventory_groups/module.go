// Package ec2inventorygroups sorts instances into inventory groups, as a module or as a dynamic inventory.
package ec2inventorygroups

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Instances []map[string]any `arg:"instances" doc:"The instances of ec2_instance_facts or ec2_remote_facts. An empty list gives no hosts."`
	Filters   ec2x.Filters     `arg:"filters" doc:"Filters of DescribeInstances, to fetch the instances with. An empty dictionary fetches them all."`
	Groups    []rule           `arg:"groups" doc:"Rules that put hosts in groups. An instance that matches no rule is left out. When omitted, every instance is a host."`
	Hostnames []string         `arg:"hostnames" default:"public_dns_name,public_ip_address,private_dns_name,private_ip_address,ipv6_address" doc:"Fields to name a host by; the first that has a value counts."`
	Addresses []string         `arg:"addresses" doc:"Fields to take ansible_host from, in the same way. When omitted, they are the addresses among hostnames, and then all the others."`
	Reserved  []string         `arg:"reserved_names" doc:"Names that no host may take, such as those of groups from another inventory source. A task adds the groups that the inventory already has."`
}

type result struct {
	Groups map[string][]string `json:"groups" doc:"The names of each group's hosts. A group with none has an empty list."`
	Hosts  []host              `json:"hosts" doc:"The hosts, sorted by name, for one add_host loop."`
}

// Module is also a dynamic inventory.
var Module = program{module}

type program struct {
	ansiblemod.Module[params, result]
}

var module = ansiblemod.Module[params, result]{
	Name:    "ec2_inventory_groups",
	Summary: "Sort instances into inventory groups",
	Description: []string{
		"Names hosts after their instances, and groups them by Auto Scaling group and by tags. Terminated instances are left out.",
		"The same binary is a dynamic inventory. Put the options in a YAML file, name that file in " + configVariable + ", and give the binary to ansible -i.",
	},
	Notes: []string{
		"Give exactly one of instances and filters.",
		"filters fetches only running instances, unless a filter names a state.",
		"Besides the fields in its default, hostnames takes instance_id and tag:NAME. The instance id is the last resort.",
	},
	Examples: `
- name: Tell the new nodes from the current ones
  ec2_inventory_groups:
    filters:
      tag:cluster: production
    groups:
      - name: current_nodes
        scaling_groups: [compute 1]
      - name: new_nodes
        scaling_groups: [compute 2]
      - name: masters
        tags: {host-type: master}
  register: found

- name: Add them to the inventory
  add_host:
    name: "{{ item.name }}"
    groups: "{{ item.groups }}"
    ansible_host: "{{ item.ansible_host }}"
  loop: "{{ found.hosts }}"
`,
	Permissions:    []string{"ec2:DescribeInstances"},
	ForgivingLists: true,
	Read:           read,
}

// Main runs the dynamic inventory when Ansible calls it as one, and otherwise the module.
func (program) Main() {
	if len(os.Args) < 2 || os.Args[1] != "--list" && os.Args[1] != "--host" {
		module.Main()
	}
	output, err := inventory(context.Background(), os.Args[1:], os.Getenv(configVariable), os.Stderr)
	if err == nil {
		_, err = os.Stdout.Write(append(output, '\n'))
	}
	if err != nil {
		// The switch knows our failure by this prefix, and stops the run.
		fmt.Fprintf(os.Stderr, "%s: %v\n", module.Name, err)
		os.Exit(1)
	}
}

func read(ctx context.Context, p params) (*result, error) {
	naming, err := newNaming(p.Hostnames, p.Addresses)
	for i := range p.Groups {
		err = errors.Join(err, p.Groups[i].prepare())
	}
	if (p.Instances == nil) == (p.Filters == nil) {
		err = errors.Join(err, errors.New("give either instances or filters (filters: {} fetches every running instance)"))
	}
	if err != nil {
		return nil, err
	}
	var hosts []host
	if p.Instances != nil {
		hosts, err = hostsFromFacts(p.Instances)
	} else {
		hosts, err = fetch(ctx, p.Connection, p.Filters)
	}
	if err != nil {
		return nil, err
	}
	r := &result{Groups: map[string][]string{}, Hosts: classify(hosts, p.Groups)}
	reserved := p.Reserved
	for _, rule := range p.Groups {
		r.Groups[rule.Name] = nil
		reserved = append(reserved, rule.Name)
	}
	naming.apply(ctx, r.Hosts, reserved)
	for _, h := range r.Hosts {
		for _, group := range h.Groups {
			r.Groups[group] = append(r.Groups[group], h.Name)
		}
	}
	return r, nil
}

// Package ec2remotefacts lists instances in the shape that Ansible 2.6 gave them.
package ec2remotefacts

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Filters ec2x.Filters `arg:"filters" doc:"Filters of DescribeInstances, each with one value or a list. In a name that does not start with tag:, _ stands for -. An empty list matches nothing."`
}

type result struct {
	Instances []instance `json:"instances" doc:"The instances that match. Every key is present, and null where AWS has no value."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "ec2_remote_facts",
	Replaces:    awsx.Collections,
	Summary:     "List instances, as Ansible 2.6 did",
	Description: []string{"Serves playbooks written for the module of this name. New ones should use ec2_instance_facts, which returns more."},
	Examples: `
- name: Wait until a master is running
  ec2_remote_facts:
    filters:
      tag:host-type: master
      instance-state-name: running
  register: masters
  until: masters.instances | length > 0
`,
	// Only check mode reads templates, for the tags of instances that a group would launch.
	Permissions:    []string{"ec2:DescribeInstances", "ec2:DescribeLaunchTemplateVersions"},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	search, err := ec2x.NewDashedSearch(ctx, p.Filters)
	if err != nil {
		return nil, err
	}
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	found, err := ec2x.InstancesWithPlanned(ctx, client, search)
	if err != nil {
		return nil, err
	}
	region := client.Options().Region
	instances := make([]instance, len(found))
	for n, i := range found {
		instances[n] = view(i, region)
	}
	return &result{Instances: instances}, nil
}

// Package ec2tag is the Ansible module that sets and removes the tags of one EC2 resource.
package ec2tag

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	present = "present"
	absent  = "absent"
)

type params struct {
	awsx.Connection
	Resource  string         `arg:"resource,required" doc:"Id of one EC2 resource of any kind, such as an instance, a volume or a subnet."`
	State     string         `arg:"state" default:"present" choices:"present,absent,list" doc:"Set the tags, remove them, or only list the resource's tags."`
	Tags      map[string]any `arg:"tags" aliases:"resource_tags" doc:"The tags. With state=absent, a tag goes if it has this value, or if the value is null."`
	PurgeTags bool           `arg:"purge_tags" default:"false" doc:"With state=present, remove the other tags, except those that start with aws:."`
}

type result struct {
	Tags        map[string]string `json:"tags" doc:"The resource's tags afterwards. In check mode, as they still are."`
	AddedTags   map[string]any    `json:"added_tags" doc:"The tags that were set, with their values as given."`
	RemovedTags map[string]string `json:"removed_tags" doc:"The tags that were removed, with the values that they had."`
	Msg         string            `json:"msg" doc:"How many tags were set and removed."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "ec2_tag",
	Subject:     []string{"resource"},
	Replaces:    awsx.Collections,
	Summary:     "Set, remove or list the tags of an EC2 resource",
	Description: []string{"Writes only the tags that differ. Values become text as in Python: 1 gives 1, true gives True and null gives None."},
	Examples: `
- name: Tag a subnet
  amazon.aws.ec2_tag:
    resource: subnet-0123456789abcdef0
    tags: {cluster: production}

- name: Remove a tag, whatever its value
  amazon.aws.ec2_tag:
    resource: i-0123456789abcdef0
    state: absent
    tags: {canary: null}
`,
	Permissions: []string{"ec2:DescribeTags"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"ec2:CreateTags"}},
		{If: "state!=list", AnyOf: []string{"state=absent", "purge_tags=true"}, Actions: []string{"ec2:DeleteTags"}},
		// Only check mode uses these, to pass the tags on to later tasks.
		{If: "state!=list", Actions: []string{"ec2:DescribeImages", "ec2:DescribeSecurityGroups"}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           plan,
}

// resourceID has no wildcard, since the id goes into a filter.
var resourceID = regexp.MustCompile(`^[a-z][a-z0-9-]*-[0-9a-zA-Z]+$`)

func validate(ctx context.Context, p *params) error {
	p.Resource = strings.TrimSpace(p.Resource)
	if !resourceID.MatchString(p.Resource) && !ansiblemod.HasPlaceholder(p.Resource) {
		return fmt.Errorf("resource must be the id of one resource, such as i-0123456789abcdef0, but is %q", p.Resource)
	}
	if p.Tags == nil && p.State != "list" {
		return ansiblemod.Missingf("state=%s needs tags", p.State)
	}
	if p.PurgeTags && p.State == absent {
		ansiblemod.Warnf(ctx, "purge_tags has no effect with state=absent: only the tags that are named go.")
	}
	return nil
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, &keeper{params: p, client: client})
}

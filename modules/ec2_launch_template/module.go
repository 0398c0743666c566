// Package ec2launchtemplate is the Ansible module that manages EC2 launch templates.
package ec2launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	State              string            `arg:"state" default:"present" choices:"present,absent" doc:"Whether it should exist. absent deletes the whole template, unless versions_to_delete is given."`
	TemplateName       string            `arg:"template_name" aliases:"name" doc:"Name of the template. Needed to create one."`
	TemplateID         string            `arg:"template_id" aliases:"id" doc:"Id of an existing template."`
	DefaultVersion     *string           `arg:"default_version" doc:"The version to make the default: latest, a number, or empty to leave it alone. The notes say what omitting it does."`
	SourceVersion      string            `arg:"source_version" default:"latest" doc:"The version from which omitted settings are inherited: latest, a number, or empty for none."`
	VersionDescription string            `arg:"version_description" default:"" doc:"Description of a new version. One that differs from the latest version's adds a version."`
	VersionsToDelete   []int64           `arg:"versions_to_delete" min:"1" doc:"With state=absent, the versions to delete. An empty list deletes nothing."`
	Tags               map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the template itself. Left alone when omitted."`
	PurgeTags          bool              `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that are not in tags."`
	settings
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_launch_template",
	Subject:  []string{"template_name", "template_id"},
	Replaces: awsx.Collections,
	Summary:  "Manage EC2 launch templates and their versions",
	Description: []string{
		"The given settings are laid over those of source_version, and a version is added when the outcome differs from the latest version.",
		"Dictionaries are merged key by key, and lists are replaced whole. An empty list or text removes an inherited setting.",
		"An inherited setting gives way to a given one that excludes it. Settings that could not launch together are refused.",
	},
	Notes: []string{
		"Deleting what a group launches from is refused.",
		"When default_version is omitted, it is latest for a task that gives settings. " +
			"Any other task leaves a default that was rolled back, unless it deletes that version.",
	},
	Examples: `- name: Keep a template's latest version as described
  ec2_launch_template:
    name: web
    image_id: ami-0123456789abcdef0
    instance_type: m7a.large
    iam_instance_profile: web
    security_group_ids: [sg-0123456789abcdef0]
    user_data: "{{ lookup('template', 'user_data.j2') | b64encode }}"
    metadata_options:
      http_tokens: required
    tag_specifications:
      - resource_type: instance
        tags: {role: web}

- name: Go back to version 3
  ec2_launch_template:
    name: web
    default_version: 3

- name: Delete two versions
  ec2_launch_template:
    name: web
    state: absent
    versions_to_delete: [1, 2]
`,
	Permissions: []string{
		"autoscaling:DescribeAutoScalingGroups",
		"ec2:DescribeLaunchTemplateVersions",
		"ec2:DescribeLaunchTemplates",
	},
	PermissionsIf: []ansiblemod.Permission{
		// A new version that EC2 finds invalid is deleted again.
		{If: "state=present", Actions: []string{
			"ec2:CreateLaunchTemplate",
			"ec2:CreateLaunchTemplateVersion",
			"ec2:DeleteLaunchTemplateVersions",
			"ec2:ModifyLaunchTemplate",
		}},
		{If: "state=present", AnyOf: []string{"tags"}, Actions: []string{"ec2:CreateTags", "ec2:DeleteTags"}},
		{If: "state=present", AnyOf: []string{"iam_instance_profile"}, Actions: []string{"iam:GetInstanceProfile"}},
		{If: "state=absent", Actions: []string{"autoscaling:DescribeInstanceRefreshes"}},
		{If: "state=absent !versions_to_delete", Actions: []string{"ec2:DeleteLaunchTemplate"}},
		{
			If:      "state=absent",
			AnyOf:   []string{"versions_to_delete"},
			Actions: []string{"ec2:DeleteLaunchTemplateVersions", "ec2:ModifyLaunchTemplate"},
		},
	},
	Rules:          ansiblemod.Rules{RequiredOneOf: [][]string{{"template_name", "template_id"}}},
	ForgivingLists: true,
	Lint:           lint,
	Plan:           awsx.Connected(plan),
}

// keeper is the resource.Resource for one task's launch template.
type keeper struct {
	options params
	// request is the settings that the task gives. It is empty with state=absent.
	request request
	// sourceVersion and defaultVersion are the options of those names.
	sourceVersion, defaultVersion choice

	cfg aws.Config
	ec2 *ec2.Client
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	p.TemplateName = strings.TrimSpace(p.TemplateName)
	p.TemplateID = strings.TrimSpace(p.TemplateID)
	k := keeper{options: p, defaultVersion: latest, cfg: cfg, ec2: ec2.NewFromConfig(cfg)}
	var badSource, badDefault error
	k.sourceVersion, badSource = parseChoice("source_version", p.SourceVersion)
	if p.DefaultVersion != nil {
		k.defaultVersion, badDefault = parseChoice("default_version", *p.DefaultVersion)
	}
	if err := errors.Join(p.checkName(), badSource, badDefault); err != nil {
		return nil, err
	}
	if !p.absent() {
		var badSettings error
		k.request, badSettings = p.request(ctx)
		if err := errors.Join(badSettings, resource.CheckTags("tags", p.Tags)); err != nil {
			return nil, err
		}
		if p.VersionsToDelete != nil {
			ansiblemod.Warnf(ctx, "versions_to_delete has no effect without state=absent.")
		}
	}
	return resource.Plan(ctx, k)
}

func (p params) absent() bool { return p.State == "absent" }

// subject names the template in a message.
func (k keeper) subject() string {
	return "launch template " + cmp.Or(k.options.TemplateName, k.options.TemplateID)
}

func (p params) checkName() error {
	name := p.TemplateName
	if name == "" && p.TemplateID == "" {
		return errors.New("template_name and template_id are both empty")
	}
	if name == "" || ansiblemod.HasPlaceholder(name) {
		return nil
	}
	badCharacter := regexp.MustCompile(`[^\w().\-/]`)
	if len(name) < 3 || len(name) > 128 || badCharacter.MatchString(name) {
		return fmt.Errorf("template_name must be 3 to 128 letters, digits and ( ) . - / _ but is %q", name)
	}
	return nil
}

// choice is a version number, or one of these.
type choice int64

const (
	none   choice = 0
	latest choice = -1
)

func parseChoice(option, text string) (choice, error) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "":
		return none, nil
	case "latest", "$latest":
		return latest, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 {
		return none, fmt.Errorf("%s must be latest, a version number or empty, but is %q", option, text)
	}
	return choice(n), nil
}

// number gives the version chosen, where none means keep and latest means newest.
func (c choice) number(keep, newest int64) int64 {
	switch c {
	case none:
		return keep
	case latest:
		return newest
	}
	return int64(c)
}

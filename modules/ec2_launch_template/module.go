// Package ec2launchtemplate is the Ansible module that manages EC2 launch templates.
package ec2launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	State              string            `arg:"state" default:"present" choices:"present,absent" doc:"Whether it should exist. absent deletes the whole template, unless versions_to_delete is given. Deleting what a group launches from is refused."`
	TemplateName       string            `arg:"template_name" aliases:"name" doc:"Name of the template. Needed to create one."`
	TemplateID         string            `arg:"template_id" aliases:"id" doc:"Id of an existing template."`
	DefaultVersion     *string           `arg:"default_version" doc:"The version to make the default: latest, a number, or empty to leave it alone. When omitted it is latest for a task that gives settings. Any other task leaves a default that was rolled back, unless it deletes that version."`
	SourceVersion      string            `arg:"source_version" default:"latest" doc:"The version from which omitted settings are inherited: latest, a number, or empty for none."`
	VersionDescription string            `arg:"version_description" default:"" doc:"Description of a new version. One that differs from the latest version's adds a version."`
	VersionsToDelete   []int64           `arg:"versions_to_delete" min:"1" doc:"With state=absent, the versions to delete. An empty list deletes nothing."`
	Tags               map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the template itself. Left alone when omitted."`
	PurgeTags          bool              `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that are not in tags."`
	settings
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_launch_template",
	Replaces: awsx.Collections,
	Summary:  "Manage EC2 launch templates and their versions",
	Description: []string{
		"The given settings are laid over those of source_version, and a version is added when the outcome differs from the latest version.",
		"Dictionaries are merged key by key, and lists are replaced whole. An empty list or text removes an inherited setting.",
		"An inherited setting gives way to a given one that excludes it. Settings that could not launch together are refused.",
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
		"autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeInstanceRefreshes",
		"ec2:CreateLaunchTemplate", "ec2:CreateLaunchTemplateVersion", "ec2:CreateTags", "ec2:DeleteLaunchTemplate",
		"ec2:DeleteLaunchTemplateVersions", "ec2:DeleteTags", "ec2:DescribeLaunchTemplateVersions", "ec2:DescribeLaunchTemplates",
		"ec2:ModifyLaunchTemplate", "iam:GetInstanceProfile",
	},
	Rules:          ansiblemod.Rules{RequiredOneOf: [][]string{{"template_name", "template_id"}}},
	ForgivingLists: true,
	Plan:           awsx.Connected(plan),
}

// task is one run of the module.
type task struct {
	params
	cfg                   aws.Config
	ec2                   *ec2.Client
	source, targetDefault choice
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	p.TemplateName, p.TemplateID = strings.TrimSpace(p.TemplateName), strings.TrimSpace(p.TemplateID)
	t := &task{params: p, cfg: cfg, ec2: ec2.NewFromConfig(cfg), targetDefault: latest}
	var badSource, badDefault error
	t.source, badSource = parseChoice("source_version", p.SourceVersion)
	if p.DefaultVersion != nil {
		t.targetDefault, badDefault = parseChoice("default_version", *p.DefaultVersion)
	}
	if err := errors.Join(p.checkName(), badSource, badDefault); err != nil {
		return nil, err
	}
	if p.State == "absent" {
		return t.planAbsent(ctx)
	}
	return t.planPresent(ctx)
}

func (p params) checkName() error {
	switch {
	case p.TemplateName == "" && p.TemplateID == "":
		return errors.New("template_name and template_id are both empty")
	case p.TemplateName != "" && (len(p.TemplateName) < 3 || len(p.TemplateName) > 128 || regexp.MustCompile(`[^\w().\-/]`).MatchString(p.TemplateName)):
		return fmt.Errorf("template_name must be 3 to 128 letters, digits and ( ) . - / _ but is %q", p.TemplateName)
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
	switch text = strings.TrimSpace(text); strings.ToLower(text) {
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

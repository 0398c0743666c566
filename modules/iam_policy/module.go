// Package iampolicy manages the inline policies of IAM users, groups and roles.
package iampolicy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Kind           string          `arg:"iam_type,required" choices:"user,group,role" doc:"Kind of identity that holds the policy."`
	Identity       string          `arg:"iam_name,required" doc:"Name of the user, group or role."`
	Name           string          `arg:"policy_name,required" doc:"Name of the policy."`
	State          string          `arg:"state" default:"present" choices:"present,absent" doc:"Whether the policy should exist."`
	JSON           ansiblemod.JSON `arg:"policy_json" doc:"The policy document, as JSON text or a dictionary. When state is present, give this or policy_document."`
	File           ansiblemod.Path `arg:"policy_document" doc:"JSON file, on the target host, that holds the policy document."`
	SkipDuplicates bool            `arg:"skip_duplicates" default:"false" doc:"Whether to write nothing when any inline policy of the identity has the same document."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "iam_policy",
	Subject:  []string{"policy_name"},
	Replaces: awsx.Collections,
	Summary:  "Manage inline IAM policies",
	Description: []string{
		"Writes or removes one inline policy of a user, group or role.",
		"Documents are compared by meaning. Layout, the order of keys and lists, and a list of one in place of its item are no change.",
	},
	Notes: []string{"When the identity does not exist, state=absent succeeds and state=present fails."},
	Examples: `
- name: Let the nodes look at instances
  iam_policy:
    iam_type: role
    iam_name: production-nodes
    policy_name: see-instances
    policy_json:
      Version: "2012-10-17"
      Statement:
        - {Effect: Allow, Action: "ec2:DescribeInstances", Resource: "*"}

- name: Take that back
  iam_policy:
    iam_type: role
    iam_name: production-nodes
    policy_name: see-instances
    state: absent
`,
	PermissionsIf: []ansiblemod.Permission{
		{If: "iam_type=role", Actions: []string{"iam:GetRolePolicy", "iam:ListRolePolicies"}},
		{If: "iam_type=role", AnyOf: []string{"state=present"}, Actions: []string{"iam:PutRolePolicy"}},
		{If: "iam_type=role", AnyOf: []string{"state=absent"}, Actions: []string{"iam:DeleteRolePolicy"}},
		{If: "iam_type=user", Actions: []string{"iam:GetUserPolicy", "iam:ListUserPolicies"}},
		{If: "iam_type=user", AnyOf: []string{"state=present"}, Actions: []string{"iam:PutUserPolicy"}},
		{If: "iam_type=user", AnyOf: []string{"state=absent"}, Actions: []string{"iam:DeleteUserPolicy"}},
		{If: "iam_type=group", Actions: []string{"iam:GetGroupPolicy", "iam:ListGroupPolicies"}},
		{If: "iam_type=group", AnyOf: []string{"state=present"}, Actions: []string{"iam:PutGroupPolicy"}},
		{If: "iam_type=group", AnyOf: []string{"state=absent"}, Actions: []string{"iam:DeleteGroupPolicy"}},
	},
	ForgivingLists: true,
	Plan:           plan,
}

// keeper is the resource.Resource for one task's policy.
type keeper struct {
	options params
	// document is empty with state=absent.
	document iamx.Document
	owner    identity
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	p.Identity = strings.TrimSpace(p.Identity)
	p.Name = strings.TrimSpace(p.Name)
	err := errors.Join(iamx.CheckName("iam_name", p.Identity, 128), iamx.CheckName("policy_name", p.Name, 128))
	if err != nil {
		return nil, err
	}
	document, err := p.readDocument(ctx)
	if err != nil {
		return nil, err
	}
	client, err := iamx.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, keeper{options: p, document: document, owner: newIdentity(client, p.Kind, p.Identity)})
}

func (p params) absent() bool { return p.State == "absent" }

// whose names the identity in a message, as in "role nodes".
func (p params) whose() string { return p.Kind + " " + p.Identity }

// readDocument returns the task's document, if it needs one.
func (p params) readDocument(ctx context.Context) (iamx.Document, error) {
	text := string(p.JSON)
	source := "policy_json"
	switch {
	case p.JSON != "" && p.File != "":
		return iamx.Document{}, errors.New("parameters are mutually exclusive: policy_document|policy_json")
	case p.absent():
		return iamx.Document{}, nil
	case p.File != "":
		content, err := os.ReadFile(string(p.File))
		if err != nil {
			return iamx.Document{}, fmt.Errorf("policy_document must name a file (give a document itself as policy_json): %w", err)
		}
		if err := ansiblemod.RefusePlaceholderInFile(ctx, p.File, content); err != nil {
			return iamx.Document{}, err
		}
		text = string(content)
		source = string(p.File)
	case p.JSON == "":
		return iamx.Document{}, errors.New("state is present but any of the following are missing: policy_json, policy_document")
	}
	document, err := iamx.Parse(text)
	if err != nil {
		return document, fmt.Errorf("%s is no policy document: %w", source, err)
	}
	return document, nil
}

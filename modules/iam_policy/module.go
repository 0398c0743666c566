// Package iampolicy manages the inline policies of IAM users, groups and roles.
package iampolicy

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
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

// policies holds documents by name.
type policies map[string]json.RawMessage

type result struct {
	UserName    string   `json:"user_name,omitempty" returned:"for a user" doc:"Name of the user."`
	GroupName   string   `json:"group_name,omitempty" returned:"for a group" doc:"Name of the group."`
	RoleName    string   `json:"role_name,omitempty" returned:"for a role" doc:"Name of the role."`
	PolicyNames []string `json:"policy_names" doc:"Names of the identity's inline policies afterwards."`
	Policies    []string `json:"policies" doc:"The same as policy_names."`
	Diff        diff     `json:"diff" doc:"The identity's inline policies, with or without --diff."`
	Msg         string   `json:"msg" doc:"What became of the policy."`
}

type diff struct {
	Before policies `json:"before" doc:"Documents by name, before the task."`
	After  policies `json:"after" doc:"Documents by name, after it."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "iam_policy",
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
	Permissions: []string{
		"iam:ListRolePolicies", "iam:GetRolePolicy", "iam:PutRolePolicy", "iam:DeleteRolePolicy",
		"iam:ListUserPolicies", "iam:GetUserPolicy", "iam:PutUserPolicy", "iam:DeleteUserPolicy",
		"iam:ListGroupPolicies", "iam:GetGroupPolicy", "iam:PutGroupPolicy", "iam:DeleteGroupPolicy",
	},
	ForgivingLists: true,
	Plan:           plan,
}

// check tidies the names, and returns the document if one is needed.
func (p *params) check() (iamx.Document, error) {
	p.Identity, p.Name = strings.TrimSpace(p.Identity), strings.TrimSpace(p.Name)
	if err := errors.Join(iamx.CheckName("iam_name", p.Identity, 128), iamx.CheckName("policy_name", p.Name, 128)); err != nil {
		return iamx.Document{}, err
	}
	text, source := string(p.JSON), "policy_json"
	switch {
	case p.JSON != "" && p.File != "":
		return iamx.Document{}, errors.New("parameters are mutually exclusive: policy_document|policy_json")
	case p.State == "absent":
		return iamx.Document{}, nil
	case p.File != "":
		content, err := os.ReadFile(string(p.File))
		if err != nil {
			return iamx.Document{}, fmt.Errorf("policy_document must name a file (give a document itself as policy_json): %w", err)
		}
		text, source = string(content), string(p.File)
	case p.JSON == "":
		return iamx.Document{}, errors.New("state is present but any of the following are missing: policy_json, policy_document")
	}
	document, err := iamx.Parse(text)
	if err != nil {
		return document, fmt.Errorf("%s is no policy document: %w", source, err)
	}
	return document, nil
}

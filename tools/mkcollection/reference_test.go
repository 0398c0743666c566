package main

import (
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/collection"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func TestAPageSurvivesAwkwardText(t *testing.T) {
	inner := ansiblemod.OptionDoc{Type: "str", Description: "Such as a|b, * or `<x>*`.", Default: "a", Choices: []any{"a", 1}}
	m := collection.Module{
		Module: catalog.Module{Name: "demo", Aliases: []string{"demo_info"}},
		Doc: ansiblemod.Description{
			PermissionCases: []ansiblemod.PermissionDoc{
				{Actions: []string{"ec2:DescribeVpcs"}},
				{When: "`state` is `absent`", Actions: []string{"ec2:DeleteTags", "ec2:DeleteVpc"}},
			},
			Options: map[string]ansiblemod.OptionDoc{
				"outer": {Type: "list", Elements: "dict", Suboptions: map[string]ansiblemod.OptionDoc{"inner": inner}},
				"size":  {Type: "int", Default: 1.0, Choices: []any{1.0, 31536000.0}},
				"stop":  {Type: "str", Choices: []any{"stop", ""}},
			},
		},
	}
	page := string(reference([]collection.Module{m})["demo.md"].Data)
	for _, want := range []string{
		"| `outer` | list of dict |",
		"| `outer.inner` | str | Such as a\\|b, \\* or `<x>*`. One of `a`, `1`. Default: `\"a\"`. |\n",
		"One of `1`, `31536000`. Default: `1`.",
		"One of `stop`, `\"\"`.",
		"| Always | `ec2:DescribeVpcs` |\n| `state` is `absent` | `ec2:DeleteTags`, `ec2:DeleteVpc` |\n",
		"demo or demo_info",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
}

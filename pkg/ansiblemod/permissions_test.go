package ansiblemod_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func withPermissions(permissions ...ansiblemod.Permission) ansiblemod.Program {
	m := inspectedModule
	m.Permissions = []string{"read"}
	m.PermissionsIf = permissions
	return m
}

var narrowed = withPermissions(
	ansiblemod.Permission{If: "state=present,copied", Actions: []string{"create"}},
	ansiblemod.Permission{If: "state!=absent", AnyOf: []string{"state=copied", "tags", "image"}, Actions: []string{"tag"}},
	ansiblemod.Permission{If: "disks.key", From: func() []string { return []string{"encrypt"} }},
	ansiblemod.Permission{If: "state=absent", Actions: []string{"delete"}},
)

func TestOptionsNarrowThePermissions(t *testing.T) {
	const all = "create delete encrypt read tag"
	for options, want := range map[string]string{
		``:                                     "create read",
		`, "tags": null`:                       "create read",
		`, "tags": {}`:                         "create read tag",
		`, "image": ?`:                         "create read tag",
		`, "state": "absent", "tags": {}`:      "delete read",
		`, "state": ?`:                         "create delete read tag",
		`, "volumes": [{"device": "a"}]`:       "create read",
		`, "volumes": [{"device": "a"}, ?]`:    "create encrypt read",
		`, "disks": [{"device": ?, "key": 1}]`: "create encrypt read",
		`, "user": "u", "password": "present"`: "create read", // masking must not hide the state
		`, ?: 1`:                               all,
		`, "stat": "absent"`:                   all,
	} {
		text := strings.ReplaceAll(`{"name": "a"`+options+`}`, "?", `"`+ansiblemod.Unknown+`"`)
		found := narrowed.Inspect(ansiblemod.Task{Options: text})
		if got := strings.Join(found.Permissions, " "); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestPermissionsAreDescribed(t *testing.T) {
	d, err := narrowed.Describe()
	want := []ansiblemod.PermissionDoc{
		{Actions: []string{"read"}},
		{When: "`state` is `present` or `copied`", Actions: []string{"create"}},
		{When: "`state` is not `absent`, and `state` is `copied` or the task gives `tags` or `image`", Actions: []string{"tag"}},
		{When: "the task gives `disks.key`", Actions: []string{"encrypt"}},
		{When: "`state` is `absent`", Actions: []string{"delete"}},
	}
	if err != nil || !reflect.DeepEqual(d.PermissionCases, want) || len(d.Permissions) != 5 {
		t.Errorf("got %v and %v, error %v", d.PermissionCases, d.Permissions, err)
	}
}

func TestEveryConditionInIfMustHold(t *testing.T) {
	module := withPermissions(ansiblemod.Permission{If: "state=absent !tags image=", Actions: []string{"delete"}})
	for options, want := range map[string]string{
		`"state": "absent", "image": ""`:             "delete read",
		`"state": "absent", "image": ?, "tags": ?`:   "delete read",
		`"state": "absent", "image": "", "tags": {}`: "read",
		`"state": "absent", "image": "a"`:            "read",
		`"state": "absent"`:                          "read",
		`"image": ""`:                                "read",
	} {
		text := strings.ReplaceAll(`{"name": "a", `+options+`}`, "?", `"`+ansiblemod.Unknown+`"`)
		if got := strings.Join(module.Inspect(ansiblemod.Task{Options: text}).Permissions, " "); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	d, err := module.Describe()
	if err != nil || d.PermissionCases[1].When != "`state` is `absent`, and the task leaves out `tags`, and `image` is empty" {
		t.Errorf("got %v, error %v", d.PermissionCases, err)
	}
}

func TestAMistypedConditionIsRefused(t *testing.T) {
	for _, condition := range []string{"tag", "group", "state=gone", "name=web", "disks.kye", "name.inner"} {
		_, err := withPermissions(ansiblemod.Permission{AnyOf: []string{condition}, Actions: []string{"a"}}).Describe()
		if err == nil {
			t.Errorf("%s is accepted", condition)
		}
	}
}

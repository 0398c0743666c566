package collection

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func TestSyncLeavesExactlyTheTree(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	old := Tree{"same": {Data: []byte("1")}, "edited": {Data: []byte("1")}, "now a link": {}, "sub/gone": {}}
	tree := Tree{"same": old["same"], "edited": {Data: []byte("2")}, "now a link": {Link: "same"}, "bin/run": {Executable: true}}
	if err := old.Sync(dir); err != nil {
		t.Fatal(err)
	}

	outdated, extra, err := tree.Differences(dir)
	if err != nil || !slices.Equal(outdated, []string{"bin/run", "edited", "now a link"}) || !slices.Equal(extra, []string{"sub/gone"}) {
		t.Errorf("before: outdated %q, extra %q, %v", outdated, extra, err)
	}
	if err := tree.Sync(dir); err != nil {
		t.Fatal(err)
	}
	if outdated, extra, err := tree.Differences(dir); err != nil || outdated != nil || extra != nil {
		t.Errorf("after: outdated %q, extra %q, %v", outdated, extra, err)
	}
	if info, err := os.Stat(filepath.Join(dir, "bin/run")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("bin/run is not executable: %v", err)
	}
}

func TestAModuleMissingFromTheCatalogIsRefused(t *testing.T) {
	if _, err := Describe(t.TempDir(), []string{"ec2_new"}); err == nil || !strings.Contains(err.Error(), "internal/catalog") {
		t.Errorf("got %v", err)
	}
}

func TestDocumentationSurvivesAwkwardText(t *testing.T) {
	m := Module{catalog.Module{Name: "demo", Aliases: []string{"demo_info"}}, ansiblemod.Description{
		Examples:    `- demo: {name: "\d", text: """}` + "\n",
		Permissions: []string{"ec2:DescribeVpcs"},
		Options: map[string]ansiblemod.OptionDoc{"outer": {Type: "list", Elements: "dict", Suboptions: map[string]ansiblemod.OptionDoc{
			"inner": {Type: "str", Description: "Such as a|b, * or `<x>*`.", Default: "a", Choices: []any{"a", 1}},
		}}},
	}}
	page := string(Release{Modules: []Module{m}}.Reference()["demo.md"].Data)
	for _, want := range []string{
		"| `outer` | list of dict |",
		"| `outer.inner` | str | Such as a\\|b, \\* or `<x>*`. One of `a`, `1`. Default: `\"a\"`. |\n",
		"- `ec2:DescribeVpcs`",
		"demo or demo_info",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q in:\n%s", want, page)
		}
	}
	if source, want := string(m.ansibleDoc()), `{name: "\\d", text: \"\"\"}`; !strings.Contains(source, want) {
		t.Errorf("no %s in:\n%s", want, source)
	}
}

package collection

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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

func TestTheCollectionHoldsOneExecutableForEachPlatformAndNoLink(t *testing.T) {
	tree, err := New([]Executable{
		{Platform: "linux_arm64", Data: []byte("inside")},
		{Platform: "linux_amd64", Data: []byte("outside"), Outside: "/go/bin/ansible-go-aws"},
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var executables []string
	for name, file := range tree {
		if file.Executable || file.Link != "" {
			executables = append(executables, name)
		}
	}
	if want := []string{"bin/linux_arm64/ansible-go-aws"}; !slices.Equal(executables, want) {
		t.Errorf("executables and links: got %q, want %q", executables, want)
	}
	if build := string(tree["bin/linux_amd64/build.json"].Data); !strings.Contains(build, `"path": "/go/bin/ansible-go-aws"`) {
		t.Errorf("build.json does not say where the executable is:\n%s", build)
	}
}

// Embedding passes over a name such as __init__.py without a word.
func TestEverySourceFileIsEmbedded(t *testing.T) {
	sources := Tree{}
	for _, dir := range []string{"plugins", "playbooks"} {
		if err := sources.Copy(os.DirFS("../.."), dir); err != nil {
			t.Fatal(err)
		}
	}
	tree, err := New(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name := range sources {
		_, embedded := tree[name]
		isLitter := strings.Contains(name, "__pycache__") || strings.Contains(name, "/.")
		if embedded == isLitter {
			t.Errorf("%s: embedded is %v", name, embedded)
		}
	}
}

func TestAnsibleDocSurvivesAwkwardText(t *testing.T) {
	var m Module
	m.Doc.Examples = `- demo: {name: "\d", text: """}` + "\n"
	m.Doc.Options = map[string]ansiblemod.OptionDoc{"size": {Type: "int", Default: 1.0, Choices: []any{1.0, 31536000.0}}}
	source := string(m.ansibleDoc())
	for _, want := range []string{`{name: "\\d", text: \"\"\"}`, "default: 1\n", "- 31536000\n"} {
		if !strings.Contains(source, want) {
			t.Errorf("no %q in:\n%s", want, source)
		}
	}
}

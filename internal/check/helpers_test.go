package check

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
)

// files are a project's, by path. A line that should get a finding says so in a comment: "# error: part of the message".
type files map[string]string

func (f files) write(t testing.TB, dir string) {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sitePackages is a small Ansible, with amazon.aws and one other collection beside it.
var sitePackages = files{
	"ansible/modules/assert.py":  "",
	"ansible/modules/command.py": "",
	"ansible/modules/debug.py":   "",
	"ansible/modules/group.py":   "",
	"ansible/modules/shell.py":   "",
	"ansible/modules/user.py":    "",
	"ansible/config/ansible_builtin_runtime.yml": `
plugin_routing:
  modules:
    aws_s3: {redirect: amazon.aws.aws_s3}
    sns: {redirect: community.aws.sns}
    old_asg: {redirect: community.aws.ec2_asg}
    ping_pong: {redirect: ansible.builtin.ping_pong}
`,
	"ansible_collections/amazon/aws/plugins/modules/s3_object.py":    "",
	"ansible_collections/amazon/aws/plugins/modules/ec2_vol_info.py": "",
	"ansible_collections/amazon/aws/meta/runtime.yml": `
plugin_routing:
  modules:
    aws_s3: {redirect: amazon.aws.s3_object}
    gone: {tombstone: {warning_text: Use another.}}
`,
	"ansible_collections/acme/tools/plugins/modules/disk_info.py": "",
	"ansible_collections/acme/tools/plugins/modules/ec2_key.py":   "",
	"ansible_collections/acme/tools/plugins/action/notify_us.py":  "",
	"ansible_collections/acme/tools/roles/base/tasks/main.yml":    "- disk_info:\n- ec2_asg: name=base\n",
	"ansible_collections/acme/tools/playbooks/all.yml":            "- hosts: all\n  roles: [base]\n",
}

// enter makes the project the current directory, on a machine with no Ansible settings.
func enter(t testing.TB, project files) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ANSIBLE_") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	files{".ansible.cfg": ""}.write(t, home)
	t.Setenv("HOME", home)
	dir := t.TempDir()
	project.write(t, dir)
	must(t, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	t.Chdir(dir)
}

func ansible(t testing.TB, version string) func() (installed.Ansible, error) {
	t.Helper()
	site := t.TempDir()
	sitePackages.write(t, site)
	found := installed.Ansible{Version: version, Dir: filepath.Join(site, "ansible"), PythonPath: []string{site}}
	return func() (installed.Ansible, error) { return found, nil }
}

// verify checks a project against a current Ansible, and compares the findings with its comments.
func verify(t *testing.T, project files, paths ...string) *Result {
	t.Helper()
	enter(t, project)
	result := Run(paths, ansible(t, "2.22.1"))
	compare(t, project, result)
	return result
}

var expectation = regexp.MustCompile(`# (error|warning|note): ([^#]+)`)

// compare wants a finding for each comment, and a comment for each error and warning.
func compare(t *testing.T, project files, result *Result) {
	t.Helper()
	rest := slices.Clone(result.Findings)
	for name, text := range project {
		for i, line := range strings.Split(text, "\n") {
			for _, want := range expectation.FindAllStringSubmatch(line, -1) {
				match := slices.IndexFunc(rest, func(f Finding) bool {
					return f.Position == Position{name, i + 1} && f.Level == Level(want[1]) && strings.Contains(f.Message, strings.TrimSpace(want[2]))
				})
				if match < 0 {
					t.Errorf("missing: %s:%d: %s", name, i+1, want[0])
					continue
				}
				rest = slices.Delete(rest, match, match+1)
			}
		}
	}
	for _, f := range rest {
		if f.Level != Note {
			t.Errorf("unexpected: %s: %s: %s", f.Position, f.Level, f.Message)
		}
	}
}

// wantTasks compares the AWS tasks, each written as "NAME RUNNER OPTIONS", with "..." after options that may be more.
func wantTasks(t *testing.T, result *Result, want ...string) {
	t.Helper()
	var got []string
	for _, task := range result.Tasks {
		line := strings.TrimSpace(fmt.Sprintf("%s %s %s", task.Name, task.RunsOn, task.Input.Options))
		if task.Input.MoreOptions {
			line += "..."
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got tasks\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

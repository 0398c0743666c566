package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/cli"
)

const ours = installation("/opt/go aws/collections")

// inProject moves to a fresh directory that is also the home, with none of the caller's settings.
func inProject(t *testing.T, files, env map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	for _, name := range []string{"ANSIBLE_CONFIG", "ANSIBLE_HOME", "ANSIBLE_VARS_PLUGINS", "ANSIBLE_INVENTORY_ENABLED", "PYTHONPATH"} {
		t.Setenv(name, strings.ReplaceAll(env[name], "DIR", dir))
	}
	write := func(name, text string) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	write(".ansible.cfg", "")
	for name, text := range files {
		write(name, text)
	}
	return dir
}

func TestShellSettings(t *testing.T) {
	type pairs = map[string]string
	for name, c := range map[string]struct {
		files, env pairs
		want       string
	}{
		"the switch is required": {want: "ANSIBLE_INVENTORY_ENABLED='ansible_go_aws'"},
		"the user's inventory plugins move": {
			env:  pairs{"ANSIBLE_INVENTORY_ENABLED": "ansible_go_aws,ini, yaml"},
			want: "ANSIBLEGO_ENABLE_PLUGINS='ini, yaml'",
		},
		"one project's settings stay out of the next": {
			files: pairs{"ansible.cfg": "[defaults]\nvars_plugins=/a"},
			want:  "VARS_PLUGINS='SWITCH'",
		},
		"a variable before the file": {
			files: pairs{"ansible.cfg": "[defaults]\nvars_plugins=/a"},
			env:   pairs{"ANSIBLE_VARS_PLUGINS": "/it's"},
			want:  `VARS_PLUGINS='/it'\''s:SWITCH'`,
		},
		"another installation's switch goes": {
			env:  pairs{"ANSIBLE_VARS_PLUGINS": "/old/collections/" + switchPath + ":/a"},
			want: "VARS_PLUGINS='/a:SWITCH'",
		},
		"and so do its collections": {
			env:  pairs{"ANSIBLE_VARS_PLUGINS": "/old/collections/" + switchPath, "PYTHONPATH": "/old/collections:/lib/collections"},
			want: "PYTHONPATH='/lib/collections:/opt/go aws/collections'",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := inProject(t, c.files, c.env)
			got, err := ours.shellSettings()
			want := strings.NewReplacer("DIR", dir, "SWITCH", ours.switchDir()).Replace(c.want)
			if err != nil || !strings.Contains(got, want+"\n") {
				t.Errorf("got %q, %v; want a line ending in %q", got, err, want)
			}
		})
	}
}

func TestCfgSettings(t *testing.T) {
	type pairs = map[string]string
	for name, c := range map[string]struct {
		files, env pairs
		want       string
	}{
		"defaults": {want: "vars_plugins = ~/.ansible/plugins/vars:/usr/share/ansible/plugins/vars:SWITCH"},
		"another home": {
			env:  pairs{"ANSIBLE_HOME": "/srv/a"},
			want: "inventory_plugins = /srv/a/plugins/inventory:/usr/share/ansible/plugins/inventory:SWITCH",
		},
		"a named file": {
			files: pairs{"etc/ansible.cfg": "[defaults]\r\nVars_Plugins: mine:~/b:/c ; why\r\n[other]\r\nvars_plugins = no\r\n"},
			env:   pairs{"ANSIBLE_CONFIG": "~/etc"},
			want:  "vars_plugins = mine:~/b:/c:SWITCH",
		},
		"the project before the home": {
			files: pairs{"ansible.cfg": "[defaults]\n#vars_plugins=/no\nvars_plugins=/a", ".ansible.cfg": "[defaults]\nvars_plugins=/b"},
			want:  "vars_plugins = /a:SWITCH",
		},
		"galaxy keeps its first directory": {
			files: pairs{"ansible.cfg": "[defaults]\ncollections_paths = ./vendor"},
			want:  "collections_path = ./vendor:/opt/go aws/collections",
		},
		"a collection that galaxy installed stays first": {
			files: pairs{"ansible.cfg": "[defaults]\ncollections_path = /opt/go aws/collections:/b"},
			want:  "collections_path = /opt/go aws/collections:/b",
		},
		"an installation that has moved is forgotten": {
			files: pairs{"ansible.cfg": "[defaults]\ncollections_path = ./vendor:/gone\nvars_plugins = /gone/" + switchPath},
			want:  "collections_path = ./vendor:/opt/go aws/collections",
		},
		"the user's inventory plugins move": {
			files: pairs{"ansible.cfg": "[inventory]\n  enable_plugins = ini,\n    yaml\n  cache = true"},
			want:  "[ansible_go_aws]\nenable_plugins = ini, yaml",
		},
		"and stay there": {
			files: pairs{"ansible.cfg": "[inventory]\nenable_plugins = ansible_go_aws\n[ansible_go_aws]\nenable_plugins = ini"},
			want:  "[ansible_go_aws]\nenable_plugins = ini",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inProject(t, c.files, c.env)
			got, err := ours.cfgSettings()
			want := strings.ReplaceAll(c.want, "SWITCH", ours.switchDir())
			if err != nil || !strings.Contains(got, want+"\n") {
				t.Errorf("got %q, %v; want it to hold %q", got, err, want)
			}
		})
	}
}

func TestAWorldWritableDirectoryIsNotTrusted(t *testing.T) {
	dir := inProject(t, map[string]string{"ansible.cfg": "[defaults]\nvars_plugins=/planted"}, nil)
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if got, err := ours.cfgSettings(); err != nil || strings.Contains(got, "planted") {
		t.Errorf("got %q, %v", got, err)
	}
}

// The test binary has no collection beside it, and here it cannot write one.
func TestEnvWithoutACollectionStillRequiresTheSwitch(t *testing.T) {
	inProject(t, map[string]string{".ansible": "not a directory"}, nil)
	var out strings.Builder
	err := run([]string{"env"}, &out)
	if want := "export ANSIBLE_INVENTORY_ENABLED='ansible_go_aws'\nfalse\n"; err == nil || out.String() != want {
		t.Errorf("got %q, %v; want %q and an error", out.String(), err, want)
	}
}

func TestAPathThatAnsibleWouldSplitIsRefused(t *testing.T) {
	if got, err := installation("/opt/a:b/collections").shellSettings(); err == nil {
		t.Errorf("got %q", got)
	}
}

func TestCommandLine(t *testing.T) {
	for args, want := range map[string]string{"": "Usage:", "help": "Usage:", "status -h": "Usage:", "version": "ansible-go-aws 0."} {
		var out strings.Builder
		if err := run(strings.Fields(args), &out); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%q printed %q, %v", args, out.String(), err)
		}
	}
	for _, args := range []string{"enable", "env --ini", "status a b"} {
		if err := run(strings.Fields(args), io.Discard); !errors.Is(err, cli.ErrUsage) {
			t.Errorf("%q gave %v", args, err)
		}
	}
}

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pathSetting is one of Ansible's search paths.
type pathSetting struct {
	variable string
	keys     []string // in [defaults]; the first that is set counts
	subdir   string   // of the default directories
}

var (
	// The switch is loaded as these two kinds of plugin; plugins/switch says why.
	switchSettings = []pathSetting{
		{"ANSIBLE_BECOME_PLUGINS", []string{"become_plugins"}, "plugins/become"},
		{"ANSIBLE_VARS_PLUGINS", []string{"vars_plugins"}, "plugins/vars"},
	}
	collectionsSetting = pathSetting{keys: []string{"collections_path", "collections_paths"}, subdir: "collections"}
)

// configured returns the setting as the file has it, or Ansible's default.
func (s pathSetting) configured(cfg ansibleCfg) []string {
	for _, key := range s.keys {
		if value, ok := cfg.defaults[key]; ok {
			return filepath.SplitList(value)
		}
	}
	home := cmp.Or(os.Getenv("ANSIBLE_HOME"), cfg.defaults["home"], "~/.ansible")
	return []string{home + "/" + s.subdir, "/usr/share/ansible/" + s.subdir}
}

// shellSettings returns export commands. A variable hides the same setting in every ansible.cfg, so the
// collections and library paths, which projects do set, are left alone. ansible-doc and the names of
// our playbooks find the collection through PYTHONPATH, which only adds.
func (i installation) shellSettings() (string, error) {
	cfg, err := i.prepare()
	if err != nil {
		return "", err
	}
	var b strings.Builder
	export := func(variable string, paths []string) {
		fmt.Fprintf(&b, "export %s='%s'\n", variable, strings.ReplaceAll(strings.Join(paths, ":"), "'", `'\''`))
	}
	for _, s := range switchSettings {
		paths := filepath.SplitList(os.Getenv(s.variable))
		if len(paths) == 0 {
			paths = cfg.resolve(s.configured(cfg))
		}
		export(s.variable, i.withSwitch(paths))
	}
	export("PYTHONPATH", i.withCollections(filepath.SplitList(os.Getenv("PYTHONPATH"))))
	return b.String(), nil
}

// cfgSettings returns lines for ansible.cfg, which keep the values that the current file has.
func (i installation) cfgSettings() (string, error) {
	cfg, err := i.prepare()
	if err != nil {
		return "", err
	}
	text := "[defaults]\n"
	for _, s := range switchSettings {
		text += s.keys[0] + " = " + strings.Join(i.withSwitch(s.configured(cfg)), ":") + "\n"
	}
	return text + collectionsSetting.keys[0] + " = " + strings.Join(i.withCollections(collectionsSetting.configured(cfg)), ":") + "\n", nil
}

func (i installation) prepare() (ansibleCfg, error) {
	// Ansible splits a search path at colons, expands variables in it, and matches its plugins by glob.
	if strings.ContainsAny(string(i), ":$[*?\n") {
		return ansibleCfg{}, fmt.Errorf("%q cannot be on one of Ansible's search paths; install in a directory with none of : $ [ * ? in its name", string(i))
	}
	return readAnsibleCfg()
}

// withSwitch adds our switch to a plugin path, in place of any other installation's.
func (i installation) withSwitch(paths []string) []string {
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, switchPath) })
	return append(paths, i.switchDir())
}

// withCollections adds our collections, in place of any other installation's. They go last, because
// ansible-galaxy installs into the first directory.
func (i installation) withCollections(paths []string) []string {
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(collectionDirs, func(dir string) bool {
			root, ok := strings.CutSuffix(path, "/"+dir)
			return ok && exists(filepath.Join(root, "bin/ansible-go-aws"))
		})
	})
	return append(paths, string(i))
}

package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/ansiblecfg"
)

// pathSetting is one of Ansible's search paths.
type pathSetting struct {
	variable string
	keys     []string // in [defaults]; the first that is set counts
	subdir   string   // of the default directories
}

const (
	// switchPlugin is made Ansible's only enabled inventory plugin, so that a run stops if it does not load.
	switchPlugin    = "ansible_go_aws"
	enabledVariable = "ANSIBLE_INVENTORY_ENABLED"
	// movedVariable takes over the user's own value of enabledVariable. The switch enables those plugins.
	movedVariable = "ANSIBLEGO_ENABLE_PLUGINS"
)

var (
	// The switch is loaded as these kinds of plugin; plugins/switch says why.
	switchSettings = []pathSetting{inventorySetting, becomeSetting, varsSetting}

	inventorySetting   = pathSetting{"ANSIBLE_INVENTORY_PLUGINS", []string{"inventory_plugins"}, "plugins/inventory"}
	becomeSetting      = pathSetting{"ANSIBLE_BECOME_PLUGINS", []string{"become_plugins"}, "plugins/become"}
	varsSetting        = pathSetting{"ANSIBLE_VARS_PLUGINS", []string{"vars_plugins"}, "plugins/vars"}
	collectionsSetting = pathSetting{keys: []string{"collections_path", "collections_paths"}, subdir: "collections"}
)

// configured returns the setting as the file has it, or Ansible's default.
func (s pathSetting) configured(cfg ansiblecfg.File) []string {
	for _, key := range s.keys {
		if cfg.Has("defaults", key) {
			return filepath.SplitList(cfg.Get("defaults", key))
		}
	}
	home := cmp.Or(os.Getenv("ANSIBLE_HOME"), cfg.Get("defaults", "home"), "~/.ansible")
	return []string{home + "/" + s.subdir, "/usr/share/ansible/" + s.subdir}
}

// inShell returns the setting as its variable has it.
func (s pathSetting) inShell() []string {
	return filepath.SplitList(os.Getenv(s.variable))
}

// shellSettings returns export commands. They copy nothing from an ansible.cfg, since a later run may find
// another: the switch looks up what its variables hide. ansible-doc and the names of our playbooks find
// the collection through PYTHONPATH, which only adds.
func (i installation) shellSettings() (string, error) {
	if err := i.prepare(); err != nil {
		return "", err
	}
	text := requireSwitch()
	for _, s := range switchSettings {
		paths := i.withSwitch(s.inShell())
		text += export(s.variable, strings.Join(paths, ":"))
	}
	paths := i.withCollections(filepath.SplitList(os.Getenv("PYTHONPATH")), varsSetting.inShell())
	return text + export("PYTHONPATH", strings.Join(paths, ":")), nil
}

// requireSwitch returns the export commands after which Ansible loads the switch or does not start.
func requireSwitch() string {
	text := export(enabledVariable, switchPlugin)
	if own := usersPlugins(os.Getenv(enabledVariable)); own != "" {
		text += export(movedVariable, own)
	}
	return text
}

func export(variable, value string) string {
	return fmt.Sprintf("export %s='%s'\n", variable, strings.ReplaceAll(value, "'", `'\''`))
}

// usersPlugins returns a list of inventory plugins without the switch.
func usersPlugins(list string) string {
	var names []string
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name != "" && name != switchPlugin {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

const cfgHeading = `# From "ansible-go-aws env --cfg". Each line replaces the one of its name; no section may appear twice.
`

const cfgInventory = `
[inventory]
# Keep this the only name, and list your own inventory plugins under [ansible_go_aws].
# If Ansible says that it failed to load ansible_go_aws, or that no inventory plugins are available, then
# ansible-go-aws is not at the path above. Install it, and run "ansible-go-aws env --cfg" again.
# Or ANSIBLE_INVENTORY_PLUGINS is set, and hides inventory_plugins.
enable_plugins = ansible_go_aws

[ansible_go_aws]
`

// cfgSettings returns lines for ansible.cfg, which keep the values that the current file has.
func (i installation) cfgSettings() (string, error) {
	if err := i.prepare(); err != nil {
		return "", err
	}
	cfg, err := ansiblecfg.Read(ansiblecfg.Path())
	if err != nil {
		return "", err
	}
	text := cfgHeading + "[defaults]\n"
	for _, s := range switchSettings {
		text += s.keys[0] + " = " + strings.Join(i.withSwitch(s.configured(cfg)), ":") + "\n"
	}
	collections := i.withCollections(collectionsSetting.configured(cfg), varsSetting.configured(cfg))
	text += collectionsSetting.keys[0] + " = " + strings.Join(collections, ":") + "\n"

	text += cfgInventory
	own := usersPlugins(cfg.Get("inventory", "enable_plugins"))
	if own == "" { // the file may hold our lines already
		own = cfg.Get(switchPlugin, "enable_plugins")
	}
	if own == "" {
		return text + "# enable_plugins = host_list, script, auto, yaml, ini, toml\n", nil
	}
	return text + "enable_plugins = " + own + "\n", nil
}

func (i installation) checkPath() error {
	// Ansible splits a search path at colons, expands variables in it, and matches its plugins by glob.
	if strings.ContainsAny(string(i), ":$[*?\n") {
		return fmt.Errorf("%q cannot be on one of Ansible's search paths; install in a directory with none of : $ [ * ? in its name", string(i))
	}
	return nil
}

// withSwitch adds our switch to a plugin path, in place of any other installation's.
func (i installation) withSwitch(paths []string) []string {
	return append(slices.DeleteFunc(paths, isSwitch), i.switchDir())
}

func isSwitch(path string) bool { return strings.HasSuffix(path, switchPath) }

// withCollections adds our collections, in place of those of the installation whose switch is among
// pluginPaths. They go last, because ansible-galaxy installs into the first directory.
func (i installation) withCollections(paths, pluginPaths []string) []string {
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return path != string(i) && slices.Contains(pluginPaths, installation(path).switchDir())
	})
	if slices.Contains(paths, string(i)) {
		return paths
	}
	return append(paths, string(i))
}

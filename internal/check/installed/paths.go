package installed

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/ansiblecfg"
	"github.com/ansiblego/ansible-go-aws/internal/check/source"
)

// searchPaths are the directories in which Ansible looks for each kind of thing.
type searchPaths struct {
	// modules also holds the directories of action plugins, since a task may name either.
	modules, filters, roles, collections []string
}

func (p *searchPaths) add(more searchPaths) {
	p.modules = append(p.modules, more.modules...)
	p.filters = append(p.filters, more.filters...)
	p.roles = append(p.roles, more.roles...)
	p.collections = append(p.collections, more.collections...)
}

// configuredPaths returns the paths that the environment and an ansible.cfg give, or else Ansible's defaults.
func configuredPaths(cfgPath string) searchPaths {
	cfg, _ := ansiblecfg.Read(cfgPath) // Ansible, too, passes over a file that it cannot read
	home := cmp.Or(os.Getenv("ANSIBLE_HOME"), cfg.Get("defaults", "home"), "~/.ansible")
	setting := func(key, variable, subdir string) []string {
		// The two names of the collections' setting differ by a final s.
		value := cmp.Or(os.Getenv(variable), os.Getenv(variable+"S"))
		base := "."
		if value == "" {
			base = filepath.Dir(cfgPath)
			byDefault := home + "/" + subdir + ":/usr/share/ansible/" + subdir + ":/etc/ansible/" + subdir
			value = cmp.Or(cfg.Get("defaults", key), cfg.Get("defaults", key+"s"), byDefault)
		}
		var dirs []string
		for _, dir := range filepath.SplitList(strings.Trim(value, `"'`)) {
			dirs = append(dirs, Absolute(base, os.ExpandEnv(strings.TrimSpace(dir))))
		}
		return dirs
	}
	return searchPaths{
		modules: slices.Concat(
			setting("library", "ANSIBLE_LIBRARY", "plugins/modules"),
			setting("action_plugins", "ANSIBLE_ACTION_PLUGINS", "plugins/action"),
		),
		filters:     setting("filter_plugins", "ANSIBLE_FILTER_PLUGINS", "plugins/filter"),
		roles:       setting("roles_path", "ANSIBLE_ROLES_PATH", "roles"),
		collections: setting("collections_path", "ANSIBLE_COLLECTIONS_PATH", "collections"),
	}
}

// Absolute returns a path that may start with ~/, or be relative to base, as an absolute one.
func Absolute(base, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(os.Getenv("HOME"), rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	absolute, _ := filepath.Abs(path) // it fails only if the current directory is gone
	return absolute
}

// pluginsBeside returns the plugin directories of a role, or of the playbooks in dir.
func pluginsBeside(dir string) searchPaths {
	return searchPaths{
		modules: []string{filepath.Join(dir, "library"), filepath.Join(dir, "action_plugins")},
		filters: []string{filepath.Join(dir, "filter_plugins")},
	}
}

// project is what the files in one directory may draw on. A role or a task file does not say which playbook
// uses it, or from where that is run, so this takes in all the directories above, up to a repository's root.
type project struct {
	searchPaths
	// own is the collection that the directory is part of, if any, and ownDir is its root.
	own, ownDir string
}

func (x *Index) project(dir string) *project {
	if known, ok := x.projects[dir]; ok {
		return known
	}
	p := &project{}
	p.addDirectory(dir)
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	if parent := filepath.Dir(dir); parent != dir && err != nil {
		above := x.project(parent)
		p.add(above.searchPaths)
		if p.own == "" {
			p.own = above.own
			p.ownDir = above.ownDir
		}
	}
	x.projects[dir] = p
	return p
}

func (p *project) addDirectory(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch entry.Name() {
		case "library", "action_plugins":
			p.modules = append(p.modules, path)
		case "filter_plugins":
			p.filters = append(p.filters, path)
		case "collections":
			p.collections = append(p.collections, path)
		case "ansible_collections":
			p.collections = append(p.collections, dir)
		case "ansible.cfg":
			p.add(configuredPaths(path))
		case "roles":
			p.addRoles(path)
		case "galaxy.yml":
			galaxy := source.Read(path).Root
			p.setOwn(galaxy.Get("namespace").Text(), galaxy.Get("name").Text(), dir)
		}
	}
	namespace := filepath.Dir(dir)
	if filepath.Base(filepath.Dir(namespace)) == "ansible_collections" {
		p.setOwn(filepath.Base(namespace), filepath.Base(dir), dir)
	}
}

// addRoles adds a directory of roles. Once a play has used a role, its plugins serve every later task.
func (p *project) addRoles(dir string) {
	p.roles = append(p.roles, dir)
	roles, _ := os.ReadDir(dir)
	for _, role := range roles {
		p.add(pluginsBeside(filepath.Join(dir, role.Name())))
	}
}

func (p *project) setOwn(namespace, name, dir string) {
	if namespace != "" && name != "" {
		p.own = namespace + "." + name
		p.ownDir = dir
	}
}

// IgnoresInvalidKeywords reports whether invalid_task_attribute_failed is turned off.
func IgnoresInvalidKeywords() bool {
	cfg, _ := ansiblecfg.Read(ansiblecfg.Path())
	value := cmp.Or(os.Getenv("ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED"), cfg.Get("defaults", "invalid_task_attribute_failed"))
	return slices.Contains([]string{"false", "f", "no", "n", "off", "0"}, strings.ToLower(value))
}

package installed

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	builtin = "ansible.builtin"
	legacy  = "ansible.legacy"
	// maxRedirects ends a loop of redirects.
	maxRedirects = 10
)

// Target is what a task's name would run once Ansible is switched to our modules.
type Target struct {
	// Ours is set for one of our modules, and File for any other that was found.
	Ours ansiblemod.Program
	File string
	// Name is the last name that redirects led to.
	Name string
	// Shadows marks a module in a library directory that takes the name of one of ours.
	Shadows bool

	// If nothing was found, these may say why: the collection that is not installed,
	// or that the module was removed, with the advice of those who removed it.
	Missing string
	Removed bool
	Advice  string
}

// Found reports whether the name runs anything.
func (t Target) Found() bool { return t.Ours != nil || t.File != "" }

// Resolve looks a task's name up in Ansible's order.
func (x *Index) Resolve(name string, at Place) Target {
	if collection, _ := splitName(name); collection != "" {
		return x.follow(name, at, maxRedirects)
	}
	missing := ""
	for _, collection := range x.searchedCollections(at) {
		target := x.follow(collection+"."+name, at, maxRedirects)
		if target.Found() {
			return target
		}
		if missing == "" {
			missing = target.Missing
		}
	}
	target := x.follow(legacy+"."+name, at, maxRedirects)
	if !target.Found() && target.Missing == "" && !target.Removed {
		target.Missing = missing
	}
	return target
}

// follow resolves a full name.
func (x *Index) follow(name string, at Place, redirects int) Target {
	collection, short := splitName(name)
	switch {
	case x.ours[name] != nil:
		return Target{Ours: x.ours[name], Name: name}
	case collection == legacy:
		return x.inLibraries(short, at)
	case collection == builtin && x.ours[short] != nil:
		return Target{Ours: x.ours[short], Name: name}
	case collection == builtin && x.ansible.Dir == "", collection == catalog.Collection, redirects == 0:
		return Target{Name: name}
	}
	isReplaced := collection == "amazon.aws" || collection == "community.aws" || collection == builtin
	if successor, ok := catalog.Renamed[short]; ok && isReplaced && !x.ansible.Before(10) {
		return x.renamed(short, successor, at)
	}

	root, routing := x.ansible.Dir, "config/ansible_builtin_runtime.yml"
	if collection != builtin {
		root, routing = x.collectionDir(collection, at), "meta/runtime.yml"
	}
	if root == "" {
		return Target{Name: name, Missing: collection}
	}
	if file := x.moduleFile(root, short); file != "" {
		if isRemovalNotice(file) {
			return Target{Name: name, Removed: true}
		}
		return Target{Name: name, File: file}
	}
	route := x.route(filepath.Join(root, routing), short)
	if tombstone := route.Get("tombstone"); tombstone != nil {
		return Target{Name: name, Removed: true, Advice: tombstone.Get("warning_text").Text()}
	}
	if next := route.Get("redirect").Text(); next != "" {
		return x.follow(next, at, redirects-1)
	}
	return Target{Name: name}
}

// moduleFile returns the module or the action plugin of that name in a collection or in Ansible itself, or "".
func (x *Index) moduleFile(root, name string) string {
	modules := filepath.Join(root, "plugins/modules")
	if root == x.ansible.Dir {
		modules = filepath.Join(root, "modules")
	}
	last := name[strings.LastIndex(name, ".")+1:] // the rest names subdirectories
	return x.findPlugin(last, modules, filepath.Join(root, "plugins/action"))
}

// isRemovalNotice reports whether a file is one of those that Ansible 2.9 has in place of a removed module.
func isRemovalNotice(file string) bool {
	if !strings.HasPrefix(filepath.Base(file), "_") {
		return false
	}
	code, _ := os.ReadFile(file)
	return bytes.Contains(code, []byte("removed_module("))
}

// inLibraries resolves a short name: the user's own modules come before ours and Ansible's.
func (x *Index) inLibraries(name string, at Place) Target {
	certain := slices.Concat(pluginsBeside(at.Dir).modules, x.usedRoles.modules, x.configured.modules)
	file := x.findPlugin(name, certain...)
	// Our own binaries also work from a library directory. They have no extension.
	if file != "" && (x.ours[name] == nil || filepath.Ext(file) != "") {
		return Target{Name: name, File: file, Shadows: x.ours[name] != nil}
	}
	target := x.follow(builtin+"."+name, at, maxRedirects)
	if target.Found() {
		return target
	}
	if file := x.findPlugin(name, x.project(at.Dir).modules...); file != "" {
		return Target{Name: name, File: file}
	}
	return target
}

// renamed resolves a *_facts name as plugins/plugin_utils/renamed.py routes it.
func (x *Index) renamed(old, successor string, at Place) Target {
	home, today := splitName(successor)
	for _, name := range []string{old, today, strings.Replace(old, "_facts", "_info", 1)} {
		for _, collection := range []string{"amazon.aws", "community.aws"} {
			root := x.collectionDir(collection, at)
			if root != "" && x.moduleFile(root, name) != "" {
				return Target{Name: collection + "." + name, File: x.moduleFile(root, name)}
			}
		}
	}
	return Target{Name: successor, Missing: home}
}

// FullName returns the full name of an installed module that has a short name, or "". AWS's collections come first.
func (x *Index) FullName(short string, at Place) string {
	if strings.Contains(short, ".") {
		return ""
	}
	for _, collection := range append([]string{"amazon.aws", "community.aws"}, x.collections(at)...) {
		if root := x.collectionDir(collection, at); root != "" && x.moduleFile(root, short) != "" {
			return collection + "." + short
		}
	}
	return ""
}

// Similar returns the name that a misspelt one probably stands for, or "".
func (x *Index) Similar(name string, at Place) string {
	if _, known := x.similar[name]; !known { // a project tends to repeat a name, and comparing it with all others is slow
		x.similar[name] = x.findSimilar(name, at)
	}
	return x.similar[name]
}

func (x *Index) findSimilar(name string, at Place) string {
	collection, short := splitName(name)
	var names []string
	for ours := range x.ours {
		if prefix, rest := splitName(ours); prefix == collection {
			names = append(names, rest)
		}
	}
	dir := filepath.Join(x.ansible.Dir, "modules")
	if root := x.collectionDir(collection, at); root != "" {
		dir = filepath.Join(root, "plugins/modules")
	}
	if filepath.IsAbs(dir) {
		names = slices.AppendSeq(names, maps.Keys(x.pluginsIn(dir)))
	}
	slices.Sort(names)
	meant := ansiblemod.Suggest(short, names)
	if meant == "" || meant == short {
		return ""
	}
	similar := strings.TrimSuffix(name, short) + meant
	if !x.Resolve(similar, at).Found() {
		return ""
	}
	return similar
}

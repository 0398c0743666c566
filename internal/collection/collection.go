// Package collection turns the built binaries and the repository's sources into what users install:
// the Ansible collection, the archives around it, and the reference pages.
package collection

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	command = "ansible-go-aws"
	authors = "The ansible-go-aws authors"
)

// Module is a row of the catalog with what its binary says of itself.
type Module struct {
	catalog.Module
	Doc ansiblemod.Description
}

// Platform is a directory of binaries built for one system, which Name gives as GOOS_GOARCH.
type Platform struct {
	Name string
	Dir  string
}

// Release is what there is to package.
type Release struct {
	Source  fs.FS // the repository
	Modules []Module
}

// Describe asks each named binary in dir for its documentation.
func Describe(dir string, names []string) ([]Module, error) {
	rows := catalog.Modules()
	var modules []Module
	for _, name := range slices.Sorted(slices.Values(names)) {
		i := slices.IndexFunc(rows, func(m catalog.Module) bool { return m.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("module %s is not listed in modules/modules.go", name)
		}
		module := Module{Module: rows[i]}
		out, err := exec.Command(filepath.Join(dir, name), "--describe").Output()
		if err == nil {
			err = json.Unmarshal(out, &module.Doc)
		}
		if err != nil {
			return nil, fmt.Errorf("%s --describe: %w: %s", name, err, out)
		}
		_, connects := module.Doc.Options["region"]
		module.Offline = !connects
		modules = append(modules, module)
	}
	return modules, nil
}

// Collection returns ansiblego.aws with the binaries of every platform. The first is the controller's.
func (r Release) Collection(platforms []Platform) (Tree, error) {
	tree := Tree{}
	if err := tree.addSources(r.Source, "plugins", "playbooks", "README.md", "CHANGELOG.md", "LICENSE*", "docs"); err != nil {
		return nil, err
	}
	for _, platform := range platforms {
		binaries := Tree{}
		for _, m := range r.Modules {
			data, err := os.ReadFile(filepath.Join(platform.Dir, m.Name))
			if err != nil {
				return nil, err
			}
			binaries[m.Name] = File{Data: data, Executable: true}
		}
		binaries["SHA256SUMS"] = File{Data: binaries.Checksums()}
		maps.Copy(tree, binaries.Under("bin/"+platform.Name))
	}

	var rows []catalog.Module
	for _, m := range r.Modules {
		rows = append(rows, m.Module)
		tree["plugins/modules/"+m.Name] = File{Link: path.Join("../../bin", platforms[0].Name, m.Name)}
		tree["plugins/modules/"+m.Name+".py"] = File{Data: m.ansibleDoc()}
		// Ansible 2.9 finds an action only by the task's own name for it.
		for _, name := range m.ShortNames() {
			tree["plugins/action/"+name+".py"] = File{Data: fmt.Appendf(nil, actionSource, m.Name)}
		}
	}
	tree["plugins/plugin_utils/catalog.json"] = File{Data: toJSON(rows)}
	tree["meta/runtime.yml"] = File{Data: r.runtime()}
	addManifest(tree)
	return tree, nil
}

const actionSource = `"""Generated from internal/catalog."""

from __future__ import annotations

from ansible_collections.ansiblego.aws.plugins.plugin_utils import action, catalog


class ActionModule(action.BinaryAction):
    _module = catalog.BY_SHORT_NAME[%q]
`

// runtime gives all names of a module one identity, so that module_defaults for one holds for all.
func (r Release) runtime() []byte {
	group := []string{}
	modules, actions := object{}, object{}
	for _, m := range r.Modules {
		full := catalog.Collection + "." + m.Name
		modules[m.Name] = object{"action_plugin": full}
		for _, alias := range m.Aliases {
			modules[alias], actions[alias] = object{"redirect": full}, object{"redirect": full}
		}
		if !m.Offline {
			group = append(group, m.Name)
		}
	}
	return toYAML(object{
		"requires_ansible": ">=2.9.10",
		"action_groups":    object{"aws": group},
		"plugin_routing":   object{"modules": modules, "action": actions},
	})
}

// addManifest writes what `ansible-galaxy collection build` would, so that packaging needs no Ansible.
func addManifest(tree Tree) {
	entry := func(name string, data []byte) object {
		return object{"name": name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": checksum(data), "format": 1}
	}
	var files []object
	for _, dir := range append([]string{"."}, tree.directories()...) {
		files = append(files, object{"name": dir, "ftype": "dir", "chksum_type": nil, "chksum_sha256": nil, "format": 1})
	}
	for _, name := range tree.paths() {
		file := tree[name]
		if file.Link != "" {
			file = tree[path.Join(path.Dir(name), file.Link)]
		}
		files = append(files, entry(name, file.Data))
	}
	tree["FILES.json"] = File{Data: toJSON(object{"files": files, "format": 1})}
	tree["MANIFEST.json"] = File{Data: toJSON(object{
		"format":             1,
		"file_manifest_file": entry("FILES.json", tree["FILES.json"].Data),
		"collection_info": object{
			"namespace": catalog.Namespace, "name": catalog.Name, "version": catalog.Version,
			"description": "Modules for AWS node groups, each a standalone Go binary",
			"authors":     []string{authors}, "readme": "README.md", "tags": []string{"aws", "cloud"},
			"dependencies": object{}, "license": []string{},
		},
	})}
}

// Installation returns a directory that works wherever it is put: the command, the collection,
// and a link to each binary. The first platform is the one it runs on.
func (r Release) Installation(platforms []Platform) (Tree, error) {
	collection, err := r.Collection(platforms)
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(filepath.Join(platforms[0].Dir, command))
	if err != nil {
		return nil, err
	}
	inside := path.Join("collections", catalog.CollectionPath)
	tree := collection.Under(inside)
	tree["bin/"+command] = File{Data: program, Executable: true}
	for _, m := range r.Modules {
		tree["bin/"+m.Name] = File{Link: path.Join("..", inside, "bin", platforms[0].Name, m.Name)}
	}
	for _, name := range []string{"README.md", "docs", "playbooks"} {
		tree[name] = File{Link: path.Join(inside, name)}
	}
	return tree, nil
}

// Packages returns an archive for each platform, the collection's tarball for all of them, and their checksums.
func (r Release) Packages(platforms []Platform) (Tree, error) {
	whole, err := r.Collection(platforms)
	if err != nil {
		return nil, err
	}
	contents := map[string]Tree{catalog.Namespace + "-" + catalog.Name + "-" + catalog.Version: whole}
	for _, platform := range platforms {
		tree, err := r.Installation([]Platform{platform})
		if err != nil {
			return nil, err
		}
		name := command + "_" + catalog.Version + "_" + platform.Name
		contents[name] = tree.Under(name)
	}

	packages := Tree{}
	var mutex sync.Mutex
	var compressing errgroup.Group
	for name, tree := range contents {
		compressing.Go(func() error {
			data, err := tree.Archive()
			mutex.Lock()
			defer mutex.Unlock()
			packages[name+".tar.gz"] = File{Data: data}
			return err
		})
	}
	if err := compressing.Wait(); err != nil {
		return nil, err
	}
	packages["SHA256SUMS"] = File{Data: packages.Checksums()}
	return packages, nil
}

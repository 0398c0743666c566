package installed

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/ansiblecfg"
	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/check/source"
	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Index looks things up on disk, and remembers what it has read. It is for one goroutine.
type Index struct {
	ansible    Ansible
	configured searchPaths
	// ours holds our modules by each name that reaches them.
	ours     map[string]ansiblemod.Program
	projects map[string]*project
	plugins  map[string]map[string]string // by directory, then by name: the file
	roots    map[string]map[string]string // by entry of the search path, then by name: the collection
	runtimes map[string]*source.Node      // routing files, by path
	similar  map[string]string            // by misspelt name
	// usedRoles holds the plugins of the roles that have been read so far.
	usedRoles searchPaths
}

// NewIndex returns an index for a run of that Ansible from the current directory.
func NewIndex(ansible Ansible) *Index {
	x := &Index{
		ansible:    ansible,
		configured: configuredPaths(ansiblecfg.Path()),
		ours:       map[string]ansiblemod.Program{},
		projects:   map[string]*project{},
		plugins:    map[string]map[string]string{},
		roots:      map[string]map[string]string{},
		similar:    map[string]string{},
		runtimes:   map[string]*source.Node{},
	}
	for _, module := range modules.All {
		for _, name := range catalog.Of(module).TaskNames() {
			x.ours[name] = module
		}
	}
	return x
}

// Place is where a task stands.
type Place struct {
	// Dir holds the playbook or, when that is not known, the task file or the role.
	Dir string
	// Role is the directory of the task's role, if it is in one.
	Role string
	// Collections are those of the `collections` keywords around the task, nearest first.
	Collections []string
}

// UseRole makes a role's own modules and filters known.
func (x *Index) UseRole(dir string) {
	plugins := pluginsBeside(dir)
	if !slices.Contains(x.usedRoles.filters, plugins.filters[0]) {
		x.usedRoles.add(plugins)
	}
}

// FindRole returns the directory of a role, or "".
func (x *Index) FindRole(name string, at Place) string {
	var candidates []string
	if collection, short := splitName(name); collection != "" {
		candidates = append(candidates, x.inCollection(collection, "roles", short, at))
	}
	for _, collection := range x.searchedCollections(at) {
		candidates = append(candidates, x.inCollection(collection, "roles", name, at))
	}
	dirs := append([]string{filepath.Join(at.Dir, "roles")}, x.configured.roles...)
	if at.Role != "" {
		dirs = append(dirs, filepath.Dir(at.Role))
	}
	for _, dir := range slices.Concat(dirs, []string{at.Dir}, x.project(at.Dir).roles, []string{"."}) {
		candidates = append(candidates, Absolute(dir, name))
	}
	if i := slices.IndexFunc(candidates, isDir); i >= 0 {
		return candidates[i]
	}
	return ""
}

// FindPlaybook returns the path, without an extension, that a name such as acme.fleet.deploy stands for, or "".
func (x *Index) FindPlaybook(name string, at Place) string {
	collection, short := splitName(name)
	return x.inCollection(collection, "playbooks", short, at)
}

// HasFilter reports whether one of the user's own filter plugins mentions that name in quotes.
func (x *Index) HasFilter(name string, at Place) bool {
	for _, dir := range slices.Concat(x.configured.filters, x.project(at.Dir).filters, x.usedRoles.filters) {
		for _, file := range x.pluginsIn(dir) {
			code, _ := os.ReadFile(file)
			if bytes.Contains(code, []byte(`"`+name+`"`)) || bytes.Contains(code, []byte(`'`+name+`'`)) {
				return true
			}
		}
	}
	return false
}

// searchedCollections returns the collections in which a short name is looked for first.
func (x *Index) searchedCollections(at Place) []string {
	for _, dir := range []string{at.Role, at.Dir} {
		if dir != "" && x.project(dir).own != "" {
			return append([]string{x.project(dir).own}, at.Collections...)
		}
	}
	return at.Collections
}

// collectionDir returns the root of a collection, or "".
func (x *Index) collectionDir(name string, at Place) string {
	if name == "" {
		return ""
	}
	for _, dir := range []string{at.Role, at.Dir} {
		if dir != "" && x.project(dir).own == name {
			return x.project(dir).ownDir
		}
	}
	roots := x.collectionRoots(at)
	if name == catalog.Collection && x.ansible.OwnCollections != "" {
		roots = slices.Insert(roots, 0, x.ansible.OwnCollections)
	}
	for _, root := range roots {
		if dir, ok := x.collectionsIn(root)[name]; ok {
			return dir
		}
	}
	return ""
}

func (x *Index) collectionRoots(at Place) []string {
	beside := []string{filepath.Join(at.Dir, "collections")}
	return slices.Concat(beside, x.configured.collections, x.project(at.Dir).collections, x.ansible.PythonPath)
}

// collections returns the names of the installed collections.
func (x *Index) collections(at Place) (names []string) {
	for _, root := range x.collectionRoots(at) {
		names = append(names, slices.Sorted(maps.Keys(x.collectionsIn(root)))...)
	}
	return names
}

// collectionsIn returns the directories of the collections under an entry of a search path, by name.
func (x *Index) collectionsIn(root string) map[string]string {
	if known, ok := x.roots[root]; ok {
		return known
	}
	dirs := map[string]string{}
	top := filepath.Join(strings.TrimSuffix(root, "/ansible_collections"), "ansible_collections")
	matches, _ := fs.Glob(os.DirFS(top), "*/*")
	for _, match := range matches {
		dirs[strings.Replace(match, "/", ".", 1)] = filepath.Join(top, match)
	}
	x.roots[root] = dirs
	return dirs
}

// inCollection returns the path of a role or a playbook in a collection, or "" if that is not installed.
func (x *Index) inCollection(collection, kind, name string, at Place) string {
	dir := x.collectionDir(collection, at)
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, kind, strings.ReplaceAll(name, ".", "/"))
}

// pluginsIn lists the plugins in a directory and below it.
func (x *Index) pluginsIn(dir string) map[string]string {
	if known, ok := x.plugins[dir]; ok {
		return known
	}
	files := map[string]string{}
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error { // the slash follows a link
		switch {
		case err != nil || entry.Name() == "__pycache__":
			return fs.SkipDir
		case entry.IsDir() || slices.Contains([]string{".md", ".txt", ".rst", ".yml", ".yaml"}, filepath.Ext(path)):
			return nil
		}
		files[stem(entry.Name())] = path
		return nil
	})
	x.plugins[dir] = files
	return files
}

// findPlugin returns the file of a plugin in the first of the directories that has it, or "".
func (x *Index) findPlugin(name string, dirs ...string) string {
	for _, dir := range dirs {
		for _, file := range []string{name, "_" + name} { // an underscore marks a deprecated module
			if path, ok := x.pluginsIn(dir)[file]; ok {
				return path
			}
		}
	}
	return ""
}

// route returns what a routing file says about a name: a redirect, a tombstone or nothing.
func (x *Index) route(path, name string) *source.Node {
	runtime, ok := x.runtimes[path]
	if !ok {
		runtime = source.Read(path).Root
		x.runtimes[path] = runtime
	}
	for _, kind := range []string{"action", "modules"} {
		route := runtime.Get("plugin_routing").Get(kind).Get(name)
		if route.Get("redirect", "tombstone") != nil {
			return route
		}
	}
	return nil
}

// splitName splits amazon.aws.s3_object into amazon.aws and s3_object. A short name has no collection.
func splitName(name string) (collection, short string) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 {
		return "", name
	}
	return parts[0] + "." + parts[1], parts[2]
}

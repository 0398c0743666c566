package collection

import (
	"os"
	"path"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
)

// Executable is the command, with every module in it, built for one platform.
type Executable struct {
	Platform string // as GOOS_GOARCH
	Data     []byte
	// Outside is the executable's path when the collection does not hold it: where `go install` put it,
	// or, relative to the collection, where pip will.
	Outside string
}

// ReadExecutable reads the file that was built for a platform.
func ReadExecutable(platform, file string) (Executable, error) {
	data, err := os.ReadFile(file)
	return Executable{Platform: platform, Data: data}, err
}

// Path returns where the executable is: an absolute path, or one relative to the collection.
func (e Executable) Path() string {
	if e.Outside != "" {
		return e.Outside
	}
	return path.Join("bin", e.Platform, catalog.Command)
}

// files returns the collection's directory for the platform. plugin_utils/executables.py reads build.json.
func (e Executable) files() Tree {
	build := object{"version": catalog.Version, "path": e.Path(), "size": len(e.Data), "sha256": Checksum(e.Data)}
	tree := Tree{path.Join("bin", e.Platform, "build.json"): {Data: toJSON(build)}}
	if e.Outside == "" {
		tree[e.Path()] = File{Data: e.Data, Executable: true}
	}
	return tree
}

// ModuleLinks returns a link to target under each module's name. Started through one, the executable is that module.
func ModuleLinks(target string) Tree {
	links := Tree{}
	for _, m := range catalog.Modules() {
		links[m.Name] = File{Link: target}
	}
	return links
}

package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/collection"
)

const (
	switchPath = catalog.CollectionPath + "/plugins/switch"
	platform   = runtime.GOOS + "_" + runtime.GOARCH
)

// installation is the directory of collections that belongs to this executable.
type installation string

func (i installation) collection() string { return filepath.Join(string(i), catalog.CollectionPath) }

// switchDir holds the plugin whose loading switches a run of Ansible over.
func (i installation) switchDir() string { return filepath.Join(string(i), switchPath) }

// collectionDirs are where each kind of package has its collections, seen from the executable's directory.
var collectionDirs = []string{
	"../../../../..",                      // an archive or `make install`: the executable is in the collection's bin/PLATFORM
	"../share/ansible-go-aws/collections", // a wheel
	"../build/collections",                // a checkout
}

// findInstallation returns the collections that came with the executable, or else the user's own.
func findInstallation() (installation, error) {
	executable, err := realExecutable()
	if err != nil {
		return "", err
	}
	for _, dir := range collectionDirs {
		found := installation(filepath.Join(filepath.Dir(executable), dir))
		if exists(filepath.Join(found.switchDir(), switchPlugin+".py")) {
			return found, nil
		}
	}
	return usersInstallation()
}

// usersInstallation is the place for the embedded collection of an executable that came alone, as from `go install`.
func usersInstallation() (installation, error) {
	home := os.Getenv("HOME")
	if !filepath.IsAbs(home) {
		return "", errors.New("this executable came without its collection, and keeps it under the home directory: set HOME")
	}
	return installation(filepath.Join(home, ".ansible", catalog.Command, "collections")), nil
}

// prepare makes the installation fit to be put in Ansible's settings.
func (i installation) prepare() error {
	if err := i.checkPath(); err != nil {
		return err
	}
	if own, _ := usersInstallation(); i != own {
		return nil
	}
	if err := writeEmbedded(filepath.Dir(string(i))); err != nil {
		return fmt.Errorf("write the collection, which this executable came without: %w", err)
	}
	return nil
}

// writeEmbedded writes the collection and the links in bin/ to root, unless they are there already.
func writeEmbedded(root string) error {
	tree, err := embeddedFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	// Shells and CI jobs may start together. Closing the directory releases the lock.
	dir, err := os.Open(root)
	if err != nil {
		return err
	}
	defer dir.Close()
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) // NFS may refuse, and each file is replaced whole even so

	// While the build stays the same, so do the executables that the user has added for other platforms.
	outdated, _, err := tree.Differences(root)
	if err != nil || len(outdated) == 0 {
		return err
	}
	return tree.Sync(root)
}

func embeddedFiles() (collection.Tree, error) {
	path, err := realExecutable()
	if err != nil {
		return nil, err
	}
	executable, err := collection.ReadExecutable(platform, path)
	if err != nil {
		return nil, err
	}
	executable.Outside = path
	files, err := collection.New([]collection.Executable{executable}, nil)
	if err != nil {
		return nil, err
	}
	tree := files.Under("collections/" + catalog.CollectionPath)
	maps.Copy(tree, collection.ModuleLinks(path).Under("bin"))
	return tree, nil
}

func realExecutable() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
)

// installation is the directory of collections that belongs to this program.
type installation string

func (i installation) collection() string { return filepath.Join(string(i), catalog.CollectionPath) }

// switchDir holds the plugin whose loading switches a run of Ansible over.
func (i installation) switchDir() string { return filepath.Join(string(i), switchPath) }

const switchPath = catalog.CollectionPath + "/plugins/switch"

// collectionDirs are where an installation and a checkout keep their collections, beside bin.
var collectionDirs = []string{"collections", "build/collections"}

func findInstallation() (installation, error) {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return "", err
	}
	root := filepath.Dir(filepath.Dir(program))
	for _, dir := range collectionDirs {
		if found := installation(filepath.Join(root, dir)); exists(found.switchDir()) {
			return found, nil
		}
	}
	return "", fmt.Errorf("no collection in %s. In a checkout, run `make build`; "+
		"otherwise keep the installed directory whole, and link to this program instead of copying it", root)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

package main

import (
	_ "embed"
	"maps"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/collection"
)

// collectionDir is where the collection lies in an installation.
const collectionDir = "collections/" + catalog.CollectionPath

// withDocs returns the collection with the documents that the executable does not embed.
func withDocs(executables ...collection.Executable) (collection.Tree, error) {
	licenses, err := filepath.Glob("LICENSE*")
	if err != nil {
		return nil, err
	}
	docs := collection.Tree{}
	for _, name := range append(licenses, "README.md", "CHANGELOG.md", "docs") {
		if err := docs.Copy(os.DirFS("."), name); err != nil {
			return nil, err
		}
	}
	return collection.New(executables, docs)
}

func writeCollection(executables []collection.Executable, dir string) error {
	tree, err := withDocs(executables...)
	if err != nil {
		return err
	}
	return tree.Sync(filepath.Join(dir, catalog.CollectionPath))
}

// installation returns a directory that works wherever it is put: the collection, and in bin/ links to the
// first of its executables.
func installation(executables ...collection.Executable) (collection.Tree, error) {
	files, err := withDocs(executables...)
	if err != nil {
		return nil, err
	}
	tree := files.Under(collectionDir)
	executable := path.Join("..", collectionDir, executables[0].Path())
	tree["bin/"+catalog.Command] = collection.File{Link: executable}
	maps.Copy(tree, collection.ModuleLinks(executable).Under("bin"))
	for _, name := range []string{"README.md", "docs", "playbooks"} {
		tree[name] = collection.File{Link: path.Join(collectionDir, name)}
	}
	return tree, nil
}

// install also links the two programs that people run, the command and the dynamic inventory, into PREFIX/bin.
func install(executables []collection.Executable, prefix string) error {
	const home = "lib/" + catalog.Command
	syscall.Umask(0o022) // root installs for everyone
	tree, err := installation(executables...)
	if err != nil {
		return err
	}
	if err := tree.Sync(filepath.Join(prefix, home)); err != nil {
		return err
	}
	links := collection.Tree{}
	for _, name := range []string{catalog.Command, catalog.InventoryModule} {
		links["bin/"+name] = collection.File{Link: path.Join("..", home, "bin", name)}
	}
	return links.Write(prefix)
}

//go:embed inventory.sh
var inventoryLauncher []byte

// writeWheelFiles writes scripts/ and data/, which an installer puts in PREFIX/bin and PREFIX.
// A wheel can hold no links.
func writeWheelFiles(executable collection.Executable, dir string) error {
	const home = "share/" + catalog.Command + "/" + collectionDir
	outside, err := filepath.Rel(home, "bin/"+catalog.Command)
	if err != nil {
		return err
	}
	executable.Outside = outside
	// The manual stays out: with the bytecode that pip adds, it would take an installation over 30 MB.
	files, err := collection.New([]collection.Executable{executable}, nil)
	if err != nil {
		return err
	}
	tree := files.Under("data/" + home)
	tree["scripts/"+catalog.Command] = collection.File{Data: executable.Data, Executable: true}
	tree["scripts/"+catalog.InventoryModule] = collection.File{Data: inventoryLauncher, Executable: true}
	return tree.Sync(dir)
}

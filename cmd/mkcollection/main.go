// Command mkcollection packages the built binaries. mk/collection.mk runs it from the repository's root:
//
//	mkcollection [-platform NAME=DIR]... collection|install|dist|docs|docs-check DESTINATION MODULE...
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/collection"
)

func main() {
	var platforms []collection.Platform
	flag.Func("platform", "a directory of binaries, as GOOS_GOARCH=DIR; the controller's comes first", func(value string) error {
		name, dir, _ := strings.Cut(value, "=")
		platforms = append(platforms, collection.Platform{Name: name, Dir: dir})
		return nil
	})
	flag.Parse()
	if err := run(platforms, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "mkcollection:", err)
		os.Exit(1)
	}
}

func run(platforms []collection.Platform, args []string) error {
	if len(args) < 2 || len(platforms) == 0 {
		return errors.New("want a -platform, a verb, a destination and the modules")
	}
	verb, destination := args[0], args[1]
	modules, err := collection.Describe("bin", args[2:])
	if err != nil {
		return err
	}
	release := collection.Release{Source: os.DirFS("."), Modules: modules}

	switch verb {
	case "collection":
		tree, err := release.Collection(platforms)
		if err != nil {
			return err
		}
		return tree.Sync(filepath.Join(destination, catalog.CollectionPath))
	case "dist":
		tree, err := release.Packages(platforms)
		if err != nil {
			return err
		}
		return tree.Write(destination)
	case "install":
		return install(release, platforms, destination)
	case "docs":
		return release.Reference().Sync(destination)
	case "docs-check":
		return checkReference(release, destination)
	}
	return fmt.Errorf("unknown verb %q", verb)
}

// install also links the two programs that people run, the command and the dynamic inventory, into PREFIX/bin.
func install(release collection.Release, platforms []collection.Platform, prefix string) error {
	const home = "lib/ansible-go-aws"
	syscall.Umask(0o022) // root installs for everyone
	tree, err := release.Installation(platforms)
	if err != nil {
		return err
	}
	if err := tree.Sync(filepath.Join(prefix, home)); err != nil {
		return err
	}
	links := collection.Tree{}
	for _, name := range []string{"bin/ansible-go-aws", "bin/ec2_inventory_groups"} {
		links[name] = collection.File{Link: filepath.Join("..", home, name)}
	}
	return links.Write(prefix)
}

func checkReference(release collection.Release, dir string) error {
	outdated, extra, err := release.Reference().Differences(dir)
	if stale := slices.Concat(outdated, extra); err == nil && len(stale) > 0 {
		return fmt.Errorf("stale in %s: %s. Run `make docs`", dir, strings.Join(stale, ", "))
	}
	return err
}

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
	write := func(build func([]collection.Platform) (collection.Tree, error), dir string) error {
		tree, err := build(platforms)
		if err != nil {
			return err
		}
		return tree.Sync(dir)
	}

	switch verb {
	case "collection":
		return write(release.Collection, filepath.Join(destination, catalog.CollectionPath))
	case "dist":
		return write(release.Packages, destination)
	case "install":
		if err := write(release.Installation, filepath.Join(destination, installDir)); err != nil {
			return err
		}
		return linkCommands(destination)
	case "docs":
		return release.Reference().Sync(destination)
	case "docs-check":
		return checkReference(release, destination)
	}
	return fmt.Errorf("unknown verb %q", verb)
}

const installDir = "lib/ansible-go-aws"

// linkCommands puts the two programs that people run, the command and the dynamic inventory, in PREFIX/bin.
func linkCommands(prefix string) error {
	for _, name := range []string{"ansible-go-aws", "ec2_inventory_groups"} {
		link := collection.File{Link: filepath.Join("..", installDir, "bin", name)}
		if err := link.Write(filepath.Join(prefix, "bin", name)); err != nil {
			return err
		}
	}
	return nil
}

func checkReference(release collection.Release, dir string) error {
	outdated, extra, err := release.Reference().Differences(dir)
	if stale := slices.Concat(outdated, extra); err == nil && len(stale) > 0 {
		return fmt.Errorf("stale in %s: %s. Run `make docs`", dir, strings.Join(stale, ", "))
	}
	return err
}

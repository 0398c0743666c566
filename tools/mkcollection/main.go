// Command mkcollection writes the collection, the packages around it, and the reference pages.
// mk/collection.mk and tools/hatch_build.py run it from the repository's root:
//
//	mkcollection [-platform GOOS_GOARCH=EXECUTABLE]... VERB DIRECTORY
//
// The first platform is the controller's. The verbs write into DIRECTORY:
//
//	collection   the collection, as a checkout uses it
//	install      an installation, with DIRECTORY as the prefix
//	archives     an archive of an installation for each platform
//	tarball      the collection with all the platforms, for ansible-galaxy
//	wheel-files  the scripts and data of a wheel
//	checksums    SHA256SUMS, for the packages of this version that are there
//	docs         the generated pages of docs/; docs-check only compares them
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/collection"
)

func main() {
	var executables []collection.Executable
	flag.Func("platform", "a built executable, as GOOS_GOARCH=FILE", func(value string) error {
		platform, file, _ := strings.Cut(value, "=")
		executable, err := collection.ReadExecutable(platform, file)
		executables = append(executables, executable)
		return err
	})
	flag.Parse()
	if err := run(executables, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "mkcollection:", err)
		os.Exit(1)
	}
}

func run(executables []collection.Executable, args []string) error {
	if len(args) != 2 {
		return errors.New("want a verb and a directory")
	}
	verb, dir := args[0], args[1]
	switch verb {
	case "docs":
		return writeDocs(dir)
	case "docs-check":
		return checkDocs(dir)
	case "checksums":
		return writeChecksums(dir)
	}

	if len(executables) == 0 {
		return fmt.Errorf("%s needs a -platform", verb)
	}
	switch verb {
	case "collection":
		return writeCollection(executables, dir)
	case "install":
		return install(executables, dir)
	case "archives":
		return writeArchives(executables, dir)
	case "tarball":
		return writeTarball(executables, dir)
	case "wheel-files":
		return writeWheelFiles(executables[0], dir)
	}
	return fmt.Errorf("unknown verb %q", verb)
}

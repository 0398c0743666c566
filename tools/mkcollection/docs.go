package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/collection"
	"github.com/ansiblego/ansible-go-aws/internal/differences"
)

// generatedDocs returns the whole of docs/modules, and the generated pages that lie among hand-written ones in docs.
func generatedDocs() (modulePages, pages collection.Tree, err error) {
	modules, err := collection.Describe()
	if err != nil {
		return nil, nil, err
	}
	list, err := differences.Load()
	if err != nil {
		return nil, nil, err
	}
	return reference(modules), collection.Tree{"differences.md": {Data: differencesPage(list)}}, nil
}

func writeDocs(dir string) error {
	modulePages, pages, err := generatedDocs()
	if err != nil {
		return err
	}
	if err := modulePages.Sync(filepath.Join(dir, "modules")); err != nil {
		return err
	}
	return pages.Write(dir)
}

func checkDocs(dir string) error {
	modulePages, pages, err := generatedDocs()
	if err != nil {
		return err
	}
	outdatedModules, extra, err := modulePages.Differences(filepath.Join(dir, "modules"))
	if err != nil {
		return err
	}
	outdated, _, err := pages.Differences(dir)
	if err != nil {
		return err
	}
	if stale := slices.Concat(outdatedModules, extra, outdated); len(stale) > 0 {
		return fmt.Errorf("stale in %s: %s. Run `make docs`", dir, strings.Join(stale, ", "))
	}
	return nil
}

package modules

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestEveryFolderIsListedInOrder(t *testing.T) {
	declarations, err := filepath.Glob("*/module.go")
	if err != nil {
		t.Fatal(err)
	}
	var folders, listed []string
	for _, path := range declarations {
		folders = append(folders, filepath.Dir(path))
	}
	for _, module := range All {
		listed = append(listed, module.Names().Name)
	}
	if !slices.Equal(listed, folders) {
		t.Errorf("All lists\n%v\nbut the folders are\n%v", listed, folders)
	}
}

func TestDeclarationsAreSoundAndNoNameIsTakenTwice(t *testing.T) {
	owners := map[string]string{}
	for _, module := range All {
		if _, err := module.Describe(); err != nil {
			t.Error(err)
		}
		names := module.Names()
		for _, name := range append([]string{names.Name}, names.Aliases...) {
			if owner, taken := owners[name]; taken {
				t.Errorf("%s is a name of both %s and %s", name, owner, names.Name)
			}
			owners[name] = names.Name
		}
	}
}

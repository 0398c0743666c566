package cases

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/ansiblego/ansible-go-aws/modules"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// testCase is one entry of a module's cases.yml.
type testCase struct {
	Name string
	// Given are tasks that run first. Each has a module's name as a key, and may have "register".
	Given []map[string]any
	// Args are the options of the task under test.
	Args map[string]any
	// Returns holds values of the result, by path.
	Returns map[string]any
	// Optional lists the IAM actions whose denial the task may survive.
	Optional []string
	// PartialDiff says that the diff shows only the resources that a run works on, so no later run reads the same ones.
	PartialDiff bool `yaml:"partial_diff"`
	// NeedsFake has the ansible-test target use our fake for groups and balancers, since moto lacks something.
	NeedsFake bool `yaml:"needs_fake"`

	module ansiblemod.Program
	writes bool
}

// forEachCase runs a test as the subtests MODULE/CASE.
func forEachCase(t *testing.T, test func(*testing.T, testCase)) {
	t.Helper()
	t.Parallel()
	for _, module := range modules.All {
		t.Run(module.Names().Name, func(t *testing.T) {
			t.Parallel()
			for _, c := range readCases(t, module) {
				t.Run(c.Name, func(t *testing.T) { test(t, c) })
			}
		})
	}
}

func readCases(t *testing.T, module ansiblemod.Program) []testCase {
	t.Helper()
	description, err := module.Describe()
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(filepath.Join("..", "..", "modules", module.Names().Name, "testdata", "cases.yml"))
	if err != nil {
		t.Fatalf("every module needs cases (see docs/testing.md): %v", err)
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	var cases []testCase
	if err := decoder.Decode(&cases); err != nil {
		t.Fatalf("%s: %v", file.Name(), err)
	}
	if len(cases) == 0 {
		t.Fatalf("%s has no case", file.Name())
	}
	for i := range cases {
		cases[i].module = module
		cases[i].writes = description.Writes
	}
	return cases
}

// moduleNamed takes a module's name or one of its aliases.
func moduleNamed(t *testing.T, name string) ansiblemod.Program {
	t.Helper()
	for _, module := range modules.All {
		if names := module.Names(); names.Name == name || slices.Contains(names.Aliases, name) {
			return module
		}
	}
	t.Fatalf("there is no module %s", name)
	return nil
}

// Package differences holds the one list of how our modules differ from the Python ones.
// docs/differences.md is generated from it, and `ansible-go-aws check` picks those that apply to a task.
//
// The list is in areas/, a file for each section of the page.
package differences

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed areas
var files embed.FS

// List is every difference, in the order of the page.
type List []Area

// Area is a section of the page.
type Area struct {
	Title       string
	Intro       string
	Differences []Difference
}

// Difference is one row of the page.
type Difference struct {
	// ID is set if tests/compat/parity shows the difference. Those tests claim it by this name.
	ID string
	// Hurts marks one that can stop a playbook that works today, or make it change something else.
	Hurts bool
	// What and Do are Markdown, and make sense without the rows around them. Do may be empty.
	What, Do string
	// Applies lists, by module, the tasks that the difference concerns: those that meet any one condition.
	// The key * is every module. It is empty where a task's text cannot tell, or where nobody needs telling.
	Applies map[string][]Condition
}

// Load reads the list.
func Load() (List, error) {
	names, err := fs.Glob(files, "areas/*.yml")
	if err != nil {
		return nil, err
	}
	list := make(List, len(names))
	for i, name := range names {
		text, err := files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		decoder.KnownFields(true)
		if err := decoder.Decode(&list[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return list, nil
}

// For returns the differences that apply to a task.
func (l List) For(task Task) []Difference {
	var found []Difference
	for _, area := range l {
		for _, difference := range area.Differences {
			conditions := slices.Concat(difference.Applies[task.Module], difference.Applies["*"])
			if slices.ContainsFunc(conditions, task.meets) {
				found = append(found, difference)
			}
		}
	}
	return found
}

// Text returns the difference and what to do about it, with links reduced to their words.
func (d Difference) Text() string {
	text := d.What
	if d.Do != "" {
		text += " " + d.Do
	}
	return link().ReplaceAllString(text, "$1")
}

var link = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([\w ]+)\]\([\w.#-]+\)`) })

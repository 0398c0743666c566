// Package installed tells what a name in a task would run, from the Ansible, collections and roles on this machine.
package installed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// Ansible is an installation of Ansible. The zero value is for a machine that has none.
type Ansible struct {
	// Version is such as "2.16.20".
	Version string
	// Dir is its Python package.
	Dir string
	// PythonPath is where its Python looks for packages, and so for collections.
	PythonPath []string
	// OwnCollections is the directory of collections that switching on adds. It holds our playbooks.
	OwnCollections string
}

// Before reports whether the installation is known to be older than release 2.minor.
func (a Ansible) Before(minor int) bool {
	var own int
	_, err := fmt.Sscanf(a.Version, "2.%d", &own)
	return err == nil && own < minor
}

// FindAnsible asks the ansible-playbook on PATH where it is. That loads no playbook, inventory or plugin.
func FindAnsible(ctx context.Context) (Ansible, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	out, err := exec.CommandContext(ctx, "ansible-playbook", "--version").Output()
	if errors.Is(err, exec.ErrNotFound) {
		return Ansible{}, errors.New("ansible-playbook is not on PATH")
	}
	if err != nil {
		return Ansible{}, fmt.Errorf("ansible-playbook --version failed (%w)", err)
	}
	find := func(pattern string) string {
		match := regexp.MustCompile(`(?m)` + pattern).FindSubmatch(out)
		if match == nil {
			return ""
		}
		return string(match[1])
	}
	found := Ansible{
		Version: find(`^ansible-playbook \D*(\d[\w.]*)`),
		Dir:     find(`ansible python module location = (.+)$`),
	}
	if found.Version == "" || !isDir(filepath.Join(found.Dir, "modules")) {
		return Ansible{}, errors.New("ansible-playbook --version does not say where its modules are")
	}
	found.PythonPath = append(filepath.SplitList(os.Getenv("PYTHONPATH")), filepath.Dir(found.Dir))
	if python := find(`python version = .* \((/.+)\)$`); python != "" { // old releases do not name it
		found.PythonPath = append(found.PythonPath, pythonPath(ctx, python)...)
	}
	return found, nil
}

// pythonPath returns sys.path, if the interpreter tells it.
func pythonPath(ctx context.Context, python string) (paths []string) {
	// The first entry is the current directory. It goes before anything is imported from there.
	out, _ := exec.CommandContext(ctx, python, "-c", "import sys; del sys.path[0]; import json; print(json.dumps(sys.path))").Output()
	_ = json.Unmarshal(out, &paths)
	return paths
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// stem returns a plugin's name: its file's, up to the first dot.
func stem(file string) string {
	name, _, _ := strings.Cut(file, ".")
	return name
}

package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
)

//go:embed probe.py
var probeSource []byte

var (
	errMissing = errors.New("the settings name an installation that has moved or is missing, so Ansible does not start")
	errHidden  = errors.New("ANSIBLE_INVENTORY_PLUGINS hides the plugin ansible_go_aws, so Ansible does not start. " +
		`Run eval "$(ansible-go-aws env)" after setting it, or unset it`)
)

// report is what probe.py found.
type report struct {
	Version string
	Config  string
	Switch  string            // a file of the collection that switched the run over, if one did
	Enabled []string          // the inventory plugins that the settings enable
	Modules map[string]string // the file that each name runs; empty when there is none
}

func (i installation) status(dir string, all bool) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() { // the playbook itself
		dir = filepath.Dir(dir)
	}
	found, err := probe(dir)
	if errors.Is(err, errMissing) {
		own := inventorySetting.inShell()
		if len(own) > 0 && !slices.ContainsFunc(own, isSwitch) {
			return "", errHidden
		}
		return switchOn + "\n", err
	}
	if err != nil {
		return "", err
	}

	return i.describe(found, dir, all)
}

// describe returns the text of `status`, and an error unless every name runs this installation.
func (i installation) describe(found report, dir string, all bool) (string, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "Ansible:        %s\n", found.Version)
	fmt.Fprintf(&b, "Configuration:  %s\n", cmp.Or(found.Config, "no ansible.cfg"))
	fmt.Fprintf(&b, "Playbooks in:   %s\n", dir)
	fmt.Fprintf(&b, "Installation:   %s (%s)\n\n", i.collection(), catalog.Version)

	var rows, wrongRows, shadows []string
	for _, module := range catalog.Modules() {
		ours := filepath.Join(i.realCollection(), "plugins/modules", module.Name+".py")
		for _, name := range module.TaskNames() {
			path := found.Modules[name]
			if path == ours {
				rows = append(rows, name+"\tGo: "+module.Name)
				continue
			}
			row := name + "\t" + cmp.Or(path, "nothing")
			rows = append(rows, row)
			wrongRows = append(wrongRows, row)
			shadows = append(shadows, path)
		}
	}
	switch {
	case all:
		b.WriteString(table(rows))
	case len(wrongRows) > 0 && i.switched(found): // otherwise nearly every name is wrong, for one reason
		b.WriteString(table(wrongRows))
	}
	if len(wrongRows) > 0 {
		fmt.Fprintln(&b, i.advice(found, shadows))
		return b.String(), fmt.Errorf("%d of %d module names do not run this installation's Go binaries", len(wrongRows), len(rows))
	}
	fmt.Fprintf(&b, "All %d module names run the Go binaries.\n", len(rows))
	if !slices.Equal(found.Enabled, []string{switchPlugin}) {
		b.WriteString(failsOpen)
	}
	return b.String(), nil
}

const switchOn = "Run\n    eval \"$(ansible-go-aws env)\"\nor put the lines from `ansible-go-aws env --cfg` in ansible.cfg. " +
	"A variable overrides the same setting in that file."

const failsOpen = "\nWARNING: if this installation moves or is missing, Ansible will run the Python modules with no warning.\n" +
	"The settings are those of 0.1.0, or " + switchPlugin + " is not the only enabled inventory plugin.\n" + switchOn + "\n"

func table(rows []string) string {
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(columns, "NAME\tRUNS\n%s\n\n", strings.Join(rows, "\n"))
	_ = columns.Flush() // a Builder cannot fail
	return b.String()
}

// switched reports whether it was this installation that switched the run over.
func (i installation) switched(found report) bool {
	return strings.HasPrefix(found.Switch, i.realCollection()+"/")
}

// realCollection returns the collection's path as Ansible reports it, with links resolved.
func (i installation) realCollection() string {
	resolved, err := filepath.EvalSymlinks(i.collection())
	if err != nil { // `env` has not written it yet
		return i.collection()
	}
	return resolved
}

// unsupported reports whether the switch refuses that release of Ansible.
func unsupported(version string) bool {
	return strings.HasPrefix(version, "2.10.") || strings.HasPrefix(version, "2.11.") || strings.HasPrefix(version, "2.12.")
}

func (i installation) advice(found report, shadows []string) string {
	switch {
	case unsupported(found.Version):
		return "This release of Ansible is not supported. Use 2.9, or 2.13 or later."
	case found.Switch == "":
		return "Ansible is not set up to use the Go modules. " + switchOn
	case !i.switched(found):
		return "Ansible uses another installation of ansible-go-aws. " + switchOn
	}
	shadows = slices.DeleteFunc(shadows, func(path string) bool {
		return path == "" || strings.Contains(path, "/ansible_collections/")
	})
	if len(shadows) == 0 {
		return "This installation lacks some modules. Build or install it again."
	}
	slices.Sort(shadows)
	return "A module in a library directory has the same short name as a Go module, and runs in its place. Remove or rename\n    " +
		strings.Join(slices.Compact(shadows), "\n    ") + "\nor write the task's name in full, as " + catalog.Collection + ".NAME."
}

// probe has ansible-playbook load an empty playbook that has dir's plugins beside it. It stops at the
// syntax check, so it reaches none of the user's inventories, hosts or callbacks.
func probe(dir string) (found report, err error) {
	tmp, err := os.MkdirTemp("", "ansible-go-aws-status")
	if err != nil {
		return found, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(tmp)) }()

	var names []string
	for _, module := range catalog.Modules() {
		names = append(names, module.TaskNames()...)
	}
	request, err := json.Marshal(map[string]any{"dir": dir, "names": names})
	plugins, playbook := filepath.Join(tmp, "become_plugins"), filepath.Join(tmp, "status.yml")
	err = errors.Join(err,
		os.Mkdir(plugins, 0o700),
		os.WriteFile(filepath.Join(plugins, "probe.py"), probeSource, 0o600),
		os.WriteFile(filepath.Join(plugins, "request.json"), request, 0o600),
		os.WriteFile(playbook, []byte("- hosts: localhost\n"), 0o600),
		os.Symlink(filepath.Join(dir, "library"), filepath.Join(tmp, "library")),
		os.Symlink(filepath.Join(dir, "collections"), filepath.Join(tmp, "collections")),
	)
	if err != nil {
		return found, err
	}
	out, err := exec.Command("ansible-playbook", "--syntax-check", "-i", "localhost,", playbook).CombinedOutput()
	if err != nil && strings.Contains(string(out), "No inventory plugins available") {
		return found, errMissing
	}
	if err != nil {
		return found, fmt.Errorf("run ansible-playbook: %w\n%s", err, out)
	}
	data, err := os.ReadFile(filepath.Join(plugins, "report.json"))
	if err != nil {
		return found, fmt.Errorf("this Ansible did not load the plugin of ansible-go-aws, which needs Python 3.8 or later. It said:\n%s", out)
	}
	err = json.Unmarshal(data, &found)
	return found, err
}

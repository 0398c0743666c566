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

// report is what probe.py found.
type report struct {
	Version string
	Config  string
	Switch  string            // a file of the collection that switched the run over, if one did
	Modules map[string]string // the file that each name runs; empty when there is none
}

func (i installation) status(dir string) (string, error) {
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
	if err != nil {
		return "", err
	}

	var b strings.Builder
	fmt.Fprintf(&b, "Ansible:        %s\nConfiguration:  %s\nPlaybooks in:   %s\nInstallation:   %s (%s)\n\n",
		found.Version, cmp.Or(found.Config, "no ansible.cfg"), dir, i.collection(), catalog.Version)
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "NAME\tRUNS")
	var shadows []string
	total, others := 0, 0
	for _, module := range catalog.Modules {
		for _, name := range module.TaskNames() {
			total++
			runs := "Go: " + module.Name
			if path := found.Modules[name]; path != filepath.Join(i.collection(), "plugins/modules", module.Name) {
				others++
				runs = cmp.Or(path, "nothing")
				shadows = append(shadows, path)
			}
			_, _ = fmt.Fprintf(table, "%s\t%s\n", name, runs)
		}
	}
	if err := table.Flush(); err != nil {
		return "", err
	}
	if others == 0 {
		fmt.Fprintf(&b, "\nAll %d names run the Go binaries.\n", total)
		return b.String(), nil
	}
	fmt.Fprintf(&b, "\n%s\n", i.advice(found, shadows))
	return b.String(), fmt.Errorf("%d of %d names do not run this installation's binaries", others, total)
}

func (i installation) advice(found report, shadows []string) string {
	const switchOn = "Run\n    eval \"$(ansible-go-aws env)\"\nor put the lines from `ansible-go-aws env --cfg` in ansible.cfg. " +
		"ANSIBLE_BECOME_PLUGINS, when set, overrides that file."
	switch {
	case slices.ContainsFunc([]string{"2.10.", "2.11.", "2.12."}, func(v string) bool { return strings.HasPrefix(found.Version, v) }):
		return "This Ansible cannot be switched over. Use 2.9, or 2.13 or later."
	case found.Switch == "":
		return "Ansible is not switched over. " + switchOn
	case !strings.HasPrefix(found.Switch, i.collection()+"/"):
		return "Ansible is switched to another installation. " + switchOn
	}
	shadows = slices.DeleteFunc(shadows, func(path string) bool { return path == "" || strings.Contains(path, "/ansible_collections/") })
	if len(shadows) == 0 {
		return "This installation lacks some modules. Build or install it again."
	}
	slices.Sort(shadows)
	return "A module in a library directory takes a short name from us. Remove or rename\n    " +
		strings.Join(slices.Compact(shadows), "\n    ") + "\nor write the task's name in full, as " + catalog.Collection + ".NAME."
}

// probe has ansible-playbook load an empty playbook that has dir's plugins beside it. It stops at the
// syntax check, so it reaches no inventory, host or callback.
func probe(dir string) (found report, err error) {
	tmp, err := os.MkdirTemp("", "ansible-go-aws-status")
	if err != nil {
		return found, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(tmp)) }()

	var names []string
	for _, module := range catalog.Modules {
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
	if err != nil {
		return found, fmt.Errorf("run ansible-playbook: %w\n%s", err, out)
	}
	data, err := os.ReadFile(filepath.Join(plugins, "report.json"))
	if err != nil {
		return found, fmt.Errorf("this Ansible did not load our plugin, which needs Python 3.8 or later. It said:\n%s", out)
	}
	err = json.Unmarshal(data, &found)
	return found, err
}

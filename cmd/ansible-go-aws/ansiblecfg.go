package main

import (
	"os"
	"path/filepath"
	"strings"
)

// ansibleCfg is the configuration file that Ansible would read here. Reading it ourselves, and not
// through ansible-config, lets `env` run at once in a login script, before any Ansible is on PATH.
type ansibleCfg struct {
	path     string
	defaults map[string]string
}

func readAnsibleCfg() (ansibleCfg, error) {
	for _, path := range cfgCandidates() {
		if !exists(path) {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return ansibleCfg{}, err
		}
		path, err = filepath.Abs(path)
		return ansibleCfg{path, parseDefaults(string(text))}, err
	}
	return ansibleCfg{}, nil
}

// cfgCandidates lists the files that Ansible tries, in its order.
func cfgCandidates() (paths []string) {
	home := os.Getenv("HOME")
	if path := os.ExpandEnv(os.Getenv("ANSIBLE_CONFIG")); path != "" {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, "ansible.cfg")
		}
		paths = append(paths, path)
	}
	// Anyone could have left a file in a world-writable directory.
	if info, err := os.Stat("."); err == nil && info.Mode()&0o002 == 0 {
		paths = append(paths, "ansible.cfg")
	}
	return append(paths, filepath.Join(home, ".ansible.cfg"), "/etc/ansible/ansible.cfg")
}

// parseDefaults returns the [defaults] section.
func parseDefaults(text string) map[string]string {
	values := map[string]string{}
	section := ""
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(strings.ReplaceAll(line, "\t;", " ;"), " ;")
		line = strings.TrimSpace(line)
		switch at := strings.IndexAny(line, "=:"); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
		case section == "defaults" && at > 0:
			values[strings.ToLower(strings.TrimSpace(line[:at]))] = strings.TrimSpace(line[at+1:])
		}
	}
	return values
}

// resolve anchors relative paths at the file's directory, as Ansible does for a file but not for a variable.
func (c ansibleCfg) resolve(paths []string) (resolved []string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") && !strings.HasPrefix(path, "$") && !strings.HasPrefix(path, "{{CWD}}") {
			path = filepath.Join(filepath.Dir(c.path), path)
		}
		resolved = append(resolved, path)
	}
	return resolved
}

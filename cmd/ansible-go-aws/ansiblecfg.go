package main

import (
	"os"
	"path/filepath"
	"strings"
)

type cfgKey struct{ section, name string }

// ansibleCfg is the configuration file that Ansible would read here. Reading it ourselves, and not
// through ansible-config, keeps its values as they were typed, and works before any Ansible is on PATH.
type ansibleCfg map[cfgKey]string

func readAnsibleCfg() (ansibleCfg, error) {
	for _, path := range cfgCandidates() {
		if !exists(path) {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return parseCfg(string(text)), nil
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

// parseCfg reads the file as Python's configparser does. gopkg.in/ini.v1 does not: it takes an indented
// option for the rest of the one above. A value that continues on further lines is joined into one line.
func parseCfg(text string) ansibleCfg {
	values := ansibleCfg{}
	var key cfgKey
	keyIndent := 0
	for line := range strings.Lines(text) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line = withoutComment(line)
		separator := strings.IndexAny(line, "=:")
		switch {
		case line == "":
			continue
		case key.name != "" && indent > keyIndent:
			values[key] = strings.TrimSpace(values[key] + " " + line)
		case line[0] == '[':
			section, _, _ := strings.Cut(line[1:], "]")
			key = cfgKey{section: section}
		case separator > 0:
			key.name = strings.ToLower(strings.TrimSpace(line[:separator]))
			keyIndent = indent
			values[key] = strings.TrimSpace(line[separator+1:])
		}
	}
	return values
}

// withoutComment trims a line. A comment is a line that starts with # or ;, or what follows a ; after a blank.
func withoutComment(line string) string {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
		return ""
	}
	line, _, _ = strings.Cut(line, " ;")
	line, _, _ = strings.Cut(line, "\t;")
	return strings.TrimSpace(line)
}

// Package ansiblecfg finds and reads ansible.cfg.
package ansiblecfg

import (
	"os"
	"path/filepath"
	"strings"
)

type cfgKey struct{ section, name string }

// File is an ansible.cfg. Reading it ourselves, and not through ansible-config, keeps its values
// as they were typed, and works before any Ansible is on PATH.
type File map[cfgKey]string

// Get returns a setting, or "".
func (f File) Get(section, name string) string { return f[cfgKey{section, name}] }

// Has reports whether a setting is there, even if empty.
func (f File) Has(section, name string) bool {
	_, ok := f[cfgKey{section, name}]
	return ok
}

// Path returns the file that Ansible would read here, or "".
func Path() string {
	for _, path := range cfgCandidates() {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// Read reads a file. The path "" gives no settings.
func Read(path string) (File, error) {
	if path == "" {
		return File{}, nil
	}
	text, err := os.ReadFile(path)
	return parseCfg(string(text)), err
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
func parseCfg(text string) File {
	values := File{}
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

package check

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// foundFile is a file that may hold plays or tasks.
type foundFile struct {
	path string
	// named says that the command line has the file itself, and not only a directory above it.
	named bool
}

// finder lists the files under the paths of a command line, each once however many links lead to it.
type finder struct {
	checker *checker
	entered map[string]bool
	found   []foundFile
}

func (c *checker) findFiles(names []string) []foundFile {
	f := finder{checker: c, entered: map[string]bool{}}
	for _, name := range names {
		if isDir(name) {
			f.addDirectory(name, realPath(name))
		} else {
			f.addFile(name, foundFile{realPath(name), true})
		}
	}
	return f.found
}

// addFile adds a file. As in addDirectory, name is the path as the user would write it.
func (f *finder) addFile(name string, file foundFile) {
	if info, err := os.Lstat(name); err == nil && info.Mode()&os.ModeSymlink != 0 {
		f.checker.links[file.path] = append(f.checker.links[file.path], name)
	}
	if _, known := f.checker.names[file.path]; !known {
		f.checker.names[file.path] = filepath.Clean(name)
		f.found = append(f.found, file)
	}
}

func (f *finder) addDirectory(name, dir string) {
	if f.entered[dir] {
		return
	}
	f.entered[dir] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.checker.reportUnread(Error, Position{File: name}, "cannot be read: %v", errors.Unwrap(err))
	}
	// Links go last, so that a file is reported under its own name.
	sorting.SortStableFunc(entries, func(a, b os.DirEntry) int {
		return int(a.Type()&os.ModeSymlink) - int(b.Type()&os.ModeSymlink)
	})
	for _, entry := range entries {
		entryName := filepath.Join(name, entry.Name())
		path := filepath.Join(dir, entry.Name())
		isDirectory := entry.IsDir()
		if entry.Type()&os.ModeSymlink != 0 {
			path = realPath(path)
			isDirectory = isDir(path)
		}
		extension := filepath.Ext(entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case isDirectory:
			leadsUp := strings.HasPrefix(dir, strings.TrimSuffix(path, "/")+"/")
			if !leadsUp && !holdsNoTasks(filepath.Join(dir, entry.Name())) {
				f.addDirectory(entryName, path)
			}
		case extension != "" && slices.Contains(extensions(), extension), entry.Name() == "main" && roleOf(path) != "":
			f.addFile(entryName, foundFile{path: path})
		}
	}
}

// extensions are those that Ansible tries for a role's file, in its order.
func extensions() []string { return []string{".yml", ".yaml", ".json", ""} }

// holdsNoTasks reports whether a directory is for data, or for other people's code.
func holdsNoTasks(dir string) bool {
	switch filepath.Base(dir) {
	case "group_vars", "host_vars", "node_modules", "ansible_collections":
		return true
	case "defaults", "vars", "files", "templates":
		parent := filepath.Dir(dir)
		return isDir(filepath.Join(parent, "tasks")) || filepath.Base(filepath.Dir(parent)) == "roles"
	}
	return isFile(filepath.Join(dir, "pyvenv.cfg"))
}

// roleOf returns the role to whose tasks, handlers or meta a file belongs, or "".
// The tasks directory beside a playbook looks the same, and is searched the same way.
func roleOf(path string) string {
	if isRoleMeta(path) {
		return filepath.Dir(filepath.Dir(path))
	}
	const deepest = 4 // tasks/a/b/c/file.yml
	dir := path
	for range deepest {
		dir = filepath.Dir(dir)
		if name := filepath.Base(dir); name == "tasks" || name == "handlers" {
			return filepath.Dir(dir)
		}
	}
	return ""
}

func isRoleMeta(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "/meta/main")
}

// withExtension returns the file that is path with one of Ansible's extensions, or "".
func withExtension(path string) string {
	for _, extension := range extensions() {
		if isFile(path + extension) {
			return realPath(path + extension)
		}
	}
	return ""
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

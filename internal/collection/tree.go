package collection

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// File is a regular file, or a symbolic link when Link is set.
type File struct {
	Data       []byte
	Executable bool
	Link       string
}

// Tree holds files by their slash-separated paths.
type Tree map[string]File

// Mode returns the file's permissions.
func (f File) Mode() fs.FileMode {
	if f.Executable || f.Link != "" { // macOS honours the mode of a link
		return 0o755
	}
	return 0o644
}

// Checksum returns the SHA-256 of data, as sha256sum prints it.
func Checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Paths lists the tree's files, sorted.
func (t Tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

// Directories lists every directory of the tree, parents first.
func (t Tree) Directories() []string {
	found := map[string]bool{}
	for name := range t {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			found[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Under returns the same files inside dir.
func (t Tree) Under(dir string) Tree {
	moved := Tree{}
	for name, file := range t {
		moved[path.Join(dir, name)] = file
	}
	return moved
}

// Copy adds the file root of source, or all files below the directory root.
func (t Tree) Copy(source fs.FS, root string) error {
	return fs.WalkDir(source, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(source, name)
		t[name] = File{Data: data}
		return err
	})
}

// Differences compares the tree with dir. It returns the files that dir lacks or holds in another form,
// and those that only dir holds.
func (t Tree) Differences(dir string) (outdated, extra []string, err error) {
	for _, name := range t.Paths() {
		if !t[name].isAt(filepath.Join(dir, name)) {
			outdated = append(outdated, name)
		}
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if _, wanted := t[name]; !wanted {
			extra = append(extra, name)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return outdated, extra, err
}

func (f File) isAt(target string) bool {
	link, _ := os.Readlink(target) // empty for anything but a link
	if link != "" || f.Link != "" {
		return link == f.Link
	}
	data, err := os.ReadFile(target)
	return err == nil && bytes.Equal(data, f.Data)
}

// Sync makes dir hold exactly the tree. Files are replaced whole, so a playbook that is running
// from dir never meets half of one.
func (t Tree) Sync(dir string) error {
	outdated, extra, err := t.Differences(dir)
	if err != nil {
		return err
	}
	changes := Tree{}
	for _, name := range outdated {
		changes[name] = t[name]
	}
	if err := changes.Write(dir); err != nil {
		return err
	}
	for _, name := range extra {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// Write puts the tree's files in dir, beside whatever else is there.
func (t Tree) Write(dir string) error {
	var files, links []string
	for _, name := range t.Paths() {
		if t[name].Link == "" {
			files = append(files, name)
		} else {
			links = append(links, name)
		}
	}
	// Links come last, so that none points at a file that is not there yet.
	for _, name := range slices.Concat(files, links) {
		if err := t[name].write(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// write puts the file at target in one step, in place of whatever file or link is there.
func (f File) write(target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	if f.Link != "" {
		return renameio.Symlink(f.Link, target)
	}
	draft, err := renameio.NewPendingFile(target, renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(f.Mode()))
	if err != nil {
		return err
	}
	defer draft.Cleanup() //nolint:errcheck // it matters only after another error
	if _, err := draft.Write(f.Data); err != nil {
		return err
	}
	return draft.CloseAtomicallyReplace()
}

package collection

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// File is a regular file, or a relative symbolic link when Link is set.
type File struct {
	Data       []byte
	Executable bool
	Link       string
}

// Tree holds files by their slash-separated paths.
type Tree map[string]File

func (f File) mode() fs.FileMode {
	if f.Executable || f.Link != "" { // macOS honours the mode of a link
		return 0o755
	}
	return 0o644
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (t Tree) paths() []string { return slices.Sorted(maps.Keys(t)) }

// directories lists every directory of the tree, parents first.
func (t Tree) directories() []string {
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

// Checksums lists the tree's files in the format of sha256sum.
func (t Tree) Checksums() []byte {
	var b bytes.Buffer
	for _, name := range t.paths() {
		b.WriteString(checksum(t[name].Data) + "  " + name + "\n")
	}
	return b.Bytes()
}

// addSources adds the files that the patterns match in source, and all files below matching directories.
func (t Tree) addSources(source fs.FS, patterns ...string) error {
	add := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "__pycache__") {
			return err
		}
		data, err := fs.ReadFile(source, name)
		t[name] = File{Data: data}
		return err
	}
	for _, pattern := range patterns {
		matches, err := fs.Glob(source, pattern)
		for _, match := range matches {
			err = errors.Join(err, fs.WalkDir(source, match, add))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Differences compares the tree with dir. It returns the files that dir lacks or holds in another form,
// and those that only dir holds.
func (t Tree) Differences(dir string) (outdated, extra []string, err error) {
	for _, name := range t.paths() {
		if !t[name].isAt(filepath.Join(dir, name)) {
			outdated = append(outdated, name)
		}
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, wanted := t[name]; err == nil && !wanted && !entry.IsDir() {
			extra = append(extra, name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return outdated, extra, err
}

func (f File) isAt(target string) bool {
	if link, _ := os.Readlink(target); link != "" || f.Link != "" {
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
	for _, name := range outdated {
		if err := t[name].write(filepath.Join(dir, name)); err != nil {
			return err
		}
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
	for name, file := range t {
		if err := file.write(filepath.Join(dir, name)); err != nil {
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
	draft := target + ".new"
	var err error
	if f.Link != "" {
		err = errors.Join(os.RemoveAll(draft), os.Symlink(f.Link, draft))
	} else {
		err = os.WriteFile(draft, f.Data, f.mode())
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, target)
}

// Archive returns the tree as a tar.gz that depends on nothing but the tree: not on the time, user or umask.
func (t Tree) Archive() ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	if err := t.writeTar(compressor); err != nil {
		return nil, err
	}
	err := compressor.Close()
	return out.Bytes(), err
}

func (t Tree) writeTar(out io.Writer) error {
	modified := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	w := tar.NewWriter(out)
	for _, dir := range t.directories() {
		if err := w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755, ModTime: modified}); err != nil {
			return err
		}
	}
	for _, name := range t.paths() {
		file := t[name]
		header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: int64(file.mode()), Size: int64(len(file.Data)), ModTime: modified}
		if file.Link != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, file.Link
		}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		if _, err := w.Write(file.Data); err != nil {
			return err
		}
	}
	return w.Close()
}

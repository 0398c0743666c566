package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/catalog"
	"github.com/ansiblego/ansible-go-aws/internal/collection"
)

func writeArchives(executables []collection.Executable, dir string) error {
	for _, executable := range executables {
		tree, err := installation(executable)
		if err != nil {
			return err
		}
		name := catalog.Command + "_" + catalog.Version + "_" + executable.Platform
		if err := writeTarGz(tree.Under(name), dir, name); err != nil {
			return err
		}
	}
	return nil
}

func writeTarball(executables []collection.Executable, dir string) error {
	tree, err := withDocs(executables...)
	if err != nil {
		return err
	}
	return writeTarGz(tree, dir, catalog.Namespace+"-"+catalog.Name+"-"+catalog.Version)
}

// writeChecksums lists the packages of this version in the format of sha256sum.
func writeChecksums(dir string) error {
	packages := os.DirFS(dir)
	names, err := fs.Glob(packages, "ansible*"+catalog.Version+"*")
	if err != nil {
		return err
	}
	var listing []byte
	for _, name := range names {
		data, err := fs.ReadFile(packages, name)
		if err != nil {
			return err
		}
		listing = fmt.Appendf(listing, "%s  %s\n", collection.Checksum(data), name)
	}
	return collection.Tree{"SHA256SUMS": {Data: listing}}.Write(dir)
}

// writeTarGz writes dir/name.tar.gz. It depends on nothing but the tree: not on the time, user or umask.
func writeTarGz(tree collection.Tree, dir, name string) error {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	if err := writeTar(tree, compressor); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	return collection.Tree{name + ".tar.gz": {Data: packed.Bytes()}}.Write(dir)
}

func writeTar(tree collection.Tree, out io.Writer) error {
	modified := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	w := tar.NewWriter(out)
	for _, dir := range tree.Directories() {
		header := &tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755, ModTime: modified}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
	}
	for _, name := range tree.Paths() {
		file := tree[name]
		header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: int64(file.Mode()), Size: int64(len(file.Data)), ModTime: modified}
		if file.Link != "" {
			header.Typeflag = tar.TypeSymlink
			header.Linkname = file.Link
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

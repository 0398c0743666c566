package ec2key

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// largestKey is more than any private key that AWS generates takes.
const largestKey = 4096

// keyFile takes a private key to file_name by way of a new file beside it, so
// that nobody else can ever have it open, and nothing is overwritten before the key is safe.
type keyFile struct {
	target  string
	staging *os.File
	// keep is set once the staging file holds the only copy of a live key.
	keep bool
}

// reserveFile proves that the key can be saved: the directory is writable, and the disk has room.
func reserveFile(target string) (*keyFile, error) {
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	info, err := os.Lstat(target)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", target)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	staging, err := os.CreateTemp(filepath.Dir(target), filepath.Base(target)+".new-*") // with mode 0600
	if err != nil {
		return nil, err
	}
	f := &keyFile{target: target, staging: staging}
	if err := errors.Join(staging.Chmod(0o600), f.write(strings.Repeat("\n", largestKey))); err != nil {
		f.discard()
		return nil, err
	}
	return f, nil
}

func (f *keyFile) write(text string) error {
	if _, err := f.staging.WriteAt([]byte(text), 0); err != nil {
		return err
	}
	return errors.Join(f.staging.Truncate(int64(len(text))), f.staging.Sync())
}

// install gives the key its name. What had that name is kept, since it may be the only copy of another key.
func (f *keyFile) install(ctx context.Context) error {
	f.keep = true
	err := f.setOldFileAside(ctx)
	if err == nil {
		err = os.Rename(f.staging.Name(), f.target)
	}
	if err != nil {
		ansiblemod.Didf(ctx, "save the private key as %s", f.staging.Name())
		return fmt.Errorf("the pair was made and its private key is in %s, but moving that failed: %w", f.staging.Name(), err)
	}
	return nil
}

func (f *keyFile) setOldFileAside(ctx context.Context) error {
	info, err := os.Stat(f.target)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	// The staging file's random suffix makes this name unique.
	aside := f.target + ".old-" + strings.TrimPrefix(filepath.Base(f.staging.Name()), filepath.Base(f.target)+".new-")
	if err := os.Rename(f.target, aside); err != nil {
		return err
	}
	ansiblemod.Warnf(ctx, "%s already existed, and is kept as %s.", f.target, aside)
	return nil
}

func (f *keyFile) discard() {
	_ = f.staging.Close() // write has synced it
	if !f.keep {
		_ = os.Remove(f.staging.Name()) // it holds no live key
	}
}

// warnIfMissing is for a pair that exists already.
func warnIfMissing(ctx context.Context, target string) {
	if _, err := os.Stat(target); errors.Is(err, fs.ErrNotExist) {
		ansiblemod.Warnf(ctx, "%s does not exist, and AWS gives out a private key only when it generates the pair. "+
			"If that run was killed, the key may be in %s.new-*.", target, target)
	}
}

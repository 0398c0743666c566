// Package runstate keeps named entries that the tasks of one Ansible run share.
//
// The entries live in a file without a name, which plugins/plugin_utils/run_state.py
// hands to the modules that start in place. Any other process has no such file:
// there every entry is missing, and nothing is stored.
package runstate

import (
	"context"
	"fmt"
)

// store holds the entries of a run.
type store interface {
	load() (map[string][]byte, error)
	save(map[string][]byte) error
	// lock excludes all others who lock the same name, in any process of the run.
	lock(ctx context.Context, name string) (unlock func(), err error)
}

// entriesLock guards load and save. No caller's lock has this name.
const entriesLock = ""

type storeKey struct{}

// InMemory returns a context that stands for a new run, whose entries stay in this process.
func InMemory(ctx context.Context) context.Context {
	return context.WithValue(ctx, storeKey{}, &memory{entries: map[string][]byte{}})
}

func storeOf(ctx context.Context) store {
	if given, ok := ctx.Value(storeKey{}).(store); ok {
		return given
	}
	return inherited
}

// Available reports whether entries are kept.
func Available(ctx context.Context) bool { return storeOf(ctx) != nil }

// Get returns an entry, or nil if there is none.
func Get(ctx context.Context, name string) ([]byte, error) {
	var value []byte
	err := withEntries(ctx, func(_ store, entries map[string][]byte) error {
		value = entries[name]
		return nil
	})
	return value, err
}

// Update replaces an entry with what change makes of it. nil stands for no entry, both ways.
// All other tasks wait meanwhile, so change must be quick, and must not use this package.
// It is not called when entries are not kept.
func Update(ctx context.Context, name string, change func(old []byte) ([]byte, error)) error {
	return withEntries(ctx, func(s store, entries map[string][]byte) error {
		value, err := change(entries[name])
		if err != nil {
			return err
		}
		entries[name] = value
		if value == nil {
			delete(entries, name)
		}
		if err := s.save(entries); err != nil {
			return fmt.Errorf("write the state of the run: %w", err)
		}
		return nil
	})
}

// Lock waits until no other task holds the name, or until ctx ends. It is for slow
// work that only one task should do: it holds up neither other names nor Get and
// Update. The end of a process releases its locks.
func Lock(ctx context.Context, name string) (unlock func(), err error) {
	s := storeOf(ctx)
	if s == nil {
		return func() {}, nil
	}
	return s.lock(ctx, "lock "+name)
}

func withEntries(ctx context.Context, do func(store, map[string][]byte) error) error {
	s := storeOf(ctx)
	if s == nil {
		return nil
	}
	unlock, err := s.lock(ctx, entriesLock)
	if err != nil {
		return fmt.Errorf("lock the state of the run: %w", err)
	}
	defer unlock()
	entries, err := s.load()
	if err != nil {
		return fmt.Errorf("read the state of the run: %w", err)
	}
	return do(s, entries)
}

package runstate

import (
	"bytes"
	"context"
	"sync"
)

// memory is a store for the tasks of one process.
type memory struct {
	locks   namedLocks
	entries map[string][]byte
}

func (m *memory) load() (map[string][]byte, error) {
	entries := map[string][]byte{}
	for name, value := range m.entries {
		entries[name] = bytes.Clone(value)
	}
	return entries, nil
}

func (m *memory) save(entries map[string][]byte) error {
	m.entries = entries
	return nil
}

func (m *memory) lock(ctx context.Context, name string) (func(), error) {
	return m.locks.lock(ctx, name)
}

// namedLocks exclude goroutines from each other. Each is a channel, so that waiting for it can be cancelled.
type namedLocks struct{ byName sync.Map }

func (n *namedLocks) lock(ctx context.Context, name string) (unlock func(), err error) {
	found, _ := n.byName.LoadOrStore(name, make(chan struct{}, 1))
	held, _ := found.(chan struct{})
	select {
	case held <- struct{}{}:
		return func() { <-held }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

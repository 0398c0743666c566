package awsx

import "context"

// Prefetch serves a module that lists things, and then reads the details of each by its key.
// When the task names the thing that it will probably find, those details
// can be read while the list is, which saves a round trip:
//
//	err := Together(ctx, listGroups, hooks.Start)
//	...
//	found, err := hooks.Get(ctx, group)
type Prefetch[T any] struct {
	// Key is that of the likely thing. If it is empty, nothing is read early.
	Key string
	// Read reads one thing's details.
	Read func(ctx context.Context, key string) (T, error)
	// IsMissing reports whether an error of Read says that there is no such thing.
	IsMissing func(error) bool

	answered bool
	value    T
	err      error
}

// Start reads the likely thing's details. It never fails, since the list may not hold that thing.
func (p *Prefetch[T]) Start(ctx context.Context) error {
	if p.Key != "" {
		p.value, p.err = p.Read(ctx, p.Key)
		// If a missing thing is listed after all, it has just been created, and Get must ask again.
		p.answered = !p.IsMissing(p.err)
	}
	return nil
}

// Get returns the details of a listed thing. Once Start has returned, any goroutine may call it.
func (p *Prefetch[T]) Get(ctx context.Context, key string) (T, error) {
	if p.answered && key == p.Key {
		return p.value, p.err
	}
	return p.Read(ctx, key)
}

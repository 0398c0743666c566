package awsx

import (
	"context"
	"time"
)

// earlyGrace is how long a task still waits for early reads that it does not need.
// Most end well before that, and to cancel them would close connections that later calls can use.
const earlyGrace = time.Second

// Speculate runs find together with early reads, whose answers matter only if needed says so once
// find has succeeded. If they do not, a read that is throttled or hangs is soon cancelled.
// Early reads keep their errors for later, as those of [KeepError] and [Prefetch.Start] do.
func Speculate(ctx context.Context, find func(context.Context) error, needed func() bool, early ...func(context.Context) error) error {
	earlyCtx, cancelEarly := context.WithCancel(ctx)
	defer cancelEarly()
	lookUps := []func(context.Context) error{func(ctx context.Context) error {
		err := find(ctx)
		if err != nil || !needed() {
			time.AfterFunc(earlyGrace, cancelEarly)
		}
		return err
	}}
	for _, read := range early {
		lookUps = append(lookUps, func(context.Context) error { return read(earlyCtx) })
	}
	return RunAll(ctx, lookUps...)
}

// KeepError makes an early read for [Speculate], such as that of the policies of a role that may
// not exist. The caller looks at the kept error once it knows that it needs the answer.
func KeepError(kept *error, lookUp func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		*kept = lookUp(ctx)
		return nil
	}
}

// Prefetch serves a module that lists things, and then reads the details of each by its key.
// When the task names the thing that it will probably find, those details
// can be read while the list is, which saves a round trip:
//
//	err := Speculate(ctx, listGroups, isListed, hooks.Start)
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
		// So it must after a read that was cancelled.
		p.answered = !p.IsMissing(p.err) && ctx.Err() == nil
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

package awsx

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	// Concurrency is how many look-ups a module has in flight at once.
	Concurrency = 12
	// ReadLag bounds the wait for a read to show what was just written.
	ReadLag = 30 * time.Second
	// ProfileLag bounds the wait for EC2 to accept a new instance profile. A
	// mistyped name gives the same error, and takes this long to fail.
	ProfileLag = 2 * time.Minute
)

// Paginator is any of the SDK's paginators.
type Paginator[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (*Page, error)
}

// All returns the items of every page, or none if a page fails.
func All[Page, Options, Item any](ctx context.Context, pages Paginator[Page, Options], items func(*Page) []Item) ([]Item, error) {
	all := []Item{}
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if errors.Is(err, UnmadeError{}) { // AWS has nothing under a placeholder
			break
		}
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

// Map looks something up for each item, several at a time, and keeps the order.
func Map[In, Out any](ctx context.Context, items []In, lookUp func(context.Context, In) (Out, error)) ([]Out, error) {
	out := make([]Out, len(items))
	err := ansiblemod.ForEach(ctx, len(items), Concurrency, func(ctx context.Context, i int) (err error) {
		out[i], err = lookUp(ctx, items[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

// Together runs independent look-ups at the same time.
func Together(ctx context.Context, lookUps ...func(context.Context) error) error {
	return ansiblemod.ForEach(ctx, len(lookUps), Concurrency, func(ctx context.Context, i int) error { return lookUps[i](ctx) })
}

// RunAll is [Together] for a few look-ups that may well fail, as when a thing does not exist yet.
// None cancels another, which would close its connection. The error is the first in their order.
func RunAll(ctx context.Context, lookUps ...func(context.Context) error) error {
	errs := make([]error, len(lookUps))
	stopped := ansiblemod.ForEach(ctx, len(lookUps), Concurrency, func(ctx context.Context, i int) error {
		errs[i] = lookUps[i](ctx)
		return nil
	})
	return cmp.Or(append(errs, stopped)...)
}

// Into turns a read into a look-up for [Together].
func Into[T any](value *T, read func(context.Context) (T, error)) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		*value, err = read(ctx)
		return err
	}
}

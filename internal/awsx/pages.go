package awsx

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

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
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

// AllAhead is All for EC2's large pages, which take as long to decode as to
// arrive: it asks for each page while the one before is still being decoded.
// fetch returns the page for a token, which is nil at first, and the next token.
func AllAhead[Item any](ctx context.Context, fetch func(ctx context.Context, token *string) ([]Item, *string, error)) ([]Item, error) {
	undecoded := make(chan struct{}, 2) // bounds the replies held in memory
	pages, err := pagesFrom(ctx, nil, func(ctx context.Context, token *string) ([]Item, *string, error) {
		undecoded <- struct{}{}
		defer func() { <-undecoded }()
		return fetch(ctx, token)
	})
	return slices.Concat(pages...), err
}

func pagesFrom[Item any](ctx context.Context, token *string, fetch func(context.Context, *string) ([]Item, *string, error)) ([][]Item, error) {
	var (
		page    []Item
		rest    [][]Item
		restErr error
		next    *string
		guess   string
		peeked  = make(chan string, 1)
	)
	err := Together(ctx, func(ctx context.Context) (err error) {
		defer close(peeked)
		var once sync.Once
		page, next, err = fetch(context.WithValue(ctx, peekKey{}, func(body []byte) { once.Do(func() { peeked <- rawToken(body) }) }), token)
		return err
	}, func(ctx context.Context) error {
		if guess = <-peeked; guess != "" && guess != aws.ToString(token) {
			rest, restErr = pagesFrom(ctx, &guess, fetch)
		}
		return nil
	})
	switch { // the guess counts only if the SDK reads the same token
	case err != nil:
		return nil, err
	case aws.ToString(next) == "":
		return [][]Item{page}, nil
	case *next == aws.ToString(token):
		return nil, errors.New("the server keeps sending the same page")
	case *next != guess:
		rest, restErr = pagesFrom(ctx, next, fetch)
	}
	if restErr != nil {
		return nil, restErr
	}
	return append([][]Item{page}, rest...), nil
}

// rawToken finds the next page's token in a reply, unless it needs unescaping.
func rawToken(body []byte) string {
	_, tail, _ := bytes.Cut(body, []byte("<nextToken>"))
	token, _, _ := bytes.Cut(tail, []byte("<"))
	if bytes.ContainsRune(token, '&') {
		return ""
	}
	return string(token)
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

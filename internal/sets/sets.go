// Package sets treats short slices as sets. No function changes its arguments.
package sets

import (
	"cmp"
	"slices"
)

// Without returns the items that are not among unwanted, in their order. It returns nil if there are none.
func Without[T comparable](items, unwanted []T) []T {
	return WithoutBy(items, unwanted, func(item T) T { return item })
}

// WithoutBy is [Without] for items that are told apart by a key.
func WithoutBy[T any, K comparable](items, unwanted []T, key func(T) K) []T {
	skip := make(map[K]bool, len(unwanted))
	for _, item := range unwanted {
		skip[key(item)] = true
	}
	var kept []T
	for _, item := range items {
		if !skip[key(item)] {
			kept = append(kept, item)
		}
	}
	return kept
}

// Diff returns what must be added to have, and removed from it, to make want.
// An item that is listed twice is returned once, so that it is not attached twice.
func Diff[T comparable](have, want []T) (add, remove []T) {
	return Distinct(Without(want, have)), Distinct(Without(have, want))
}

// Equal reports whether a and b hold the same items, in any order and however often.
func Equal[T comparable](a, b []T) bool {
	add, remove := Diff(a, b)
	return len(add) == 0 && len(remove) == 0
}

// Distinct returns the first of each item, in their order. It returns nil if there are none.
func Distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	var kept []T
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}

// Sorted returns each item of the lists once, in ascending order.
func Sorted[T cmp.Ordered](lists ...[]T) []T {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Package sorting sorts by a comparison, as the functions of the same names in package slices do.
//
// Those are compiled anew for each type of item, at 25 kB each. These share one copy of the algorithm.
package sorting

import (
	"iter"
	"slices"
	"sort"
)

// SortFunc sorts items in place. compare returns a negative number when a goes before b.
func SortFunc[T any](items []T, compare func(a, b T) int) {
	sort.Slice(items, func(i, j int) bool { return compare(items[i], items[j]) < 0 })
}

// SortStableFunc is [SortFunc], but keeps equal items in their order.
func SortStableFunc[T any](items []T, compare func(a, b T) int) {
	sort.SliceStable(items, func(i, j int) bool { return compare(items[i], items[j]) < 0 })
}

// SortedFunc returns the items in a new, sorted slice.
func SortedFunc[T any](items iter.Seq[T], compare func(a, b T) int) []T {
	sorted := slices.Collect(items)
	SortFunc(sorted, compare)
	return sorted
}

package query

import (
	"fmt"
	"strconv"
	"strings"
)

// Index reads an option that was text in Ansible 2.x, where an empty one set no limit.
func Index(option, text string) (*int, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	}
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	if err != nil {
		return nil, fmt.Errorf("%s must be a whole number, but is %q", option, text)
	}
	return &n, nil
}

// Window is Python's items[start:end], where a negative index counts from the end.
func Window[T any](items []T, start, end *int) []T {
	at := func(i *int, unset int) int {
		switch {
		case i == nil:
			return unset
		case *i < 0:
			return max(len(items)+*i, 0)
		}
		return min(*i, len(items))
	}
	from := at(start, 0)
	return items[from:max(from, at(end, len(items)))]
}

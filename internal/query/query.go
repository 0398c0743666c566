// Package query holds the rules that the read-only modules share.
package query

import (
	"context"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Legacy reports whether the task uses a *_facts name, and so expects the forms of Ansible 2.x.
func Legacy(ctx context.Context) bool { return strings.HasSuffix(ansiblemod.CalledAs(ctx), "_facts") }

// WarnEmpty says that an option was given empty, and so matched nothing.
// Undefined variables leave such options behind, and playbooks delete what a query returns.
func WarnEmpty(ctx context.Context, option string) {
	ansiblemod.Warnf(ctx, "%s is empty, so nothing matches. Leave it out to match everything.", option)
}

// List returns the distinct items of a list option, and whether the query can
// match anything. A list of blanks cannot. Neither can an empty list, unless
// another option limits the query: then it counts as not given.
func List(ctx context.Context, option string, given []string, limited bool) (items []string, matchable bool) {
	if given == nil || len(given) == 0 && limited {
		return nil, true
	}
	for _, item := range given {
		if item := strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	if items == nil {
		WarnEmpty(ctx, option)
		return nil, false
	}
	return slices.Clip(sets.Distinct(items)), true
}

// Blank reports, with a warning, whether a text option was given empty.
func Blank(ctx context.Context, option string, given *string) bool {
	blank := given != nil && strings.TrimSpace(*given) == ""
	if blank {
		WarnEmpty(ctx, option)
	}
	return blank
}

// Values reads a value of a free-form option that may be one item or a list of them.
func Values(v any) []any {
	if list, ok := v.([]any); ok {
		return list
	}
	return []any{v}
}

package iampolicy

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (k keeper) subject() preview.Subject {
	return iamx.PoliciesSubject(k.options.Kind, k.options.Identity)
}

func (k keeper) Subjects(*state) []preview.Subject { return []preview.Subject{k.subject()} }

func (k keeper) Pretend(ctx context.Context, _, want *state) error {
	documents := map[string]string{}
	for name, document := range want.documents {
		documents[name] = *document.Text()
	}
	preview.Keep(ctx, k.subject(), documents)
	return nil
}

// plannedIdentity is an identity whose policies an earlier task in check mode would have changed.
type plannedIdentity struct {
	identity
	documents map[string]string
}

func (p plannedIdentity) list(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(p.documents)), nil
}

func (p plannedIdentity) get(_ context.Context, policy string) (string, error) {
	for name, document := range p.documents {
		if strings.EqualFold(name, policy) {
			return document, nil
		}
	}
	return "", awsx.UnmadeError{}
}

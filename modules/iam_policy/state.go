package iampolicy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// state is an identity's inline policies. It is nil when the identity does not exist.
type state struct {
	documents map[string]iamx.Document // by name
	// name is that of the task's policy, as IAM spells it.
	name string
}

func (k keeper) Find(ctx context.Context) (*state, error) {
	if documents, known := iamx.PlannedPolicies.Lookup(ctx, k.subject().Name); known {
		k.owner = plannedIdentity{identity: k.owner, documents: documents}
	}
	var names []string
	// The task's own policy is often the only one, and then one round trip is enough.
	reader := &awsx.Prefetch[string]{Key: k.options.Name, Read: k.owner.get, IsMissing: iamx.IsNotFound}
	// The task before this one may have just created the identity.
	lagging := func(err error) bool { return !k.options.absent() && iamx.IsNotFound(err) }
	isListed := func() bool { return slices.Contains(names, reader.Key) }
	err := wait.While(ctx, iamx.NameLag, lagging, func(ctx context.Context) error {
		return awsx.Speculate(ctx, awsx.Into(&names, k.owner.list), isListed, reader.Start)
	})
	if k.options.absent() && iamx.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	documents, err := awsx.Map(ctx, names, func(ctx context.Context, name string) (*iamx.Document, error) {
		return k.readPolicy(ctx, reader, name)
	})
	if err != nil {
		return nil, err
	}
	found := &state{documents: map[string]iamx.Document{}}
	for i, document := range documents {
		if document != nil {
			found.documents[names[i]] = *document
		}
	}
	found.name, err = storedName(ctx, k.owner, found.documents, k.options.Name)
	if err != nil {
		return nil, k.readError(k.options.Name, err)
	}
	return found, nil
}

// readPolicy returns nil for a policy that was deleted since it was listed.
func (k keeper) readPolicy(ctx context.Context, reader *awsx.Prefetch[string], name string) (*iamx.Document, error) {
	text, err := reader.Get(ctx, name)
	if iamx.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, k.readError(name, err)
	}
	document, err := iamx.Decode(text)
	if err != nil {
		return nil, k.readError(name, err)
	}
	return &document, nil
}

func (k keeper) readError(name string, err error) error {
	return fmt.Errorf("read policy %s of %s: %w", name, k.options.whose(), err)
}

// storedName returns the spelling under which IAM holds a policy. Where only
// the case differs, IAM is asked whether it takes the two names for one.
func storedName(ctx context.Context, owner identity, have map[string]iamx.Document, name string) (string, error) {
	if _, exact := have[name]; exact {
		return name, nil
	}
	for stored := range have {
		if strings.EqualFold(stored, name) {
			if _, err := owner.get(ctx, name); err != nil {
				return name, awsx.Ignore(err, iamx.NotFound)
			}
			return stored, nil
		}
	}
	return name, nil
}

// Want changes only the task's policy, and keeps a stored document that means the same.
func (k keeper) Want(_ context.Context, have *state) (*state, error) {
	if have == nil {
		return nil, nil
	}
	want := &state{documents: maps.Clone(have.documents), name: have.name}
	if k.options.absent() {
		delete(want.documents, want.name)
		return want, nil
	}
	if have.holds(k.document) || k.options.SkipDuplicates && have.anyPolicyHolds(k.document) {
		return have, nil
	}
	want.documents[want.name] = k.document
	return want, nil
}

// exists reports whether the identity has the task's policy.
func (s *state) exists() bool {
	_, exists := s.documents[s.name]
	return exists
}

// holds reports whether the task's policy exists and means the same as the document.
func (s *state) holds(document iamx.Document) bool {
	return s.exists() && s.documents[s.name].Equal(document)
}

func (s *state) anyPolicyHolds(document iamx.Document) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.documents)), document.Equal)
}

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
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	document, err := p.check()
	if err != nil {
		return nil, err
	}
	client, err := iamx.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	owner, whose := newIdentity(client, p.Kind, p.Identity), p.Kind+" "+p.Identity
	have, err := p.find(ctx, owner)
	if p.State == "absent" && iamx.IsNotFound(err) {
		return &ansiblemod.Plan[result]{Result: p.result(nil, nil, fmt.Sprintf("The %s does not exist.", whose))}, nil
	} else if err != nil {
		return nil, err
	}
	name, err := storedName(ctx, owner, have, p.Name)
	if err != nil {
		return nil, fmt.Errorf("read policy %s of %s: %w", p.Name, whose, err)
	}

	plan := &ansiblemod.Plan[result]{}
	want := maps.Clone(have)
	current, exists := have[name]
	var outcome string
	switch {
	case p.State == "absent" && !exists:
		outcome = "is already absent"
	case p.State == "absent":
		outcome = "is removed"
		delete(want, name)
		plan.Add(func(ctx context.Context) error { return awsx.Ignore(owner.remove(ctx, name), iamx.NotFound) },
			"delete policy %s of %s", name, whose)
	case exists && current.Equal(document):
		outcome = "is up to date"
	case p.SkipDuplicates && slices.ContainsFunc(slices.Collect(maps.Values(have)), document.Equal):
		outcome = "is skipped, since another has the same document"
	default:
		outcome = "is written"
		want[name] = document
		plan.Add(func(ctx context.Context) error {
			return wait.While(ctx, awsx.ReadLag, iamx.IsNotFound, func(ctx context.Context) error { return owner.put(ctx, name, document) })
		}, "write policy %s of %s", name, whose)
	}
	plan.Result = p.result(have, want, fmt.Sprintf("The policy %s of %s %s.", name, whose, outcome))
	plan.Before, plan.After = plan.Result.Diff.Before, plan.Result.Diff.After
	return plan, nil
}

// find returns the identity's inline policies by name.
func (p params) find(ctx context.Context, owner identity) (map[string]iamx.Document, error) {
	var names []string
	lagging := func(err error) bool { return p.State == "present" && iamx.IsNotFound(err) }
	if err := wait.While(ctx, iamx.NameLag, lagging, iamx.Into(&names, owner.list)); err != nil {
		return nil, err
	}
	documents, err := awsx.Map(ctx, names, func(ctx context.Context, name string) (document iamx.Document, err error) {
		text, err := owner.get(ctx, name)
		if err == nil {
			document, err = iamx.Decode(text)
		}
		if err != nil && !iamx.IsNotFound(err) {
			return document, fmt.Errorf("read policy %s of %s %s: %w", name, p.Kind, p.Identity, err)
		}
		return document, nil
	})
	have := map[string]iamx.Document{}
	for i, document := range documents {
		if document.JSON != nil { // else deleted since it was listed
			have[names[i]] = document
		}
	}
	return have, err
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

func (p params) result(have, want map[string]iamx.Document, msg string) *result {
	names := slices.Sorted(maps.Keys(want))
	r := &result{PolicyNames: names, Policies: names, Diff: diff{shown(have), shown(want)}, Msg: msg}
	switch p.Kind {
	case "user":
		r.UserName = p.Identity
	case "group":
		r.GroupName = p.Identity
	default:
		r.RoleName = p.Identity
	}
	return r
}

func shown(documents map[string]iamx.Document) policies {
	all := policies{}
	for name, document := range documents {
		all[name] = document.JSON
	}
	return all
}

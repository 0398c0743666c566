package iampolicy

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// policies holds documents by name.
type policies map[string]json.RawMessage

type result struct {
	UserName    string   `json:"user_name,omitempty" returned:"for a user" doc:"Name of the user."`
	GroupName   string   `json:"group_name,omitempty" returned:"for a group" doc:"Name of the group."`
	RoleName    string   `json:"role_name,omitempty" returned:"for a role" doc:"Name of the role."`
	PolicyNames []string `json:"policy_names" doc:"Names of the identity's inline policies afterwards."`
	Policies    []string `json:"policies" doc:"The same as policy_names."`
	Diff        diff     `json:"diff" doc:"The identity's inline policies, with or without --diff."`
	Msg         string   `json:"msg" doc:"What became of the policy."`
}

type diff struct {
	Before policies `json:"before" doc:"Documents by name, before the task."`
	After  policies `json:"after" doc:"Documents by name, after it."`
}

func (keeper) View(s *state) any { return policiesOf(s) }

func policiesOf(s *state) policies {
	all := policies{}
	if s != nil {
		for name, document := range s.documents {
			all[name] = document.JSON
		}
	}
	return all
}

func (k keeper) Result(_ context.Context, before, after *state) (*result, error) {
	r := &result{
		Diff: diff{Before: policiesOf(before), After: policiesOf(after)},
		Msg:  k.message(before, after),
	}
	r.PolicyNames = slices.Sorted(maps.Keys(r.Diff.After))
	r.Policies = r.PolicyNames
	switch k.options.Kind {
	case "user":
		r.UserName = k.options.Identity
	case "group":
		r.GroupName = k.options.Identity
	default:
		r.RoleName = k.options.Identity
	}
	return r, nil
}

func (k keeper) message(before, after *state) string {
	if before == nil {
		return fmt.Sprintf("The %s does not exist.", k.options.whose())
	}
	var outcome string
	switch {
	case k.options.absent() && before.exists():
		outcome = "is removed"
	case k.options.absent():
		outcome = "is already absent"
	case before.holds(k.document):
		outcome = "is up to date"
	case after.holds(k.document):
		outcome = "is written"
	default:
		outcome = "is skipped, since another has the same document"
	}
	return fmt.Sprintf("The policy %s of %s %s.", before.name, k.options.whose(), outcome)
}

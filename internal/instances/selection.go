// Package instances is what the modules that launch and change single instances
// share. Selecting, launching once, waiting and terminating each stand here once.
package instances

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The states of an instance.
const (
	Pending      = types.InstanceStateNamePending
	Running      = types.InstanceStateNameRunning
	Stopping     = types.InstanceStateNameStopping
	Stopped      = types.InstanceStateNameStopped
	ShuttingDown = types.InstanceStateNameShuttingDown
	Terminated   = types.InstanceStateNameTerminated
)

// Selection says which instances a task is about: those that meet all of its parts.
type Selection struct {
	IDs []string
	// Tags are compared exactly, whatever characters they hold.
	Tags map[string]string
	// Filters are EC2's, with its wildcards.
	Filters []types.Filter
	// States are those that count. If there are none, all but shutting-down and terminated do.
	States []types.InstanceStateName
	// Nothing says that an option was empty, so that no instance matches.
	Nothing bool
	// Vague, if set, says why the matches may include strangers. They may then be counted, but not changed.
	Vague string
}

var instanceID = regexp.MustCompile(`^i-[0-9a-z]+$`)

// SetIDs takes the option instance_ids. If it was written, but holds no id, nothing matches.
func (s *Selection) SetIDs(ctx context.Context, ids []string) error {
	for _, id := range ids {
		id = strings.TrimSpace(id)
		if id == "" {
			continue
		}
		if !instanceID.MatchString(id) {
			return fmt.Errorf("instance_ids: %q is not the id of an instance, such as i-0123456789abcdef0", id)
		}
		s.IDs = append(s.IDs, id)
	}
	s.IDs = sets.Sorted(s.IDs)
	if len(s.IDs) == 0 && (ids != nil || ansiblemod.WrittenEmpty(ctx, "instance_ids")) {
		s.Nothing = true
	}
	return nil
}

// CheckExactCount refuses false, which a template gives for a missing number, and which would count as 0.
func CheckExactCount(ctx context.Context) error {
	if ansiblemod.WrittenBool(ctx, "exact_count") {
		return errors.New("exact_count must be a number, not true or false")
	}
	return nil
}

// Narrow adds a filter for an option whose value is no pattern, such as a subnet's id.
// If the task wrote the option empty, the search is wider than was meant, and so is vague.
func (s *Selection) Narrow(ctx context.Context, option, filter, value string) error {
	switch {
	case strings.ContainsAny(value, `*?\`):
		return fmt.Errorf("%s cannot hold a wildcard, as %q does", option, value)
	case value != "":
		s.Filters = append(s.Filters, ec2x.Filter(filter, value))
	case ansiblemod.WrittenEmpty(ctx, option):
		s.Vague = option + " is empty. Give it a value, or leave it out"
	}
	return nil
}

// AddFilter adds one of the task's own filters.
func (s *Selection) AddFilter(ctx context.Context, filter types.Filter) error {
	key, onTag := strings.CutPrefix(*filter.Name, "tag:")
	switch {
	case onTag && strings.TrimSpace(key) == "":
		return errors.New("the name of a tag to search for is empty")
	case len(filter.Values) == 0:
		query.WarnEmpty(ctx, fmt.Sprintf("The filter %q", *filter.Name))
		s.Nothing = true
	case !onTag && slices.ContainsFunc(filter.Values, isBlank):
		return fmt.Errorf("the filter %q has an empty value: give it one, or leave it out", *filter.Name)
	case *filter.Name == "instance-state-name":
		return s.addStates(filter.Values)
	default:
		s.Filters = append(s.Filters, filter)
	}
	return nil
}

// addStates keeps the states out of the request, because a launch needs to see instances in every state.
func (s *Selection) addStates(patterns []string) error {
	for _, pattern := range patterns {
		before := len(s.States)
		for _, state := range Running.Values() {
			if matches, _ := path.Match(pattern, string(state)); matches {
				s.States = append(s.States, state)
			}
		}
		if len(s.States) == before {
			return fmt.Errorf("the filter instance-state-name has %q, but the states are %v", pattern, Running.Values())
		}
	}
	return nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// anyCharacters turns a text into a pattern that matches it, and maybe more, with no need for escapes.
var anyCharacters = strings.NewReplacer(`?`, `*`, `\`, `*`)

// requestFilters returns the filters that EC2 applies. They may let more through than hasTags does.
func (s *Selection) requestFilters() []types.Filter {
	filters := slices.Clone(s.Filters)
	for _, name := range slices.Sorted(maps.Keys(s.Tags)) {
		filters = append(filters, ec2x.Filter("tag:"+name, anyCharacters.Replace(s.Tags[name])))
	}
	return filters
}

// hasTags makes the exact comparisons. That includes the filters on tags that
// have no wildcard, so that an empty value matches only an empty tag, whatever the server makes of it.
func (s *Selection) hasTags(tags map[string]string) bool {
	for _, filter := range s.Filters {
		name, onTag := strings.CutPrefix(*filter.Name, "tag:")
		if !onTag {
			continue
		}
		value, exists := tags[name]
		isPattern := strings.ContainsAny(strings.Join(filter.Values, ""), `*?\`)
		if !exists || !isPattern && !slices.Contains(filter.Values, value) {
			return false
		}
	}
	return includes(tags, s.Tags)
}

// WouldMiss reports whether an instance with these tags is sure not to match.
func (s *Selection) WouldMiss(tags map[string]string) bool { return !s.hasTags(tags) }

func includes(tags, wanted map[string]string) bool {
	for name, want := range wanted {
		if value, exists := tags[name]; !exists || value != want {
			return false
		}
	}
	return true
}

func (s *Selection) counts(state types.InstanceStateName) bool {
	if len(s.States) > 0 {
		return slices.Contains(s.States, state)
	}
	return heading(state) != Terminated
}

// heading gives the state that an instance is in, or is on its way to.
func heading(state types.InstanceStateName) types.InstanceStateName {
	switch state {
	case Pending:
		return Running
	case Stopping:
		return Stopped
	case ShuttingDown:
		return Terminated
	}
	return state
}

// State returns an instance's state. One that EC2 no longer lists is terminated.
func State(i *types.Instance) types.InstanceStateName {
	if i == nil || i.State == nil {
		return Terminated
	}
	return i.State.Name
}

// Heading returns running, stopped or terminated: the state that an instance is in, or is on its way to.
func Heading(i *types.Instance) types.InstanceStateName { return heading(State(i)) }

// IDs returns the instances' ids, in their order.
func IDs(list []*types.Instance) []string {
	ids := make([]string, len(list))
	for n, i := range list {
		ids[n] = *i.InstanceId
	}
	return ids
}

// Where returns the instances that pass a test, in their order.
func Where(list []*types.Instance, test func(*types.Instance) bool) []*types.Instance {
	return slices.DeleteFunc(slices.Clone(list), func(i *types.Instance) bool { return !test(i) })
}

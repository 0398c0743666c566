package desired

import (
	"fmt"
	"maps"
	"unicode/utf8"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	maxTagName  = 128
	maxTagValue = 256
)

func applyTags(o *options.Options, want *state.Group) error {
	if o.Tags == nil {
		return nil
	}
	have := want.Tags()
	given := map[string]asgx.Tag{}
	for name, tag := range have {
		if rollout.Reserved(name) { // purge_tags leaves these alone
			given[name] = tag
		}
	}
	for n, item := range o.Tags {
		tags, err := parseTags(item, have)
		if err != nil {
			return fmt.Errorf("tags[%d]: %w", n, err)
		}
		if len(tags) == 0 && o.PurgeTags {
			return fmt.Errorf("tags[%d]: it holds no tag, as an undefined variable leaves behind; to purge all tags, give tags: []", n)
		}
		maps.Copy(given, tags)
	}
	tags := resource.WantTags(have, given, o.PurgeTags)
	if count := state.CountTags(tags); count > state.MaxTags {
		return fmt.Errorf("the group would have %d tags, and AWS allows %d", count, state.MaxTags)
	}
	want.SetTags(tags)
	return nil
}

// parseTags reads one item of the option, such as {role: web, team: shop, propagate_at_launch: false}.
// Without propagate_at_launch, a live tag keeps its setting and a new one propagates.
func parseTags(item map[string]any, have map[string]asgx.Tag) (map[string]asgx.Tag, error) {
	var propagate *bool
	if given := item[options.PropagateKey]; given != nil {
		on, err := ansiblemod.Bool(given)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", options.PropagateKey, err)
		}
		propagate = &on
	}
	tags := map[string]asgx.Tag{}
	for name, value := range item {
		if name == options.PropagateKey {
			continue
		}
		old, exists := have[name]
		tag := asgx.Tag{Value: ansiblemod.Text(value), Propagate: old.Propagate || !exists}
		if propagate != nil {
			tag.Propagate = *propagate
		}
		if name == "" || utf8.RuneCountInString(name) > maxTagName || utf8.RuneCountInString(tag.Value) > maxTagValue {
			return nil, fmt.Errorf("tag %q: a name has 1 to %d characters, and a value at most %d", name, maxTagName, maxTagValue)
		}
		unchanged := exists && tag == old
		if state.IsReservedTag(name) && !unchanged {
			return nil, fmt.Errorf("tag %q is reserved and cannot be set", name)
		}
		tags[name] = tag
	}
	return tags, nil
}

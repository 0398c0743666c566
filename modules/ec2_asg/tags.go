package ec2asg

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	propagateKey = "propagate_at_launch"
	// tagBatch is how many tags one call takes.
	tagBatch = 25
)

type tag struct {
	Value     string `json:"value"`
	Propagate bool   `json:"propagate_at_launch"`
}

func (g *group) tags() map[string]tag {
	tags := map[string]tag{}
	for _, t := range g.Tags {
		tags[aws.ToString(t.Key)] = tag{aws.ToString(t.Value), aws.ToBool(t.PropagateAtLaunch)}
	}
	return tags
}

func (g *group) setTags(tags map[string]tag) {
	g.Tags = collect(apiTags(g.AutoScalingGroupName, tags), func(t types.Tag) types.TagDescription {
		return types.TagDescription{Key: t.Key, Value: t.Value, PropagateAtLaunch: t.PropagateAtLaunch, ResourceId: t.ResourceId, ResourceType: t.ResourceType}
	})
}

func apiTags(group *string, tags map[string]tag) []types.Tag {
	return collect(slices.Sorted(maps.Keys(tags)), func(key string) types.Tag {
		return types.Tag{
			Key: &key, Value: new(tags[key].Value), PropagateAtLaunch: new(tags[key].Propagate),
			ResourceId: group, ResourceType: new("auto-scaling-group"),
		}
	})
}

// reserved tags are not the task's to set or remove.
func reserved(key string) bool { return strings.HasPrefix(key, "aws:") || rollout.Reserved(key) }

// userTags are the tags without those of a rollout, which change as it runs.
func (g *group) userTags() map[string]tag {
	tags := g.tags()
	maps.DeleteFunc(tags, func(key string, _ tag) bool { return rollout.Reserved(key) })
	return tags
}

// ownTags counts the tags that count towards AWS's limit.
func ownTags(tags map[string]tag) (n int) {
	for key := range tags {
		if !strings.HasPrefix(key, "aws:") {
			n++
		}
	}
	return n
}

func (p *params) overlayTags(want *group) error {
	if p.Tags == nil {
		return nil
	}
	have, tags := want.tags(), want.tags()
	if p.PurgeTags {
		maps.DeleteFunc(tags, func(key string, _ tag) bool { return !reserved(key) })
	}
	for n, item := range p.Tags {
		given, err := itemTags(item, have)
		if err == nil && len(given) == 0 && p.PurgeTags {
			err = errors.New("it holds no tag, as an undefined variable leaves behind; to purge all tags, give tags: []")
		}
		if err != nil {
			return fmt.Errorf("tags[%d]: %w", n, err)
		}
		maps.Copy(tags, given)
	}
	if n := ownTags(tags); n > maxTags {
		return fmt.Errorf("the group would have %d tags, and AWS allows %d", n, maxTags)
	}
	want.setTags(tags)
	return nil
}

// checkTagForm refuses a tag in the form that AWS and our results use, which would make tags named "key" and "value".
func checkTagForm(item map[string]any) error {
	fields := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(item)) {
		fields[strings.ToLower(strings.ReplaceAll(key, "_", ""))] = item[key]
	}
	key, hasKey := fields["key"]
	value, hasValue := fields["value"]
	if !hasKey || !hasValue {
		return nil
	}
	right := fmt.Sprintf("%q: %q", ansiblemod.Text(key), ansiblemod.Text(value))
	if propagate, err := ansiblemod.Bool(fields["propagateatlaunch"]); err == nil {
		right += fmt.Sprintf(", %s: %t", propagateKey, propagate)
	}
	return fmt.Errorf(`this would make tags named "key" and "value": write {%s}. If you mean those two tags, give each an item of its own`, right)
}

func itemTags(item map[string]any, have map[string]tag) (map[string]tag, error) {
	if err := checkTagForm(item); err != nil {
		return nil, err
	}
	var propagate *bool
	if given := item[propagateKey]; given != nil {
		on, err := ansiblemod.Bool(given)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", propagateKey, err)
		}
		propagate = &on
	}
	tags := map[string]tag{}
	for key, value := range item {
		old, exists := have[key]
		t := tag{ansiblemod.Text(value), old.Propagate || !exists}
		if propagate != nil {
			t.Propagate = *propagate
		}
		switch {
		case key == propagateKey:
			continue
		case key == "" || utf8.RuneCountInString(key) > 128 || utf8.RuneCountInString(t.Value) > 256:
			return nil, fmt.Errorf("tag %q: a name has 1 to 128 characters, and a value at most 256", key)
		case reserved(key) && (!exists || t != old):
			return nil, fmt.Errorf("tag %q is reserved and cannot be set", key)
		}
		tags[key] = t
	}
	return tags, nil
}

func (c *change) planTags() {
	have, want := c.have.tags(), c.want.tags()
	stale, fresh := maps.Clone(have), maps.Clone(want)
	maps.DeleteFunc(stale, func(key string, _ tag) bool { _, kept := want[key]; return kept || reserved(key) })
	maps.DeleteFunc(fresh, func(key string, t tag) bool { old, ok := have[key]; return ok && old == t })
	c.addTagBatches(stale, "remove tags %s from", c.deleteTags) // first, to make room
	c.addTagBatches(fresh, "set tags %s on", c.putTags)
}

func (c *change) addTagBatches(tags map[string]tag, action string, write func(context.Context, map[string]tag) error) {
	c.addBatches(slices.Sorted(maps.Keys(tags)), tagBatch, action, func(ctx context.Context, keys []string) error {
		return write(ctx, pickTags(tags, keys))
	})
}

func pickTags(tags map[string]tag, keys []string) map[string]tag {
	picked := map[string]tag{}
	for _, key := range keys {
		picked[key] = tags[key]
	}
	return picked
}

func (r *remote) putTags(ctx context.Context, tags map[string]tag) error {
	_, err := r.api.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: apiTags(r.name, tags)})
	return err
}

func (r *remote) deleteTags(ctx context.Context, tags map[string]tag) error {
	byKey := apiTags(r.name, tags)
	for i := range byKey {
		byKey[i].Value = nil
	}
	_, err := r.api.DeleteTags(ctx, &autoscaling.DeleteTagsInput{Tags: byKey})
	return err
}

package ec2tag

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type tags = map[string]string

// keeper is the resource.Resource for the tags of one task's resource.
type keeper struct {
	params params
	client *ec2.Client
	// want is what Want returned, and written says that the steps have run.
	want    tags
	written bool
}

// Find gives no tags for a resource that does not exist, as EC2 does.
func (k *keeper) Find(ctx context.Context) (*tags, error) {
	if planned := k.planned(ctx); planned != nil {
		return new(ec2x.Tags(*planned.tags)), nil
	}
	pages := ec2.NewDescribeTagsPaginator(k.client, &ec2.DescribeTagsInput{Filters: []types.Filter{ec2x.Filter("resource-id", k.params.Resource)}})
	found, err := awsx.All(ctx, pages, func(page *ec2.DescribeTagsOutput) []types.TagDescription { return page.Tags })
	if err != nil {
		return nil, fmt.Errorf("list the tags of %s: %w", k.params.Resource, err)
	}
	have := tags{}
	for _, tag := range found {
		have[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return &have, nil
}

func (k *keeper) Want(_ context.Context, have *tags) (*tags, error) {
	k.want = maps.Clone(*have)
	switch k.params.State {
	case present:
		given := tags{}
		for name, value := range k.params.Tags {
			given[name] = render(value)
		}
		k.want = resource.WantTags(*have, given, k.params.PurgeTags)
		set, _ := resource.DiffTags(*have, k.want)
		if err := resource.CheckTags("tags", set); err != nil {
			return nil, err
		}
		return &k.want, resource.CheckTagCount("tags", k.want)
	case absent:
		for name, value := range k.params.Tags {
			if stored, exists := k.want[name]; !exists || value != nil && stored != render(value) {
				continue
			}
			if resource.IsReservedTag(name) {
				return nil, fmt.Errorf("tags: only AWS can remove %q", name)
			}
			delete(k.want, name)
		}
	}
	return &k.want, nil
}

func render(value any) string {
	if value == nil {
		return "None"
	}
	return ansiblemod.Text(value)
}

func (k *keeper) Plan(_ context.Context, steps *resource.Steps, have, want *tags) error {
	ec2x.PlanTags(steps, k.client, k.params.Resource, *have, *want, k.params.Resource)
	if steps.Writes() {
		steps.Await(func(context.Context) error {
			k.written = true
			return nil
		}, "note the changes")
	}
	return nil
}

// Pending looks only at the tags that the task changed, since others may be tagging the resource too.
func (k *keeper) Pending(have, want, now *tags) string {
	set, remove := resource.DiffTags(*have, *want)
	var unseen []string
	for name, value := range set {
		if stored, exists := (*now)[name]; !exists || stored != value {
			unseen = append(unseen, name)
		}
	}
	for _, name := range remove {
		if _, exists := (*now)[name]; exists {
			unseen = append(unseen, name)
		}
	}
	if len(unseen) == 0 {
		return ""
	}
	return "the change does not show for " + strings.Join(unseen, ", ")
}

func (k *keeper) View(state *tags) any { return map[string]tags{"tags": *state} }

func (k *keeper) Result(_ context.Context, before, after *tags) (*result, error) {
	out := &result{Tags: *before, AddedTags: map[string]any{}, RemovedTags: tags{}}
	if k.written {
		out.Tags = *after
	}
	set, remove := resource.DiffTags(*before, k.want)
	for name := range set {
		out.AddedTags[name] = k.params.Tags[name]
	}
	for _, name := range remove {
		out.RemovedTags[name] = (*before)[name]
	}
	out.Msg = fmt.Sprintf("Tags of %s: %d set, %d removed.", k.params.Resource, len(set), len(remove))
	return out, nil
}

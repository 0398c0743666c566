package steps

import (
	"context"
	"maps"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// tagBatch is how many tags one call takes.
const tagBatch = 25

// planTags removes tags before it sets any, to make room.
func (p *planner) planTags() {
	set, remove := resource.DiffTags(p.have.Tags(), p.want.Tags())
	remove = slices.DeleteFunc(remove, state.IsReservedTag)
	p.list.addBatches(remove, tagBatch, "remove tags %s from", func(ctx context.Context, names []string) error {
		return asgx.DeleteTags(ctx, p.client.API, p.client.Name, names...)
	})
	p.list.addBatches(slices.Sorted(maps.Keys(set)), tagBatch, "set tags %s on", func(ctx context.Context, names []string) error {
		return asgx.PutTags(ctx, p.client.API, p.client.Name, pickTags(set, names))
	})
}

func pickTags(tags map[string]asgx.Tag, names []string) map[string]asgx.Tag {
	picked := map[string]asgx.Tag{}
	for _, name := range names {
		picked[name] = tags[name]
	}
	return picked
}

package ec2amifind

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type ordering struct {
	Sort      string `arg:"sort,omitempty" choices_from:"keys" doc:"The result key to sort by, as text, so that web-10 comes before web-9. With tag, the value of sort_tag is used."`
	SortTag   string `arg:"sort_tag,omitempty" doc:"The tag to sort by. The task fails if an image lacks it."`
	SortOrder string `arg:"sort_order" default:"ascending" choices:"ascending,descending" doc:"The direction of the sort. Of two equal images, the older comes first either way."`
	SortStart string `arg:"sort_start" doc:"With sort, the index of the first image to return. A negative one counts from the end."`
	SortEnd   string `arg:"sort_end" doc:"With sort, the index to stop before. A negative one counts from the end."`
}

// Choices lists the keys to sort by.
func (ordering) Choices() map[string][]string {
	return map[string][]string{"keys": {
		"name", "description", "tag", "architecture", "block_device_mapping", "creationDate", "hypervisor", "is_public",
		"location", "owner_id", "platform", "root_device_name", "root_device_type", "state", "virtualization_type",
	}}
}

// bounds returns the slice's ends, which are nil where there is no limit.
func (o ordering) bounds(ctx context.Context) (start, end *int, err error) {
	start, badStart := query.Index("sort_start", o.SortStart)
	end, badEnd := query.Index("sort_end", o.SortEnd)
	if err := errors.Join(badStart, badEnd); err != nil {
		return nil, nil, err
	}
	if o.Sort == "" && start == nil && end == nil {
		return nil, nil, nil
	}
	// Playbooks deregister all but the last few. With one of these lost, that would be every image, or the newest.
	for _, option := range []string{"sort", "sort_order", "sort_start", "sort_end"} {
		if ansiblemod.WrittenEmpty(ctx, option) {
			return nil, nil, fmt.Errorf("%s is empty: give it a value, or leave it out", option)
		}
	}
	if o.Sort == "" {
		ansiblemod.Warnf(ctx, "sort_start and sort_end do nothing without sort, so every match is returned.")
	}
	return start, end, nil
}

func (o ordering) sort(images []image) error {
	keys := make(map[string]string, len(images)) // by id
	for _, item := range images {
		key, err := o.key(item)
		if err != nil {
			return err
		}
		keys[item.ID] = key
	}
	sorting.SortStableFunc(images, func(a, b image) int {
		if o.SortOrder == "descending" {
			a, b = b, a
		}
		return strings.Compare(keys[a.ID], keys[b.ID])
	})
	return nil
}

// key returns the text to sort an image by. That of a null is empty.
func (o ordering) key(item image) (string, error) {
	if o.Sort != "tag" {
		return gjson.GetBytes(ansiblemod.Marshal(item), o.Sort).String(), nil
	}
	value, tagged := item.Tags[o.SortTag]
	if !tagged {
		return "", fmt.Errorf("the image %s lacks the tag %q of sort_tag. Tag it, or leave it out with ami_tags", item.ID, o.SortTag)
	}
	return value, nil
}

package instances

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// resizeTag marks an instance that a task stops only to resize it, so that a rerun after a kill starts it again.
// Its value is the time of the instance's last start, so any later start makes the mark void.
const resizeTag = "ansiblego:resizing"

var markField = Field[bool]{"resizing", func(i *types.Instance) bool {
	_, marked := ec2x.Tags(i.Tags)[resizeTag]
	return marked
}}

func lastStart(i *types.Instance) string { return aws.ToTime(i.LaunchTime).UTC().Format(time.RFC3339) }

// usersTags returns an instance's tags without the mark, which purge_tags must not remove.
func usersTags(i *types.Instance) map[string]string {
	tags := ec2x.Tags(i.Tags)
	delete(tags, resizeTag)
	return tags
}

// StoppedByResize reports whether a run stopped the instance for a resize, and did not get to start it.
func StoppedByResize(i *types.Instance) bool {
	return Heading(i) == Stopped && ec2x.Tags(i.Tags)[resizeTag] == lastStart(i)
}

// PlanMarked has an instance carry the mark during the steps that planResize adds.
// A policy or the limit of 50 tags may forbid the mark, which is no reason to refuse the resize.
func (f *Fleet) PlanMarked(i *types.Instance, planResize func()) {
	id := *i.InstanceId
	marked := false
	f.Steps.Add(func(ctx context.Context) error {
		err := ec2x.SetTags(ctx, f.Client, map[string]string{resizeTag: lastStart(i)}, id)
		if err != nil {
			ansiblemod.Warnf(ctx, "If this run is killed, %s may stay stopped, because it could not be tagged: %v", id, err)
		}
		marked = err == nil
		return ctx.Err()
	}, "tag %s as being resized", id)
	planResize()
	f.Steps.Add(func(ctx context.Context) error {
		if !marked {
			return nil
		}
		f.diff.expect(id, func(now *types.Instance) bool { return !markField.Read(now) })
		return f.unmark(ctx, id)
	}, "remove the tag %s from %s", resizeTag, id)
}

// PlanUnmark removes the mark that an earlier run has left, if there is one.
func (f *Fleet) PlanUnmark(i *types.Instance) {
	if markField.Read(i) && Differs(f, i, markField, false) {
		f.Steps.Add(func(ctx context.Context) error { return f.unmark(ctx, *i.InstanceId) }, "remove the tag %s from %s", resizeTag, *i.InstanceId)
	}
}

func (f *Fleet) unmark(ctx context.Context, id string) error {
	_, err := f.Client.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{id}, Tags: []types.Tag{{Key: new(resizeTag)}}})
	return err
}

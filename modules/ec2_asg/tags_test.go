package ec2asg

import (
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

func manyTags(prefix string, count int, propagate bool) args {
	item := args{"propagate_at_launch": propagate}
	for _, key := range numbered(prefix+"%d", 0, count) {
		item[key] = "x"
	}
	return item
}

func TestTagsGoInBatches(t *testing.T) {
	for _, c := range []struct {
		propagated int
		writes     []string
	}{
		{25, []string{"CreateAutoScalingGroup", "CreateOrUpdateTags"}},
		{26, []string{"CreateAutoScalingGroup", "CreateOrUpdateTags", "UpdateAutoScalingGroup"}},
	} {
		inWorld(t, func(w *world) {
			w.After = func(awstest.Call) error {
				if g := w.group(); g != nil && *g.DesiredCapacity > 0 {
					propagated := 0
					for _, t := range g.Tags {
						if *t.PropagateAtLaunch {
							propagated++
						}
					}
					w.equal("propagated tags once instances launch", propagated, c.propagated)
				}
				return nil
			}
			w.converges(smallGroup.With(args{"tags": []args{manyTags("a", 50-c.propagated, false), manyTags("z", c.propagated, true)}}))
			w.After = nil
			w.equal("writes", w.written(), c.writes)
			w.equal("sizes", w.sizes(), asgx.Sizes{Min: 2, Desired: 2, Max: 4})

			w.Calls = nil
			w.converges(args{"tags": []args{manyTags("b", 50, true)}, "purge_tags": true})
			w.equal("writes", w.written(), []string{"DeleteTags", "DeleteTags", "CreateOrUpdateTags", "CreateOrUpdateTags"})
		})
	}
}

func TestAGroupThatStartsEmptyIsAwaitedDespiteALaggingRead(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Before = func(call awstest.Call) error {
			if call.Operation == "UpdateAutoScalingGroup" {
				w.ReadLag = 3 * time.Second
			}
			return nil
		}
		w.equal("viable", w.ok(smallGroup.With(args{"tags": []args{manyTags("a", 30, true)}})).Get("viable_instances"), 2)
	})
}

func TestTagsInTheFormOfAWSAreRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(0, nil)
		for _, c := range []struct {
			item args
			want string
		}{
			{args{"key": "Name", "value": "web"}, `write {"Name": "web"}`},
			{args{"Key": "Name", "Value": "web", "PropagateAtLaunch": "no"}, `write {"Name": "web", propagate_at_launch: false}`},
			{args{"key": "Name", "Value": 1, "propagate_at_launch": true, "ResourceId": "web"}, `write {"Name": "1", propagate_at_launch: true}`},
		} {
			w.fails(args{"tags": []args{c.item}}, c.want)
		}
		w.equal("writes", w.Writes(), 0)
		w.equal("meant so", w.converges(args{"tags": []args{{"key": "a"}, {"value": "b"}}}).Get("tags.#"), 2)
	})
}

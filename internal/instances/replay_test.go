package instances_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
)

// These tests are about launches that are meant, and that a used client token must not swallow.

func TestALoopThatRenamesEachNewInstanceGetsANewOneEachTime(t *testing.T) {
	for _, pause := range []time.Duration{0, 5 * time.Second, time.Hour} {
		inWorld(t, func(w *world) {
			w.machines.Transition = 10 * time.Minute
			for n := range 4 {
				began := time.Now()
				id := w.ok(w.old, w.counted("fresh", 1)).Get("instance_ids.0").String()
				if took := time.Since(began); took >= 2*awsx.ReadLag {
					t.Errorf("pause %v: launch %d took %v", pause, n, took)
				}
				if alive := w.alive("fresh"); len(alive) != 1 || alive[0] != id {
					t.Fatalf("pause %v: launch %d returned %s, but %v are fresh", pause, n, id, alive)
				}
				w.stored(id).Tags = ec2x.TagList(tags{"Name": fmt.Sprint("web-", n)})
				w.pass(pause)
			}
		})
	}
}

func TestAnInstanceThatNoLongerPassesTheFiltersIsNotReturnedAsNew(t *testing.T) {
	inWorld(t, func(w *world) {
		task := w.named("web").With(args{"instance_type": "t3.small", "filters": tags{"tag:Name": "web", "instance-type": "t3.small"}})
		first := w.ok(w.current, task).Get("instance_ids.0").String()
		w.stored(first).InstanceType = "m5.large"
		second := w.ok(w.current, task).Get("instance_ids.0").String()
		if second == first || len(w.alive("web")) != 2 {
			t.Errorf("the second run returned %s of %v", second, w.alive("web"))
		}
	})
}

func TestATaskThatCannotCountItsInstancesLaunchesOnEachRun(t *testing.T) {
	inWorld(t, func(w *world) {
		for range 3 {
			w.ok(w.old, w.counted("old", 1).With(args{"count_tag": "role"}))
			w.ok(w.current, w.named("new").With(args{"wait": false, "filters": tags{"tag:role": "web"}}))
		}
		if len(w.alive("old")) != 3 || len(w.alive("new")) != 3 {
			t.Errorf("launched %v and %v", w.alive("old"), w.alive("new"))
		}
	})
}

func TestARerunGetsTheSameInstanceHoweverLongTheSearchLags(t *testing.T) {
	inWorld(t, func(w *world) {
		w.machines.Lag = 5 * time.Minute
		first := w.ok(w.old, w.counted("web", 1))
		w.want(w.ok(w.old, w.counted("web", 1)), "instance_ids", first.Get("instance_ids").Raw)
	})
}

func TestAnOutdatedReplayDoesNotPassForALaunch(t *testing.T) {
	for _, pause := range []time.Duration{5 * time.Second, 10 * time.Minute, 2 * time.Hour} {
		inWorld(t, func(w *world) {
			w.machines.ReplayUnchanged = true
			for round := range 4 {
				id := w.ok(w.old, w.counted("web", 1)).Get("instance_ids.0").String()
				if alive := w.alive("web"); len(alive) != 1 || alive[0] != id {
					t.Fatalf("pause %v: round %d returned %s, but %v are alive", pause, round, id, alive)
				}
				if round%2 == 0 {
					w.machines.Enter(w.stored(id), instances.Terminated)
				} else {
					w.stored(id).Tags = nil
				}
				w.pass(pause)
			}
		})
	}
}

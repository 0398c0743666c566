package cluster

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// disturb runs an action on two node groups, again and again, with something else happening before every third of its calls in turn.
// Neither node group may ever have fewer nodes serving than it began with.
func disturb(t *testing.T, action Action, meanwhile func(w *world, stop func()), afterwards func(w *world)) {
	t.Helper()
	for at, reached := 1, true; reached && !t.Failed(); at += 3 {
		inWorld(t, func(w *world) {
			w.declare("worker")
			w.add("demo.web.1", 3, good, front)
			w.add("demo.worker.1", 2, good, back)
			w.serves("web.1=3 worker.1=2")
			if action != Upgrade {
				w.ok(Upgrade)
			}
			w.Watch = func(*asgfake.Group) {
				serving := map[string]int32{}
				for name, g := range w.Groups {
					nodeGroup, _, _ := parseName("demo", name)
					serving[nodeGroup] += w.Healthy(g)
				}
				if serving["web"] < 3 || serving["worker"] < 2 {
					t.Errorf("%s, disturbed at call %d: only %v serve", action, at, serving)
				}
			}
			ctx, stop := context.WithCancel(w.t.Context())
			defer stop()
			var calls atomic.Int32
			w.beforeCall = func(any) {
				if int(calls.Add(1)) == at {
					meanwhile(w, stop)
				}
			}
			w.start(ctx, action)()
			if reached = int(calls.Load()) >= at; reached {
				afterwards(w)
			}
		})
	}
}

func TestARunThatIsKilledMidwayCanBeRerun(t *testing.T) {
	for action, want := range map[Action]string{
		Upgrade: "web.1=3 web.2=3 worker.1=2 worker.2=2", Retire: "web.2=3 worker.2=2", Rollback: "web.1=3 worker.1=2",
	} {
		kill := func(w *world, stop func()) {
			w.Outage(10*time.Minute, awstest.Unreachable) // so that it cannot clean up
			stop()
		}
		disturb(t, action, kill, func(w *world) {
			time.Sleep(10 * time.Minute)
			w.ok(action)
			w.serves(want)
			w.unchanged(action)
		})
	}
}

func TestRetireAndRollbackMeetMidway(t *testing.T) {
	for action, rival := range map[Action]Action{Retire: Rollback, Rollback: Retire} {
		var result func() gjson.Result
		disturb(t, action, func(w *world, _ func()) { result = w.start(w.t.Context(), rival) }, func(*world) { result() })
	}
}

func TestUpgradeKeepsUpWithScalingMidway(t *testing.T) {
	disturb(t, Upgrade, func(w *world, _ func()) { w.scale("demo.web.1", 6) }, func(w *world) {
		w.ok(Upgrade)
		w.ok(Retire)
		w.serves("web.2=6 worker.2=2")
	})
}

package cluster

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// upgrading has two generations of web and of worker, all of which serve.
func upgrading(t *testing.T, test func(w *world)) {
	t.Helper()
	inWorld(t, func(w *world) {
		w.declare("worker")
		for _, name := range []string{"demo.web.1", "demo.worker.1", "demo.web.2", "demo.worker.2"} {
			w.add(name, 2, good)
		}
		test(w)
	})
}

func TestRetireAndRollbackNeverBothDelete(t *testing.T) {
	for _, lag := range []time.Duration{0, 2 * time.Second} {
		for _, delay := range []time.Duration{0, time.Millisecond, time.Second, 3 * time.Second, time.Minute, 3 * time.Minute, 6 * time.Minute} {
			t.Run(fmt.Sprintf("reads lag %v, rollback after %v", lag, delay), func(t *testing.T) {
				upgrading(t, func(w *world) {
					w.ReadLag = lag
					retire := w.start(w.t.Context(), Retire)
					time.Sleep(delay)
					rollback := w.start(w.t.Context(), Rollback)
					retired, rolledBack := !retire().Get("failed").Bool(), !w.released(rollback()).Get("failed").Bool()
					switch {
					case retired && rolledBack:
						t.Error("both succeeded")
					case retired:
						w.serves("web.2=2 worker.2=2")
					case rolledBack:
						w.serves("web.1=2 worker.1=2")
					case delay > lag:
						t.Error("both failed, though one was first")
					default:
						w.serves("web.1=2 web.2=2 worker.1=2 worker.2=2")
					}
				})
			})
		}
	}
}

func TestALiveOwnerKeepsOthersOut(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		w.images = append(w.images, sick)
		ctx, interrupt := context.WithCancel(w.t.Context())
		upgrade := w.start(ctx, Upgrade)
		time.Sleep(5 * time.Minute)
		for _, action := range []Action{Provision, Upgrade, Retire, Rollback, Destroy} {
			w.fails(action, "another run is changing the cluster: upgrade.yml", Args{"destroy": "demo"})
		}
		interrupt()
		w.released(upgrade())
		w.ok(Rollback)
	})
}

func TestAFirstProvisionOwnsTheClusterFromItsFirstGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.declare("worker")
		provision := w.start(w.t.Context(), Provision)
		time.Sleep(30 * time.Second)
		w.fails(Destroy, "another run is changing the cluster: provision.yml", Args{"destroy": "demo"})
		w.released(provision())
		w.serves("web.1=1 worker.1=1")
	})
}

func TestDestroyOwnsTheClusterUntilItsLastGroup(t *testing.T) {
	upgrading(t, func(w *world) {
		destroy := w.start(w.t.Context(), Destroy, Args{"destroy": "demo"})
		time.Sleep(10 * time.Minute) // the last group is draining
		w.fails(Provision, "another run is changing the cluster: destroy.yml")
		if result := destroy(); result.Get("failed").Bool() || result.Get("warnings").Exists() || len(w.Configurations) > 0 {
			t.Errorf("got %s %s", result.Get("msg"), result.Get("warnings"))
		}
	})
}

func TestADeadOwnerIsTakenOverWithin90Seconds(t *testing.T) {
	upgrading(t, func(w *world) {
		var firstWrite time.Time
		cutOff := time.Now().Add(time.Minute)
		w.Before = func(call awstest.Call) error {
			if call.Actor == string(Retire) && call.At.After(cutOff) {
				return awstest.Unreachable
			}
			if call.Actor == string(Destroy) && call.Writes() && firstWrite.IsZero() {
				firstWrite = call.At
			}
			return nil
		}
		retire := w.start(w.t.Context(), Retire)
		time.Sleep(time.Minute)
		destroy := w.start(w.t.Context(), Destroy, Args{"destroy": "demo.web.1"})

		w.failed(retire(), "no longer owns the cluster")
		if result := w.released(destroy()); result.Get("failed").Bool() {
			t.Error(result.Get("msg"))
		}
		if took := firstWrite.Sub(cutOff); took < 50*time.Second || took > 90*time.Second {
			t.Errorf("the takeover came after %v", took)
		}
	})
}

func TestARunWithNothingElseToDoRemovesADeadRecord(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ok(Provision)
		w.must(newAccount(w.ConfigFor("killed"), &Spec{}).setTag(w.t.Context(), "demo.web.1", tagOwnerPrefix+"killed", "provision 3"))
		w.ok(Provision)
		w.unchanged(Provision)
	})
}

func TestAnOwnerThatLosesItsRecordStopsWriting(t *testing.T) {
	upgrading(t, func(w *world) {
		retire := w.start(w.t.Context(), Retire)
		time.Sleep(45 * time.Second)
		for record := range w.fleet().ownerRecords() {
			w.must(newAccount(w.ConfigFor("operator"), &Spec{}).deleteTag(w.t.Context(), record.group, record.key))
		}
		var lost int
		w.Do(func() { lost = len(w.Calls) })
		w.failed(retire(), "no longer owns the cluster")
		for _, call := range w.Calls[lost:] {
			if call.Writes() && call.Operation != "DeleteTags" { // of its own record
				t.Errorf("it went on to %s", call.Operation)
			}
		}
	})
}

func TestAShortOutageDoesNotCostTheRecord(t *testing.T) {
	upgrading(t, func(w *world) {
		retire := w.start(w.t.Context(), Retire)
		time.Sleep(15 * time.Second)
		w.Outage(20*time.Second, awstest.Unreachable)
		w.released(retire())
		w.serves("web.2=2 worker.2=2")
	})
}

func TestARunThatIsInterruptedAnywhereCanBeRunAgain(t *testing.T) {
	for action, want := range map[Action]string{Retire: "web.2=2 worker.2=2", Rollback: "web.1=2 worker.1=2"} {
		for after := time.Second / 2; after < 7*time.Minute; after += 40 * time.Second {
			upgrading(t, func(w *world) {
				ctx, cancel := context.WithTimeout(w.t.Context(), after)
				defer cancel()
				w.released(w.start(ctx, action)())
				w.ok(action)
				w.serves(want)
				if len(w.Configurations) != 2 {
					t.Errorf("%s, stopped after %v, leaves %d launch configurations", action, after, len(w.Configurations))
				}
			})
		}
	}
}

func TestAPlanThatIsOutOfDateIsNotApplied(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good)
		provision := w.start(w.t.Context(), Provision)
		time.Sleep(time.Second / 2) // it is claiming the cluster
		w.add("demo.web.2", 2, good)
		w.failed(w.released(provision()), "something else has changed the cluster")
	})
}

func TestAFirstProvisionLeavesAGroupThatAnotherRunHasJustMade(t *testing.T) {
	inWorld(t, func(w *world) {
		w.beforeModule = func(module string, _ Args) {
			if module == "ec2_lc" {
				w.add("demo.web.1", 20, good)
			}
		}
		w.fails(Provision, "something else has changed the cluster", shrink)
		w.serves("web.1=20")
	})
}

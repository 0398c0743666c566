package instances_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// randomLaunch returns a task that wants a number of instances named web.
func randomLaunch(w *world, random *rand.Rand) (m modtest.Module, task args, count int) {
	count = 1 + random.IntN(4)
	wait := args{"wait": pick(random, true, false)}
	switch random.IntN(4) {
	case 0:
		return w.old, w.counted("web", count).With(wait), count
	case 1:
		return w.current, w.named("web").With(wait), 1
	case 2:
		wait["filters"] = tags{"tag:Name": "web", "instance-state-name": "running"}
	}
	return w.current, w.named("web").With(wait).With(args{"exact_count": count}), count
}

// Each round launches through a fault, reruns at once, and then gives up some instances on purpose.
func TestALaunchHappensOnce(t *testing.T) {
	for seed := range uint64(60) {
		inWorld(t, func(w *world) {
			random := rand.New(rand.NewPCG(seed, 3))
			w.machines.Lag = pick(random, 0, 3*time.Second, 25*time.Second)
			w.machines.ReplayTerminated = pick(random, true, false)
			m, task, count := randomLaunch(w, random)
			launched := len(w.ec2.Instances)
			for round := range 4 {
				launched += count - len(w.alive("web"))
				switch random.IntN(4) {
				case 0:
					w.loseReply("RunInstances")
					w.ok(m, task)
				case 1:
					modtest.Run(w.t.Context(), w.t, m, task.With(args{"wait": true, "wait_timeout": 1}))
				default:
					w.killAt(1+random.IntN(4), m, task)
				}
				w.pass(pick(random, 0, time.Second, 13*time.Second))
				if random.IntN(3) == 0 {
					task["user_data"] = fmt.Sprint("a new secret for round ", round)
				}
				result := w.ok(m, task)

				alive := w.alive("web")
				if len(alive) != count || len(w.ec2.Instances) != launched {
					w.t.Fatalf("seed %d, round %d: %v has %d alive of %d, and %d in all of %d", seed, round, task, len(alive), count, len(w.ec2.Instances), launched)
				}
				for _, id := range alive {
					if !strings.Contains(result.Raw, id) {
						w.t.Fatalf("seed %d, round %d: the result lacks %s: %s", seed, round, id, result.Raw)
					}
				}
				w.pass(time.Minute)
				for _, id := range alive[:1+random.IntN(count)] {
					if random.IntN(3) == 0 {
						w.stored(id).Tags = ec2x.TagList(tags{"Name": "retired"})
					} else {
						w.machines.Enter(w.stored(id), instances.ShuttingDown)
					}
				}
				w.pass(pick(random, 0, time.Minute, 2*time.Hour))
			}
		})
	}
}

func TestTwoRunsAtOnceLaunchOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.machines.Lag = 5 * time.Second
		var runs sync.WaitGroup
		for range 2 {
			runs.Go(func() {
				w.want(modtest.Run(w.t.Context(), w.t, w.current, w.named("web")), "instances.0.state.name", "running")
			})
		}
		runs.Wait()
		if len(w.alive("web")) != 1 {
			t.Errorf("launched %v", w.alive("web"))
		}
	})
}

func TestAnInstanceThatRenamesItselfOrDiesIsNotLaunchedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		afterLaunch := func(change func(*types.Instance)) {
			w.account.After = func(call awstest.Call) error {
				if call.Operation == "RunInstances" {
					change(&w.ec2.Instances[len(w.ec2.Instances)-1])
				}
				return nil
			}
		}
		afterLaunch(func(i *types.Instance) { i.Tags = ec2x.TagList(tags{"Name": "web-17"}) })
		w.ok(w.current, w.named("web"))
		afterLaunch(func(i *types.Instance) {
			w.machines.Enter(i, instances.ShuttingDown)
			i.StateReason = &types.StateReason{Message: new("Client.InternalError")}
		})
		w.want(modtest.Fails(w.t, w.current, w.named("db"), "Client.InternalError"), "instance_ids.#", "1")
		if n := w.account.Count("RunInstances"); n != 2 {
			t.Errorf("%d launches for two tasks", n)
		}
	})
}

func TestCountLaunchesOnEachRunUnlessThereIsAnID(t *testing.T) {
	inWorld(t, func(w *world) {
		old := args{"image": w.ImageID, "count": 2, "instance_tags": tags{"Name": "old"}}
		withID := old.With(args{"id": "job-1", "instance_tags": tags{"Name": "job"}})
		w.machines.Lag = 10 * time.Second
		w.killAt(2, w.old, withID)
		w.pass(6 * time.Second) // one of the two shows
		for range 2 {
			w.want(w.ok(w.old, withID), "instance_ids.#", "2")
			w.loseReply("RunInstances")
			w.ok(w.old, old)
			w.want(w.ok(w.current, w.named("new").With(args{"count": 2})), "changed_ids.#", "2")
		}
		if got := fmt.Sprint(len(w.alive("job")), len(w.alive("old")), len(w.alive("new"))); got != "2 4 4" {
			t.Errorf("launched %s", got)
		}
		w.ok(w.old, args{"state": "absent", "instance_ids": w.alive("job"), "wait": true})
		modtest.Fails(w.t, w.old, withID, "Choose a new id")
	})
}

func TestATimeoutFailsWithTheIDsAndARerunWaits(t *testing.T) {
	inWorld(t, func(w *world) {
		failed := modtest.Fails(w.t, w.current, w.named("web").With(args{"wait_timeout": 5}), "is pending")
		w.want(failed, "changed", "true")
		w.want(failed, "instance_ids.0", w.alive("web")[0])
		again := w.ok(w.current, w.named("web"))
		w.want(again, "changed", "false")
		w.want(again, "instances.0.state.name", "running")
	})
}

func TestUserDataStaysOutOfTheOutput(t *testing.T) {
	inWorld(t, func(w *world) {
		const secret = "export TOKEN=hunter2hunter2"
		for m, task := range map[*modtest.Module]args{&w.old: w.counted("a", 1), &w.current: w.named("b")} {
			task = task.With(args{"user_data": secret}).Diff()
			w.account.Before = func(call awstest.Call) error {
				if call.Writes() {
					return awstest.Refusal("InvalidParameterValue", "cannot use %s", secret)
				}
				return nil
			}
			output := modtest.Fails(w.t, *m, task, "cannot use").Raw
			w.account.Before = nil
			output += w.ok(*m, task.Check()).Raw + w.ok(*m, task).Raw
			if strings.Contains(output, "hunter2") || strings.Contains(output, *w.launch().UserData) {
				t.Errorf("the user data shows in %s", output)
			}
		}
	})
}

func TestManyInstancesTakeFewCalls(t *testing.T) {
	inWorld(t, func(w *world) {
		w.machines.Transition = 0
		for range 1001 {
			w.add("web")
		}
		w.want(w.ok(w.current, w.named("web").With(args{"state": "stopped", "tags": tags{"a": "b"}, "wait": false})), "stop_success.#", "1001")
		// 2 pages, 2 calls to tag, 2 to stop, and 6 to read back.
		if len(w.account.Calls) != 12 {
			t.Errorf("%d calls", len(w.account.Calls))
		}
	})
}

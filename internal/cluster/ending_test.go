package cluster

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

var shrink = Args{"allow_shrink": true}

func only(names ...string) Args { return Args{"only_node_groups": names} }

func TestWhatEndsAnUpgrade(t *testing.T) {
	type generation struct {
		size         int32
		image        string
		targetGroups []string
	}
	one, both := []string{front}, []string{front, back}
	for name, c := range map[string]struct {
		action   Action
		old, new generation
		listed   []string
		idle     string
		more     Args
		// refusal is empty if the other generation should go.
		refusal string
	}{
		"retire":                          {action: Retire, old: generation{2, good, one}, new: generation{2, good, one}},
		"rollback":                        {action: Rollback, old: generation{2, good, one}, new: generation{2, sick, one}},
		"no balancer":                     {action: Retire, old: generation{2, good, nil}, new: generation{2, good, nil}},
		"both empty":                      {action: Retire, old: generation{0, good, one}, new: generation{0, good, one}},
		"new is sick, with the EC2 check": {action: Retire, old: generation{2, good, one}, new: generation{2, sick, one}, refusal: "demo.web.2 has 0 of 2 nodes serving"},
		"old is sick, with the EC2 check": {action: Rollback, old: generation{2, sick, one}, new: generation{2, good, one}, refusal: "demo.web.1 has 0 of 2 nodes serving"},
		"new is sick in one of two":       {action: Retire, old: generation{2, good, both}, new: generation{2, sick, both}, refusal: "0 of 2 nodes serving"},
		"new is sick, old is drained":     {action: Retire, old: generation{0, good, one}, new: generation{2, sick, one}, refusal: "0 of 2 nodes serving"},
		"old is sick, new is drained":     {action: Rollback, old: generation{2, sick, one}, new: generation{0, good, one}, refusal: "0 of 2 nodes serving"},
		"new does not boot":               {action: Retire, old: generation{2, good, nil}, new: generation{2, asgfake.ImageStuck, nil}, refusal: "is Pending"},
		"new is at zero":                  {action: Retire, old: generation{2, good, nil}, new: generation{0, good, nil}, refusal: "desired capacity of 0, and needs 2"},
		"new is at zero, shrinking":       {action: Retire, old: generation{2, good, nil}, new: generation{0, good, nil}, more: shrink, refusal: "needs 2"},
		"old is at zero, shrinking":       {action: Rollback, old: generation{0, good, nil}, new: generation{2, good, nil}, more: shrink, refusal: "Scale it up first"},
		"old has outgrown the file":       {action: Retire, old: generation{18, good, nil}, new: generation{8, good, nil}, refusal: "capacity of 8, and needs 18"},
		"the same, shrinking":             {action: Retire, old: generation{18, good, nil}, new: generation{8, good, nil}, more: shrink},
		"new has grown":                   {action: Rollback, old: generation{2, good, nil}, new: generation{5, good, nil}, refusal: "allow_shrink=true"},
		"new has grown, shrinking":        {action: Rollback, old: generation{2, good, nil}, new: generation{5, good, nil}, more: shrink},
		"new is not attached":             {action: Retire, old: generation{2, good, one}, new: generation{2, good, nil}, refusal: "not attached to " + front},
		"nor to one that is listed":       {action: Retire, old: generation{2, good, nil}, new: generation{2, good, nil}, listed: one, refusal: "not attached to " + front},
		"the file drops one in use":       {action: Retire, old: generation{2, good, both}, new: generation{2, good, one}, listed: one, refusal: "not attached to " + back},
		"the file drops an idle one":      {action: Retire, old: generation{2, good, both}, new: generation{2, good, one}, listed: one, idle: back},
		"the only one is idle":            {action: Retire, old: generation{2, good, one}, new: generation{2, good, one}, idle: front},
		"only new serves in one":          {action: Rollback, old: generation{2, good, one}, new: generation{2, good, both}, listed: both, refusal: "demo.web.1 is not attached to " + back},
		"new brought one, and is sick":    {action: Rollback, old: generation{2, good, nil}, new: generation{2, sick, one}, listed: one},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.Balancers[c.idle] = &asgfake.Balancer{NoListener: true}
				if c.listed != nil {
					w.file["web"]["target_group_arns"] = c.listed
				}
				w.add("demo.web.1", c.old.size, c.old.image, c.old.targetGroups...)
				w.add("demo.web.2", c.new.size, c.new.image, c.new.targetGroups...)
				if c.refusal != "" {
					w.refuses(c.action, c.refusal, c.more)
					return
				}
				w.ok(c.action, c.more)
				want := map[Action]string{Retire: "demo.web.2", Rollback: "demo.web.1"}[c.action]
				if _, kept := w.Configurations[want]; w.fleet().String() != want || !kept || len(w.Configurations) != 1 {
					t.Errorf("got %v and %d launch configurations, want %s", w.fleet(), len(w.Configurations), want)
				}
				w.unchanged(c.action, c.more)
			})
		})
	}
}

func TestRetireWaitsForTheNewGeneration(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Warm = 10 * time.Minute
		w.add("demo.web.1", 3, good, front)
		time.Sleep(w.Warm)
		w.add("demo.web.2", 3, good, front)
		w.Watch = func(*asgfake.Group) {
			total := int32(0)
			for _, g := range w.Groups {
				total += w.Healthy(g)
			}
			if total < 3 {
				t.Errorf("only %d nodes serve", total)
			}
		}
		retire := w.start(w.t.Context(), Retire)
		time.Sleep(time.Minute)
		w.Outage(2*time.Minute, awstest.Unreachable)
		if result := retire(); result.Get("failed").Bool() {
			t.Error(result.Get("msg"))
		}
		w.serves("web.2=3")
	})
}

func TestNewGenerationIsScaledToZeroWhileRetireWaits(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		w.add("demo.web.2", 2, sick, front)
		retire := w.start(w.t.Context(), Retire)
		time.Sleep(time.Minute)
		w.scale("demo.web.2", 0)
		w.failed(retire(), "desired capacity of 0, and needs 2")
		w.serves("web.1=2 web.2=0")
	})
}

func TestRollbackGoesAheadOfARetireThatWaits(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		w.add("demo.web.2", 2, sick, front)
		retire := w.start(w.t.Context(), Retire)
		time.Sleep(time.Minute)
		w.ok(Rollback)
		w.failed(retire(), "nothing was deleted")
		w.serves("web.1=2")
	})
}

func TestTheCheckIsMadeAgainBeforeEachDeletion(t *testing.T) {
	for name, meanwhile := range map[string]func(w *world){
		"new is scaled in": func(w *world) { w.scale("demo.worker.2", 1) },
		"old grows":        func(w *world) { w.scale("demo.worker.1", 5) },
		"new falls sick": func(w *world) {
			w.Do(func() { w.Groups["demo.worker.2"].Members[0].Sick = true })
		},
		"new is detached": func(w *world) {
			_, err := w.operator().DetachLoadBalancerTargetGroups(w.t.Context(),
				&autoscaling.DetachLoadBalancerTargetGroupsInput{AutoScalingGroupName: new("demo.worker.2"), TargetGroupARNs: []string{back}})
			w.must(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.declare("worker")
				for _, serial := range []string{"1", "2"} {
					w.add("demo.web."+serial, 2, good, front)
					w.add("demo.worker."+serial, 2, good, back)
				}
				retire := w.start(w.t.Context(), Retire)
				time.Sleep(time.Minute) // demo.web.1 is draining
				meanwhile(w)
				w.failed(w.released(retire()), "delete group demo.worker.1: it stays")
				if serving := w.Healthy(w.Groups["demo.worker.1"]); serving < 2 {
					t.Errorf("demo.worker.1 has %d nodes serving", serving)
				}
			})
		})
	}
}

func TestNothingDoneIsNotSuccess(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("other.web.1", 1, good)
		w.rolePaths = []string{"/ansiblego/eu-west-1/demo/"}
		for _, action := range []Action{Upgrade, Retire, Rollback, Status, Inventory, Destroy} {
			w.refuses(action, "us-east-1 has no cluster named demo. It has other. demo has IAM roles for eu-west-1", Args{"destroy": "demo"})
		}

		w.ok(Provision)
		w.refuses(Retire, "no upgrade is under way, and the cluster has demo.web.1")
		w.refuses(Rollback, "no upgrade is under way")

		w.ok(Upgrade)
		w.ok(Rollback)
		w.unchanged(Rollback)
		w.refuses(Retire, "Generation 2 was rolled back")

		w.ok(Upgrade)
		w.ok(Retire)
		w.unchanged(Retire)
		w.refuses(Rollback, "pin it")
	})
}

func TestRollbackOfAnUpgradeThatBuiltNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.4", 2, good)
		w.Before = func(call awstest.Call) error {
			if call.Operation == "CreateAutoScalingGroup" {
				return awstest.Refusal("LimitExceeded", "too many groups")
			}
			return nil
		}
		w.released(w.fails(Upgrade, "LimitExceeded"))
		w.refuses(Retire, "no upgrade is under way")
		w.ok(Rollback)
		w.unchanged(Rollback)
		if len(w.Configurations) != 1 {
			t.Errorf("got the launch configurations %v", w.Configurations)
		}
	})
}

func TestAddedAndRenamedNodeGroups(t *testing.T) {
	// upgraded has the node groups web and worker, and then an upgrade with the file's.
	upgraded := func(t *testing.T, file string, test func(w *world)) {
		inWorld(t, func(w *world) {
			w.add("demo.web.1", 2, good, front)
			w.add("demo.worker.1", 2, good)
			clear(w.file)
			w.declare(strings.Fields(file)...)
			w.ok(Upgrade)
			test(w)
		})
	}
	upgraded(t, "web worker batch", func(w *world) {
		w.ok(Rollback)
		w.serves("web.1=2 worker.1=2")
	})
	upgraded(t, "web worker batch", func(w *world) {
		w.ok(Retire)
		w.refuses(Rollback, "no upgrade is under way")
		w.serves("batch.2=1 web.2=2 worker.2=2")
	})
	upgraded(t, "site jobs", func(w *world) {
		clear(w.file)
		w.declare("web", "worker") // the file is reverted too
		w.ok(Rollback)
		w.serves("web.1=2 worker.1=2")
	})
	upgraded(t, "site worker", func(w *world) {
		w.scale("demo.web.1", 0)
		w.refuses(Rollback, "demo.web.1 has a desired capacity of 0")
		w.ok(Destroy, Args{"destroy": "demo.web"})
		w.refuses(Rollback, "demo.site.2 has nothing to go back to")
	})
}

func TestOneNodeGroupIsUpgraded(t *testing.T) {
	inWorld(t, func(w *world) {
		w.declare("worker")
		w.ok(Provision)
		w.refuses(Upgrade, `names "wrker", but the cluster file has web, worker`, only("wrker"))
		w.refuses(Upgrade, "only_node_groups is empty", Args{"only_node_groups": []string{}})

		listed := w.ok(Upgrade, only("web"))
		if got := listed.Get(`inventory.#(name=="current_nodes").scaling_groups`).Raw; got != `["demo.web.1"]` {
			t.Errorf("%s are offered for draining", got)
		}
		w.refuses(Retire, "demo.worker.2 is missing")
		w.refuses(Rollback, "no upgrade is under way for worker", only("worker"))
		w.ok(Retire, only("web"))
		w.serves("web.2=1 worker.1=1")
		w.unchanged(Provision)

		w.ok(Upgrade)
		w.serves("web.2=1 web.3=1 worker.1=1 worker.3=1")
		w.ok(Retire)
		w.serves("web.3=1 worker.3=1")
	})
}

func TestDestroy(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, name := range []string{"demo.web.1", "demo.web.10", "demo.web-2.1", "demo.batch.1", "demo-2.web.1"} {
			w.add(name, 1, good)
		}
		for _, name := range []string{"", "dem", "demo.", "demo.*", "demo-2"} {
			w.refuses(Destroy, "say what to destroy", Args{"destroy": name})
		}
		for _, name := range []string{"demo.wbe", "demo.web.2"} {
			w.refuses(Destroy, "neither in the cluster file nor in the account. The cluster has demo.batch.1", Args{"destroy": name})
		}
		w.refuses(Destroy, "does not take only_node_groups", Args{"destroy": "demo"}, only("web"))

		names := []string{"demo.web.1", "demo.batch", "demo.web"}
		for _, name := range names {
			w.ok(Destroy, Args{"destroy": name})
		}
		for _, name := range names {
			w.unchanged(Destroy, Args{"destroy": name})
		}
		w.serves("demo-2.web.1=1 web-2.1=1")
		w.ok(Destroy, Args{"destroy": "demo"})
		w.unchanged(Destroy, Args{"destroy": "demo"})
		w.serves("demo-2.web.1=1")
	})
}

func TestAClusterInAnotherVPCIsLeftAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good)
		w.Groups["demo.web.1"].VPCZoneIdentifier = new("subnet-z")
		for _, action := range []Action{Provision, Upgrade, Retire, Rollback, Inventory, Destroy} {
			w.refuses(action, "demo.web.1 is in vpc-2", Args{"destroy": "demo"})
		}
		w.Groups["demo.web.1"].VPCZoneIdentifier = new("subnet-deleted")
		w.ok(Status)
	})
}

func TestABadMomentOfTheOldGroupDoesNotExcuseTheNew(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 1, good, front, back)
		w.add("demo.web.2", 1, sick, front, back)
		retire := w.start(w.t.Context(), Retire)
		time.Sleep(time.Minute)
		w.Do(func() { w.Groups["demo.web.1"].Members[0].Sick = true })
		w.failed(retire(), "0 of 1 nodes serving")
	})
}

func TestProtectedNodesOfAGroupAtZeroStillNeedASuccessor(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 1, good)
		w.add("demo.web.2", 0, good)
		w.Do(func() { w.Groups["demo.web.1"].Members[0].ProtectedFromScaleIn = new(true) })
		w.scale("demo.web.1", 0)
		w.refuses(Retire, "desired capacity of 0, and needs 1")
	})
}

func TestATrafficSourceIsNotLeftWithoutNodes(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good)
		w.add("demo.web.2", 2, good)
		w.Groups["demo.web.1"].TrafficSources = []types.TrafficSourceIdentifier{{Identifier: new("tg-lattice"), Type: new("vpc-lattice")}}
		w.refuses(Retire, "demo.web.2 is not attached to tg-lattice")
	})
}

func TestARunThatFailsHasTheSummary(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		w.images = append(w.images, sick)
		for _, action := range []Action{Upgrade, Retire} {
			summary := w.fails(action, "0 of 2 nodes serving").Get("summary").Raw
			if !strings.Contains(summary, "demo.web.2: 0 of 2 serving") || !strings.Contains(summary, "go back with rollback.yml") {
				t.Errorf("%s has the summary %s", action, summary)
			}
		}
	})
}

func TestTheSummaryOfARefusalSaysToFixIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 18, good)
		for action, want := range map[Action]string{
			Provision: "Next: fix the error above, and run provision.yml again.",
			Upgrade:   "Next: fix the error above, and run upgrade.yml again.",
		} {
			summary := w.fails(action, "allow_shrink").Get("summary").Array()
			if got := summary[len(summary)-1].Str; got != want {
				t.Errorf("%s ends with %q, want %q", action, got, want)
			}
		}
		if summary := w.fails(Retire, "upgrade").Get("summary").Raw; strings.Contains(summary, "retire.yml again") {
			t.Errorf("with no upgrade to finish, the summary is %s", summary)
		}
	})
}

func TestDestroyTellsARerunFromTheWrongRegion(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuses(Destroy, "us-east-1 has no cluster named demo", Args{"destroy": "demo"})
		w.rolePaths = []string{"/ansiblego/eu-west-1/demo/"}
		w.add("demo.web.1", 1, good)
		w.ok(Destroy, Args{"destroy": "demo"})
		w.unchanged(Destroy, Args{"destroy": "demo"})
	})
}

func TestProtectedNodesAboveTheDesiredCapacityCount(t *testing.T) {
	protected := func(test func(w *world)) {
		inWorld(t, func(w *world) {
			w.add("demo.web.1", 6, good, front)
			w.Do(func() {
				for _, member := range w.Groups["demo.web.1"].Members {
					member.ProtectedFromScaleIn = new(true)
				}
			})
			w.scale("demo.web.1", 2)
			test(w)
		})
	}
	protected(func(w *world) {
		w.add("demo.web.2", 2, good, front)
		w.refuses(Retire, "desired capacity of 2, and needs 6")
		w.ok(Upgrade)
		w.serves("web.1=6 web.2=6")
	})
	protected(func(w *world) {
		w.ok(Upgrade, shrink)
		w.serves("web.1=6 web.2=2")
	})
}

func TestAnIdleTargetGroupDoesNotTakeOverAtABadMomentOfTheOldGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Balancers[back] = &asgfake.Balancer{NoListener: true}
		w.file["web"]["target_group_arns"] = []string{back}
		w.add("demo.web.1", 1, good, front)
		w.add("demo.web.2", 1, good, back)
		w.Do(func() { w.Groups["demo.web.1"].Members[0].Sick = true })
		w.refuses(Retire, "no listener sends traffic to")
	})
}

func TestTheSummaryRecallsARollback(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		w.add("demo.web.2", 2, sick, front)
		w.images = append(w.images, sick)
		if summary := w.ok(Rollback).Get("summary").Raw; !strings.Contains(summary, "once you have fixed what made you roll back") {
			t.Errorf("got %s", summary)
		}
	})
}

func TestTheEndOfOneNodeGroupIsNoRerunForAnother(t *testing.T) {
	for first, second := range map[Action]Action{Retire: Rollback, Rollback: Retire} {
		inWorld(t, func(w *world) {
			w.declare("worker")
			w.ok(Provision)
			w.ok(Upgrade)
			w.ok(first, only("web"))
			w.ok(second, only("worker"))
			w.unchanged(second, only("worker"))
			w.refuses(second, "no upgrade is under way for web", only("web"))
		})
	}
}

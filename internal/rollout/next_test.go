package rollout

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
)

// Whole rollouts run against the fake in modules/ec2_asg. These tests show one decision at a time.

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func source(name string) asgx.Resolved {
	s := asgx.Source{Configuration: &name}
	return asgx.Resolved{Source: s, Pinned: s}
}

// scene describes a snapshot. An instance is "id source zone [state]", where the state may also be "sick".
type scene struct {
	after     time.Duration
	sizes     asgx.Sizes
	instances []string
	source    string
	failure   string
	tag       *string
	stop, err error
}

func (c scene) snapshot(r Record) Snapshot {
	g := &types.AutoScalingGroup{
		AutoScalingGroupARN: new("arn"), AvailabilityZones: []string{"a", "b"}, HealthCheckType: new("EC2"),
		MinSize: &c.sizes.Min, DesiredCapacity: &c.sizes.Desired, MaxSize: &c.sizes.Max,
	}
	if c.tag == nil && r.Run != "" {
		c.tag = new(r.String())
	}
	g.Tags = []types.TagDescription{{Key: new(RecordKey), Value: c.tag}}
	balancer := serving.Balancer{ID: "front", Label: "front", Targets: map[string]serving.Target{}}
	for _, text := range c.instances {
		words := append(strings.Fields(text), "InService")
		i := types.Instance{InstanceId: &words[0], LaunchConfigurationName: &words[1], AvailabilityZone: &words[2], HealthStatus: new("Healthy")}
		i.LifecycleState = types.LifecycleState(words[3])
		balancer.Targets[words[0]] = serving.Target{State: serving.Routed}
		if words[3] == "sick" {
			i.LifecycleState = types.LifecycleStateInService
			balancer.Targets[words[0]] = serving.Target{State: serving.Unrouted, Detail: "unhealthy"}
		}
		g.Instances = append(g.Instances, i)
	}
	look := Snapshot{Now: epoch.Add(c.after), Stop: c.stop, Group: g, Source: source(c.source), Balancers: serving.Balancers{balancer}}
	if c.failure != "" {
		look.Launches = asgx.Launches{{Started: 1, Failure: c.failure}}
	}
	if c.err != nil {
		return Snapshot{Now: look.Now, Err: c.err}
	}
	return look
}

// play makes the moves that a scene leads to, and names all but the saves.
func play(s State, c scene) (State, string) {
	look := c.snapshot(s.Record)
	var names []string
	s, moves := Next(s, look)
	for _, move := range moves {
		s, _ = After(s, move, nil, look.Now)
		switch move.Kind {
		case Save:
		case Resize:
			names = append(names, fmt.Sprintf("resize %d/%d/%d", move.To.Min, move.To.Desired, move.To.Max))
		case Terminate, Protect:
			names = append(names, fmt.Sprint(move.Kind, move.Instances))
		case Restore:
			names = append(names, "restore "+*move.Source.Configuration)
		default:
			names = append(names, string(move.Kind))
		}
	}
	return s, strings.Join(names, ", ")
}

func sizes(low, desired, high int32) asgx.Sizes {
	return asgx.Sizes{Min: low, Desired: desired, Max: high}
}

// raised returns a rollout from "old" to "new", in a group of 1/2/4, that has just made room for its first batch.
func raised(t *testing.T) State {
	t.Helper()
	usual := sizes(1, 2, 4)
	s := New(Task{
		Run: "ours", Members: []string{"o1", "o2"}, SizesSeen: usual, Sizes: usual, SizesBefore: usual, Source: source("new"), Settings: source("new").Request(),
		Candidates: []string{"o1", "o2"}, All: true, BatchSize: 1, Timeout: 40 * time.Second,
	}, epoch)
	for _, step := range []struct{ source, want string }{{"old", "wait"}, {"old", "configure"}, {"new", "protect[o1 o2]"}, {"new", "resize 3/3/4, wait"}} {
		var got string
		s, got = play(s, scene{sizes: usual, source: step.source, instances: []string{"o1 old a", "o2 old b"}})
		if got != step.want {
			t.Fatalf("got %q, want %q", got, step.want)
		}
	}
	return s
}

func TestDecisions(t *testing.T) {
	const late = 41 * time.Second
	with := func(more ...string) []string { return append([]string{"o1 old a", "o2 old b"}, more...) }
	theirs := raised(t).Record
	theirs.Run = "theirs"
	for name, c := range map[string]struct {
		scene
		moves string
		phase Phase
	}{
		"a new instance boots":            {scene{instances: with("n1 new b Pending")}, "wait", Replacing},
		"it runs but does not serve":      {scene{instances: with("n1 new b sick")}, "wait", Replacing},
		"it serves":                       {scene{instances: with("n1 new b")}, "resize 2/3/4, terminate[o2]", Replacing},
		"a sick old one goes first":       {scene{instances: []string{"o1 old a sick", "o2 old b", "n1 new b"}}, "resize 2/3/4, terminate[o1]", Replacing},
		"an outdated newcomer goes first": {scene{instances: with("n1 old a")}, "resize 2/3/4, terminate[n1]", Replacing},
		"an old one still drains":         {scene{instances: []string{"o1 old a Terminating:Wait", "o2 old b", "n1 new a", "n2 new b"}, after: late}, "wait", Replacing},
		"an old one is retained":          {scene{instances: []string{"o1 old a Terminating:Retained", "o2 old b", "n1 new a", "n2 new b"}}, "resize 2/3/4, terminate[o2]", Replacing},
		"the batch times out":             {scene{instances: with("n1 new b sick"), after: late}, "", Restoring},
		"a launch may yet work":           {scene{instances: with(), failure: "Authentication Failure"}, "wait", Replacing},
		"a launch cannot work":            {scene{instances: with(), failure: "The image id '[ami-1]' does not exist"}, "", Restoring},
		"a read lags":                     {scene{instances: with(), sizes: sizes(1, 2, 4)}, "wait", Replacing},
		"a policy adds two":               {scene{instances: with("n1 new b"), sizes: sizes(3, 4, 4)}, "resize 5/5/5, wait", Replacing},
		"an operator lowers the minimum":  {scene{instances: with("n1 new b Pending"), sizes: sizes(0, 3, 4)}, "resize 3/3/4", Replacing},
		"someone sets another source":     {scene{instances: with("n1 new b"), source: "third"}, "", Restoring},
		"another run has the record":      {scene{instances: with("n1 new b"), tag: new(theirs.String())}, "", Done},
		"the record is gone":              {scene{instances: with("n1 new b"), tag: new(""), after: late}, "", Done},
		"a read times out":                {scene{err: context.DeadlineExceeded}, "wait", Replacing},
		"a read is refused":               {scene{err: errors.New("no")}, "", Restoring},
		"a signal arrives":                {scene{instances: with("n1 new b"), stop: errors.New("stop")}, "restore old", CleaningUp},
		"the zones end uneven":            {scene{instances: []string{"n1 new a", "n2 new a"}, sizes: sizes(2, 2, 4)}, "resize 3/3/4, wait", Balancing},
		"all is done":                     {scene{instances: []string{"n1 new a", "n2 new b"}, sizes: sizes(1, 2, 4), after: late}, "finish", Done},
	} {
		t.Run(name, func(t *testing.T) {
			if c.sizes == (asgx.Sizes{}) {
				c.sizes = sizes(3, 3, 4)
			}
			if c.source == "" {
				c.source = "new"
			}
			before := raised(t)
			s, moves := play(before, c.scene)
			if moves != c.moves || s.Phase != c.phase {
				t.Errorf("got %q in phase %d, want %q in phase %d", moves, s.Phase, c.moves, c.phase)
			}
			if !reflect.DeepEqual(before, raised(t)) {
				t.Error("the state that Next was given has changed")
			}
		})
	}
}

func TestTheLargestRecordFitsInATagAndReadsBack(t *testing.T) {
	const most = 999_999 // sizes may count MiB of memory
	large := sizes(most, most, most)
	g := &types.AutoScalingGroup{AutoScalingGroupARN: new("arn")}
	r := Record{
		Group: identity(g), Run: "k3x9a2bq", Beat: 99_999, Final: large, Was: large, Wrote: large, Healthy: most, Used: 100, Spread: 9_999,
		Since: epoch.UnixMilli(), From: hash("a"), To: hash("b") + "," + hash("c"), Guard: protectedSome, Pool: PoolSizes{MaxPrepared: -1}, Ack: "p7d2m4xa",
	}
	g.Tags = []types.TagDescription{{Key: new(RecordKey), Value: new(r.String())}}
	if found, err := Find(g); err != nil || *found != r || len(r.String()) > 256 {
		t.Errorf("%d characters read back as %v, %v", len(r.String()), found, err)
	}
}

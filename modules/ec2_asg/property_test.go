package ec2asg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// actor is someone else who does something during a rollout.
type actor string

const (
	nobody        actor = ""
	policy        actor = "a scaling policy moves the desired capacity"
	raisesMinimum actor = "an operator raises the minimum"
	setsSource    actor = "an operator sets the source back"
	everydayTask  actor = "a task gives the usual sizes"
	resizingTask  actor = "a task gives other sizes"
	secondRollout actor = "a second rollout starts"
	hardwareFault actor = "AWS replaces an instance"
	outage        actor = "AWS is unreachable"
)

// scenario is one rollout, drawn from a seed. Its zero values are the module's defaults.
type scenario struct {
	Seed                          uint64
	Size, Zones, Batch, Balancers int
	Warmup                        int
	Image                         string
	Template                      string // the group's template version, or "" for a launch configuration
	Named                         int    // how many instances are named, or 0 for all
	ELB, NoCheck, FullSize        bool
	Protected, Hook, Pool         bool
	Sick                          int // old instances that fail the balancer's check at the start
	Resize                        int // what the task adds to the desired capacity
	Earlier                       int // instances that the group has gained from the new source, since an earlier task set that
	LaunchDelay, ReadLag          time.Duration
	Actor                         actor
	ActsAfter                     time.Duration
	Amount                        int32
}

func draw(seed uint64, largest int) scenario {
	r := rand.New(rand.NewPCG(seed, 0))
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	s := scenario{
		Seed: seed, Size: r.IntN(min(largest, 8) + 1), Zones: 1 + r.IntN(3), Batch: 1, Balancers: r.IntN(3), Image: "ami-new",
		ELB: oneIn(3), NoCheck: oneIn(6), FullSize: oneIn(3), Protected: oneIn(6), Hook: oneIn(6), Pool: oneIn(6),
		Template:    []string{"", "", "$Latest", "$Default"}[r.IntN(4)],
		LaunchDelay: time.Duration(r.IntN(2)) * 700 * time.Millisecond,
	}
	if largest > 8 && oneIn(12) {
		s.Size = []int{largest, r.IntN(largest)}[r.IntN(2)]
	}
	if s.Size > 8 || oneIn(2) {
		s.Batch = 1 + s.Size/6 + r.IntN(s.Size+2)/(1+r.IntN(3))
	}
	if oneIn(4) {
		s.Warmup = 30
	}
	if oneIn(5) {
		s.ReadLag = 1500 * time.Millisecond
	}
	if oneIn(3) {
		bad := []string{asgfake.ImageStuck, asgfake.ImageFlaky, asgfake.ImageMissing, asgfake.ImageScarce}
		if s.Balancers > 0 {
			bad = append(bad, asgfake.ImageSick, asgfake.ImageSick, asgfake.ImageSick)
		}
		if s.Warmup > 0 {
			bad = append(bad, asgfake.ImageCrashes)
		}
		s.Image = bad[r.IntN(len(bad))]
	}
	if s.Size == 0 {
		return s
	}
	switch r.IntN(8) {
	case 0:
		s.Named = 1 + r.IntN(s.Size)
	case 1:
		s.Resize = r.IntN(s.Size+3) - s.Size
	case 2:
		if s.Balancers > 0 && !s.ELB { // or AWS would replace them itself
			s.Sick = r.IntN(s.Size)
		}
	case 3:
		if s.Image == asgfake.ImageSick && !s.ELB || s.Image == "ami-new" {
			s.Earlier, s.NoCheck, s.Pool, s.FullSize = 1+r.IntN(s.Size), false, false, false
		}
	default:
		actors := []actor{policy, raisesMinimum, setsSource, everydayTask, resizingTask, secondRollout, hardwareFault, outage}
		s.Actor = actors[r.IntN(len(actors))]
		s.ActsAfter = 4*time.Second + time.Duration(r.IntN(150_000))*time.Millisecond
		s.Amount = int32(r.IntN(7) - 3)
	}
	return s
}

type faultKind string

const (
	noFault   faultKind = "none"
	refusal   faultKind = "refusal"
	lostReply faultKind = "lost reply"
	signal    faultKind = "signal"
	kill      faultKind = "kill"
	// signalThenKill kills the run some calls into the clean-up that a signal began.
	signalThenKill faultKind = "signal then kill"
)

type fault struct {
	kind        faultKind
	call, later int
}

// trial runs a scenario with a fault. It judges by what the fake knows, at every event.
type trial struct {
	*world
	scenario
	fault
	task                              args
	initial, candidates, wasProtected []string
	// floor is the capacity that must serve, and final the sizes to end at.
	floor        int32
	start, final asgx.Sizes
	// scaled says that the desired capacity is no longer ours to predict, and sourceSet that someone has set the source.
	scaled, sourceSet bool
	calls             int
	running           bool
}

func (t *trial) good() bool { return t.Image == "ami-new" }

func (t *trial) setUp() {
	t.Cloud.Seed, t.Cloud.LaunchDelay, t.Warm = t.Seed, t.LaunchDelay, 10*time.Second
	create := args{"vpc_zone_identifier": numbered("subnet-%d", 0, t.Zones), "protected_from_scale_in": t.Protected}
	t.task = web(args{"replace_batch_size": t.Batch, "lc_check": !t.NoCheck, "lt_check": !t.NoCheck})
	if t.Balancers > 0 {
		create["target_group_arns"] = frontEnd
	}
	if t.Balancers > 1 {
		create["load_balancers"] = "classic"
	}
	if t.ELB {
		create["health_check_type"], create["health_check_period"] = "ELB", 150
	}
	if t.FullSize && t.Resize == 0 {
		create["min_size"], create["max_size"] = t.Size, t.Size
	}
	if t.Warmup > 0 {
		create["default_instance_warmup"] = t.Warmup
	}
	if t.Hook {
		create = create.With(withTerminationHook(330))
	}
	template := t.AddTemplate("node", "ami-old")
	if t.Template != "" {
		follow := args{"launch_template": args{"launch_template_name": "node", "version": t.Template}}
		create, t.task = create.With(follow), t.task.With(follow)
	} else {
		t.AddConfiguration("new", t.Image)
		t.task["launch_config_name"] = "new"
	}
	g := t.create(t.Size, create)
	if t.Pool {
		t.addPool(t.Seed%2 == 0)
	}
	template.Images, template.Default = append(template.Images, t.Image), 2
	t.Cloud.ReadLag = t.ReadLag

	t.initial, t.wasProtected = t.ids(), t.protected()
	t.start, t.final = t.sizes(), t.sizes()
	for _, i := range g.Members[:t.Sick] {
		i.Sick = true
	}
	t.candidates = t.initial
	if t.Named > 0 {
		t.candidates = t.initial[:t.Named]
		t.task["replace_instances"] = t.candidates
	} else {
		t.task["replace_all_instances"] = true
	}
	if t.Earlier > 0 { // the task then gives the usual sizes
		grown := t.Size + t.Earlier
		t.ok(t.task.With(args{"replace_all_instances": false, "desired_capacity": grown, "max_size": grown + 1}))
		t.pass(time.Minute)
		t.task["desired_capacity"], t.task["max_size"] = t.final.Desired, t.final.Max
		t.start = t.sizes()
	}
	if t.Resize != 0 {
		t.final.Min, t.final.Desired = 0, t.final.Desired+int32(t.Resize)
		t.task["min_size"], t.task["desired_capacity"] = 0, t.final.Desired
	}
	t.floor = min(t.Healthy(g), t.final.Desired)
	t.Calls = nil
	t.Watch = t.checkPromises
}

// act starts the second actor, and returns a function that waits for it.
func (t *trial) act() (wait func()) {
	g := t.group()
	during := func(do func()) func() {
		return t.meanwhile(t.ActsAfter, func() {
			if t.running {
				do()
			}
		})
	}
	switch t.Actor {
	case policy:
		return during(func() {
			desired := max(min(*g.DesiredCapacity+t.Amount, *g.MaxSize), *g.MinSize)
			t.scaled = true
			t.floor = min(t.floor, desired)
			g.DesiredCapacity = &desired
		})
	case raisesMinimum:
		return during(func() {
			raised := *g.MaxSize + 1 // so it is no size that the rollout has written
			t.final = asgx.Sizes{Min: raised, Desired: raised, Max: raised + 1}
			t.update(autoscaling.UpdateAutoScalingGroupInput{MinSize: &raised, MaxSize: &t.final.Max})
		})
	case setsSource:
		return during(func() {
			t.sourceSet = true
			t.update(autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: new("old")})
		})
	case hardwareFault:
		return during(func() {
			counted := g.Counted()
			t.floor--
			_, _ = t.TerminateInstanceInAutoScalingGroup(&autoscaling.TerminateInstanceInAutoScalingGroupInput{
				InstanceId: counted[int(t.Seed)%len(counted)].InstanceId, ShouldDecrementDesiredCapacity: new(false),
			})
		})
	case outage:
		return during(func() { t.Outage(time.Duration(t.Amount+4)*15*time.Second, awstest.Unreachable) })
	case everydayTask, resizingTask:
		sizes := args{"min_size": t.start.Min, "max_size": t.start.Max}
		if t.Actor == resizingTask {
			desired := max(t.start.Desired+t.Amount, 1)
			t.final = asgx.Sizes{Min: 1, Desired: desired, Max: desired + 1}
			t.floor = min(t.floor, desired)
			sizes = args{"min_size": 1, "desired_capacity": desired, "max_size": desired + 1}
		}
		result := t.otherTask(t.ActsAfter, sizes.With(args{"wait_for_instances": false}))
		return func() { t.equal("the other task's message", result().Get("msg"), "") }
	case secondRollout:
		result := t.otherTask(t.ActsAfter, t.task)
		return func() { result() } // refused, or a rollout of its own if the first has ended
	}
	return func() {}
}

// shrinks reports whether anyone has asked for fewer instances than the group had.
func (t *trial) shrinks() bool { return t.final.Desired < t.start.Desired || t.scaled && t.Amount < 0 }

func (t *trial) checkPromises(g *asgfake.Group) {
	complain := func(format string, args ...any) {
		t.Watch = nil
		t.t.Errorf(t.Now().Format("15:04:05.0: ")+format, args...)
	}
	floor := t.floor
	if len(g.Rebalanced) > 0 && (t.kind != noFault || !t.good()) {
		floor-- // a rollout that stops midway may leave the zones uneven, and AZRebalance does not wait for the balancers
	}
	if serving := t.Healthy(g); serving < floor {
		complain("the serving capacity is %d, below %d", serving, floor)
	}
	if t.shrinks() || t.Actor == hardwareFault {
		return
	}
	var oldDraining int
	for _, i := range g.Members {
		if strings.HasPrefix(string(i.LifecycleState), "Terminating") && slices.Contains(t.initial, i.ID()) && !slices.Contains(g.Rebalanced, i.ID()) {
			oldDraining++
		}
	}
	if oldDraining > t.Batch && !t.sourceSet {
		complain("%d old instances drain at once", oldDraining)
	}
	for _, id := range g.ScaledIn {
		if slices.Contains(t.initial, id) {
			complain("AWS scaled in %s", id)
		}
	}
	for _, id := range t.initial[len(t.candidates):] {
		if i := g.Member(id); (i == nil || !i.Counts()) && !slices.Contains(g.Rebalanced, id) {
			complain("%s was no candidate, but is gone", id)
		}
	}
}

func (t *trial) run(kind faultKind) gjson.Result {
	ctx, cancel := context.WithCancelCause(t.t.Context())
	defer cancel(nil)
	t.Do(func() {
		t.calls, t.running = 0, true
		t.Before = func(call awstest.Call) error {
			if call.Actor != "" {
				return nil
			}
			t.calls++
			switch hit := t.calls == t.call; {
			case hit && kind == refusal:
				return awstest.Refusal("OptInRequired", "injected")
			case hit && (kind == signal || kind == signalThenKill):
				cancel(errors.New("terminated signal received"))
			case kind == kill && t.calls >= t.call, kind == signalThenKill && t.calls >= t.call+t.later:
				return errDead
			}
			return nil
		}
		t.After = func(call awstest.Call) error {
			if call.Operation == "DeleteTags" {
				t.running = false
			}
			if call.Actor == "" && t.calls == t.call && kind == lostReply {
				return &smithyhttp.RequestSendError{Err: io.ErrUnexpectedEOF}
			}
			return nil
		}
	})
	defer t.Do(func() { t.running = false })
	return ansiblemodtest.Run(ctx, t.t, t.Module, t.task)
}

// checkSettled holds after any run that was not killed.
func (t *trial) checkSettled(result gjson.Result) {
	t.pass(5 * time.Second)
	g, got, failed := t.group(), t.sizes(), result.Get("failed").Bool()
	t.equal("tags left", t.rolloutTags(), []string{})
	switch {
	case t.scaled:
		t.equal("bounds", [2]int32{got.Min, got.Max}, [2]int32{t.final.Min, t.final.Max})
	case failed && got == t.start && (t.Resize != 0 || t.Earlier > 0): // the task's sizes were forgone
	default:
		t.equal("sizes", got, t.final)
	}
	if len(g.Counted()) > int(got.Desired) && !t.Protected {
		t.t.Errorf("%d instances are left for a desired capacity of %d", len(g.Counted()), got.Desired)
	}
	if !t.Protected {
		t.equal("protected instances", t.protected(), []string{})
	} else if lost := sets.Without(sets.Without(t.wasProtected, sets.Without(t.wasProtected, t.ids())), t.protected()); len(lost) > 0 {
		t.t.Errorf("%v lost their protection", lost)
	}
	if t.Pool {
		t.equal("the pool's sizes", []any{*g.WarmPoolConfiguration.MinSize, g.WarmPoolConfiguration.MaxGroupPreparedCapacity}, []any{1, nil})
	}
}

// checkOutcome holds after a run that nothing but its image, or a change of source, could stop.
func (t *trial) checkOutcome(result gjson.Result) {
	g, failed := t.group(), result.Get("failed").Bool()
	if t.sourceSet {
		t.equal("the source that someone set", t.launchesImage(), "ami-old")
		return
	}
	// Only a rollout that runs to its end evens out the zones.
	rebalanced, evensOut := len(g.Rebalanced), t.good() && (t.kind == noFault || t.kind == lostReply || t.kind == kill)
	t.pass(20 * time.Minute)
	switch {
	case failed && t.good():
		t.t.Errorf("failed: %s", result.Get("msg"))
	case failed:
		if len(sets.Without(t.initial, t.ids())) < len(t.initial) {
			t.equal("what the group launches after a failure", t.launchesImage(), "ami-old")
		}
		if t.Image != asgfake.ImageFlaky && (t.final.Desired >= t.start.Desired || t.Earlier > 0 && t.kind == noFault) {
			t.equal("images after a failure", images(slices.Concat(g.Counted(), g.Warm)), fmt.Sprint("ami-old:", len(g.Counted())+len(g.Warm)))
		}
	case !t.good() && t.Image != asgfake.ImageFlaky && t.final.Desired > 0:
		t.t.Errorf("succeeded with %s", t.Image)
	default:
		t.equal("candidates left", len(t.candidates)-len(sets.Without(t.candidates, t.ids())), 0)
		t.equal("outdated instances in the pool", strings.Contains(images(g.Warm), "ami-old"), false)
		if t.Named == 0 && t.good() {
			t.equal("serving capacity", t.Healthy(g), *g.DesiredCapacity)
		}
		if t.Named == 0 && evensOut {
			t.equal("instances that AZRebalance took afterwards", g.Rebalanced[rebalanced:], []string{})
		}
	}
}

// checkLaunches allows one launch for each candidate, and a few to even out the zones.
func (t *trial) checkLaunches() {
	if !t.good() || t.Pool || t.Actor != nobody && t.Actor != everydayTask && t.Actor != outage {
		return
	}
	needed := len(t.candidates) + t.Resize
	spare := t.Zones - 1
	if t.Named > 0 || t.Sick > 0 || t.Earlier > 0 { // the zones have no say in which go first
		spare *= needed + t.Earlier
	}
	if launches := t.group().Launched - t.Size; launches < needed || launches > needed+spare {
		t.t.Errorf("launches: got %d for %d", launches, needed)
	}
}

func (t *trial) play() {
	t.setUp()
	predicted := ansiblemodtest.OK(t.t, t.Module, t.task.Check())
	t.equal("writes in check mode", t.Writes(), 0)
	if !t.Pool {
		t.equal("predicted instances", texts(predicted.Get("replaced_instances")), t.candidates)
	}

	waitForActor := t.act()
	result := t.run(t.kind)
	waitForActor()
	switch t.kind {
	case kill, signalThenKill:
		t.pass(time.Duration(t.call%4) * 40 * time.Second)
	case refusal, signal:
		t.checkSettled(result)
	case noFault, lostReply:
		t.checkSettled(result)
		t.checkLaunches()
		t.checkOutcome(result)
		if !result.Get("failed").Bool() {
			t.equal("prediction", result.Get("[changed,replaced_instances]"), predicted.Get("[changed,replaced_instances]"))
		}
		return
	}
	unfinished := t.rolloutTags() != nil
	if t.NoCheck && !unfinished && t.Named == 0 { // the task now means the instances that are there
		t.initial, t.candidates = t.ids(), t.ids()
	}
	result = t.run(noFault)
	t.checkSettled(result)
	if t.kind == kill && (unfinished || !t.NoCheck) {
		t.checkLaunches()
	}
	t.checkOutcome(result)
}

func play(t *testing.T, s scenario, f fault) {
	t.Helper()
	inWorld(t, func(w *world) {
		defer func() {
			if w.t.Failed() {
				w.t.Logf("%+v, fault %+v", s, f)
			}
		}()
		(&trial{world: w, scenario: s, fault: f}).play()
	})
}

// seeds scales a number of seeds by ROLLOUT_SEEDS, for a longer search. The race detector gets
// a quarter of them: it is many times slower, and every seed takes the same concurrent paths.
func seeds(usual uint64) uint64 {
	build, _ := debug.ReadBuildInfo()
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		usual /= 4
	}
	factor, _ := strconv.ParseUint(os.Getenv("ROLLOUT_SEEDS"), 10, 64)
	return usual * max(factor, 1)
}

func TestRolloutKeepsItsPromises(t *testing.T) {
	for seed := range seeds(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			play(t, draw(seed, 500), fault{kind: noFault})
		})
	}
}

func TestRolloutSurvivesAFaultAtEveryCall(t *testing.T) {
	for seed := range seeds(8) {
		s := draw(seed, 3)
		s.Actor, s.Hook = nobody, false
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			for _, call := range distinctCalls(t, s) {
				for _, kind := range []faultKind{refusal, lostReply, signal, kill} {
					play(t, s, fault{kind: kind, call: call})
				}
				play(t, s, fault{signalThenKill, call, 1 + (call+int(seed))%12})
			}
		})
	}
}

// distinctCalls numbers every call of a clean run, but for the middle of a long
// stretch of polls and heartbeats, where one fault is like the next.
func distinctCalls(t *testing.T, s scenario) (numbers []int) {
	var calls []awstest.Call
	inWorld(t, func(w *world) {
		trial := &trial{world: w, scenario: s}
		trial.setUp()
		trial.run(noFault)
		calls = w.Calls
	})
	changes := func(call awstest.Call) bool { return call.Writes() && call.Operation != "CreateOrUpdateTags" }
	for n := range calls {
		nearby := calls[max(n-4, 0):min(n+5, len(calls))]
		if n%23 == 0 || n < 10 || n > len(calls)-6 || slices.ContainsFunc(nearby, changes) {
			numbers = append(numbers, n+1)
		}
	}
	return numbers
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awsfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// scenario is one rollout, drawn from a seed.
type scenario struct {
	Size, Batch, Balancers, Pause int
	Image                         string
	Template                      string // the group's template version, or "" for a launch configuration
	Named                         int    // how many instances are named, or 0 for all
	NoCheck, FullSize, Protected  bool
	Sick                          int // old instances that are unhealthy at the start
	Resize                        int // what the task adds to the desired capacity
	ScaleAt, ScaleBy              int // someone else moves the desired capacity before this call
	Delay                         time.Duration
}

func draw(seed uint64, largest int) scenario {
	r := rand.New(rand.NewPCG(seed, 0))
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	s := scenario{Size: r.IntN(min(largest, 8) + 1), Image: "ami-new", NoCheck: oneIn(5), FullSize: oneIn(3), Protected: oneIn(6)}
	if largest > 8 && oneIn(8) {
		s.Size = []int{largest, r.IntN(largest)}[r.IntN(2)]
	}
	s.Batch = 1 + s.Size/12 + r.IntN(s.Size+2)/(1+r.IntN(3))
	s.Template = []string{"", "", "$Latest", "$Default"}[r.IntN(4)]
	s.Delay = time.Duration(r.IntN(2)) * 700 * time.Millisecond
	if oneIn(2) {
		s.Balancers = 1 + r.IntN(3)
	}
	if oneIn(4) {
		s.Pause = 30
	}
	if oneIn(3) {
		bad := []string{awsfake.ImageStuck, awsfake.ImageFlaky, awsfake.ImageMissing, awsfake.ImageScarce}
		if s.Balancers > 0 {
			bad = append(bad, awsfake.ImageSick, awsfake.ImageSick)
		}
		if s.Pause > 0 {
			bad = append(bad, awsfake.ImageCrashes)
		}
		s.Image = bad[r.IntN(len(bad))]
	}
	if s.Size == 0 {
		return s
	}
	switch r.IntN(7) {
	case 0, 1:
		s.Named = 1 + r.IntN(s.Size)
	case 2:
		s.Resize = r.IntN(s.Size+3) - s.Size
	case 3:
		s.ScaleAt, s.ScaleBy = 8+r.IntN(60), r.IntN(7)-3
	}
	if s.Balancers > 0 && s.ScaleAt == 0 && oneIn(4) {
		s.Sick = 1 + r.IntN(s.Size)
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

// trial runs a scenario with a fault, and checks the promises after every call.
type trial struct {
	*world
	scenario
	fault
	task                             args
	initial, candidates, wasShielded []string
	healthyAtStart                   int32
	start, final                     sizes
	calls                            int
	scaled, faulted                  bool
}

func (t *trial) setUp() {
	t.LaunchDelay, t.Warm = t.Delay, 10*time.Second
	create := args{"health_check_period": 150, "protected_from_scale_in": t.Protected}
	t.task = web(args{"replace_batch_size": t.Batch, "replace_batch_pause": t.Pause, "lc_check": !t.NoCheck, "lt_check": !t.NoCheck})
	if t.Balancers > 0 {
		create = create.With(args{"health_check_type": "ELB", "load_balancers": []string{"classic"}, "target_group_arns": append([]string{}, numbered(targetGroup, 1, t.Balancers)...)})
	}
	if t.FullSize && t.Resize == 0 {
		create["min_size"], create["max_size"] = t.Size, t.Size
	}
	if t.Sick > 0 {
		create["health_check_period"] = 1_000_000 // or AWS would replace them itself
	}
	template := t.AddTemplate("node", "ami-old")
	if t.Template != "" {
		create["launch_template"] = args{"launch_template_name": "node", "version": t.Template}
	} else {
		t.AddConfiguration("new", t.Image)
		t.task["launch_config_name"] = "new"
	}
	g := t.create(t.Size, create)
	template.Images, template.Default = append(template.Images, t.Image), 2

	t.initial, t.wasShielded, t.final = t.ids(), t.protected(), t.sizes()
	t.start = t.final
	for _, i := range g.Members[:t.Sick] {
		i.Sick = true
	}
	t.healthyAtStart = t.Healthy(g)
	if t.candidates = t.initial; t.Named > 0 {
		t.candidates = t.initial[:t.Named]
		t.task["replace_instances"] = t.candidates
	} else {
		t.task["replace_all_instances"] = true
	}
	if t.Resize != 0 {
		t.final.min, t.final.desired = 0, t.final.desired+int32(t.Resize)
		t.task["min_size"], t.task["desired_capacity"] = 0, t.final.desired
	}
}

// scale does what a scaling policy would: it moves the desired capacity within the bounds.
func (t *trial) scale() {
	g := t.group()
	desired := max(min(*g.DesiredCapacity+int32(t.ScaleBy), *g.MaxSize), *g.MinSize)
	if t.scaled = desired != *g.DesiredCapacity; t.scaled {
		g.DesiredCapacity = &desired
		t.healthyAtStart = min(t.healthyAtStart, desired)
		t.Advance()
	}
}

func (t *trial) checkPromises(when string) {
	g := t.group()
	if healthy, floor := t.Healthy(g), min(t.healthyAtStart, t.final.desired); healthy < floor {
		t.t.Fatalf("%s: healthy capacity is %d, below %d", when, healthy, floor)
	}
	if t.scaled && t.ScaleBy < 0 {
		return // the policy has chosen instances itself
	}
	if taken := len(t.initial) - len(without(t.initial, g.ScaledIn)); taken > 0 && t.Resize >= 0 {
		t.t.Fatalf("%s: AWS scaled in %d of the group's own instances", when, taken)
	}
	for _, id := range t.initial[len(t.candidates):] {
		if i := g.Member(id); i == nil || !i.Counts() {
			t.t.Fatalf("%s: %s was no candidate, but is gone", when, id)
		}
	}
}

func (t *trial) run(kind faultKind) gjson.Result {
	ctx, cancel := context.WithCancelCause(t.t.Context())
	defer cancel(nil)
	t.calls = 0
	t.Before = func(awsfake.Call) error {
		if t.calls++; t.calls == t.ScaleAt && !t.faulted {
			t.scale()
		}
		switch hit := t.calls == t.call; {
		case hit && kind == refusal:
			return awsfake.Refusal("OptInRequired", "injected")
		case hit && (kind == signal || kind == signalThenKill):
			cancel(errors.New("terminated signal received"))
		case kind == kill && t.calls >= t.call, kind == signalThenKill && t.calls >= t.call+t.later:
			return awsfake.Refusal("Killed", "a dead process makes no calls")
		}
		return nil
	}
	t.After = func(call awsfake.Call) error {
		t.checkPromises(fmt.Sprintf("after call %d (%s)", t.calls, call.Operation))
		if t.calls == t.call && kind == lostReply {
			return &smithyhttp.RequestSendError{Err: io.ErrUnexpectedEOF}
		}
		return nil
	}
	return ansiblemodtest.Run(ctx, t.t, t.module, t.task)
}

// checkSettled holds after any run that was not killed.
func (t *trial) checkSettled(result gjson.Result) {
	t.pass(5 * time.Second)
	t.checkPromises("at the end")
	g, got := t.group(), t.sizes()
	if _, marked := g.Tag(markerKey); marked {
		t.t.Errorf("the marker is still there: %s", result.Get("msg"))
	}
	untouched := result.Get("failed").Bool() && !strings.Contains(result.Get("msg").Str, "back at")
	switch {
	case t.scaled:
		t.equal("bounds", [2]int32{got.min, got.max}, [2]int32{t.final.min, t.final.max})
	case t.Resize > 0 && result.Get("failed").Bool() && got == t.start: // the growth was forgone
	case !untouched || t.Resize == 0:
		t.equal("sizes", got, t.final)
	}
	if len(g.Counted()) > int(got.desired) && !t.scaled {
		t.t.Errorf("%d instances are left for a desired capacity of %d", len(g.Counted()), got.desired)
	}
	if !t.Protected {
		t.equal("protected instances", t.protected(), []string{})
	} else if lost := without(without(t.wasShielded, without(t.wasShielded, t.ids())), t.protected()); len(lost) > 0 {
		t.t.Errorf("%v lost their protection", lost)
	}
}

// checkOutcome holds after a run that nothing but its image could stop.
func (t *trial) checkOutcome(result gjson.Result) {
	g, failed, msg := t.group(), result.Get("failed").Bool(), result.Get("msg").Str
	left := len(t.candidates) - len(without(t.candidates, t.ids()))
	switch bad := t.Image != "ami-new"; {
	case !bad && failed:
		t.t.Fatalf("failed: %s", msg)
	case !failed && left > 0:
		t.t.Errorf("succeeded with %d old instances left", left)
	case !failed && t.Sick == 0 && !t.scaled && t.Healthy(g) < t.final.desired:
		t.t.Errorf("succeeded with %d of %d healthy", t.Healthy(g), t.final.desired)
	case bad && t.Image != awsfake.ImageFlaky && (t.Resize == 0 || t.Resize > 0 && t.kind == noFault) && !t.scaled && t.Sick == 0:
		t.equal("instances after a bad image", t.ids(), t.initial)
		t.equal("failed", failed, t.Size > 0)
	}
}

func (t *trial) play() (calls int) {
	t.setUp()
	predicted := ansiblemodtest.OK(t.t, t.module, t.task.Check())
	t.equal("writes in check mode", t.Writes(), 0)
	t.equal("predicted instances", texts(predicted.Get("replaced_instances")), t.candidates)

	result := t.run(t.kind)
	calls, t.faulted = t.calls, true
	switch t.kind {
	case kill, signalThenKill:
		t.pass(time.Duration(t.call%4) * 40 * time.Second)
	case refusal, signal:
		t.checkSettled(result)
	case noFault, lostReply:
		t.checkSettled(result)
		t.checkOutcome(result)
		t.checkNoSpareLaunch()
		if !result.Get("failed").Bool() {
			t.equal("changed", result.Get("changed"), predicted.Get("changed"))
			t.equal("replaced", texts(result.Get("replaced_instances")), t.candidates)
		}
		return calls
	}
	_, unfinished := t.group().Tag(markerKey)
	if t.NoCheck && !unfinished && t.Named == 0 { // the task now means the instances that are there
		t.initial, t.candidates = t.ids(), t.ids()
	}
	result = t.run(noFault)
	t.checkSettled(result)
	t.checkOutcome(result)
	if t.kind == kill && (unfinished || !t.NoCheck) {
		t.checkNoSpareLaunch()
	}
	return calls
}

func (t *trial) checkNoSpareLaunch() {
	if t.Image == "ami-new" && !t.scaled {
		t.equal("launches", t.group().Launched-t.Size, len(t.candidates)+t.Resize)
	}
}

func play(t *testing.T, s scenario, f fault) (calls int) {
	t.Helper()
	inWorld(t, func(w *world) {
		defer func() {
			if w.t.Failed() {
				w.t.Logf("%+v, fault %+v", s, f)
			}
		}()
		calls = (&trial{world: w, scenario: s, fault: f}).play()
	})
	return calls
}

// seeds scales a number of seeds by ROLLOUT_SEEDS, for a longer search.
func seeds(usual uint64) uint64 {
	factor, _ := strconv.ParseUint(os.Getenv("ROLLOUT_SEEDS"), 10, 64)
	return usual * max(factor, 1)
}

func TestRolloutKeepsItsPromises(t *testing.T) {
	for seed := range seeds(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			play(t, draw(seed, 500), fault{kind: noFault})
		})
	}
}

func TestRolloutSurvivesAFaultAtEveryCall(t *testing.T) {
	for seed := range seeds(12) {
		s := draw(seed, 3)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			for _, call := range distinctCalls(t, s) {
				for _, kind := range []faultKind{refusal, lostReply, signal, kill} {
					play(t, s, fault{kind: kind, call: call})
				}
				play(t, s, fault{signalThenKill, call, 1 + (call+int(seed))%10})
			}
		})
	}
}

// distinctCalls numbers every call of a clean run, but for the middle of a long
// stretch of polls, where one fault is like the next.
func distinctCalls(t *testing.T, s scenario) (numbers []int) {
	var calls []awsfake.Call
	inWorld(t, func(w *world) {
		trial := &trial{world: w, scenario: s}
		trial.setUp()
		trial.run(noFault)
		calls = w.Calls
	})
	for n := range calls {
		nearby := calls[max(n-6, 0):min(n+7, len(calls))]
		if n%10 == 0 || n < 6 || n > len(calls)-6 || slices.ContainsFunc(nearby, awsfake.Call.Writes) {
			numbers = append(numbers, n+1)
		}
	}
	return numbers
}

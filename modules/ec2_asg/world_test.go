package ec2asg

import (
	"fmt"
	"runtime/debug"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(1000) // the property tests make very many calls on a small heap
	m.Run()
}

type args = ansiblemodtest.Args

// world is a fake account with the launch configurations "old" and "new", and the module aimed at it.
type world struct {
	*asgfake.Cloud
	t      *testing.T
	Module ansiblemodtest.Module
}

// inWorld runs a test on the fake clock, where production timeouts pass at once.
func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		cloud := asgfake.New()
		cloud.AddConfiguration("old", "ami-old")
		cloud.AddConfiguration("new", "ami-new")
		test(&world{cloud, t, moduleFor(cloud, "")})
	})
}

// moduleFor aims the module at the fake, where its calls carry the actor's name.
func moduleFor(cloud *asgfake.Cloud, actor string) ansiblemodtest.Module {
	return cloud.BindFor(actor, Module)
}

func web(more args) args { return args{"name": "web"}.With(more) }

func (w *world) group() *asgfake.Group { return w.Groups["web"] }

// create makes the group "web", lets it become healthy, and forgets the calls.
func (w *world) create(size int, more args) *asgfake.Group {
	w.t.Helper()
	all := web(args{"min_size": size / 2, "desired_capacity": size, "max_size": size + 2, "vpc_zone_identifier": "subnet-a,subnet-b"}).With(more)
	if all["launch_template"] == nil && all["launch_config_name"] == nil {
		all["launch_config_name"] = "old"
	}
	w.ok(all)
	w.pass(w.Warm + time.Second)
	w.Calls = nil
	return w.group()
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	w.Advance()
}

func (w *world) ok(a args) gjson.Result {
	w.t.Helper()
	return ansiblemodtest.OK(w.t, w.Module, web(a))
}

func (w *world) fails(a args, want string) gjson.Result {
	w.t.Helper()
	return ansiblemodtest.Fails(w.t, w.Module, web(a), want)
}

func (w *world) converges(a args) gjson.Result {
	w.t.Helper()
	return ansiblemodtest.Converges(w.t, w.Module, web(a), w.Writes)
}

func (w *world) unchanged(a args) gjson.Result {
	w.t.Helper()
	before, result := w.Writes(), w.ok(a)
	if result.Get("changed").Bool() || w.Writes() != before {
		w.t.Fatalf("%v: want no change, got %s", a, result.Get("steps"))
	}
	return result
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (w *world) sizes() asgx.Sizes {
	g := w.group()
	return asgx.Sizes{Min: *g.MinSize, Desired: *g.DesiredCapacity, Max: *g.MaxSize}
}

func (w *world) ids() []string {
	return sets.Sorted(collect(w.group().Counted(), (*asgfake.Instance).ID))
}

func (w *world) protected() (ids []string) {
	for _, i := range w.group().Counted() {
		if aws.ToBool(i.ProtectedFromScaleIn) {
			ids = append(ids, i.ID())
		}
	}
	return sets.Sorted(ids)
}

// after runs do once, before the first call that comes later than the delay.
func (w *world) after(delay time.Duration, do func()) {
	due := time.Now().Add(delay)
	w.Before = func(call awstest.Call) error {
		if call.At.After(due) {
			w.Before = nil
			do()
		}
		return nil
	}
}

func (w *world) deny(operations ...string) {
	w.Before = func(call awstest.Call) error {
		if slices.Contains(operations, call.Operation) {
			return awstest.Refusal("AccessDenied", "not authorized")
		}
		return nil
	}
}

func collect[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for n, item := range items {
		converted[n] = convert(item)
	}
	return converted
}

func texts(list gjson.Result) []string { return collect(list.Array(), gjson.Result.String) }

func numbered(format string, from, to int) (names []string) {
	for n := from; n < to; n++ {
		names = append(names, fmt.Sprintf(format, n))
	}
	return names
}

const targetGroup = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/tg-%d/0123"

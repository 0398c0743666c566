package cases

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// baseline is what a case does when nothing goes wrong.
type baseline struct {
	actions []string // each once
	writes  []write
	state   []string
}

// write is the nth call of an action, from 1. Calls of different actions may come in any order.
type write struct {
	action string
	n      int
}

func (target write) String() string { return fmt.Sprintf("%s %d", target.action, target.n) }

func TestFaults(t *testing.T) {
	forEachCase(t, func(t *testing.T, c testCase) {
		base := runUndisturbed(t, c)
		for _, action := range c.Optional {
			if !slices.Contains(base.actions, action) {
				t.Errorf("%s is listed as optional, but the task does not call it", action)
			}
		}
		scenario := func(name string, test func(*world)) {
			t.Run(name, func(t *testing.T) { inWorld(t, c, test) })
		}
		for _, action := range base.actions {
			scenario("denied "+action, func(w *world) { w.runDenied(c, action) })
		}
		scenario("throttled", func(w *world) {
			w.runThrottled()
			w.wantState(base.state)
		})
		for _, target := range base.writes {
			scenario("lost reply to "+target.String(), func(w *world) {
				w.runWithLostReply(target)
				w.wantState(base.state)
			})
			scenario("killed after "+target.String(), func(w *world) {
				w.runKilled(target)
				time.Sleep(settleTime)
				w.run()
				w.wantState(base.state)
			})
		}
	})
}

func runUndisturbed(t *testing.T, c testCase) baseline {
	t.Helper()
	var base baseline
	inWorld(t, c, func(w *world) {
		w.run()
		counts := map[string]int{}
		for _, call := range w.account.Calls {
			action := call.Action()
			counts[action]++
			if counts[action] == 1 {
				base.actions = append(base.actions, action)
			}
			if call.Writes() {
				base.writes = append(base.writes, write{action, counts[action]})
			}
		}
		base.state = w.finalState()
	})
	return base
}

// runDenied checks that a denial is never read as "absent" or as success, and that the message names the call.
func (w *world) runDenied(c testCase, action string) {
	w.account.Before = func(call awstest.Call) error {
		if call.Action() == action {
			return awstest.Denied
		}
		return nil
	}
	result := ansiblemodtest.Run(w.t.Context(), w.t, w.module, w.args)
	switch {
	case result.Get("failed").Bool():
		if !strings.Contains(result.Get("msg").Str, action) {
			w.t.Errorf("the message does not name the permission: %s\n%s", result.Get("msg"), result.Get("exception"))
		}
	case !slices.Contains(c.Optional, action):
		w.t.Errorf("the task succeeded, with the warnings %s. If it is meant to, list the call as optional.", result.Get("warnings"))
	}
}

// runThrottled throttles the first attempt at every call.
func (w *world) runThrottled() {
	throttled := map[any]bool{} // by input, which the attempts at one call share
	w.account.Before = func(call awstest.Call) error {
		if throttled[call.Input] {
			delete(throttled, call.Input)
			return nil
		}
		throttled[call.Input] = true
		return awstest.Throttled
	}
	w.run()
	w.account.Before = nil
}

func (w *world) runWithLostReply(target write) {
	w.afterWrite(target, func() error { return awstest.LostReply })
	if !w.run().Get("changed").Bool() {
		w.t.Error("the task reported no change")
	}
}

// runKilled lets nothing of a run reach the account after the write, so the run cannot clean up.
func (w *world) runKilled(target write) {
	errKilled := errors.New("the process was killed")
	ctx, kill := context.WithCancel(w.t.Context())
	defer kill()
	w.afterWrite(target, func() error {
		kill()
		w.account.Before = func(awstest.Call) error { return errKilled }
		return errKilled
	})
	ansiblemodtest.Run(ctx, w.t, w.module, w.args)
	w.account.Before = nil
}

// afterWrite replaces the reply to one write, once it is done, with the error that fault returns.
func (w *world) afterWrite(target write, fault func() error) {
	seen := 0
	w.account.After = func(call awstest.Call) error {
		if call.Action() != target.action {
			return nil
		}
		seen++
		if seen != target.n {
			return nil
		}
		return fault()
	}
	w.t.Cleanup(func() {
		// The number of calls may vary by chance: a lease's last heartbeat races the end of the run.
		if seen == 0 {
			w.t.Errorf("the task did not call %s, as it does when undisturbed", target.action)
		}
	})
}

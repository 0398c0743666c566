package ec2cluster

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// killAtEachWrite runs an action again and again, and cuts it off from AWS at each of its writes in turn.
// A kill at a read leaves what a kill at the next write does.
func killAtEachWrite(t *testing.T, action string, afterwards func(w *world)) {
	t.Helper()
	for at, reached := 1, true; reached && !t.Failed(); at++ {
		inWorld(t, func(w *world) {
			w.provisionWithRules()
			if action != "upgrade" {
				w.ok("upgrade")
			}
			writes := 0
			w.Before = func(call awstest.Call) error {
				if call.Writes() && !isHeartbeat(call) {
					writes++
				}
				if writes >= at {
					return awstest.Refusal("Killed", "the run was killed")
				}
				return nil
			}
			ansiblemodtest.Run(w.t.Context(), t, w.module(), w.task(action))
			w.Before = nil
			if reached = writes >= at; reached {
				if action != "destroy demo" {
					w.checkScalingIsSafe(action)
				}
				afterwards(w)
			}
			if t.Failed() {
				t.Logf("%s was killed at write %d", action, at)
			} else if !reached {
				t.Logf("%s was killed at each of %d writes", action, writes)
			}
		})
	}
}

func isHeartbeat(call awstest.Call) bool {
	in, ok := call.Input.(*autoscaling.CreateOrUpdateTagsInput)
	return ok && strings.HasPrefix(aws.ToString(in.Tags[0].Key), "ansiblego:owner:")
}

// checkScalingIsSafe checks, while the old group is in use, that it has all its rules and that the new one's cannot shrink that.
func (w *world) checkScalingIsSafe(action string) {
	w.t.Helper()
	inUse := func(name string) bool {
		g := w.group(name)
		return g != nil && *g.MaxSize > 0
	}
	if !inUse(web1) {
		return
	}
	w.equal("old rules", w.rules(web1), allRules)
	for _, watched := range []string{": demo.web.1 -> demo.web.1/shrink", ": demo.web.1-jobs -> demo.web.1/shrink"} {
		w.equal("an alarm like "+watched, slices.ContainsFunc(w.alarms(), func(line string) bool { return strings.Contains(line, watched) }), true)
	}
	if inUse(web2) && w.rules(web2) != "drain logs" {
		limits := w.limits(web2)
		aboutToDrain := action == "retire" && limits == "min 3, suspended []"
		if !aboutToDrain {
			w.equal("new limits", limits, "min 3, suspended [ScheduledActions]")
		}
	}
}

func TestAKilledRunCanBeRerunOrUndone(t *testing.T) {
	for _, run := range []struct{ killed, next string }{
		{"upgrade", "upgrade"}, {"upgrade", "rollback"}, {"retire", "retire"}, {"retire", "rollback"},
		{"rollback", "rollback"}, {"destroy demo", "destroy demo"},
	} {
		t.Run(run.killed+" then "+run.next, func(t *testing.T) {
			t.Parallel()
			killAtEachWrite(t, run.killed, func(w *world) {
				old := w.group(web1)
				if run.killed != run.next && (w.group(web2) == nil || old == nil || *old.MaxSize == 0) {
					return // there is nothing to undo, or it is too late
				}
				w.ok(run.next)
				w.settled(run.next)
				w.unchanged(run.next)
			})
		})
	}
}

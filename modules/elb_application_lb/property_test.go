package elbapplicationlb

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func randomListener(random *rand.Rand, rules []args) args {
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	actions := func() []args {
		if random.IntN(3) == 0 {
			return []args{to(pick("a", "b", "c")), login(nil)}
		}
		return []args{to(pick("a", "b", "c"))}
	}
	conditions := func() []args {
		paths := args{"Field": "path-pattern", "Values": pick("/a*", "/ab*", "/b*", "/*c", "/a,/b", "/c", "/*")}
		hosts := args{"Field": "host-header", "Values": pick("x.test", "y.test", "*.test")}
		return [][]args{{paths}, {paths}, {hosts}, {paths, hosts}}[random.IntN(4)]
	}
	priorities := []int{1, 2, 3, 4, 5, 10, 49999, 50000}
	var edited []args
	for i, at := range random.Perm(len(priorities))[:random.IntN(7)] {
		r := args{"Priority": priorities[at], "Conditions": conditions(), "Actions": actions()}
		for _, key := range []string{"Conditions", "Actions"} {
			if i < len(rules) && random.IntN(3) > 0 {
				r[key] = rules[i][key]
			}
		}
		edited = append(edited, r)
	}
	if random.IntN(2) == 0 {
		return https(edited...)
	}
	return https(edited...).With(args{"DefaultActions": actions()})
}

// After every call, each request has its old or its new handling, authentication included.
// That holds too when a run is cut short and repeated.
func TestRandomEditsKeepServing(t *testing.T) {
	copies := 0
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inWorld(t, func(w *world) {
				random := rand.New(rand.NewPCG(seed, 1))
				first := randomListener(random, nil)
				w.writes(w.shop(first))
				oldRoutes, oldARNs := w.routes(), w.ruleARNs()
				purge := seed%4 > 0
				task := w.shop(randomListener(random, first["Rules"].([]args))).With(args{"purge_rules": purge})
				preview := ansiblemodtest.Run(w.t.Context(), w.t, w.module, task.Check())
				if !preview.Get("changed").Bool() {
					if msg := preview.Get("msg").Str; msg != "" && !strings.Contains(msg, "purge_rules is false") {
						w.t.Fatal(msg)
					}
					return
				}
				if strings.Contains(preview.Get("steps").Raw, "temporary copy") {
					copies++
				}
				seen := w.watch()
				if seed%3 == 0 {
					w.interrupt(task, random.IntN(len(preview.Get("steps").Array())))
				}
				w.converges(task)

				w.servedThroughout(*seen, oldRoutes)
				for _, r := range preview.Get("listeners.0.rules.#.rule_arn").Array() {
					if slices.Contains(oldARNs, r.Str) && !slices.Contains(w.ruleARNs(), r.Str) && seed%3 > 0 {
						w.t.Errorf("rule %s lost its ARN", r.Str)
					}
				}
				if lost := sets.Without(oldARNs, w.ruleARNs()); !purge && lost != nil {
					w.t.Errorf("lost %v without purge_rules", lost)
				}
				for _, arn := range w.ruleARNs() {
					if w.fake.Tags[arn][copyTag] != "" {
						w.t.Errorf("the temporary copy %s is left", arn)
					}
				}
			})
		})
	}
	if copies == 0 {
		t.Error("no edit needed a temporary copy")
	}
}

// interrupt runs the task, and refuses all but its first writes.
func (w *world) interrupt(task args, allowed int) {
	w.Before = func(call awstest.Call) error {
		if call.Writes() {
			allowed--
		}
		if allowed < 0 {
			return awstest.Refusal("ValidationError", "interrupted")
		}
		return nil
	}
	ansiblemodtest.Fails(w.t, w.module, task, "interrupted")
	w.Before = nil
}

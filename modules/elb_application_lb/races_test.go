package elbapplicationlb

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/smithy-go/middleware"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// slowly returns a context in which each call takes the given time to arrive.
func (w *world) slowly(delay time.Duration) context.Context {
	pause := middleware.InitializeMiddlewareFunc("pause", func(
		ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
	) (middleware.InitializeOutput, middleware.Metadata, error) {
		time.Sleep(delay)
		return next.HandleInitialize(ctx, in)
	})
	cfg := w.Config()
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error { return stack.Initialize.Add(pause, middleware.Before) })
	return awsx.WithConfig(w.t.Context(), cfg)
}

// A play without run_once has each of its hosts run the same task at the same time.
func TestTwoRunsAtOnceKeepServing(t *testing.T) {
	// In the last four, the slower run wants to make room among rules that the faster one has already moved.
	for _, seed := range []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 208, 198, 258, 261, 359} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inWorld(t, func(w *world) {
				random := rand.New(rand.NewPCG(seed, 2))
				first := randomListener(random, nil)
				if seed%10 > 0 {
					w.writes(w.shop(first))
				}
				oldRoutes := w.routes()
				task := w.shop(randomListener(random, first["Rules"].([]args)))
				seen := w.watch()
				var runs sync.WaitGroup
				for _, delay := range []int{100_000, 30_001 + random.IntN(200_000)} {
					ctx := w.slowly(time.Duration(delay) * time.Microsecond)
					runs.Go(func() {
						if result := ansiblemodtest.Run(ctx, w.t, Module, task); result.Get("failed").Bool() {
							w.t.Error(result.Get("msg"))
						}
					})
				}
				runs.Wait()
				ansiblemodtest.Unchanged(w.t, w.module, task)
				if seed%10 > 0 {
					w.servedThroughout(*seen, oldRoutes)
				}
			})
		})
	}
}

// showOldRules answers reads of the listener's rules with those of the present, until the given time has passed.
func (w *world) showOldRules(lag time.Duration) {
	old, err := w.fake.DescribeRules(&elbv2.DescribeRulesInput{ListenerArn: w.fake.Listeners[0].ListenerArn})
	if err != nil {
		w.t.Fatal(err)
	}
	old = awstest.Copy[*elbv2.DescribeRulesOutput](old)
	until := time.Now().Add(lag)
	w.Answer = func(input any) (any, error) {
		if _, reads := input.(*elbv2.DescribeRulesInput); reads && time.Now().Before(until) {
			return awstest.Copy[*elbv2.DescribeRulesOutput](old), nil
		}
		return nil, nil
	}
}

func TestAnEditOutwaitsStaleReads(t *testing.T) {
	inWorld(t, func(w *world) {
		w.writes(w.shop(https(onPath(1, "/a*", to("b")), onPath(2, "/b", to("b")))))
		w.showOldRules(5 * time.Second)
		task := w.shop(https(onPath(1, "/ab", to("c")), onPath(2, "/a*", to("b")), onPath(3, "/c", to("c"))))
		if rules := ansiblemodtest.OK(w.t, w.module, task).Get("listeners.0.rules.#").Int(); rules != 4 {
			w.t.Errorf("the result has %d rules", rules)
		}
		ansiblemodtest.Unchanged(w.t, w.module, task)
	})
}

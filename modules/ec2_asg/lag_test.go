package ec2asg

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// Reads that lag, or come slowly, do not mislead a rollout.

func TestOneStaleReadAfterAScaleOut(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(4, balanced.With(args{"max_size": 12}))
		var stale any
		served := false
		w.tamper(func(_ context.Context, operation string, call func() (any, error)) (any, error) {
			reply, err := call()
			if operation != "DescribeAutoScalingGroups" {
				return reply, err
			}
			switch desired := *reply.(*autoscaling.DescribeAutoScalingGroupsOutput).AutoScalingGroups[0].DesiredCapacity; {
			case desired == 5:
				stale = reply
			case desired == 9 && !served: // a replica that is four seconds behind
				served = true
				return stale, nil
			}
			return reply, err
		})
		defer w.meanwhile(40*time.Second, func() { w.update(autoscaling.UpdateAutoScalingGroupInput{DesiredCapacity: new(int32(8))}) })()
		w.neverBelow(4)
		w.try(replaceAll)
		w.equal("sizes", w.sizeText(), "2/8/12")
	})
}

func TestOneStaleReadOfTheLatestVersion(t *testing.T) {
	inWorld(t, func(w *world) {
		template := w.AddTemplate("node", "ami-old")
		w.create(2, args{"launch_template": args{"launch_template_name": "node", "version": "$Latest"}})
		template.Images = append(template.Images, "ami-new") // by the task before
		reads := 0
		w.tamper(func(_ context.Context, operation string, call func() (any, error)) (any, error) {
			if operation == "DescribeLaunchTemplates" {
				if reads++; reads == 4 {
					images := template.Images
					template.Images = images[:1]
					defer func() { template.Images = images }()
				}
			}
			return call()
		})
		w.equal("failed", w.try(args{"replace_all_instances": true}).Get("failed").Bool(), false)
	})
}

func TestSlowCalls(t *testing.T) {
	for _, c := range []struct {
		size, batch int
		latency     time.Duration
	}{{100, 50, 700 * time.Millisecond}, {4, 1, 4 * time.Second}, {4, 1, 7 * time.Second}} {
		inWorld(t, func(w *world) {
			w.create(c.size, balanced)
			w.tamper(func(ctx context.Context, _ string, call func() (any, error)) (any, error) {
				select {
				case <-time.After(c.latency):
					return call()
				case <-ctx.Done():
					return nil, ctx.Err()
				}
			})
			w.neverBelow(int32(c.size))
			w.equal("failed", w.try(replaceAll.With(args{"replace_batch_size": c.batch})).Get("failed").Bool(), false)
		})
	}
}

// Each read of the group comes from a replica that may be up to five seconds behind.
func TestReplicasThatLag(t *testing.T) {
	type reading struct {
		at    time.Time
		reply any
	}
	for seed := range uint64(120) {
		inWorld(t, func(w *world) {
			dice := rand.New(rand.NewPCG(seed, 1))
			sick := seed%2 == 1
			if sick {
				w.AddConfiguration("new", asgfake.ImageSick)
			}
			w.Seed, w.Drain = seed, time.Duration(dice.IntN(2))*30*time.Second
			w.create(4, balanced)
			var past []reading
			w.tamper(func(_ context.Context, operation string, call func() (any, error)) (any, error) {
				reply, err := call()
				if operation != "DescribeAutoScalingGroups" || err != nil {
					return reply, err
				}
				past = slices.DeleteFunc(append(past, reading{time.Now(), reply}), func(r reading) bool { return time.Since(r.at) > 5*time.Second })
				return past[dice.IntN(len(past))].reply, nil
			})
			w.neverBelow(4)
			result := ansiblemodtest.Run(w.t.Context(), w.t, w.Module, web(replaceAll.With(args{"replace_batch_size": 1 + dice.IntN(3)})))
			got := []any{result.Get("failed").Bool(), w.sizeText(), w.images(), w.protected(), w.rolloutTags(), w.group().Unbalanced()}
			want := []any{sick, "2/4/6", map[bool]string{true: "ami-old:4", false: "ami-new:4"}[sick], []string{}, []string{}, false}
			w.equal(fmt.Sprint("seed ", seed, " ", result.Get("msg").Str), got, want)
		})
	}
}

func TestABatchThatPassesJustInTime(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, nil)
		w.Boot, w.ReadLag = 290*time.Second, 8*time.Second
		w.equal("failed", w.try(replaceAll).Get("failed").Bool(), false)
	})
}

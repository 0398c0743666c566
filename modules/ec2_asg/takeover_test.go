package ec2asg

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// A killed rollout is finished, or given up, by the next run.

func TestGivingUpAfterTwoKillsUndoesTheFirstBadSource(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.AddConfiguration("mended", "ami-new")
		w.create(4, balanced)
		w.killed(100*time.Second, replaceAll)
		w.killedAt("UpdateAutoScalingGroup", replaceAll.With(args{"launch_config_name": "mended"}))
		w.try(args{"desired_capacity": 4})
		w.equal("launches", w.launchesImage(), "ami-old")
	})
}

func TestATakeoverThatStopsEarlyUndoesTheDeadRunsSource(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.AddConfiguration("mended", "ami-new")
		w.create(4, balanced)
		w.killed(100*time.Second, replaceAll)
		w.Before = func(call awstest.Call) error {
			if in, ok := call.Input.(*autoscaling.UpdateAutoScalingGroupInput); ok && in.LaunchConfigurationName != nil && *in.LaunchConfigurationName == "mended" {
				return awstest.Refusal("ValidationError", "You must use a valid fully-formed launch configuration")
			}
			return nil
		}
		w.try(replaceAll.With(args{"launch_config_name": "mended"}))
		w.equal("launches", w.launchesImage(), "ami-old")
	})
}

func TestATakeoverWarnsOfProtectionThatMayNotBeItsOwn(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, balanced)
		task := replaceAll.With(args{"vpc_zone_identifier": "subnet-a,subnet-b,subnet-c"})
		w.killed(100*time.Second, task)
		busy := g.Counted()[slices.IndexFunc(g.Counted(), func(i *asgfake.Instance) bool { return i.Image == "ami-new" })]
		busy.ProtectedFromScaleIn = new(true)
		w.says(w.ok(task), "Removing the scale-in protection of "+busy.ID())
	})
}

func TestAnEverydayTaskGivesUpAKilledRolloutOfTheLatestVersion(t *testing.T) {
	inWorld(t, func(w *world) {
		template := w.AddTemplate("node", "ami-old")
		w.create(4, balanced.With(followsLatest))
		template.Images = append(template.Images, asgfake.ImageSick)
		w.killed(200*time.Second, followsLatest.With(args{"replace_all_instances": true}))
		result := w.try(followsLatest.With(args{"desired_capacity": 4}))
		if w.launchesImage() != "ami-old" && !result.Get("warnings").Exists() {
			w.t.Error("the source that passed no batch stays, and nothing says so")
		}
	})
}

func TestDeadRolloutIsTakenOverWithin90Seconds(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, args{"vpc_zone_identifier": "subnet-a"})
		w.neverBelow(4)
		w.killed(100*time.Second, replaceAll)
		w.Calls = nil
		start := time.Now()
		w.ok(replaceAll)
		first := w.Calls[slices.IndexFunc(w.Calls, awstest.Call.Writes)]
		w.equal("took over in time", first.At.Sub(start) < 90*time.Second, true)
		w.equal("launches", g.Launched, 8)
		w.equal("sizes", w.sizeText(), "2/4/6")
	})
}

func TestGivingUpADeadRollout(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		g := w.create(2, balanced)
		w.addPool(false)
		before := w.ids()
		w.killed(100*time.Second, replaceAll)
		w.says(w.converges(args{"desired_capacity": 2}), `gone back to launching from launch configuration \"old\"`)
		w.pass(10 * time.Minute)
		w.equal("instances", w.ids(), before)
		w.equal("sizes", w.sizeText(), "1/2/4")
		w.equal("pool", images(g.Warm), "ami-old:2")
	})
}

// These texts are what releases have stored in users' accounts: they must stay readable.
const (
	storedV1 = "v1 min=1 desired=2 max=4 surge=1 low=2 high=3 healthy=2 since=946684800000 guard=0"
	storedV2 = "v2 group=%s run=k3x9a2bq beat=7 end=1/2/4 was=1/2/4 wrote=3/3/4 good=2 used=0 skew=0 since=946684800000 " +
		"from=cba06b57 to=11507a0e passed=false guard=0 pool=false/0/0 ack=-"
)

// interrupted leaves a group as a rollout does that is killed in its first batch.
func (w *world) interrupted(image string, record func(*asgfake.Group) string) (old []string) {
	w.AddConfiguration("new", image)
	g := w.create(2, nil)
	old = w.ids()
	w.ok(args{"launch_config_name": "new", "min_size": 3, "wait_for_instances": false})
	g.Tags = []types.TagDescription{{Key: new("ansiblego:rollout"), Value: new(record(g)), PropagateAtLaunch: new(false)}}
	return old
}

func TestStoredRecords(t *testing.T) {
	for waits, record := range map[time.Duration]func(*asgfake.Group) string{
		0: func(*asgfake.Group) string { return storedV1 },
		time.Minute: func(g *asgfake.Group) string {
			return fmt.Sprintf(storedV2, fmt.Sprintf("%x", sha256.Sum256([]byte(*g.AutoScalingGroupARN)))[:8])
		},
	} {
		inWorld(t, func(w *world) {
			old := w.interrupted(asgfake.ImageStuck, record)
			w.says(w.unchanged(args{"tags": []args{}, "purge_tags": true, "wait_for_instances": false}), "running or was killed")

			start := time.Now()
			w.ok(args{"desired_capacity": 2}) // merely lowering it would cost an old instance
			w.equal("time", time.Since(start).Truncate(15*time.Second), waits)
			w.equal("sizes", w.sizeText(), "1/2/4")
			w.equal("instances", w.ids(), old)
			w.equal("launches", w.launchesImage(), "ami-old")
		})
		inWorld(t, func(w *world) {
			w.interrupted("ami-new", record)
			w.ok(replaceAll)
			w.equal("sizes", w.sizeText(), "1/2/4")
			w.equal("images", w.images(), "ami-new:2")
			w.equal("tags", w.rolloutTags(), []string{})
		})
	}
	inWorld(t, func(w *world) {
		w.interrupted("ami-new", func(*asgfake.Group) string { return "v3 something" })
		w.fails(replaceAll, "which this release cannot read")
	})
}

func TestABadSourceIsUndoneAfterATakeoverNearTheEnd(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("bad", asgfake.ImageSick)
		w.create(2, balanced)
		terminations := 0
		w.Before = func(call awstest.Call) error {
			if terminations == 2 {
				return errDead
			}
			if call.Operation == "TerminateInstanceInAutoScalingGroup" {
				terminations++
			}
			return nil
		}
		w.try(replaceAll)
		w.Before = nil
		w.pass(24 * time.Hour)
		w.try(args{"launch_config_name": "bad", "replace_all_instances": true})
		w.equal("launches", w.launchesImage(), "ami-new")
	})
}

func TestATakeoverRemembersWhichBalancersCount(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		tg := &asgfake.Balancer{}
		w.Balancers[frontEnd] = tg
		w.create(2, balanced)
		w.killed(90*time.Second, replaceAll.With(args{"replace_batch_size": 2}))
		tg.FailsAll = true // a database restarts
		defer w.meanwhile(90*time.Second, func() { tg.FailsAll = false })()
		w.try(replaceAll.With(args{"replace_batch_size": 2}))
		w.equal("images", w.images(), "ami-old:2")
	})
}

func TestAnEverydayTaskThatNamesTheSourceAfterAKill(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(4, balanced.With(args{"max_size": 9}))
		w.killed(90*time.Second, replaceAll.With(args{"desired_capacity": 8}))
		w.try(args{"launch_config_name": "old", "min_size": 2, "max_size": 9})
		w.pass(10 * time.Minute)
		w.equal("a sick instance is left", strings.Contains(w.images(), "sick"), false)
	})
}

package instances_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestOldScalesInByIDAndCountsOnlyTheLiving(t *testing.T) {
	inWorld(t, func(w *world) {
		ids := []string{w.add("web"), w.add("web"), w.add("web"), w.add("web")}
		slices.Sort(ids)
		w.machines.Enter(w.stored(ids[0]), instances.Pending)
		w.machines.Enter(w.stored(ids[2]), instances.Stopped)
		w.machines.Enter(w.stored(ids[3]), instances.ShuttingDown)
		result := modtest.Converges(w.t, w.old, w.counted("web", 2).With(args{"state": "present"}), w.account.Writes)
		w.want(result, "instance_ids", `["`+ids[0]+`"]`)
		w.want(result, "tagged_instances.#.state", `["running","stopped"]`)
		w.want(w.ok(w.old, args{"state": "absent", "instance_id": ids[0]}), "changed", "false")
	})
}

func TestOldRequest(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ok(w.old, w.counted("web", 1).With(args{
			"assign_public_ip": false, "group": "nodes, web", "group_id": "sg-ignored", "private_ip": "10.0.0.9", "spot_price": "",
			"volumes": []args{{"device_name": "/dev/sda1", "volume_size": "20", "device_type": "gp2"}, {"device_name": "/dev/sdb", "volume_size": 0}},
		}))
		request := w.launch()
		primary, devices := request.NetworkInterfaces[0], request.BlockDeviceMappings
		if *primary.AssociatePublicIpAddress || !slices.Equal(primary.Groups, []string{w.SecurityGroupIDs["nodes"], w.SecurityGroupIDs["web"]}) {
			t.Errorf("the interface is %+v", primary)
		}
		if len(devices) != 1 || *devices[0].Ebs.DeleteOnTermination || devices[0].Ebs.VolumeType != "gp2" {
			t.Errorf("the volumes are %+v", devices)
		}
		if request.InstanceInitiatedShutdownBehavior != "" || request.InstanceMarketOptions != nil || w.account.Writes() != 1 {
			t.Errorf("%d writes, with %+v", w.account.Writes(), request)
		}

		w.refuses(w.old, w.counted("db", 2).With(args{"private_ip": "10.0.0.8"}), "cannot share")
		w.refuses(w.old, w.counted("db", 1).With(args{"group": "nodez"}), `"nodez" does not exist`)
		w.want(w.ok(w.old, w.counted("db", 1).With(args{"group": "nodez"}).Check()), "changed", "true")
		preview := w.ok(w.old, w.counted("db", 1).With(args{"instance_tags": tags{"Name": "other"}}).Check())
		if !strings.Contains(preview.Get("warnings").Raw, "do not match count_tag") {
			t.Errorf("no warning in %s", preview.Raw)
		}
	})
}

func TestOldSpotLaunchWaitsForCapacityAndIsTagged(t *testing.T) {
	inWorld(t, func(w *world) {
		available := time.Now().Add(time.Minute)
		w.account.Before = func(call awstest.Call) error {
			if call.Writes() && call.At.Before(available) {
				return awstest.Refusal("SpotMaxPriceTooLow", "too low")
			}
			return nil
		}
		task := w.counted("web", 1).With(args{"spot_price": 0.05, "spot_type": "persistent"})
		modtest.Fails(w.t, w.old, task, "too low")
		w.want(w.ok(w.old, task.With(args{"wait": true})), "instances.0.tags.Name", "web")
		if price := *w.launch().InstanceMarketOptions.SpotOptions.MaxPrice; price != "0.05" {
			t.Errorf("the price is %s", price)
		}
	})
}

func TestOldPowerStates(t *testing.T) {
	inWorld(t, func(w *world) {
		launched := w.ok(w.old, args{"image": w.ImageID, "network_interfaces": "eni-1,eni-2", "source_dest_check": false})
		id := launched.Get("instance_ids.0").Str
		if *w.stored(id).SourceDestCheck {
			t.Error("the check is still on")
		}
		task := args{"instance_ids": id, "wait": true}
		w.want(modtest.Converges(w.t, w.old, task.With(args{"state": "stopped"}), w.account.Writes), "instances.0.state", "stopped")
		w.refuses(w.old, task.With(args{"state": "restarted"}), "only a running instance")
		w.ok(w.old, task.With(args{"state": "running", "termination_protection": true}))
		w.ok(w.old, task.With(args{"state": "restarted"}))
		if w.account.Count("RebootInstances") != 1 || w.account.Count("StopInstances") != 1 {
			t.Error("restarted is not a plain reboot")
		}
		modtest.Fails(w.t, w.old, task.With(args{"state": "absent"}), "disableApiTermination")
	})
}

func TestOldRefusesACountThatATemplateHasSpoilt(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, countTag := range []any{"{}", 5, "5", 1.5, []any{"Name", 0}} {
			w.refuses(w.old, w.counted("web", 1).With(args{"count_tag": countTag}), "needs count_tag")
		}
		w.refuses(w.old, w.counted("web", 1).With(args{"exact_count": nil}), "exact_count is empty")
		numbered := w.counted("web", 1).With(args{"count_tag": "{'5': '*'}", "instance_tags": tags{"5": "a"}})
		w.ok(w.old, numbered)
		modtest.Unchanged(w.t, w.old, numbered)
	})
}

package ec2ami

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

type world struct {
	*awstest.Account
	cloud  *ec2fake.Service
	bakery *ec2fake.Bakery
	module ansiblemodtest.Module
	seeded ec2fake.Seeded
	// bake is a task that creates the image web-1.
	bake args
}

func inWorld(t *testing.T, test func(*testing.T, world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		w := world{Account: a, cloud: ec2fake.Of(a), bakery: ec2fake.BakeryOf(a), module: a.Bind(Module)}
		w.seeded = w.cloud.Seed()
		w.bake = args{"name": "web-1", "instance_id": w.seeded.InstanceIDs[0]}
		test(t, w)
	})
}

// loseReplies loses a few replies at random, and has reads lag.
func (w world) loseReplies(random *rand.Rand) {
	w.bakery.Lag = time.Duration(random.IntN(20)) * time.Second
	losses := random.IntN(4)
	w.After = func(awstest.Call) error {
		if losses == 0 || random.IntN(2) == 0 {
			return nil
		}
		losses--
		return awstest.LostReply
	}
}

// registration is a task that registers an image whose first snapshot is its root.
func registration(name string, snapshots ...string) args {
	var devices []args
	for i, id := range snapshots {
		devices = append(devices, args{"device_name": "/dev/xvd" + string(rune('a'+i)), "snapshot_id": id})
	}
	return args{"name": name, "root_device_name": "/dev/xvda", "device_mapping": devices}
}

func TestCreatesFromAnInstance(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		task := w.bake.With(args{"tags": args{"build": 7}, "delete_snapshot": true})
		preview := ansiblemodtest.OK(t, w.module, task.Check())
		ansiblemodtest.Has(t, preview, map[string]string{"changed": "true", "image_id": `"made-in-check-mode:image/web-1"`, "name": `"web-1"`})
		ansiblemodtest.Has(t, ansiblemodtest.OK(t, w.module, task), map[string]string{
			"msg":                `"AMI creation operation complete."`,
			"state":              `"pending"`,
			"tags":               `{"build":"7"}`,
			"ownerId":            `"123456789012"`,
			"kernel_id":          "null",
			"launch_permissions": "[]",
			"snapshots_deleted":  "",
			"warnings":           `["delete_snapshot does nothing unless state is absent."]`,
		})
		if w.Writes() != 1 || w.bakery.Reboots != 1 || len(w.bakery.Snapshots[0].Tags) != 1 {
			t.Errorf("%d writes, %d reboots, snapshots %v", w.Writes(), w.bakery.Reboots, w.bakery.Snapshots)
		}
	})
}

func TestATakenNameFailsInCheckModeToo(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		id := ansiblemodtest.OK(t, w.module, w.bake).Get("image_id").Str
		ansiblemodtest.Fails(t, w.module, w.bake.Check(), id)
		ansiblemodtest.Fails(t, w.module, w.bake, id)

		w.bakery.Lag = 10 * time.Second
		time.Sleep(time.Hour)
		ansiblemodtest.OK(t, w.module, args{"image_id": id, "state": "absent"})
		ansiblemodtest.OK(t, w.module, w.bake)
	})
}

func TestCreatesOnceWhateverReplyIsLost(t *testing.T) {
	for seed := range uint64(120) {
		inWorld(t, func(t *testing.T, w world) {
			random := rand.New(rand.NewPCG(seed, 0))
			w.loseReplies(random)
			task := w.bake
			if random.IntN(3) == 0 {
				task = registration("web-1", w.bakery.AddSnapshot(nil))
			}
			task = task.With(args{"tags": args{"role": "web"}, "wait": random.IntN(2) == 0})
			result := ansiblemodtest.OK(t, w.module, task)
			if len(w.cloud.Images) != 2 || w.bakery.Reboots > 1 {
				t.Fatalf("seed %d: %d images and %d reboots", seed, len(w.cloud.Images), w.bakery.Reboots)
			}
			ansiblemodtest.Has(t, result, map[string]string{"changed": "true", "image_id": strconv.Quote(*w.cloud.Images[1].ImageId), "warnings": ""})
		})
	}
}

func TestAnotherRunsImageIsNeverTakenForOurs(t *testing.T) {
	for _, reply := range []error{nil, awstest.LostReply} {
		inWorld(t, func(t *testing.T, w world) {
			var theirs string
			w.Before = func(call awstest.Call) error {
				if !call.Writes() || theirs != "" {
					return nil
				}
				theirs = w.cloud.AddImage("web-1", nil)
				w.cloud.Image(theirs).SourceInstanceId = &w.seeded.InstanceIDs[1]
				return reply
			}
			ansiblemodtest.Has(t, ansiblemodtest.Fails(t, w.module, w.bake, "already in use"), map[string]string{"image_id": ""})
		})
	}
}

func TestAFailedWaitReturnsTheID(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		late := ansiblemodtest.Fails(t, w.module, w.bake.With(args{"wait": true, "wait_timeout": 10}), "is pending")
		ansiblemodtest.Has(t, late, map[string]string{"changed": "true", "image_id": strconv.Quote(*w.cloud.Images[1].ImageId)})
		w.bakery.Failure = "A volume went away"
		ansiblemodtest.Fails(t, w.module, w.bake.With(args{"name": "web-2", "wait": true}), "is failed: A volume went away")
	})
}

func TestRegistersWithTheDevicesOfEveryRelease(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		snapshot := w.bakery.AddSnapshot(nil)
		ansiblemodtest.OK(t, w.module, args{"name": "web-1", "instance_id": "", "tags": args{"role": "web"}, "enhanced_networking": "no", "device_mapping": []args{
			{"device_name": "a", "snapshot_id": snapshot, "size": "20", "delete_on_termination": false, "no_device": false},
			{"DeviceName": "b", "VirtualName": "ephemeral0", "stray": 1},
			{"device_name": "c", "NoDevice": ""},
			{"device_name": "d", "no_device": "yes", "size": 1},
		}})
		sent := w.Calls[1].Input.(*ec2.RegisterImageInput)
		want := `[{"device_name":"a","ebs":{"delete_on_termination":false,"snapshot_id":"` + snapshot + `","volume_size":20}},` +
			`{"device_name":"b","virtual_name":"ephemeral0"},{"device_name":"c","no_device":""},{"device_name":"d","no_device":""}]`
		if got := string(ansiblemod.Marshal(sent.BlockDeviceMappings)); got != want {
			t.Errorf("sent %s", got)
		}
		if sent.Architecture != "x86_64" || *sent.VirtualizationType != "hvm" || *sent.EnaSupport || len(w.bakery.Snapshots[0].Tags) != 1 {
			t.Errorf("sent %s; snapshots %v", ansiblemod.Marshal(sent), w.bakery.Snapshots)
		}
	})
}

func TestSharingIsExactWhenGiven(t *testing.T) {
	const unit = "arn:aws:organizations::111122223333:ou/o-abc/ou-abc"
	inWorld(t, func(t *testing.T, w world) {
		sharing := args{"user_ids": "1111-2222-3333, 012345678901", "org_unit_arns": []string{unit}}
		created := ansiblemodtest.OK(t, w.module, w.bake.With(args{"launch_permissions": sharing}))
		ansiblemodtest.Has(t, created, map[string]string{
			"launch_permissions": `[{"user_id":"012345678901"},{"user_id":"111122223333"},{"organizational_unit_arn":"` + unit + `"}]`,
		})
		image := args{"image_id": created.Get("image_id").Str}
		ansiblemodtest.Has(t, ansiblemodtest.Unchanged(t, w.module, image), map[string]string{"msg": `"AMI not updated."`, "launch_permissions.#": "3"})

		public := ansiblemodtest.Converges(t, w.module, image.With(args{"launch_permissions": args{"group_names": "all"}, "description": "open"}), w.Writes)
		ansiblemodtest.Has(t, public, map[string]string{"msg": `"AMI updated."`, "launch_permissions": `[{"group":"all"}]`, "is_public": "true", "description": `"open"`})
		private := ansiblemodtest.Converges(t, w.module, image.With(args{"launch_permissions": args{}}), w.Writes)
		ansiblemodtest.Has(t, private, map[string]string{"launch_permissions": "[]", "is_public": "false", "description": `"open"`})
	})
}

func TestTagsAreKeptUnlessPurged(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		w.cloud.Image(w.seeded.ImageID).OwnerId = new("111122223333") // a shared image can be tagged too
		image := args{"image_id": w.seeded.ImageID}
		added := ansiblemodtest.Converges(t, w.module, image.With(args{"tags": args{"a": "1"}}), w.Writes)
		ansiblemodtest.Has(t, added, map[string]string{"tags": `{"a":"1","role":"node"}`})
		ansiblemodtest.Unchanged(t, w.module, image.With(args{"purge_tags": true}))
		ansiblemodtest.Unchanged(t, w.module, image.With(args{"purge_tags": true, "tags": args{}}))
	})
}

func TestBadInputWritesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		for message, task := range map[string]args{
			"name, image_id":                 {"instance_id": "i-1"},
			"instance_id or device_mapping":  {"name": "web-1"},
			"instance_id is empty":           w.bake.With(args{"instance_id": "", "device_mapping": []args{{"device_name": "a", "size": 8}}}),
			"3 to 128":                       w.bake.With(args{"name": "web 12:00"}),
			"boot_mode":                      w.bake.With(args{"tpm_support": "v2.0"}),
			"aws:":                           w.bake.With(args{"tags": args{"aws:a": "b"}}),
			"Quote one that starts with 0":   w.bake.With(args{"launch_permissions": args{"user_ids": []int{0o12345670123}}}),
			"launch_permissions.group_names": w.bake.With(args{"launch_permissions": args{"group_names": "everyone"}}),
			"no_device":                      w.bake.With(args{"device_mapping": []args{{"device_name": "a", "no_device": "perhaps"}}}),
			"ami-1 does not exist":           w.bake.With(args{"image_id": "ami-1"}),
			"image_id is empty":              {"state": "absent", "image_id": " ", "name": "node-1.0"},
		} {
			ansiblemodtest.Fails(t, w.module, task, message)
		}
		preview := ansiblemodtest.OK(t, w.module, w.bake.With(args{"instance_id": ""}).Check())
		ansiblemodtest.Has(t, preview, map[string]string{"changed": "true", "warnings.#": "1"})
		if w.Writes() > 0 {
			t.Errorf("%d writes", w.Writes())
		}
	})
}

func TestAnEmptyAccountIDRevokesNobody(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		sharedWith := func(ids any) args {
			return args{"image_id": w.seeded.ImageID, "launch_permissions": args{"user_ids": ids, "group_names": ""}}
		}
		ansiblemodtest.Converges(t, w.module, sharedWith("111122223333, 444455556666"), w.Writes)
		for _, ids := range []any{"", nil, []any{"111122223333", ""}, []any{"111122223333", nil}} {
			task := args{"image_id": w.seeded.ImageID, "launch_permissions": args{"user_ids": ids}}
			ansiblemodtest.Fails(t, w.module, task, "user_ids is null or has an empty item")
		}
		ansiblemodtest.Converges(t, w.module, sharedWith("111122223333"), w.Writes)
	})
}

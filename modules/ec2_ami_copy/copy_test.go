package ec2amicopy

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

type world struct {
	*awstest.Account
	cloud  *ec2fake.Service
	bakery *ec2fake.Bakery
	module ansiblemodtest.Module
	// task copies an image that is tagged role=web, and gives the copy the same tag.
	task args
}

func inWorld(t *testing.T, test func(*testing.T, world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		w := world{Account: a, cloud: ec2fake.Of(a), bakery: ec2fake.BakeryOf(a), module: a.Bind(Module)}
		source := w.cloud.AddImage("web", map[string]string{"role": "web"})
		w.task = args{"source_region": "us-east-1", "source_image_id": source, "tags": args{"role": "web"}}
		test(t, w)
	})
}

func TestEachRunCopies(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		task := w.task.With(args{"encrypted": "yes", "kms_key_id": "alias/web", "description": "for web"})
		first := ansiblemodtest.OK(t, w.module, task)
		second := ansiblemodtest.OK(t, w.module, task)
		if first.Get("image_id").Str == second.Get("image_id").Str || len(w.Calls) != 2 {
			t.Errorf("%d calls gave\n%s\n%s", len(w.Calls), first, second)
		}
		sent := w.Calls[0].Input.(*ec2.CopyImageInput)
		if *sent.Name != "default" || *sent.KmsKeyId != "alias/web" || !*sent.Encrypted || *sent.Description != "for web" {
			t.Errorf("sent %+v", sent)
		}
	})
}

func TestCopiesOnceWhateverReplyIsLost(t *testing.T) {
	for seed := range uint64(60) {
		inWorld(t, func(t *testing.T, w world) {
			random := rand.New(rand.NewPCG(seed, 0))
			w.bakery.Lag = time.Duration(random.IntN(20)) * time.Second
			losses := 1 + random.IntN(3)
			w.After = func(awstest.Call) error {
				if losses == 0 || random.IntN(3) == 0 {
					return nil
				}
				losses--
				return awstest.LostReply
			}
			once := random.IntN(2) == 0
			task := w.task.With(args{"tag_equality": once, "wait": random.IntN(2) == 0})
			id := ansiblemodtest.OK(t, w.module, task).Get("image_id")
			if once {
				ansiblemodtest.Has(t, ansiblemodtest.Unchanged(t, w.module, task), map[string]string{"image_id": id.Raw})
			}
			if len(w.cloud.Images) != 2 || *w.cloud.Images[1].ImageId != id.Str {
				t.Errorf("seed %d: %d images, and the task returned %s", seed, len(w.cloud.Images), id)
			}
		})
	}
}

func TestTagEqualityTakesOnlyOurOwnCopy(t *testing.T) {
	for name, spoil := range map[string]func(*types.Image){
		"a stranger's":     func(i *types.Image) { i.OwnerId = new("666666666666") },
		"a failed one":     func(i *types.Image) { i.State = types.ImageStateFailed },
		"a wildcard match": func(i *types.Image) { i.Tags[0].Value = new(`web\1x`) },
		"unencrypted": func(i *types.Image) {
			i.BlockDeviceMappings = []types.BlockDeviceMapping{{Ebs: &types.EbsBlockDevice{SnapshotId: new("snap-1"), Encrypted: new(false)}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w world) {
				tags := map[string]string{"role": `web\?*`}
				spoil(w.cloud.Image(w.cloud.AddImage("other", tags)))
				ansiblemodtest.Converges(t, w.module, w.task.With(args{"tags": tags, "tag_equality": true, "encrypted": true}), w.Writes)
			})
		})
	}
}

func TestAFoundCopyIsAwaitedAndDescribed(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		task := w.task.With(args{"tag_equality": true})
		ansiblemodtest.OK(t, w.module, task)
		found := ansiblemodtest.Unchanged(t, w.module, task.With(args{"wait": true}))
		ansiblemodtest.Has(t, found, map[string]string{"state": `"available"`, "tags": `[{"key":"role","value":"web"}]`, "warnings": ""})

		newer := w.cloud.AddImage("web-2", nil)
		stale := ansiblemodtest.Unchanged(t, w.module, task.With(args{"source_image_id": newer}))
		ansiblemodtest.Has(t, stale, map[string]string{"warnings.#": "1"})
	})
}

func TestAPendingUnencryptedCopyIsNotTheEncryptedOne(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		task := w.task.With(args{"tag_equality": true})
		plain := ansiblemodtest.OK(t, w.module, task).Get("image_id").Str
		task = task.With(args{"encrypted": true, "wait": true})
		ansiblemodtest.Fails(t, w.module, task, plain+" has the tags, but is not encrypted")
		ansiblemodtest.Converges(t, w.module, task, w.Writes)
	})
}

func TestAFailedWaitReturnsTheID(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		late := ansiblemodtest.Fails(t, w.module, w.task.With(args{"wait": true, "wait_timeout": 10}), "is pending")
		ansiblemodtest.Has(t, late, map[string]string{"changed": "true", "image_id": strconv.Quote(*w.cloud.Images[1].ImageId)})
		w.bakery.Failure = "The KMS key does not exist"
		ansiblemodtest.Fails(t, w.module, w.task.With(args{"wait": true}), "is failed: The KMS key does not exist")
	})
}

func TestBadInputWritesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		for message, bad := range map[string]args{
			"tag_equality needs tags":    {"tag_equality": true, "tags": args{}},
			"kms_key_id needs encrypted": {"kms_key_id": "alias/web"},
			"source_image_id is empty":   {"source_image_id": " "},
			"source_region is empty":     {"source_region": ""},
			"aws:":                       {"tags": args{"aws:role": "web"}},
		} {
			ansiblemodtest.Fails(t, w.module, w.task.With(bad), message)
		}
		preview := ansiblemodtest.OK(t, w.module, w.task.With(args{"source_image_id": ""}).Check())
		ansiblemodtest.Has(t, preview, map[string]string{"changed": "true", "image_id": `"made-in-check-mode:image/default"`, "warnings.#": "1"})
		if w.Writes() > 0 {
			t.Errorf("%d writes", w.Writes())
		}
	})
}

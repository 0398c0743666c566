package ec2ami

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// Three images draw their snapshots from one pool, and the first is deregistered.
func TestDeletesOnlyItsOwnSnapshotsAndOnlyWhenAsked(t *testing.T) {
	for seed := range uint64(120) {
		inWorld(t, func(t *testing.T, w world) {
			random := rand.New(rand.NewPCG(seed, 0))
			var pool, ids []string
			for range 8 {
				pool = append(pool, w.bakery.AddSnapshot(nil))
			}
			var used [][]string
			for n := range 3 {
				random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
				used = append(used, slices.Clone(pool[:1+random.IntN(3)]))
				ids = append(ids, ansiblemodtest.OK(t, w.module, registration(fmt.Sprint("web-", n), used[n]...)).Get("image_id").Str)
			}
			w.cloud.Image(ids[random.IntN(3)]).State = types.ImageStateDisabled
			time.Sleep(time.Hour)

			asked := random.IntN(4) > 0
			doomed, reported := []string{}, ""
			if asked {
				doomed = append(doomed, sets.Sorted(sets.Without(used[0], slices.Concat(used[1:]...)))...)
				reported = string(ansiblemod.Marshal(doomed))
			}
			task := args{"image_id": ids[0], "state": "absent", "delete_snapshot": asked, "wait": random.IntN(2) == 0}
			want := map[string]string{"changed": "true", "snapshots_deleted": reported, "image_id": ""}
			ansiblemodtest.Has(t, ansiblemodtest.OK(t, w.module, task.Check()), want)
			w.loseReplies(random)
			ansiblemodtest.Has(t, ansiblemodtest.OK(t, w.module, task), want)
			ansiblemodtest.Has(t, ansiblemodtest.Unchanged(t, w.module, task), map[string]string{"msg": ""})

			for _, id := range pool {
				if w.bakery.HasSnapshot(id) == slices.Contains(doomed, id) {
					t.Errorf("seed %d: %s exists=%v, of the images %v", seed, id, w.bakery.HasSnapshot(id), used)
				}
			}
			if w.cloud.Image(ids[0]) != nil || len(w.cloud.Images) != 3 {
				t.Errorf("seed %d: %d images are left", seed, len(w.cloud.Images))
			}
		})
	}
}

func TestTriesEverySnapshotAndNamesThoseLeft(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		locked, free := w.bakery.AddSnapshot(nil), w.bakery.AddSnapshot(nil)
		id := ansiblemodtest.OK(t, w.module, registration("web-1", locked, free)).Get("image_id").Str
		w.Answer = func(input any) (any, error) {
			switch in := input.(type) {
			case *ec2.DeregisterImageInput:
				out, err := w.bakery.DeregisterImage(&ec2.DeregisterImageInput{ImageId: in.ImageId})
				out.DeleteSnapshotResults = []types.DeleteSnapshotReturnCode{
					{SnapshotId: &locked, ReturnCode: types.SnapshotReturnCodesErrorCodeClientError},
					{SnapshotId: &free, ReturnCode: types.SnapshotReturnCodesErrorCodeInternalError},
				}
				return out, err
			case *ec2.DeleteSnapshotInput:
				if *in.SnapshotId == locked {
					return nil, awstest.Denied
				}
			}
			return nil, nil
		}
		result := ansiblemodtest.Fails(t, w.module, args{"image_id": id, "state": "absent", "delete_snapshot": true}, locked)
		ansiblemodtest.Has(t, result, map[string]string{"changed": "true", "snapshots_deleted": `["` + free + `"]`})
		if w.bakery.HasSnapshot(free) || strings.Contains(result.Get("msg").Str, free) {
			t.Errorf("%s was to go: %s", free, result.Get("msg"))
		}
	})
}

func TestAnUnknownImageIsGoneAlready(t *testing.T) {
	inWorld(t, func(t *testing.T, w world) {
		ansiblemodtest.Unchanged(t, w.module, args{"image_id": "ami-1", "state": "absent", "delete_snapshot": true, "wait": true})
	})
}

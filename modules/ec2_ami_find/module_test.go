package ec2amifind

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

const stranger = "666666666666"

func TestSortsAndSlices(t *testing.T) {
	a := awstest.New()
	cloud := ec2fake.Of(a)
	cloud.AddImage("web-9", map[string]string{"build": "2", "stable": "True"})
	cloud.AddImage("web-10", map[string]string{"build": "2"})
	cloud.AddImage("Web-1", map[string]string{"build": "1"})
	cloud.Image(cloud.AddImage("web-11", nil)).State = types.ImageStatePending

	for _, c := range []struct {
		task args
		want string
	}{
		{args{}, `["web-9","web-10","Web-1"]`},
		{args{"sort": "name"}, `["Web-1","web-10","web-9"]`},
		{args{"sort": "creationDate", "sort_order": "descending", "sort_end": 1}, `["Web-1"]`},
		{args{"sort": "creationDate", "sort_end": "-2"}, `["web-9"]`},
		{args{"sort": "name", "sort_start": -1}, `["web-9"]`},
		{args{"sort": "name", "sort_end": 0, "no_result_action": "fail"}, `[]`},
		{args{"sort": "platform"}, `["web-9","web-10","Web-1"]`},
		{args{"sort": "tag", "sort_tag": "build", "sort_order": "descending"}, `["web-9","web-10","Web-1"]`},
		{args{"sort_end": 1}, `["web-9","web-10","Web-1"]`},
		{args{"state": "pending"}, `["web-11"]`},
		{args{"search_tags": "{'build': 1}", "is_public": "no", "platform": ""}, `["Web-1"]`},
		{args{"ami_tags": args{"stable": true}}, `["web-9"]`},
		{args{"ami_tags": args{}, "name": "Web-*"}, `["Web-1"]`},
		{args{"is_public": true}, `[]`},
		{args{"ami_tags": args{}}, `[]`},
		{args{"ami_tags": "{}"}, `[]`},
		{args{"ami_tags": args{"build": []any{}}}, `[]`},
		{args{"name": " "}, `[]`},
		{args{"name": nil}, `[]`},
		{args{"ami_id": ""}, `[]`},
		{args{"ami_id": nil, "name": "Web-1"}, `["Web-1"]`},
		{args{"owner": ""}, `[]`},
	} {
		result := ansiblemodtest.OK(t, a.Bind(Module), args{"owner": "self"}.With(c.task))
		if got := result.Get("results.#.name").Raw; got != c.want {
			t.Errorf("%v: got %s, want %s", c.task, got, c.want)
		}
	}
	for message, task := range map[string]args{
		`lacks the tag "stable"`: {"sort": "tag", "sort_tag": "stable"},
		"sort_tag":               {"sort": "tag"},
		"whole number":           {"sort": "name", "sort_end": "last"},
		"sort_end is empty":      {"sort": "name", "sort_end": ""},
		"sort is empty":          {"sort": "", "sort_end": -3},
		"sort_order is empty":    {"sort": "name", "sort_order": nil, "sort_start": 3},
		"no image matches":       {"name": "db", "no_result_action": "fail"},
	} {
		ansiblemodtest.Fails(t, a.Bind(Module), task, message)
	}
}

func TestResultHasTheOldShape(t *testing.T) {
	a := awstest.New()
	cloud := ec2fake.Of(a)
	cloud.Image(cloud.AddImage("web", nil)).BlockDeviceMappings = []types.BlockDeviceMapping{
		{DeviceName: new("xvda"), Ebs: &types.EbsBlockDevice{SnapshotId: new("snap-1"), VolumeSize: new(int32(8))}},
		{DeviceName: new("sdb"), VirtualName: new("ephemeral0")},
	}
	ansiblemodtest.Has(t, ansiblemodtest.OK(t, a.Bind(Module), args{"name": "web"}).Get("results.0"), map[string]string{
		"block_device_mapping.xvda": `{"size":8,"snapshot_id":"snap-1","volume_type":null,"encrypted":null,"delete_on_termination":null}`,
		"block_device_mapping.sdb":  `{"virtual_name":"ephemeral0"}`,
		"creationDate":              `"1999-01-01T00:00:00.000Z"`,
		"owner_id":                  `"123456789012"`,
		"platform":                  "null",
		"tags":                      "{}",
		"kernel_id":                 "",
	})
}

// A stranger copies all that he can of the account's images: the name, and a shared tag.
func TestNoStrangersImageIsReturnedUnasked(t *testing.T) {
	refused, returned := 0, 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(values ...any) any { return values[random.IntN(len(values))] }
		a := awstest.New()
		cloud := ec2fake.Of(a)
		for n := range 5 {
			image := cloud.Image(cloud.AddImage(fmt.Sprint("web-", n), map[string]string{"role": "web", "ec2:SharedTag/role": "web"}))
			if random.IntN(3) == 0 {
				image.OwnerId = new(stranger)
				image.Public = new(random.IntN(2) == 0)
				image.Tags = image.Tags[:1]
			}
		}
		task := args{}
		for _, option := range []struct {
			name  string
			value any
		}{
			{"owner", pick("self", "", nil, awstest.AccountID)},
			{"name", pick("web-*", "web-4", "*", nil)},
			{"ami_id", pick("ami-*", "*", nil)},
			{"ami_tags", pick(args{"role": "web"}, args{"ec2:SharedTag/role": "web"}, args{}, nil)},
			{"is_public", pick(true, false)},
		} {
			if random.IntN(2) == 0 {
				task[option.name] = option.value
			}
		}
		result := ansiblemodtest.Run(t.Context(), t, a.Bind(Module), task.With(args{"sort": "creationDate", "sort_start": -1}))
		switch {
		case strings.Contains(result.Get("results").Raw, stranger):
			t.Fatalf("seed %d: %v returned %s", seed, task, result.Get("results"))
		case strings.Contains(result.Get("msg").Str, "Set owner "):
			refused++
		case result.Get("results.0").Exists():
			returned++
		}
	}
	if refused < 20 || returned < 20 {
		t.Errorf("only %d queries were refused and %d answered", refused, returned)
	}
}

func TestOurOwnTagDoesNotVouchForAMatchOnASharedOne(t *testing.T) {
	a := awstest.New()
	cloud := ec2fake.Of(a)
	id := cloud.AddImage("web", map[string]string{"ec2:SharedTag/role": "web", "quarantined": "yes"})
	cloud.Image(id).OwnerId = new(stranger)
	ansiblemodtest.Fails(t, a.Bind(Module), args{"ami_tags": args{"ec2:SharedTag/role": "web"}}, stranger)
}

func TestAStrangerCanBeAskedFor(t *testing.T) {
	a := awstest.New()
	id := ec2fake.Of(a).AddImage("web", nil)
	ec2fake.Of(a).Image(id).OwnerId = new(stranger)
	finds := func(task args) {
		ansiblemodtest.Has(t, ansiblemodtest.OK(t, a.Bind(Module), task), map[string]string{"results.#": "1"})
	}
	ansiblemodtest.Fails(t, a.Bind(Module), args{"name": "web"}, stranger)
	finds(args{"name": "web", "owner": stranger})
	finds(args{"name": "web", "owner": "anyone"})
	finds(args{"ami_id": id})
	t.Setenv("ANSIBLEGO_TRUSTED_IMAGE_OWNERS", "111122223333, "+stranger)
	finds(args{"name": "web"})
}

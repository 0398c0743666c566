package ec2tag

import (
	"fmt"
	"maps"
	"testing"
	"testing/synctest"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = modtest.Args

func fifty(prefix string) tags {
	many := tags{}
	for n := range 50 {
		many[fmt.Sprint(prefix, n)] = ""
	}
	return many
}

func TestTags(t *testing.T) {
	for name, c := range map[string]struct {
		have, want tags
		task       args
	}{
		"a new value":          {tags{"a": "1", "b": "2"}, tags{"a": "3", "b": "2"}, args{"tags": args{"a": 3}}},
		"Python's texts":       {nil, tags{"a": "True", "b": "None"}, args{"tags": args{"a": true, "b": nil}}},
		"purge":                {tags{"a": "1", "aws:x": "y"}, tags{"aws:x": "y"}, args{"tags": args{}, "purge_tags": true}},
		"a swap at the limit":  {fifty("old"), fifty("new"), args{"tags": fifty("new"), "purge_tags": true}},
		"remove by value":      {tags{"a": "1", "b": "2", "c": "3"}, tags{"b": "2", "c": "3"}, args{"state": "absent", "tags": args{"a": 1, "b": "", "c": "4"}}},
		"remove any, no purge": {tags{"a": "1", "b": "2"}, tags{"b": "2"}, args{"state": "absent", "tags": args{"a": nil}, "purge_tags": true}},
	} {
		synctest.Test(t, func(t *testing.T) {
			account := awstest.New()
			fake := ec2fake.Of(account)
			seeded := fake.Seed()
			id := fake.AddInstance(seeded.ImageID, seeded.SubnetIDs[0], c.have)
			module, task := account.Bind(Module), c.task.With(args{"resource": id})
			if preview := modtest.OK(t, module, task.Check()); len(preview.Get("tags").Map()) != len(c.have) {
				t.Errorf("%s: check mode gave the tags %s", name, preview.Get("tags"))
			}
			modtest.Converges(t, module, task, account.Writes)
			listed := modtest.OK(t, module, args{"resource": id, "state": "list"})
			if got := ec2x.Tags(fake.Instance(id).Tags); !maps.Equal(got, c.want) || len(listed.Get("tags").Map()) != len(got) {
				t.Errorf("%s: got %v, and listed %s", name, got, listed.Get("tags"))
			}
		})
	}
}

func TestBadInputWritesNothing(t *testing.T) {
	account := awstest.New()
	id := ec2fake.Of(account).Seed().InstanceIDs[0]
	module := account.Bind(Module)
	for _, resource := range []any{"", nil, "*", "i-*", []string{id}, id + "," + id, false} {
		modtest.Fails(t, module, args{"resource": resource, "tags": args{}, "purge_tags": true}, "resource")
	}
	modtest.Fails(t, module, args{"resource": id, "purge_tags": true}, "needs tags")
	modtest.Fails(t, module, args{"resource": id, "tags": fifty("new")}, "51 tags")
	modtest.Fails(t, module, args{"resource": id, "tags": args{"aws:a": "b"}}, "aws:")
	modtest.OK(t, module, args{"resource": id, "state": "absent", "tags": args{}})
	if account.Writes() > 0 {
		t.Errorf("%d writes", account.Writes())
	}
}

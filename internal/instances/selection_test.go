package instances_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

var (
	lookAlikes = []string{"web", "web*", "web?", "web-1", "web1", "Web", "*", `web\`, `web\*`, "web "}
	// mangled is what templates make of a selector whose variable is empty, missing or of another type.
	mangled = []any{nil, "", " ", []any{}, []any{""}, []any{nil}, args{}, "[]", "{}", "None", false, true, 0, []any{args{}}, args{"": ""}, "[", "{'Name': "}
)

// selecting is a task, the options in it that select, and the instances that it is about.
type selecting struct {
	module    modtest.Module
	task      args
	selectors []string
	selected  []string
}

func randomTask(w *world, random *rand.Rand) selecting {
	name := pick(random, lookAlikes...)
	var here []string // in the first subnet
	for range 2 {
		here = append(here, w.add(name))
	}
	elsewhere := w.ec2.AddInstance(w.ImageID, w.SubnetIDs[1], tags{"Name": name, "fleet": "blue"})
	for _, other := range lookAlikes {
		if other != name {
			w.add(other)
		}
	}
	w.ec2.AddInstance(w.ImageID, w.SubnetIDs[0], nil)
	blue := w.ec2.AddInstance(w.ImageID, w.SubnetIDs[0], tags{"fleet": "blue"})

	change := pick(random, args{"state": "absent"}, args{"state": "stopped"}, args{"state": "restarted"}, args{"tags": tags{"a": "b"}, "purge_tags": true})
	power := args{"state": pick(random, "stopped", "restarted")}
	return pick(random,
		selecting{w.current, w.named(name).With(change), []string{"name", "vpc_subnet_id", "image_id"}, here},
		selecting{w.current, w.named(name).With(args{"exact_count": 0}), []string{"name", "vpc_subnet_id"}, here},
		selecting{w.current, change.With(args{"name": name}), []string{"name"}, here},
		selecting{w.current, change.With(args{"instance_ids": here[:1], "name": name}), []string{"instance_ids"}, here[:1]},
		selecting{w.current, change.With(args{"instance_ids": blue, "filters": tags{"tag:fleet": "blue"}}), []string{"instance_ids", "filters"}, []string{blue}},
		selecting{w.current, change.With(args{"filters": tags{"tag:fleet": "bl*"}}), []string{"filters", "filters.tag:fleet"}, []string{blue, elsewhere}},
		selecting{w.old, args{"state": "absent", "instance_ids": here}, []string{"instance_ids"}, here},
		selecting{w.old, power.With(args{"instance_tags": tags{"Name": name}}), []string{"instance_tags", "instance_tags.Name"}, append(here, elsewhere)},
		selecting{w.old, power.With(args{"instance_ids": here[:1], "instance_tags": tags{"Name": name}}), []string{"instance_ids", "instance_tags"}, here[:1]},
		selecting{w.old, w.counted("", 0).With(args{"count_tag": tags{"fleet": "blue"}}), []string{"count_tag", "count_tag.fleet", "vpc_subnet_id"}, []string{blue}},
	)
}

// touched returns the ids that the account's writes have named.
func (w *world) touched() []string {
	ids := map[string]bool{}
	for _, call := range w.account.Calls {
		for _, field := range []string{"InstanceIds", "Resources"} {
			if list := reflect.ValueOf(call.Input).Elem().FieldByName(field); call.Writes() && list.IsValid() {
				for _, id := range list.Interface().([]string) {
					ids[id] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(ids))
}

func TestATaskChangesExactlyWhatItSelectsAndCheckModeNamesIt(t *testing.T) {
	for seed := range uint64(50) {
		inWorld(t, func(w *world) {
			s := randomTask(w, rand.New(rand.NewPCG(seed, 1)))
			preview := w.ok(s.module, s.task.Check())
			for _, i := range w.ec2.Instances {
				if named := strings.Contains(preview.Get("steps").Raw, *i.InstanceId); named != slices.Contains(s.selected, *i.InstanceId) {
					w.t.Fatalf("seed %d: %v selects %v, but check mode says %s", seed, s.task, s.selected, preview.Get("steps"))
				}
			}
			if w.account.Writes() > 0 {
				w.t.Fatalf("seed %d: check mode wrote", seed)
			}
			w.ok(s.module, s.task)
			if got := w.touched(); !slices.Equal(got, slices.Sorted(slices.Values(s.selected))) {
				w.t.Fatalf("seed %d: %v selects %v, but changed %v", seed, s.task, s.selected, got)
			}
		})
	}
}

func TestAMangledSelectorNeverWidensAMatch(t *testing.T) {
	for seed := range uint64(300) {
		inWorld(t, func(w *world) {
			random := rand.New(rand.NewPCG(seed, 2))
			s := randomTask(w, random)
			before := awstest.Copy[[]types.Instance](w.ec2.Instances)
			value := pick(random, mangled...)
			option, key, nested := strings.Cut(pick(random, s.selectors...), ".")
			if nested {
				value = args{key: value}
			}
			task := s.task.With(args{option: value})
			result := modtest.Run(w.t.Context(), w.t, s.module, task)
			if result.Get("exception").Exists() {
				w.t.Fatalf("seed %d: %v crashed: %s", seed, task, result.Raw)
			}
			for _, i := range before {
				if slices.Contains(w.touched(), *i.InstanceId) && !slices.Contains(s.selected, *i.InstanceId) {
					w.t.Fatalf("seed %d: %#v changed the bystander %s", seed, task, *i.InstanceId)
				}
			}
		})
	}
}

func TestTasksThatSelectNothingInParticularAreRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		const vague = "does not identify its instances"
		w.refuses(w.current, args{"state": "absent"}, vague)
		w.refuses(w.current, args{"state": "absent", "vpc_subnet_id": w.SubnetIDs[0]}, vague)
		w.refuses(w.current, args{"state": "absent", "image_id": w.ImageID}, vague)
		w.refuses(w.current, args{"state": "stopped", "filters": args{}}, vague)
		w.refuses(w.current, args{"state": "stopped", "filters": args{"instance_state_name": "running"}}, vague)
		w.refuses(w.current, args{"image_id": w.ImageID, "tags": tags{"role": "web"}}, vague)
		w.refuses(w.current, args{"state": "absent", "network": args{"assign_public_ip": true}}, vague)
		w.refuses(w.current, args{"state": "absent", "filters": args{"instance-state-name": "runing", "tag:a": "b"}}, `"runing"`)
		w.refuses(w.current, args{"state": "absent", "instance_ids": "i-*"}, "is not the id")
		w.refuses(w.current, args{"instance_ids": "i-00000000", "image_id": w.ImageID}, "there is no instance i-00000000")
		w.refuses(w.current, w.named("server-a").With(args{"state": "absent", "vpc_subnet_id": "subnet-*"}), "wildcard")
		w.refuses(w.old, args{"image": w.ImageID, "exact_count": 0}, "needs count_tag")
		w.refuses(w.old, args{"state": "absent", "instance_ids": []string{w.InstanceIDs[0], "i-00000000"}}, "there is no instance")
		for _, count := range []any{false, "", []any{}, -1} {
			w.refuses(w.old, w.counted("server-a", 0).With(args{"exact_count": count}), "exact_count")
			w.refuses(w.current, w.named("server-a").With(args{"exact_count": count}), "exact_count")
		}
		w.want(w.ok(w.current, args{"state": "absent", "instance_ids": []string{}}), "changed", "false")
	})
}

func TestCountTagForms(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ec2.AddInstance(w.ImageID, w.SubnetIDs[0], tags{"a": "1", "b": ""})
		w.ec2.AddInstance(w.ImageID, w.SubnetIDs[0], tags{"a": "2"})
		w.ec2.AddInstance(w.ImageID, w.SubnetIDs[0], tags{"b": "3"})
		for _, c := range []struct {
			countTag any
			count    int
		}{
			{"a", 2}, {args{"a": 1}, 1}, {"{'a': '1', }", 1}, {args{"a": "?"}, 2}, {args{"b": nil}, 1},
			{[]any{"a", "b"}, 1}, {[]any{"b", args{"a": []int{1, 2}}}, 1},
		} {
			met := w.ok(w.old, w.counted("", c.count).With(args{"count_tag": c.countTag}))
			if met.Get("changed").Bool() || met.Get("instance_ids").Raw != "null" || len(met.Get("tagged_instances").Array()) != c.count {
				t.Errorf("%v: %s", c.countTag, met.Raw)
			}
		}
	})
}

func TestAnEmptySelectorInsideAnOptionChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("web")
		plain := args{"name": "web", "state": "absent"}
		templated := plain.With(args{"launch_template": args{"name": "web"}})
		for _, empty := range []any{"", nil} {
			for _, task := range []args{plain, templated} {
				w.refuses(w.current, task.With(args{"network_interfaces": []args{{"subnet_id": empty}}}), "is empty")
				w.refuses(w.current, task.With(args{"network": args{"subnet_id": empty}}), "is empty")
				w.refuses(w.current, task.With(args{"network": args{"interfaces": []args{{"subnet_id": empty}}}}), "is empty")
			}
			w.refuses(w.current, plain.With(args{"image": args{"id": empty}}), "image.id is empty")
			w.refuses(w.current, plain.With(args{"placement": args{"availability_zone": empty}}), "is empty")
		}
		for _, option := range []string{"network_interfaces", "network_interfaces_ids"} {
			w.refuses(w.current, templated.With(args{option: []any{}}), "is empty")
		}
		w.refuses(w.current, templated.With(args{"network": args{}}), "network is empty")
		w.refuses(w.current, plain.With(args{"placement": args{}}), "placement is empty")
		w.refuses(w.current, templated.With(args{"filters": args{}}), "filters is empty")
		w.refuses(w.current, plain.With(args{"filters": "{}"}), "filters is empty")
		w.refuses(w.current, plain.With(args{"image": `{"id": null}`}), "image.id is empty")
		for _, interfaces := range []any{"[{'subnet_id': ''}]", "{}", []args{{}}} {
			w.refuses(w.current, plain.With(args{"network_interfaces": interfaces}), "is empty")
		}
		w.refuses(w.current, plain.With(args{"network": args{"interfaces": []args{{}}}}), "is empty")
		w.want(w.ok(w.current, templated.With(args{"network": args{"assign_public_ip": true}})), "terminate_success.#", "1")
	})
}

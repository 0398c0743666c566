package ansiblemod_test

import (
	"context"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestWrittenEmptyTellsAnEmptyOptionFromAnOmittedOne(t *testing.T) {
	type params struct {
		Zone any `arg:"zone" aliases:"az" doc:"A zone."`
	}
	type result struct {
		Empty bool `json:"empty" doc:"Whether zone was empty."`
	}
	module := ansiblemod.Module[params, result]{Read: func(ctx context.Context, _ params) (*result, error) {
		return &result{ansiblemod.WrittenEmpty(ctx, "zone")}, nil
	}}
	for want, tasks := range map[bool][]ansiblemodtest.Args{
		true:  {{"zone": nil}, {"az": " "}, {"zone": []string{}}, {"zone": map[string]string{}}},
		false: {{}, {"zone": "a"}, {"zone": 0}, {"zone": false}},
	} {
		for _, args := range tasks {
			if got := ansiblemodtest.OK(t, module, args).Get("empty").Bool(); got != want {
				t.Errorf("%v: got %v, want %v", args, got, want)
			}
		}
	}
}

func TestWrittenEmptyLooksIntoTextAndIntoOneItem(t *testing.T) {
	type rule struct {
		Source []string `arg:"source" doc:"Sources."`
	}
	type params struct {
		Path  string            `arg:"path" doc:"What to ask about."`
		Name  string            `arg:"name" doc:"A name."`
		Tags  map[string]string `arg:"tags" doc:"Tags."`
		Rules []rule            `arg:"rules" doc:"Rules."`
	}
	type result struct {
		Empty bool `json:"empty" doc:"Whether it was empty."`
	}
	module := ansiblemod.Module[params, result]{ForgivingLists: true, Read: func(ctx context.Context, p params) (*result, error) {
		return &result{ansiblemod.WrittenEmpty(ctx, p.Path)}, nil
	}}
	const rules = `[{"source": "a"}, {"source": null}]`
	for want, tasks := range map[bool][]ansiblemodtest.Args{
		true: {
			{"path": "tags", "tags": "{ }"},
			{"path": "tags.a", "tags": "{'a': ''}"},
			{"path": "tags.a", "tags": "a= b=1"},
			{"path": "rules", "rules": "[]"},
			{"path": "rules.source", "rules": rules},
			{"path": "rules.1.source", "rules": rules},
		},
		false: {
			{"path": "name", "name": "{}"},
			{"path": "tags", "tags": "a=1"},
			{"path": "rules.0.source", "rules": rules},
			{"path": "rules.2.source", "rules": rules},
		},
	} {
		for _, args := range tasks {
			if got := ansiblemodtest.OK(t, module, args).Get("empty").Bool(); got != want {
				t.Errorf("%v: got %v, want %v", args, got, want)
			}
		}
	}
}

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

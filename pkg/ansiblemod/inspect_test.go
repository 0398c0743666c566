package ansiblemod_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type inspectedDisk struct {
	Device string `arg:"device,required" doc:"x"`
	Size   int    `arg:"size" aliases:"gib" min:"1" doc:"x"`
	Key    string `arg:"key,no_log" doc:"x"`
}

type inspectedParams struct {
	Name     string            `arg:"name,required" aliases:"group" doc:"x"`
	State    string            `arg:"state" choices:"present,absent,copied" default:"present" doc:"x"`
	Source   string            `arg:"source" doc:"x"`
	Image    string            `arg:"image" doc:"x"`
	User     string            `arg:"user" doc:"x"`
	Password string            `arg:"password,no_log" doc:"x"`
	Pin      string            `arg:"pin,no_log" choices:"a,b" doc:"x"`
	Count    int               `arg:"count" max:"10" doc:"x"`
	Ports    []int             `arg:"ports" doc:"x"`
	Zones    []string          `arg:"zones" choices:"a,b" doc:"x"`
	Tags     map[string]string `arg:"tags" doc:"x"`
	Weights  map[string]int    `arg:"weights" doc:"x"`
	Disks    []inspectedDisk   `arg:"disks" aliases:"volumes" doc:"x"`
	File     ansiblemod.Path   `arg:"file" doc:"x"`
	Policy   ansiblemod.JSON   `arg:"policy" doc:"x"`
	Region   string            `arg:"region" env:"INSPECTED_REGION" doc:"x"`
}

var inspectedModule = ansiblemod.Module[inspectedParams, struct{}]{
	Name: "thing",
	Rules: ansiblemod.Rules{
		MutuallyExclusive: [][]string{{"source", "image"}},
		RequiredTogether:  [][]string{{"user", "password"}},
		RequiredIf:        []ansiblemod.Requirement{{Option: "state", Equals: "copied", Needs: []string{"source"}}},
	},
	Read: func(context.Context, inspectedParams) (*struct{}, error) { panic("Inspect ran the module") },
}

// inspectOptions inspects JSON in which ? is an unknown text.
func inspectOptions(options string, more bool) ansiblemod.Inspection {
	options = strings.ReplaceAll(options, "?", `"`+ansiblemod.Unknown+`"`)
	return inspectedModule.Inspect(ansiblemod.Task{Name: "thing", Options: options, MoreOptions: more})
}

func TestInspectReportsEachProblemWithItsPath(t *testing.T) {
	found := inspectOptions(`{"name": "a", "group": "b", "cuont": 1, "count": 11, "source": "s", "image": "i",
		"ports": [1, "x"], "zones": [?, "c"], "tags": [{"key": "Name", "value": ?}], "weights": {"a": ?, "b": "x"},
		"volumes": [{"device": "a", "gib": 0}, {"sise": 2}]}`, false)
	var got []string
	for _, p := range found.Problems {
		got = append(got, fmt.Sprintf("%v %v %s", p.Path, p.Warning, p.Message))
	}
	want := []string{
		"[cuont] false thing has no option cuont. Did you mean count instead of cuont?",
		"[group] true Both option name and its alias group are set.",
		"[image] false parameters are mutually exclusive: source|image",
		"[ports 1] false option 'ports[1]' must be a whole number, but is 'x'",
		"[tags] false option 'tags' must be a dictionary of tag names and values, not a list: write tags: {'Name': '{{ ... }}'}",
		"[zones] false value of zones must be one or more of: a, b. Got no match for: c",
		"[volumes 1 sise] false thing has no option disks[1].sise. Did you mean size instead of sise?",
		"[volumes 1] false missing required arguments: device found in disks",
		"[count] false option 'count' must be at most 10, but is 11",
		"[weights b] false option 'weights.b' must be a whole number",
		"[volumes 0 gib] false option 'disks[0].size' must be at least 1, but is 0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestInspectBlamesNothingOnAnUnknownValue(t *testing.T) {
	for _, options := range []string{
		`{"name": ?, "state": ?, "count": ?, "ports": ?, "zones": ?, "tags": ?, "disks": ?, "policy": ?}`,
		`{"name": "a", "ports": [?, 1], "zones": [?], "tags": {?: ?}, "disks": [?, {"device": ?, "size": ?}, {?: 1}]}`,
		`{"name": "a", "group": ?, "source": "s", "image": ?}`,
		`{"name": "a", "user": ?}`,
		`{"name": "a", "user": "u", "password": ?}`,
		`{"name": "a", "state": "copied", "source": ?}`,
		`{?: "a", "state": "copied"}`,
	} {
		if problems := inspectOptions(options, false).Problems; problems != nil {
			t.Errorf("%s: %v", options, problems)
		}
	}
}

func TestInspectMissesNothingWhenMoreOptionsMayCome(t *testing.T) {
	found := inspectOptions(`{"user": "u", "count": "x"}`, true)
	if len(found.Problems) != 1 || found.Problems[0].Path[0] != "count" {
		t.Errorf("problems: %v", found.Problems)
	}
	if state := found.Options["state"]; state.Source != ansiblemod.Possible || state.Value != ansiblemod.Unknown {
		t.Errorf("state: %v", state)
	}
}

func TestInspectReturnsConvertedOptions(t *testing.T) {
	t.Setenv("INSPECTED_REGION", "here")
	found := inspectOptions(`{"group": 7, "image": ?, "ports": "1,2", "volumes": [{"device": ?, "gib": "8"}],
		"file": "~/$INSPECTED_REGION", "policy": {"a": ?}}`, false)
	for name, want := range map[string]ansiblemod.Value{
		"name":            {Source: ansiblemod.Written, Value: "7", Path: []string{"group"}},
		"state":           {Source: ansiblemod.Defaulted, Value: "present", Path: []string{"state"}},
		"source":          {Source: ansiblemod.Absent, Path: []string{"source"}},
		"image":           {Source: ansiblemod.Templated, Value: ansiblemod.Unknown, Path: []string{"image"}},
		"region":          {Source: ansiblemod.Possible, Value: ansiblemod.Unknown, Path: []string{"region"}},
		"ports":           {Source: ansiblemod.Written, Value: []any{json.Number("1"), json.Number("2")}, Path: []string{"ports"}},
		"file":            {Source: ansiblemod.Written, Value: "~/$INSPECTED_REGION", Path: []string{"file"}},
		"policy":          {Source: ansiblemod.Written, Value: ansiblemod.Unknown, Path: []string{"policy"}},
		"disks[0].size":   {Source: ansiblemod.Written, Value: json.Number("8"), Path: []string{"volumes", "0", "gib"}},
		"disks[0].device": {Source: ansiblemod.Templated, Value: ansiblemod.Unknown, Path: []string{"volumes", "0", "device"}},
	} {
		if got := found.Options[name]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, want %#v", name, got, want)
		}
	}
}

func TestInspectShowsNoSecret(t *testing.T) {
	found := inspectOptions(`{"name": "a", "user": "u", "password": "hunter1", "pin": "hunter2",
		"password:hunter3": null, "disks": [{"device": "a", "key": "hunter4", "kye": "hunter5"}]}`, false)
	if text := fmt.Sprint(found); strings.Contains(text, "hunter") || len(found.Problems) != 3 {
		t.Error(text)
	}
}

func TestValidateRunsOnlyWhenEveryValueIsKnown(t *testing.T) {
	type params struct {
		Low  int `arg:"low" doc:"x"`
		High int `arg:"high" doc:"x"`
	}
	m := ansiblemod.Module[params, struct{}]{
		Validate: func(ctx context.Context, p *params) error {
			ansiblemod.Warnf(ctx, "mind")
			if p.Low > p.High {
				return errors.New("low is above high")
			}
			return nil
		},
		Read: func(context.Context, params) (*struct{}, error) { return nil, nil },
	}
	const wrong = `{"low": 2, "high": 1}`
	if got := fmt.Sprint(m.Inspect(ansiblemod.Task{Options: wrong}).Problems); got != "[{[] low is above high false false} {[] mind true false}]" {
		t.Error(got)
	}
	if _, ok := m.Run(t.Context(), wrong, nil); ok {
		t.Error("a run accepts it")
	}
	for _, task := range []ansiblemod.Task{
		{Options: `{"low": 2, "high": "` + ansiblemod.Unknown + `"}`},
		{Options: `{"low": 2}`, MoreOptions: true},
	} {
		if problems := m.Inspect(task).Problems; problems != nil {
			t.Errorf("%v: %v", task, problems)
		}
	}
}

package ansiblemod_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// A module that only reports supplies Read. In a program, main calls module.Main().
func ExampleModule_read() {
	type params struct {
		Words []string `arg:"words,required" doc:"Words to join."`
		Times int      `arg:"times" default:"1" min:"1" doc:"How often to repeat them."`
	}
	type result struct {
		Text string `json:"text" doc:"The joined words."`
	}
	module := ansiblemod.Module[params, result]{
		Name: "join", Summary: "Join words",
		Read: func(_ context.Context, p params) (*result, error) {
			return &result{strings.Repeat(strings.Join(p.Words, "-"), p.Times)}, nil
		},
	}

	for _, args := range []string{`{"words": "a,b", "times": "2"}`, `{"times": "often"}`} {
		output, _ := module.Run(context.Background(), args, os.LookupEnv)
		fmt.Println(gjson.GetBytes(output, "{text,msg}"))
	}
	// Output:
	// {"text":"a-ba-b"}
	// {"msg":"option 'times' must be a whole number, but is 'often'; missing required arguments: words"}
}

// A module that changes things supplies Plan, and gets check mode and diff from it.
func ExampleModule_plan() {
	type params struct {
		Level int `arg:"level,required" doc:"The level to set."`
	}
	level := 1
	module := ansiblemod.Module[params, struct{}]{
		Name: "dial", Summary: "Set a dial",
		Plan: func(_ context.Context, p params) (*ansiblemod.Plan[struct{}], error) {
			plan := &ansiblemod.Plan[struct{}]{Before: params{level}, After: p}
			if level != p.Level {
				plan.Add(func(context.Context) error { level = p.Level; return nil }, "turn the dial to %d", p.Level)
			}
			return plan, nil
		},
	}

	for _, args := range []string{`{"level": 5, "_ansible_check_mode": true, "_ansible_diff": true}`, `{"level": 5}`, `{"level": 5}`} {
		output, _ := module.Run(context.Background(), args, os.LookupEnv)
		fmt.Println(level, gjson.GetBytes(output, "{changed,diff}"))
	}
	// Output:
	// 1 {"changed":true,"diff":{"after":{"level":5},"before":{"level":1}}}
	// 5 {"changed":true}
	// 5 {"changed":false}
}

// An API client's struct passes through in snake_case, and outer fields add or replace keys.
func ExampleMarshal() {
	type APIServer struct {
		ServerID        *string
		TargetGroupARNs []string
		Note            *string
		Tags            []string
	}
	type server struct {
		APIServer
		Tags map[string]string `json:"tags"`
	}
	fmt.Println(string(ansiblemod.Marshal(server{APIServer{ServerID: new("s-1"), TargetGroupARNs: []string{}}, map[string]string{"CostCentre": "7"}})))
	// Output: {"server_id":"s-1","target_group_arns":[],"tags":{"CostCentre":"7"}}
}

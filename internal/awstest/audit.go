package awstest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/middleware"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// Audited returns the module with all its calls aimed at cfg. Each run is compared with what Inspect
// says of the same task, as `check` and `check --policy` would. It panics, so that no test can take it
// for the failure that it expects, if a call needs an action that the task's policy lacks, or if
// a task succeeds that Inspect refuses.
func Audited(m ansiblemodtest.Module, cfg aws.Config) ansiblemodtest.Module {
	return auditedModule{module: m, cfg: cfg}
}

type auditedModule struct {
	module ansiblemodtest.Module
	cfg    aws.Config
}

func (m auditedModule) Run(ctx context.Context, args string, env func(string) (string, bool)) ([]byte, bool) {
	program, declared := m.module.(ansiblemod.Program)
	if !declared {
		return m.module.Run(awsx.WithConfig(ctx, m.cfg), args, env)
	}
	var used usedActions
	cfg := m.cfg
	cfg.APIOptions = append(slices.Clone(cfg.APIOptions), used.watch)
	result, ok := program.Run(awsx.WithConfig(ctx, cfg), args, env)

	task := taskOf(program, args)
	found := program.Inspect(task)
	if ok && found.Fails() {
		panic(fmt.Sprintf("%s ran, but Inspect refuses it: %v\n%s", task.Name, found.Problems, args))
	}
	if lacking := used.without(found.Permissions); len(lacking) > 0 {
		panic(fmt.Sprintf("%s needs %v, which its Permissions and PermissionsIf do not give this task:\n%s", task.Name, lacking, args))
	}
	return result, ok
}

// taskOf returns the arguments of a run as a playbook would state them: without Ansible's settings.
func taskOf(program ansiblemod.Program, args string) ansiblemod.Task {
	task := ansiblemod.Task{Name: program.Names().Name, Options: args}
	var options map[string]json.RawMessage
	if json.Unmarshal([]byte(args), &options) != nil {
		return task
	}
	_ = json.Unmarshal(options["_ansible_module_name"], &task.Name) // most tests give none
	maps.DeleteFunc(options, func(name string, _ json.RawMessage) bool { return strings.HasPrefix(name, "_ansible_") })
	text, _ := json.Marshal(options) // it was JSON a moment ago
	task.Options = string(text)
	return task
}

// usedActions collects the IAM actions that the calls of one run need.
type usedActions struct{ set sync.Map }

func (u *usedActions) watch(stack *middleware.Stack) error {
	note := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		call := Call{Input: in.Parameters}
		call.Service, call.Operation = namesOf(reflect.TypeOf(in.Parameters))
		for _, action := range call.Needs() {
			u.set.Store(action, true)
		}
		return next.HandleInitialize(ctx, in)
	}
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("NoteActions", note), middleware.After)
}

func (u *usedActions) without(allowed []string) (lacking []string) {
	for key := range u.set.Range {
		if action := key.(string); !slices.Contains(allowed, action) {
			lacking = append(lacking, action)
		}
	}
	slices.Sort(lacking)
	return lacking
}

package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Args are the options of a module.
type Args = map[string]any

// Modules runs another module of this collection, and returns its result, failed or not.
// If the context ends, it stops the module and waits for it.
type Modules func(ctx context.Context, module string, args Args) (gjson.Result, error)

// moduleError is a module's failed result.
type moduleError struct{ result gjson.Result }

func (e moduleError) Error() string { return strings.TrimSuffix(e.result.Get("msg").Str, ".") }

// ResultFields passes on AWS's own account of the failure.
func (e moduleError) ResultFields() map[string]any {
	fields := map[string]any{}
	for _, key := range []string{"error", "response_metadata"} {
		if value := e.result.Get(key); value.Exists() {
			fields[key] = json.RawMessage(value.Raw)
		}
	}
	return fields
}

func (m Modules) call(ctx context.Context, module string, args Args) (gjson.Result, error) {
	result, err := m(ctx, module, args)
	if err == nil && result.Get("failed").Bool() {
		err = moduleError{result}
	}
	return result, err
}

// apply runs a module, and passes on its warnings and what it did before a failure.
func (m Modules) apply(ctx context.Context, module string, args Args) error {
	_, err := m.applyForResult(ctx, module, args)
	return err
}

func (m Modules) applyForResult(ctx context.Context, module string, args Args) (gjson.Result, error) {
	result, err := m.call(ctx, module, args)
	passOnWarnings(ctx, result)
	if _, failed := errors.AsType[moduleError](err); failed && result.Get("changed").Bool() {
		ansiblemod.Attach(ctx, "partial_steps", result.Get("steps").Value())
		ansiblemod.Didf(ctx, "part of the step that failed")
	}
	return result, err
}

// dryRun runs a module in check mode.
func (m Modules) dryRun(ctx context.Context, module string, args Args) (gjson.Result, error) {
	return m.call(ctx, module, merged(args, Args{"_ansible_check_mode": true, "_ansible_diff": true}))
}

func passOnWarnings(ctx context.Context, result gjson.Result) {
	for _, warning := range result.Get("warnings").Array() {
		ansiblemod.Warnf(ctx, "%s", warning.Str)
	}
}

func merged(all ...Args) Args {
	args := Args{}
	for _, some := range all {
		maps.Copy(args, some)
	}
	return args
}

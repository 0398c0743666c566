package ansiblemod_test

import (
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	test "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestMaskingLeavesNamesAlone(t *testing.T) {
	for _, name := range []string{"shop-live-2", "shop-live", "arn:aws:iam::123456789012:role/shop-live"} {
		for _, script := range []string{"shop-live", "shop-live\n"} {
			module := ansiblemod.Module[options, echo]{Plan: func(ctx context.Context, o options) (*ansiblemod.Plan[echo], error) {
				ansiblemod.Conceal(ctx, "123456789012")
				state := map[string]any{"name": o.Names[0], "script": o.Script}
				plan := &ansiblemod.Plan[echo]{After: state, Result: &echo{[]any{state, "found-shop-live", 123456789012}}}
				plan.Add(func(context.Context) error { return nil }, "create %s", o.Names[0])
				return plan, nil
			}}
			result := test.OK(t, module, test.Args{"names": name, "script": script}.Diff())
			for _, path := range []string{"value.0.name", "diff.after.name", "invocation.module_args.names.0"} {
				expect(t, result.Get(path), name)
			}
			for _, path := range []string{"value.0.script", "diff.after.script", "invocation.module_args.script"} {
				expect(t, result.Get(path), ansiblemod.Masked)
			}
			expect(t, result.Get("[steps.0,value.1,value.2]"), `["create `+name+`","found-shop-live",123456789012]`)
		}
	}
}

// Auto Scaling's names and EC2's tags can hold any character.
func TestMaskingLeavesAGivenNameWithOddCharactersAlone(t *testing.T) {
	const script, name = `R&D's #1 "shop"`, `R&D's #1 "shop" 2`
	module := reader(func(ctx context.Context, o options) (any, error) {
		ansiblemod.Warnf(ctx, "saw %q", o.Script)
		return o.Names[0], nil
	})
	result := test.OK(t, module, test.Args{"names": []string{name}, "script": script})
	expect(t, result.Get("value"), name)
	expect(t, result.Get("warnings.0"), `saw "********"`)
	expect(t, result.Get("invocation.module_args.script"), ansiblemod.Masked)
}

func TestASecretLikeANameStaysOutOfWhatPeopleRead(t *testing.T) {
	const secret = "hunter2-hunter2"
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	for _, failure := range []error{nil, errors.New("refused x" + secret + "-2")} {
		module := ansiblemod.Module[options, echo]{Plan: func(ctx context.Context, o options) (*ansiblemod.Plan[echo], error) {
			ansiblemod.Warnf(ctx, "saw %q", o.Script)
			plan := &ansiblemod.Plan[echo]{Before: o.Script, After: map[string]string{"text": "a " + o.Script}, Result: &echo{encoded}}
			plan.Add(func(context.Context) error { return nil }, "write %s", o.Script)
			plan.Add(func(context.Context) error { return failure }, "finish")
			return plan, nil
		}}
		output := test.Run(t.Context(), t, module, test.Args{"script": secret, "scirpt": secret}.Diff().With(test.Args{"_ansible_ignore_unknown_opts": true})).Raw
		if strings.Contains(output, "hunter2") || strings.Contains(output, encoded) || !strings.Contains(output, "write ********") {
			t.Errorf("leaked: %s", output)
		}
	}
}

func TestARandomKeyIsMaskedEvenWithinAName(t *testing.T) {
	const key = "Zx81bQw+Lk20pTr/Vn47cYh9Ue53dSj6Ma08fGo1"
	module := reader(func(ctx context.Context, o options) (any, error) {
		ansiblemod.Warnf(ctx, "%s", o.Names[0])
		return o.Names[0], nil
	})
	result := test.OK(t, module, test.Args{"names": "a-" + key, "script": key})
	expect(t, result.Get("[value,warnings.0,invocation.module_args.names.0]"), `["a-********","a-********","a-********"]`)
}

// YAML makes a name of {script:hunter2}, and of what follows the comma in {script: a,hunter2}.
func TestASecretThatBecameANameIsNotShown(t *testing.T) {
	module := reader(func(context.Context, options) (any, error) { return nil, nil })
	for _, given := range []string{
		`"script:hunter2": null`, `"script=hunter2": null`, `"script hunter2": null`, `"script:hunter2": "x"`,
		`"script": "a", "hunter2": null`, `"script:a": null, "b": null, "hunter2": null`,
	} {
		for _, ignore := range []string{"false", "true"} {
			args := `{"_ansible_ignore_unknown_opts": ` + ignore + `, ` + given + `}`
			output, ok := module.Run(t.Context(), args, func(string) (string, bool) { return "", false })
			if strings.Contains(string(output), "hunter2") || ok != (ignore == "true") {
				t.Errorf("%s gave %s", args, output)
			}
		}
	}
}

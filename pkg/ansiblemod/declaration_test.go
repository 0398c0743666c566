package ansiblemod_test

import (
	"context"
	"strings"
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	test "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type palette struct {
	Colors []string `arg:"colors" choices_from:"colors" doc:"d"`
}

func (palette) Choices() map[string][]string { return map[string][]string{"colors": {"red", "green"}} }

type canvas struct {
	palette
	Width int `arg:"width" choices_from:"widths" doc:"d"`
}

func (canvas) Choices() map[string][]string { return map[string][]string{"widths": {"1", "2"}} }

func TestNamedChoicesComeFromTheDeclaringStruct(t *testing.T) {
	module := ansiblemod.Module[canvas, echo]{Read: func(context.Context, canvas) (*echo, error) { return nil, nil }}
	test.OK(t, module, test.Args{"colors": "red,green", "width": "2"})
	test.Fails(t, module, test.Args{"colors": "blue"}, "one or more of: red, green")
	test.Fails(t, module, test.Args{"width": 3}, "one of: 1, 2")
}

func TestAMissingListOfChoicesIsADeclarationError(t *testing.T) {
	type params struct {
		Size string `arg:"size" choices_from:"sizes" doc:"d"`
	}
	module := ansiblemod.Module[params, echo]{Read: func(context.Context, params) (*echo, error) { return nil, nil }}
	test.Fails(t, module, nil, `that has the key "sizes"`)
}

func TestDescribeGivesTheAliases(t *testing.T) {
	module := echoing
	module.Aliases = []string{"old", "older"}
	d, err := module.Describe()
	if err != nil {
		t.Fatal(err)
	}
	expect(t, strings.Join(d.Aliases, " "), "old older")
}

type lenient struct {
	Port int `arg:"port" doc:"d"`
}

func (lenient) Rules() ansiblemod.Rules { return ansiblemod.Rules{WarnUnknown: true} }

func TestWarnUnknownCoversOnlyItsOwnDictionary(t *testing.T) {
	type params struct {
		Listeners []lenient `arg:"listeners" doc:"d"`
	}
	module := ansiblemod.Module[params, echo]{Read: func(context.Context, params) (*echo, error) { return nil, nil }}
	got := test.OK(t, module, test.Args{"listeners": []any{test.Args{"port": 80, "stray": "x"}}})
	expect(t, got.Get("warnings").Raw, `["The unknown option listeners[0].stray is ignored."]`)
	test.Fails(t, module, test.Args{"stray": "x"}, "Unsupported parameters")
}

func TestQualifiedTellsWhetherTheNameHasACollection(t *testing.T) {
	module := ansiblemod.Module[struct{}, echo]{Read: func(ctx context.Context, _ struct{}) (*echo, error) {
		ansiblemod.Attach(ctx, "qualified", ansiblemod.Qualified(ctx))
		return nil, nil
	}}
	for name, want := range map[string]string{"m": "false", "amazon.aws.m": "true"} {
		expect(t, test.OK(t, module, test.Args{"_ansible_module_name": name}).Get("qualified").Raw, want)
	}
}

func TestAFieldThatHidesAnOptionIsADeclarationError(t *testing.T) {
	type params struct {
		lenient
		Port string `arg:"serial_port" doc:"d"`
	}
	module := ansiblemod.Module[params, echo]{Read: func(context.Context, params) (*echo, error) { return nil, nil }}
	test.Fails(t, module, nil, `field Port: another field of that name hides the option "port"`)
}

package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var outputFormats = []string{"text", "json"}

// shortNames returns a module's name and its aliases.
func shortNames(module ansiblemod.Program) []string {
	names := module.Names()
	return append([]string{names.Name}, names.Aliases...)
}

// fullNames returns a module's names in each collection that has it.
func (a *App) fullNames(module ansiblemod.Program) (names []string) {
	for _, collection := range append([]string{a.Collection}, module.Names().Replaces...) {
		for _, name := range shortNames(module) {
			names = append(names, collection+"."+name)
		}
	}
	return names
}

// findModule returns the module that has the name.
func (a *App) findModule(name string) (ansiblemod.Program, error) {
	known := []string{"completion", "help", "version"}
	for _, command := range a.Commands {
		known = append(known, command.Name())
	}
	for _, module := range a.Modules {
		if slices.Contains(shortNames(module), name) || slices.Contains(a.fullNames(module), name) {
			return module, nil
		}
		known = append(known, shortNames(module)...)
	}

	if strings.Contains(name, "=") || strings.HasPrefix(name, "{") {
		return nil, misuse("the module's name comes before its options; %s --help lists the modules", programName)
	}
	problem := "unknown module or command"
	if looksLikeName(name) {
		problem += " " + name
	}
	withoutCollection := name[strings.LastIndex(name, ".")+1:]
	if meant := ansiblemod.Suggest(withoutCollection, known); meant != "" {
		return nil, misuse("%s. Did you mean %s?", problem, meant)
	}
	return nil, misuse("%s; %s --help lists them", problem, programName)
}

func (a *App) runModule(name string, words []string, f flags) error {
	if f.output != "" && !slices.Contains(outputFormats, f.output) {
		return misuse("--output must be text or json")
	}
	module, err := a.findModule(name)
	if err != nil {
		return err
	}
	description, err := module.Describe()
	if err != nil {
		return err
	}
	reader := argumentReader{module: name, options: description.Options, in: a.In, warnings: a.Err}
	args, err := reader.read(words)
	if err != nil {
		return err
	}
	args["_ansible_module_name"] = name
	args["_ansible_check_mode"] = f.check
	args["_ansible_diff"] = f.diff
	if f.trace {
		args["_ansible_verbosity"] = 4
	}
	text, err := json.Marshal(args)
	if err != nil {
		return err
	}

	ctx := ansiblemod.WithProgress(a.Context(), func(line string) { fmt.Fprintln(a.Err, line) })
	stopWatching := context.AfterFunc(ctx, func() {
		fmt.Fprintf(a.Err, "%s: stopping; waiting for %s to clean up\n", programName, name)
	})
	output, ok := module.Run(ctx, string(text), a.Env)
	stopWatching()

	result := gjson.ParseBytes(output)
	var failure error
	if !ok {
		failure = errors.New(result.Get("msg").Str)
		if !module.Accepts(string(text), a.Env) {
			failure = misuse("%s", failure)
		}
	}
	if err := a.printResult(name, result, f); err != nil {
		return errors.Join(failure, err)
	}
	if failure != nil && a.Terminal {
		return errors.Join(failure, ErrShown)
	}
	return failure
}

func (a *App) printResult(name string, result gjson.Result, f flags) error {
	text := printableJSON(result.Raw) + "\n"
	if f.output == "text" || f.output == "" && a.Terminal {
		text = renderResult(name, result, f.check, a.useColor())
	}
	_, err := io.WriteString(a.Out, text)
	return err
}

func (a *App) useColor() bool {
	noColor, _ := a.Env("NO_COLOR")
	terminalType, _ := a.Env("TERM")
	return a.Terminal && noColor == "" && terminalType != "dumb"
}

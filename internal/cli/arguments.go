package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// options are a module's, by name.
type options map[string]ansiblemod.OptionDoc

// nameOf returns the name of the option that has key as its name or alias, or "".
func (all options) nameOf(key string) string {
	for name, option := range all {
		if name == key || slices.Contains(option.Aliases, key) {
			return name
		}
	}
	return ""
}

// find returns the option with the name or alias.
func (all options) find(key string) (ansiblemod.OptionDoc, bool) {
	option, ok := all[all.nameOf(key)]
	return option, ok
}

func (all options) names() []string { return slices.Sorted(maps.Keys(all)) }

// suggest returns the name or alias that typed may stand for, or "".
func (all options) suggest(typed string) string {
	names := all.names()
	if meant := ansiblemod.Suggest(typed, names); meant != "" {
		return meant
	}
	var aliases []string
	for _, name := range names {
		aliases = append(aliases, all[name].Aliases...)
	}
	return ansiblemod.Suggest(typed, aliases)
}

// argumentReader turns the words after a module's name into its arguments.
// It leaves the checking of values to the module, which knows what to mask.
type argumentReader struct {
	module   string
	options  options
	in       io.Reader
	warnings io.Writer

	args map[string]any
	// typed holds the names of the options given as key=value so far.
	typed map[string]bool
}

// read merges the words from left to right, so the last value of an option wins.
func (r *argumentReader) read(words []string) (map[string]any, error) {
	r.args = map[string]any{}
	r.typed = map[string]bool{}
	for i, word := range words {
		if err := r.readWord(word); err != nil {
			return nil, misuse("argument %d of %s: %v", i+1, r.module, err)
		}
	}
	return r.args, nil
}

func (r *argumentReader) readWord(word string) error {
	switch {
	case word == "-" || word == "@-":
		return r.readJSON(r.in)
	case strings.HasPrefix(word, "@"):
		file, err := os.Open(word[1:])
		if err != nil {
			return fmt.Errorf("cannot open the file after @: %w", errors.Unwrap(err)) // without the path: it may be a stray secret
		}
		defer file.Close()
		return r.readJSON(file)
	case strings.HasPrefix(strings.TrimSpace(word), "{"):
		return r.readJSON(strings.NewReader(word))
	case strings.Contains(word, "="):
		return r.readPair(word)
	}

	const problem = "expected key=value, a JSON object, @FILE or -"
	if flag := flagMeant(word); flag != "" {
		return fmt.Errorf("%s. Did you mean %s?", problem, flag)
	}
	if _, isOption := r.options.find(word); isOption {
		return fmt.Errorf("%s. Did you mean %s=VALUE, with no space around the =?", problem, word)
	}
	return errors.New(problem + ". Put a value that has spaces in quotes")
}

func (r *argumentReader) readJSON(source io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(source, ansiblemod.MaxArgsSize+1))
	if err != nil {
		return err
	}
	if len(text) > ansiblemod.MaxArgsSize {
		return fmt.Errorf("the JSON is larger than %d MiB", ansiblemod.MaxArgsSize>>20)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff")) // the byte order mark that Windows editors write

	var object map[string]json.RawMessage
	err = json.Unmarshal(text, &object)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not valid JSON, at byte %d", syntax.Offset)
	}
	if err != nil || object == nil {
		return errors.New(`the JSON must be one object, such as {"name": "web"}`)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if _, ok := r.options.find(key); !ok {
			return r.unknownOption(key)
		}
		r.forget(key)
	}
	for key, value := range object {
		r.args[key] = value
	}
	return nil
}

// forget drops an option's earlier value under any of its names. The module would let an alias win, whatever the order.
func (r *argumentReader) forget(key string) {
	name := r.options.nameOf(key)
	delete(r.args, name)
	for _, alias := range r.options[name].Aliases {
		delete(r.args, alias)
	}
}

func (r *argumentReader) readPair(word string) error {
	key, text, _ := strings.Cut(word, "=")
	option, ok := r.options.find(key)
	if !ok {
		return r.unknownOption(key)
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("the value of %s is not UTF-8 text", key)
	}
	takesPairs := option.Type == "dict" || option.Elements == "dict"
	if !takesPairs && r.endsInArguments(text) {
		return fmt.Errorf("the value of %s seems to hold further arguments. "+
			"Quote each argument by itself, or give this option as JSON if the value is right", key)
	}
	value, err := structuredValue(option, text)
	if err != nil {
		return fmt.Errorf("the value of %s %w", key, err)
	}
	name := r.options.nameOf(key)
	if r.typed[name] {
		fmt.Fprintf(r.warnings, "%s: warning: %s is given more than once; the last value counts\n", programName, name)
	}
	r.typed[name] = true
	r.forget(key)
	r.args[key] = value
	return nil
}

// endsInArguments catches the habit of ansible -a "name=web state=absent",
// which here would make a group called "web state=absent". Prose and scripts pass.
func (r *argumentReader) endsInArguments(text string) bool {
	words := strings.Fields(text)
	if len(words) < 2 || strings.Contains(text, "\n") {
		return false
	}
	found := false
	for _, word := range words[1:] {
		key, _, isPair := strings.Cut(word, "=")
		_, isOption := r.options.find(key)
		isFlag := slices.Contains([]string{"--check", "--diff", "-C", "-D", "-CD", "-DC"}, word)
		if !isPair && !isFlag {
			return false
		}
		found = found || isOption || isFlag
	}
	return found
}

// structuredValue reads JSON for an option that is a list or takes any type.
// All else stays text, which the module converts by Ansible's rules: "a,b" to a
// list, and JSON or "a=1 b=2" to a dictionary.
func structuredValue(option ansiblemod.OptionDoc, text string) (any, error) {
	if option.Type != "list" && option.Type != "raw" {
		return text, nil
	}
	isList := strings.HasPrefix(strings.TrimSpace(text), "[")
	isObject := strings.HasPrefix(strings.TrimSpace(text), "{")
	isJSON := json.Valid([]byte(text))
	switch {
	case isJSON && isObject && option.Type == "list":
		return []any{json.RawMessage(text)}, nil
	case isJSON && (isList || isObject):
		return json.RawMessage(text), nil
	case isList && option.Type == "list" && !strings.Contains(text, "'"):
		// The shell turns an unquoted ["a","b"] into [a,b], which would be read as "[a" and "b]".
		return nil, errors.New(`is not a JSON list. Write a,b or put the JSON in single quotes: '["a", "b"]'`)
	}
	return text, nil
}

func (r *argumentReader) unknownOption(key string) error {
	problem := "unknown option"
	if looksLikeName(key) {
		problem += " " + key
	}
	if flag := flagMeant(key); flag != "" {
		return fmt.Errorf("%s. Did you mean %s?", problem, flag)
	}
	if meant := r.options.suggest(key); meant != "" {
		return fmt.Errorf("%s. Did you mean %s?", problem, meant)
	}
	return fmt.Errorf("%s; %s %s --help lists them", problem, programName, r.module)
}

// flagMeant returns the flag that a word without its dashes asks for, or "".
func flagMeant(word string) string {
	word = strings.TrimLeft(word, "-–—") // a word processor makes a long dash of two short ones
	switch strings.TrimPrefix(word, "_ansible_") {
	case "check", "check_mode", "dry_run", "dry-run":
		return "--check"
	case "diff":
		return "--diff"
	case "help":
		return "--help"
	}
	return ""
}

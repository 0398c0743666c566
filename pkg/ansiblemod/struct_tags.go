package ansiblemod

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// applyTags walks the tag's text, because StructTag cannot list its keys and a mistyped key must not pass unseen.
func applyTags(o *argspec.Option, owner reflect.Type, tag reflect.StructTag) error {
	rest := string(tag)
	for rest != "" {
		key, tail, _ := strings.Cut(strings.TrimSpace(rest), ":")
		quoted, err := strconv.QuotedPrefix(tail)
		if err != nil {
			return fmt.Errorf("tag %s: %w", key, err)
		}
		if err := applyTag(o, owner, key, tag.Get(key)); err != nil {
			return fmt.Errorf("tag %s: %w", key, err)
		}
		rest = tail[len(quoted):]
	}
	return nil
}

func applyTag(o *argspec.Option, owner reflect.Type, key, value string) (err error) {
	items := strings.Split(value, ",")
	switch key {
	case "arg":
		o.Name = items[0]
		return applyFlags(o, items[1:])
	case "doc":
		o.Doc = value
	case "aliases":
		o.Aliases = items
	case "env":
		o.Env = items
	case "default":
		o.Default, err = parseDefault(o.Type, value)
	case "choices":
		return setChoices(o, items)
	case "choices_from":
		choices := namedChoices(owner, value)
		if len(choices) == 0 {
			return fmt.Errorf("the struct needs a method Choices() map[string][]string that has the key %q", value)
		}
		return setChoices(o, choices)
	case "min":
		o.Min = new(int64)
		*o.Min, err = strconv.ParseInt(value, 10, 64)
	case "max":
		o.Max = new(int64)
		*o.Max, err = strconv.ParseInt(value, 10, 64)
	case "deprecated":
		o.Deprecated = new(parseDeprecation(value))
	case "deprecated_aliases":
		o.DeprecatedAliases = map[string]Deprecation{}
		for _, item := range items {
			alias, notice, _ := strings.Cut(item, " ")
			o.DeprecatedAliases[alias] = parseDeprecation(notice)
		}
	case "json": // lets one struct serve as option and as result
	default:
		return errors.New("no such tag")
	}
	return err
}

// namedChoices returns a list from the method Choices of the struct that declares the option.
func namedChoices(owner reflect.Type, name string) []string {
	lists, ok := reflect.New(owner).Interface().(interface{ Choices() map[string][]string })
	if !ok {
		return nil
	}
	return lists.Choices()[name]
}

func setChoices(o *argspec.Option, texts []string) error {
	kind := o.Type
	if kind == "list" {
		kind = o.Elements
	}
	for _, text := range texts {
		choice, err := argspec.Convert(kind, text, noEnv)
		if err != nil {
			return err
		}
		o.Choices = append(o.Choices, choice)
	}
	return nil
}

func applyFlags(o *argspec.Option, flags []string) error {
	for _, flag := range flags {
		switch flag {
		case "required":
			o.Required = true
		case "no_log":
			o.NoLog = new(true)
		case "log":
			o.NoLog = new(false)
		case "hidden":
			o.Hidden = true
		case "omitempty":
			o.OmitEmpty = true
		case "apply_defaults":
			o.ApplyDefaults = true
		default:
			return fmt.Errorf("no such flag: %q", flag)
		}
	}
	return nil
}

func parseDefault(kind, text string) (any, error) {
	switch {
	case kind == "path":
		return text, nil
	case kind == "list" && text == "":
		return []any{}, nil
	case kind == "dict" && text == "":
		return pyval.NewDict(), nil
	}
	return argspec.Convert(kind, text, noEnv)
}

func parseDeprecation(text string) Deprecation {
	collection, when, _ := strings.Cut(text, " ")
	if strings.Count(when, "-") == 2 {
		return Deprecation{Collection: collection, Date: when}
	}
	return Deprecation{Collection: collection, Version: when}
}

package argspec

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// maxProblems keeps the message readable when a long list is wrong throughout.
const maxProblems = 20

// Validation checks one set of arguments, and collects what there is to say about them.
type Validation struct {
	Module         string
	Env            func(string) (string, bool)
	IgnoreUnknown  bool
	ForgivingLists bool
	// Static checks a task that is read and not run. Its values may be [pyval.Unknown], Env is not
	// used, and every problem is kept. Origins then describes each option, by its path: "volumes[1].size".
	Static  bool
	Origins map[string]Origin

	// Problems lists the errors, warnings and deprecations one by one.
	Problems     []Problem
	Warnings     []string
	Deprecations []Deprecation
	// NoLog holds the values of no_log options, before and after conversion,
	// and Hidden the text of hidden ones.
	NoLog, Hidden []string

	errors  []string
	unknown map[string]*Spec
}

// Problem is one thing that is wrong with the arguments.
type Problem struct {
	// Option is a path such as "volumes[1].size". It is empty for the arguments as a whole.
	Option  string
	Message string
	Warning bool
	// Missing says that another top-level option would cure it.
	Missing bool
}

func (v *Validation) fail(option, message string) {
	v.errors = append(v.errors, message)
	v.Problems = append(v.Problems, Problem{Option: option, Message: message})
}

func (v *Validation) warn(option, message string) {
	v.Warnings = append(v.Warnings, message)
	v.Problems = append(v.Problems, Problem{Option: option, Message: message, Warning: true})
}

// place locates a nested dictionary, in the notations that Ansible's messages use.
type place struct {
	names  []string
	prefix string // such as "volumes[1]."
	// written is the path in the arguments, where a key may be an alias: [disks 1]. Only a static validation has it.
	written []string
}

func (p place) pathTo(key string) []string { return append(slices.Clone(p.written), key) }

// namesWith returns the path to one of the dictionary's options: [volumes size].
func (p place) namesWith(name string) []string { return append(slices.Clone(p.names), name) }

// subscripted writes the path to an option as Python would: volumes["size"].
func (p place) subscripted(name string) string {
	names := p.namesWith(name)
	text := names[0]
	for _, inner := range names[1:] {
		text += `["` + inner + `"]`
	}
	return text
}

// Run returns the converted parameters, as far as they could be worked out,
// and an error that lists every problem.
func (v *Validation) Run(spec *Spec, args *pyval.Dict) (*pyval.Dict, error) {
	v.unknown = map[string]*Spec{}
	if v.Static {
		v.Origins = map[string]Origin{}
	}
	params := v.dictionary(spec, args, place{})
	v.errors = v.errors[:min(len(v.errors), maxProblems)]
	if len(v.unknown) > 0 && !v.IgnoreUnknown {
		v.errors = append(v.errors, v.unsupported())
	}
	if v.errors != nil {
		return params, errors.New(strings.Join(v.errors, "; "))
	}
	for _, o := range spec.Options {
		if o.NoLog == nil && !o.Hidden && looksLikePassword(o.Name) {
			v.Warnings = append(v.Warnings, "Module did not set no_log for "+o.Name)
		}
	}
	return params, nil
}

func looksLikePassword(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_ ", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"pass", "password", "passphrase", "passwrd", "passwd"}, word)
	})
}

// report notes problems whose Option is a name in the dictionary, or empty for the dictionary itself.
func (v *Validation) report(at place, problems []Problem) {
	for _, problem := range problems {
		if at.names != nil {
			problem.Message += " found in " + strings.Join(at.names, " -> ")
		}
		v.fail(strings.TrimSuffix(at.prefix+problem.Option, "."), problem.Message)
	}
}

// reportMissing is report for options that the dictionary lacks.
func (v *Validation) reportMissing(at place, problems []Problem) {
	first := len(v.Problems)
	v.report(at, problems)
	for i := first; i < len(v.Problems); i++ {
		v.Problems[i].Missing = at.names == nil
	}
}

// dictionary checks one level of options, in the order in which Ansible does.
func (v *Validation) dictionary(spec *Spec, args *pyval.Dict, at place) *pyval.Dict {
	params := v.given(spec, args, at)
	mayGrow := v.mayGrow(args)
	for _, o := range spec.Options {
		v.resolve(o, params, at)
		if v.Static {
			v.noteOrigin(o, params, at, mayGrow)
		}
	}
	v.report(at, spec.conflicts(params))

	var converted []*Option
	for _, o := range spec.Options {
		if !params.Has(o.Name) && o.Default != nil {
			params.Set(o.Name, o.Default)
		}
		if v.convert(o, params, at) {
			converted = append(converted, o)
		}
	}
	v.reportMissing(at, spec.required(params))
	for _, o := range converted {
		if o.Choices != nil && params.Has(o.Name) {
			chosen, problems := o.choose(params.Get(o.Name))
			params.Set(o.Name, chosen)
			v.report(at, problems)
		}
	}
	if !mayGrow {
		v.reportMissing(at, spec.unmet(params))
	}
	for _, o := range converted {
		params.Set(o.Name, v.nested(o, params.Get(o.Name), at))
		v.noteSecrets(o, params.Get(o.Name))
	}
	if v.Static {
		v.noteValues(spec, params, at, converted)
	}
	return params
}

// given returns a copy of args without those that count as not given, and notes the unknown ones.
func (v *Validation) given(spec *Spec, args *pyval.Dict, at place) *pyval.Dict {
	params := pyval.NewDict()
	afterSecret := false
	for name, value := range args.All() {
		if v.Static && pyval.IsUnknownText(name) {
			continue
		}
		o := spec.Find(name)
		if o == nil {
			name, afterSecret = spec.showUnknown(name, value, afterSecret)
		} else {
			afterSecret = o.Sensitive() && o.Sub == nil
		}
		switch {
		case o == nil && spec.WarnUnknown:
			v.noteUnknownName(name, at)
			v.warn(at.prefix+name, fmt.Sprintf("The unknown option %s%s is ignored.", at.prefix, name))
		case o == nil:
			v.noteUnknownName(name, at)
			v.refuseUnknown(spec, name, at)
			params.Set(name, value)
		case !o.countsAsAbsent(value):
			v.noteSecrets(o, value)
			params.Set(name, value)
		}
	}
	return params
}

func (o *Option) countsAsAbsent(value any) bool {
	if value == nil {
		return o.Required || o.Default != nil || o.OmitEmpty
	}
	return o.OmitEmpty && value == ""
}

// resolve decides which value an option has: an alias's, its own or the environment's.
func (v *Validation) resolve(o *Option, params *pyval.Dict, at place) {
	for _, name := range o.Env {
		if v.Static {
			break
		}
		if value, set := v.Env(name); set && !params.Has(o.Name) {
			params.Set(o.Name, value)
		}
	}
	for _, alias := range o.Aliases {
		if !params.Has(alias) {
			continue
		}
		if isSet(params, o.Name) && isSet(params, alias) {
			v.warn(at.prefix+o.Name, fmt.Sprintf("Both option %s and its alias %s are set.", at.prefix+o.Name, at.prefix+alias))
		}
		params.Set(o.Name, params.Get(alias))
		if notice, ok := o.DeprecatedAliases[alias]; ok {
			v.deprecate(at.prefix+o.Name, notice, "Alias", at.prefix+alias)
		}
	}
	if o.Deprecated != nil && params.Has(o.Name) {
		v.deprecate(at.prefix+o.Name, *o.Deprecated, "Param", at.subscripted(o.Name))
	}
}

func (v *Validation) deprecate(option string, notice Deprecation, kind, name string) {
	notice.Msg = fmt.Sprintf("%s '%s' is deprecated. See the module docs for more information", kind, name)
	v.Problems = append(v.Problems, Problem{Option: option, Message: notice.Msg, Warning: true})
	if !slices.Contains(v.Deprecations, notice) {
		v.Deprecations = append(v.Deprecations, notice)
	}
}

// convert gives the option's value its type, and reports whether it could.
func (v *Validation) convert(o *Option, params *pyval.Dict, at place) bool {
	value := params.Get(o.Name)
	if value == nil {
		return true
	}
	v.noteSecrets(o, value)
	if problem := o.tagsMistake(value); problem != "" {
		v.fail(at.prefix+o.Name, fmt.Sprintf("option '%s%s' %s", at.prefix, o.Name, problem))
		return false
	}
	if o.Type == "list" && v.ForgivingLists {
		value = lenientList(value)
	}
	value, ok := v.convertValue(o, o.Type, at.prefix+o.Name, value)
	list, isList := value.([]any)
	if ok && isList && o.Elements != "" {
		value, ok = v.convertItems(o, at.prefix+o.Name, list)
	}
	params.Set(o.Name, value)
	return ok
}

// convertValue returns value as the given type. If it cannot, it notes the problem and returns value unchanged.
func (v *Validation) convertValue(o *Option, kind, path string, value any) (any, bool) {
	var converted any
	var err error
	if v.Static {
		converted, err = convertStatic(kind, value)
	} else {
		converted, err = Convert(kind, value, v.Env)
	}
	if err != nil {
		message := fmt.Sprintf("option '%s' must be %v, but is %s", path, err, o.show(value))
		if _, isDict := value.(*pyval.Dict); isDict && kind == "list" && v.Static {
			message += ". Start each item with a dash"
		}
		v.fail(path, message)
		return value, false
	}
	return converted, true
}

func (v *Validation) convertItems(o *Option, path string, list []any) (converted []any, allOK bool) {
	converted = slices.Clone(list)
	allOK = true
	for i, item := range list {
		if len(v.errors) > maxProblems && !v.Static {
			break
		}
		value, ok := v.convertValue(o, o.Elements, fmt.Sprintf("%s[%d]", path, i), item)
		converted[i] = value
		allOK = allOK && ok
	}
	return converted, allOK
}

// show describes a value for an error message. Anything that may hold a secret is only named.
func (o *Option) show(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case []any:
		return "a list"
	case *pyval.Dict:
		return "a dictionary"
	}
	text := pyval.Repr(value)
	if len(text) <= 80 && !o.Sensitive() && o.Sub == nil {
		return text
	}
	return "something else"
}

// nested checks the options inside a dictionary, or inside each of a list of them.
func (v *Validation) nested(o *Option, value any, at place) any {
	if o.Sub == nil {
		return value
	}
	if value == nil && o.ApplyDefaults {
		value = pyval.NewDict()
	}
	inner := place{
		names:   at.namesWith(o.Name),
		prefix:  at.prefix + o.Name + ".",
		written: v.Origins[at.prefix+o.Name].Path,
	}
	switch value := value.(type) {
	case *pyval.Dict:
		return v.dictionary(o.Sub, value, inner)
	case []any:
		for i, item := range value {
			if item, ok := item.(*pyval.Dict); ok {
				prefix := fmt.Sprintf("%s%s[%d].", at.prefix, o.Name, i)
				value[i] = v.dictionary(o.Sub, item, place{inner.names, prefix, inner.pathTo(strconv.Itoa(i))})
			}
		}
	}
	return value
}

func (v *Validation) noteSecrets(o *Option, value any) {
	if text, ok := value.(string); ok && o.Hidden {
		v.Hidden = append(v.Hidden, text)
	}
	if o.noLog() && !pyval.Equal(value, false) {
		v.NoLog = appendScalars(v.NoLog, value)
	}
}

func appendScalars(texts []string, value any) []string {
	switch value := value.(type) {
	case nil, bool, pyval.Unknown:
	case []any:
		for _, item := range value {
			texts = appendScalars(texts, item)
		}
	case *pyval.Dict:
		for _, item := range value.All() {
			texts = appendScalars(texts, item)
		}
	default:
		if text := pyval.Str(value); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

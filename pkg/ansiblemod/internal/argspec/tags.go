package argspec

import (
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

// tagsMistake recognises tags that are written as an API lists them, where a
// dictionary option named tags or ..._tags wants {Name: web}. It returns the
// rest of a sentence that starts with the option's name, or "".
func (o *Option) tagsMistake(value any) string {
	isTags := o.Name == "tags" || strings.HasSuffix(o.Name, "_tags")
	if !isTags || o.Type != "dict" || o.Sub != nil || o.Sensitive() {
		return ""
	}
	if text, ok := value.(string); ok && strings.HasPrefix(text, "[") {
		value, _ = parseStructure(text)
	}
	if list, ok := value.([]any); ok {
		return "must be a dictionary of tag names and values, not a list: write " + o.Name + ": " + tagsMeant(list)
	}
	dict, _ := toDict(value)
	if _, _, isPair := keyAndValue(dict); isPair {
		return "would make two tags, called key and value: write " + o.Name + ": " + tagsMeant([]any{dict})
	}
	return ""
}

// keyAndValue reads {key: Name, value: web}, in any letter case.
func keyAndValue(item any) (key string, value any, ok bool) {
	dict, isDict := item.(*pyval.Dict)
	if !isDict {
		return "", nil, false
	}
	var hasKey, hasValue bool
	for name, field := range dict.All() {
		switch normalize(name) {
		case "key":
			key, hasKey = Text(field), true
		case "value":
			value, hasValue = field, true
		case "propagateatlaunch":
		default:
			return "", nil, false // beside other tags, these may be meant
		}
	}
	return key, value, hasKey && hasValue
}

// tagsMeant writes a list's pairs as one dictionary, or gives an example if it has none.
func tagsMeant(list []any) string {
	tags := pyval.NewDict()
	for _, item := range list[:min(len(list), maxProblems)] {
		if key, value, ok := keyAndValue(item); ok {
			tags.Set(key, Text(value))
		}
	}
	if text := pyval.Repr(tags); text != "{}" {
		return text
	}
	return "{Name: web}"
}

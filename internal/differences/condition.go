package differences

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Condition is one or more terms joined by "and", as in "purge_tags=true and no tags".
//
//	always
//	OPTION                  the task gives it, and it is not empty
//	empty OPTION            the task gives it as "", [] or {}
//	OPTION=VALUE            it has that value, perhaps by default, or is a template
//	OPTION matches REGEXP   its text matches, or its JSON if it is no text; a template never does
//	keyword NAME            the task has that keyword, such as register
//	reads KEY               the task registers its result, and its file reads that key of it
//	named NAME              the task calls the module by exactly that name
//	no TERM                 the opposite, where the task's text leaves no doubt
//
// In an OPTION a dot leads into a dictionary, or into each dictionary of a list. A final * stands for any text.
type Condition []term

type kind int

const (
	always kind = iota
	given
	empty
	equals
	matches
	keyword
	reads
	named
)

type term struct {
	kind    kind
	negated bool
	option  string
	text    string // the value, keyword, key or name
	pattern *regexp.Regexp
}

// UnmarshalYAML parses a condition.
func (c *Condition) UnmarshalYAML(node *yaml.Node) error {
	for text := range strings.SplitSeq(node.Value, " and ") {
		text, negated := strings.CutPrefix(text, "no ")
		parsed, err := parseTerm(text)
		if err != nil {
			return fmt.Errorf("line %d: %w", node.Line, err)
		}
		parsed.negated = negated
		*c = append(*c, parsed)
	}
	return nil
}

func parseTerm(text string) (term, error) {
	if option, expression, ok := strings.Cut(text, " matches "); ok {
		pattern, err := regexp.Compile(expression)
		return term{kind: matches, option: option, pattern: pattern}, err
	}
	if option, value, ok := strings.Cut(text, "="); ok {
		return term{kind: equals, option: option, text: value}, nil
	}
	word, rest, _ := strings.Cut(text, " ")
	switch {
	case text == "always":
		return term{kind: always}, nil
	case word == "empty":
		return term{kind: empty, option: rest}, nil
	case word == "keyword":
		return term{kind: keyword, text: rest}, nil
	case word == "reads":
		return term{kind: reads, text: rest}, nil
	case word == "named":
		return term{kind: named, text: rest}, nil
	case rest == "":
		return term{kind: given, option: word}, nil
	}
	return term{}, fmt.Errorf("%q is no term of a condition", text)
}

package ansiblemod

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

func describeRules(r Rules) (notes []string) {
	list := func(names []string) string { return strings.Join(names, ", ") }
	for _, set := range r.MutuallyExclusive {
		notes = append(notes, fmt.Sprintf("Give at most one of %s.", list(set)))
	}
	for _, set := range r.RequiredTogether {
		notes = append(notes, fmt.Sprintf("Give all or none of %s.", list(set)))
	}
	for _, set := range r.RequiredOneOf {
		notes = append(notes, fmt.Sprintf("Give at least one of %s.", list(set)))
	}
	for _, rule := range r.RequiredIf {
		notes = append(notes, fmt.Sprintf("When %s is %v, give %s of %s.", rule.Option, rule.Equals, rule.Quantifier(), list(rule.Needs)))
	}
	for _, rule := range r.RequiredBy {
		notes = append(notes, fmt.Sprintf("With %s, also give %s.", rule.Option, list(rule.Needs)))
	}
	return notes
}

func describeOptions(spec *argspec.Spec) map[string]OptionDoc {
	docs := map[string]OptionDoc{}
	for _, o := range spec.Options {
		doc := OptionDoc{
			Type:     o.Type,
			Elements: o.Elements,
			Required: o.Required,
			Default:  documented(o.Default),
			Aliases:  o.Aliases,
		}
		for _, choice := range o.Choices {
			doc.Choices = append(doc.Choices, documented(choice))
		}
		sentences := []string{o.Doc}
		if o.Env != nil {
			sentences = append(sentences, "Read from "+strings.Join(o.Env, " or ")+" when not given.")
		}
		if o.Deprecated != nil {
			sentences = append(sentences, "Deprecated; to be removed with "+o.Deprecated.Version+o.Deprecated.Date+".")
		}
		if o.Sub != nil {
			doc.Suboptions = describeOptions(o.Sub)
			sentences = append(sentences, describeRules(o.Sub.Rules)...)
		}
		doc.Description = strings.Join(sentences, " ")
		docs[o.Name] = doc
	}
	return docs
}

// documented returns a default or a choice as the docs show it: 1 and not 1.0, also for a float option.
func documented(value any) any {
	if f, ok := value.(float64); ok && !math.IsInf(f, 0) && f == math.Trunc(f) {
		return json.Number(strconv.FormatFloat(f, 'f', 0, 64))
	}
	return pyval.ToGo(value)
}

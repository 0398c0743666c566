package ansiblemod

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
)

func (d Description) usage() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n\n", d.Module, d.ShortDescription)
	fmt.Fprintf(&b, "This is an Ansible module. Use it in a task, or by hand:\n"+
		"  %[1]s FILE         run with the options in FILE, one JSON object\n"+
		"  %[1]s -            the same, from standard input\n"+
		"  %[1]s --describe   print the documentation as JSON\n\nOptions:\n", d.Module)
	b.WriteString(d.OptionsText())
	return strings.TrimSuffix(b.String(), "\n")
}

// OptionsText lists the options as --help shows them: for each, a line of facts and a line of description.
func (d Description) OptionsText() string {
	var b strings.Builder
	writeOptions(&b, d.Options, "  ")
	return b.String()
}

// Suggest returns the name that typed is probably a typo or the start of, or "".
// It is how a misspelt option gets its "Did you mean".
func Suggest(typed string, names []string) string {
	return cmp.Or(argspec.Nearest(typed, names), argspec.Completion(typed, names))
}

func writeOptions(b *strings.Builder, options map[string]OptionDoc, indent string) {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		o := options[name]
		facts := []string{o.Type}
		if o.Required {
			facts = append(facts, "required")
		}
		if o.Default != nil {
			facts = append(facts, "default "+string(Marshal(o.Default)))
		}
		if o.Choices != nil {
			facts = append(facts, "one of "+string(Marshal(o.Choices)))
		}
		if o.Aliases != nil {
			facts = append(facts, "also "+strings.Join(o.Aliases, ", "))
		}
		fmt.Fprintf(b, "%s%s (%s)\n", indent, name, strings.Join(facts, "; "))
		fmt.Fprintf(b, "%s    %s\n", indent, o.Description)
		writeOptions(b, o.Suboptions, indent+"    ")
	}
}

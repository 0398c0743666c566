package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/collection"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// reference returns the Markdown reference: an index, and a page for each module.
func reference(modules []collection.Module) collection.Tree {
	tree := collection.Tree{}
	index := page{}
	index.title("Modules", "the modules' declarations")
	index.paragraph("Every module supports check mode. Those that write also support diff mode.")
	index.header("Module", "Other names", "Writes", "Purpose")
	for _, m := range modules {
		writes := "no"
		if m.Doc.Writes {
			writes = "yes"
		}
		index.row(fmt.Sprintf("[%s](%[1]s.md)", m.Name), codes(m.Aliases), writes, escape(m.Doc.ShortDescription))
		tree[m.Name+".md"] = collection.File{Data: markdown(m)}
	}
	tree["README.md"] = collection.File{Data: index.Bytes()}
	return tree
}

func markdown(m collection.Module) []byte {
	var p page
	p.title(m.Name, "the module's declaration")
	p.paragraph(escape(m.Doc.ShortDescription + "."))
	for _, text := range m.Doc.Description {
		p.paragraph(escape(text))
	}
	p.paragraph(escape(m.NamesSentence()))
	p.paragraph("## Examples")
	p.paragraph("```yaml\n" + strings.TrimSpace(m.Doc.Examples) + "\n```")
	p.paragraph("## Options")
	p.header("Option", "Type", "Description")
	p.options("", m.Doc.Options)
	if len(m.Doc.Notes) > 0 {
		p.paragraph("## Notes")
		p.paragraph("- " + escape(strings.Join(m.Doc.Notes, "\n- ")))
	}
	p.paragraph("## Return values")
	p.header("Key", "Type", "Returned", "Description")
	p.returns("", m.Doc.Returns)
	p.paragraph("## IAM actions")
	p.permissions(m.Doc.PermissionCases)
	return p.Bytes()
}

func (p *page) permissions(cases []ansiblemod.PermissionDoc) {
	switch {
	case len(cases) == 0:
		p.paragraph("None: it does not call AWS.")
	case len(cases) == 1 && cases[0].When == "":
		p.paragraph("- `" + strings.Join(cases[0].Actions, "`\n- `") + "`")
	default:
		p.paragraph("A task needs the actions of every row that applies to it. `ansible-go-aws check --policy` adds them up for a playbook.")
		p.header("When", "Actions")
		for _, c := range cases {
			fmt.Fprintf(p, "| %s | `%s` |\n", cmp.Or(c.When, "Always"), strings.Join(c.Actions, "`, `"))
		}
	}
}

type page struct{ bytes.Buffer }

func (p *page) title(text, source string) {
	fmt.Fprintf(p, "<!-- Generated from %s by `make docs`. -->\n# %s\n", source, text)
}

func (p *page) paragraph(text string) { fmt.Fprintf(p, "\n%s\n", text) }

func (p *page) header(cells ...string) {
	p.WriteString("\n")
	p.row(cells...)
	p.row(slices.Repeat([]string{"---"}, len(cells))...)
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		p.WriteString("| " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(cell) + " ")
	}
	p.WriteString("|\n")
}

func (p *page) options(parent string, options map[string]ansiblemod.OptionDoc) {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		o := options[name]
		text := escape(o.Description)
		if o.Required {
			text = "**Required.** " + text
		}
		if o.Choices != nil {
			text += " One of " + codes(o.Choices) + "."
		}
		if o.Default != nil {
			text += " Default: `" + literal(o.Default) + "`."
		}
		if o.Aliases != nil {
			text += " Also called " + codes(o.Aliases) + "."
		}
		p.row("`"+parent+name+"`", typeName(o.Type, o.Elements), text)
		p.options(parent+name+".", o.Suboptions)
	}
}

func (p *page) returns(parent string, returns map[string]ansiblemod.ReturnDoc) {
	for _, name := range slices.Sorted(maps.Keys(returns)) {
		r := returns[name]
		p.row("`"+parent+name+"`", typeName(r.Type, r.Elements), escape(r.Returned), escape(r.Description))
		p.returns(parent+name+".", r.Contains)
	}
}

func typeName(kind, elements string) string {
	if elements != "" {
		return kind + " of " + elements
	}
	return kind
}

func codes[T any](values []T) string {
	var quoted []string
	for _, value := range values {
		text, isText := any(value).(string)
		if !isText || text == "" {
			text = literal(value)
		}
		quoted = append(quoted, "`"+text+"`")
	}
	return strings.Join(quoted, ", ")
}

// literal writes a default or a choice as JSON on one line.
func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // a declaration holds only plain data
	}
	return strings.TrimSpace(text.String())
}

// escape keeps a declaration's wildcards and <placeholders> from being read as markup. Code spans stay.
func escape(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("*", `\*`, "<", `\<`, "$", `\$`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

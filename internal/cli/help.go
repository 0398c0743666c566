package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const helpWidth = 100

const usage = `ansible-go-aws runs Ansible's modules for AWS Auto Scaling fleets as Go binaries.

Usage:
  ansible-go-aws check [--json] PATH...
                                 find what would stop playbooks, roles or task files, without
                                 running them; exit 1 on an error
  eval "$(ansible-go-aws env)"   switch this shell to them; a new shell is back on Python
  ansible-go-aws env --cfg       print the same settings as lines for ansible.cfg (AWX, CI)
  ansible-go-aws status [DIR]    check that every module name runs them for a playbook in DIR
                                 (default: here); if not, say how to fix it and exit 1
  ansible-go-aws status --all [DIR]
                                 also list what each name runs
  ansible-go-aws MODULE [key=value | JSON | @FILE | -]... [flags]
                                 run a module, with no Ansible
  ansible-go-aws MODULE --help   show its options, other names and examples
  ansible-go-aws completion bash|zsh|fish
  ansible-go-aws version
`

const flagsHelp = `Flags:
  -C, --check              change nothing; report what would change
  -D, --diff               show what changes
      --trace              print a line for each API call, on standard error
  -o, --output text|json   by default, text on a terminal and JSON elsewhere
`

// printHelp prints the help of the module that the first word names, or with no words the command's.
func (a *App) printHelp(words []string) error {
	if len(words) == 0 {
		return a.printOverview()
	}
	module, err := a.findModule(words[0])
	if err != nil {
		return err
	}
	description, err := module.Describe()
	if err != nil {
		return err
	}
	_, err = io.WriteString(a.Out, moduleHelp(words[0], description))
	return err
}

func (a *App) printOverview() error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s\nModules:\n", usage, flagsHelp)
	for _, module := range a.Modules {
		description, err := module.Describe()
		if err != nil {
			return err
		}
		fmt.Fprintf(&b, "  %-33s %s\n", description.Module, description.ShortDescription)
	}
	b.WriteString("\nAfter eval \"$(ansible-go-aws env)\", \"ansible-doc -l ansiblego.aws\" lists them too.\n")
	_, err := io.WriteString(a.Out, b.String())
	return err
}

func moduleHelp(calledAs string, d ansiblemod.Description) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", d.Module, d.ShortDescription)
	if len(d.Aliases) > 0 {
		fmt.Fprintf(&b, "Also called %s.\n", strings.Join(d.Aliases, ", "))
	}
	fmt.Fprintf(&b, "\nUsage:\n  %s %s", programName, calledAs)
	for _, name := range options(d.Options).names() {
		if d.Options[name].Required {
			fmt.Fprintf(&b, " %s=VALUE", name)
		}
	}
	b.WriteString(" [key=value | JSON | @FILE | -]... [flags]\n\n")
	for _, paragraph := range d.Description {
		fmt.Fprintf(&b, "%s\n\n", paragraph)
	}
	fmt.Fprintf(&b, "%s\nOptions:\n%s", flagsHelp, d.OptionsText())
	if len(d.Notes) > 0 {
		fmt.Fprintf(&b, "\nNotes:\n  %s\n", strings.Join(d.Notes, "\n\n  "))
	}
	text := wrap(b.String())
	if d.Examples != "" {
		text += "\nExamples, as playbook tasks:\n" + d.Examples
	}
	return text
}

// wrap breaks long lines between words, and keeps their indentation.
func wrap(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		for len(line) > helpWidth {
			space := strings.LastIndex(line[:helpWidth], " ")
			if space <= len(indent) {
				break
			}
			b.WriteString(line[:space] + "\n")
			line = indent + line[space+1:]
		}
		b.WriteString(line)
	}
	return b.String()
}

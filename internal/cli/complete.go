package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion bash|zsh|fish",
		Short:     "Print a script that completes modules, options and choices",
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(command *cobra.Command, args []string) error {
			const withDescriptions = true
			root, out := command.Root(), command.OutOrStdout()
			switch strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(out, withDescriptions)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, withDescriptions)
			}
			return misuse("name one shell: bash, zsh or fish")
		},
	}
}

// complete offers endings for the word being typed. words are those before it, without flags.
func (a *App) complete(_ *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
	const noFiles = cobra.ShellCompDirectiveNoFileComp
	if len(words) == 0 {
		return startingWith(typed, a.moduleNames(typed)), noFiles
	}
	module, err := a.findModule(words[0])
	if err != nil {
		return nil, noFiles
	}
	description, err := module.Describe()
	if err != nil {
		return nil, noFiles
	}
	all := options(description.Options)
	if key, value, isPair := strings.Cut(typed, "="); isPair {
		option, _ := all.find(key)
		return startingWith(typed, choicePairs(key, value, option)), noFiles
	}
	var keys []string
	for _, name := range all.names() {
		given := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, name+"=") })
		if !given {
			keys = append(keys, name+"=")
		}
	}
	return startingWith(typed, keys), noFiles | cobra.ShellCompDirectiveNoSpace
}

// moduleNames leaves out the many names with a collection until a dot is typed.
func (a *App) moduleNames(typed string) (names []string) {
	for _, module := range a.Modules {
		if strings.Contains(typed, ".") {
			names = append(names, a.fullNames(module)...)
		} else {
			names = append(names, shortNames(module)...)
		}
	}
	return names
}

// choicePairs returns key=choice for each choice. In a list, the items typed so far stay: key=a,choice.
func choicePairs(key, value string, option ansiblemod.OptionDoc) (pairs []string) {
	choices := option.Choices
	if option.Type == "bool" {
		choices = []any{"true", "false"}
	}
	start := key + "="
	if option.Type == "list" {
		start += value[:strings.LastIndex(value, ",")+1]
	}
	for _, choice := range choices {
		pairs = append(pairs, start+ansiblemod.Text(choice))
	}
	return pairs
}

func startingWith(prefix string, words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) })
}

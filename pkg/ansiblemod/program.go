package ansiblemod

import "context"

// Program is a [Module] of any parameter and result types, so that several fit in one list.
type Program interface {
	Names() Names
	Describe() (Description, error)
	Run(ctx context.Context, args string, env func(string) (string, bool)) (result []byte, ok bool)
	Accepts(args string, env func(string) (string, bool)) bool
	Inspect(task Task) Inspection
	Inspector() func(Task) Inspection
	Main()
}

// Names are the fields of a [Module] that say how a task reaches it.
type Names struct {
	Name     string
	Aliases  []string
	Replaces []string
}

// Names returns the module's names. Unlike Describe, it costs next to nothing.
func (m Module[P, R]) Names() Names {
	return Names{Name: m.Name, Aliases: m.Aliases, Replaces: m.Replaces}
}

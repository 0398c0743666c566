package check

import (
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
	"github.com/ansiblego/ansible-go-aws/internal/check/source"
)

// scope is what a task inherits from the play, roles, includes and blocks around it.
type scope struct {
	installed.Place
	// inPlay says that Dir is a playbook's, so that a file which is not found is really missing.
	inPlay bool
	// file is the one being read.
	file string
	// defaults are the entries of module_defaults. An inner one replaces the outer one of the same key.
	defaults []moduleDefault
	// ignoresErrors says that the play goes on after a task fails, as it does in a test of that failure.
	ignoresErrors bool
	noLog         bool
}

// moduleDefault is an entry of module_defaults.
type moduleDefault struct {
	// key is a module's name or group/NAME. It is empty when all of module_defaults is a template.
	key     string
	options *source.Node
	file    string
}

func (s scope) at(line int) Position { return Position{s.file, line} }

// within returns the scope inside a play, a role's entry, a block or a task.
func (s scope) within(item *source.Node) scope {
	if collections := item.Get("collections").Texts(); collections != nil {
		outer := slices.DeleteFunc(slices.Clone(s.Collections), func(name string) bool { return slices.Contains(collections, name) })
		s.Collections = slices.Concat(collections, outer)
	}
	if ignore := item.Get("ignore_errors"); ignore != nil {
		s.ignoresErrors = ignore.Value == true
	}
	if condition := item.Get("failed_when"); condition != nil && condition.Value == false {
		s.ignoresErrors = true
	}
	if noLog := item.Get("no_log"); noLog != nil {
		s.noLog = noLog.Value != false // a template may come out true
	}
	for _, entries := range item.Get("module_defaults").AsList() {
		if !entries.Is(source.Map) {
			s = s.withDefault("", entries)
		}
		for _, entry := range entries.Entries() {
			s = s.withDefault(entry.Key, entry.Value)
		}
	}
	return s
}

func (s scope) withDefault(key string, options *source.Node) scope {
	outer := slices.DeleteFunc(slices.Clone(s.defaults), func(d moduleDefault) bool { return d.key == key })
	s.defaults = slices.Concat(outer, []moduleDefault{{key, options, s.file}})
	return s
}

// identity is the same for two scopes in which a file means the same.
func (s scope) identity() string {
	text := fmt.Sprint(s.Place, s.inPlay, s.ignoresErrors, s.noLog)
	for _, d := range s.defaults {
		text += fmt.Sprintf(" %s=%p", d.key, d.options)
	}
	return text
}

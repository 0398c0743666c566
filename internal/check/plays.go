package check

import (
	"path/filepath"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
	"github.com/ansiblego/ansible-go-aws/internal/check/source"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// checkPlaybook checks a playbook, whose path may be that of a link.
func (c *checker) checkPlaybook(path string, from *inclusion) {
	s := scope{Place: installed.Place{Dir: realPath(filepath.Dir(path))}, inPlay: true, file: realPath(path)}
	c.visit(s, from, func(root *source.Node) {
		for _, play := range c.listOf("plays", root, s) {
			c.checkPlay(play, s)
		}
	})
}

func (c *checker) checkPlay(play *source.Node, s scope) {
	for _, field := range play.Fields {
		if name := builtinName(field.Key); name == "import_playbook" || name == "include" {
			c.importPlaybook(field, s)
			return
		}
	}
	if play.Get("hosts") == nil {
		c.report(Error, s.at(play.Line), "this play has no hosts. If it is a task, move it under a play's tasks")
	} else {
		c.checkKeywords("play", play, isPlayKeyword, playKeywords, s)
	}
	s = s.within(play)
	c.checkCommon(play, s)

	// Ansible loads the roles first, so their modules also serve pre_tasks.
	for _, entry := range play.Get("roles").AsList() {
		c.checkRoleEntry(entry, s)
	}
	for _, section := range []string{"pre_tasks", "tasks", "post_tasks", "handlers"} {
		c.checkTasks(play.Get(section), s)
	}
}

func (c *checker) importPlaybook(field source.Field, s scope) {
	from := &inclusion{s.at(field.Line), true}
	if builtinName(field.Key) == "include" {
		c.refused(playIncludeRemoved, from.at, "include among plays", "Use import_playbook")
	}
	name := s.expand(field.Value.Text())
	if source.IsTemplate(name) {
		c.reportUnread(Note, from.at, notFollowed)
		return
	}
	for _, path := range []string{installed.Absolute(s.Dir, name), installed.Absolute(s.Dir, firstWord(name))} {
		if isFile(path) {
			c.checkPlaybook(path, from)
			return
		}
	}
	if inCollection := c.index.FindPlaybook(name, s.Place); inCollection != "" && withExtension(inCollection) != "" {
		c.checkPlaybook(withExtension(inCollection), from)
		return
	}
	level := Warning // a collection may be installed later
	if slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(name)) {
		level = Error
	}
	c.reportUnread(level, from.at, "the playbook %s is not found", name)
}

// checkKeywords reports the keys of a play or a block that Ansible does not know.
func (c *checker) checkKeywords(kind string, item *source.Node, isKnown func(string) bool, own []string, s scope) {
	for _, field := range item.Fields {
		if isKnown(field.Key) {
			continue
		}
		fix := "Remove it, or check its indentation"
		if meant := ansiblemod.Suggest(field.Key, slices.Concat(own, commonKeywords)); meant != "" {
			fix = "Did you mean " + meant + "?"
		}
		c.report(Error, s.at(field.Line), "%s is not a keyword of a %s. %s", withoutValue(field.Key), kind, fix)
	}
}

package check

import (
	"cmp"
	"path/filepath"

	"github.com/ansiblego/ansible-go-aws/internal/check/source"
)

// checkRoleEntry checks an item of a play's roles, or of a role's dependencies.
func (c *checker) checkRoleEntry(entry *source.Node, s scope) {
	name := cmp.Or(entry.Text(), entry.Get("role", "name", "src").Text())
	from := &inclusion{s.at(entry.Line), true}
	if dir := c.findRole(name, s.within(entry), from); dir != "" {
		s.Collections = nil // those of the play help to find a role, but not its modules
		c.checkRole(dir, nil, s.within(entry), from)
	}
}

// findRole returns a role's directory. Otherwise it reports why there is none, and returns "".
func (c *checker) findRole(name string, s scope, from *inclusion) string {
	name = s.expand(name)
	if name == "" {
		return ""
	}
	if source.IsTemplate(name) {
		c.reportUnread(Note, from.at, notFollowed)
		return ""
	}
	dir := c.index.FindRole(name, s.Place)
	if dir == "" {
		c.reportUnread(Warning, from.at, "the role %s is not found, so its tasks are not checked. Install it, or set roles_path", name)
		return ""
	}
	return realPath(dir)
}

// checkRole checks a role. options are those of include_role, if that is what uses it.
func (c *checker) checkRole(dir string, options *source.Node, s scope, from *inclusion) {
	s = c.enterRole(dir, s, from)
	for _, part := range []string{"tasks", "handlers"} {
		chosen := options.Get(part + "_from").Text()
		base := filepath.Join(s.Role, part, cmp.Or(chosen, "main"))
		switch {
		case source.IsTemplate(chosen):
			c.includeMatches(base+"*", s, from)
		case withExtension(base) != "":
			c.checkTaskFile(withExtension(base), s, from)
		case chosen != "":
			c.reportUnread(from.levelIfMissing(s), from.at, "the role %s has no %s/%s", filepath.Base(dir), part, chosen)
		}
	}
}

// enterRole checks a role's dependencies, and returns the scope of its tasks.
func (c *checker) enterRole(dir string, s scope, from *inclusion) scope {
	c.index.UseRole(dir)
	s.Role = dir
	meta := withExtension(filepath.Join(dir, "meta", "main"))
	if meta == "" {
		return s
	}
	s.file = meta
	s = s.within(c.read(meta).Root)
	c.visit(s, from, func(root *source.Node) {
		for _, dependency := range root.Get("dependencies").AsList() {
			c.checkRoleEntry(dependency, s)
		}
	})
	return s
}

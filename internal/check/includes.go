package check

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
	"github.com/ansiblego/ansible-go-aws/internal/check/source"
)

const (
	notFollowed = "The name of what is included here is a template, so not all of its tasks may have been checked."
	// maxScopes limits how often one file is checked. Includes that each set module_defaults multiply the scopes.
	maxScopes = 200
)

type includeKind int

const (
	notInclude includeKind = iota
	tasksInclude
	roleInclude
)

func includeKindOf(module string) includeKind {
	switch builtinName(module) {
	case "include", "include_tasks", "import_tasks":
		return tasksInclude
	case "include_role", "import_role":
		return roleInclude
	}
	return notInclude
}

// inclusion is the line that leads to a file.
type inclusion struct {
	at Position
	// static says that Ansible reads the file before the play starts, whatever the conditions.
	static bool
}

// levelIfMissing is Error only if the run is sure to need the file. One that is included later may be made by then.
func (i *inclusion) levelIfMissing(s scope) Level {
	if i.static && s.inPlay {
		return Error
	}
	return Warning
}

type openFile struct {
	path   string
	static bool
}

// visit calls check with the content of the scope's file, unless that has been done in the same scope or cannot be done.
func (c *checker) visit(s scope, from *inclusion, check func(root *source.Node)) {
	static := from != nil && from.static
	if i := slices.IndexFunc(c.open, func(open openFile) bool { return open.path == s.file }); i >= 0 {
		// A file that includes itself with include_tasks is a common way to retry.
		if static && !slices.ContainsFunc(c.open[i+1:], func(open openFile) bool { return !open.static }) {
			c.report(Error, from.at, "this leads back to %s, so Ansible would never finish loading it", c.shown(s.file))
		}
		return
	}
	scopes := c.visits[s.file]
	if scopes == nil {
		scopes = map[string]bool{}
		c.visits[s.file] = scopes
		if !isRoleMeta(s.file) && c.read(s.file).Root != nil {
			c.result.Files++
		}
	}
	identity := s.identity()
	if scopes[identity] || c.reportUnreadable(s.file) {
		return
	}
	if len(scopes) == maxScopes {
		c.reportUnread(Note, s.at(0), "This file is included in more than %d settings. Only the first are checked.", maxScopes)
		return
	}
	scopes[identity] = true

	c.open = append(c.open, openFile{s.file, static})
	check(c.read(s.file).Root)
	c.open = c.open[:len(c.open)-1]
}

func (c *checker) checkTaskFile(path string, s scope, from *inclusion) {
	s.file = path
	c.visit(s, from, func(root *source.Node) { c.checkTasks(root, s) })
}

// checkInclude follows a task that includes or imports tasks or a role.
func (c *checker) checkInclude(task *source.Node, call moduleCall, s scope) {
	from := &inclusion{s.at(call.line), strings.HasPrefix(builtinName(call.name), "import_")}
	options := &source.Node{Kind: source.Map, Fields: call.options}
	s = s.within(options.Get("apply"))
	if includeKindOf(call.name) == roleInclude {
		name := cmp.Or(options.Get("name", "role").Text(), strings.Join(call.rest, " "))
		for _, name := range forEachItem(name, task) {
			if dir := c.findRole(name, s, from); dir != "" {
				c.checkRole(dir, options, s, from)
			}
		}
		return
	}
	name := cmp.Or(options.Get("file").Text(), strings.Trim(strings.Join(call.rest, " "), `"'`))
	for _, name := range forEachItem(name, task) {
		c.includeTasks(s.expand(name), s, from)
	}
}

func (c *checker) includeTasks(name string, s scope, from *inclusion) {
	if name == "" {
		return
	}
	if source.IsTemplate(name) {
		c.includeMatches(installed.Absolute(filepath.Dir(s.file), name), s, from)
		return
	}
	for _, dir := range c.includeDirs(s) {
		if path := installed.Absolute(dir, name); isFile(path) {
			c.checkTaskFile(realPath(path), s, from)
			return
		}
	}
	c.reportUnread(from.levelIfMissing(s), from.at, "the task file %s is not found", name)
}

// includeDirs lists the directories against which the name of an included file is tried.
func (c *checker) includeDirs(s scope) (dirs []string) {
	for _, open := range slices.Backward(c.open) {
		dirs = append(dirs, filepath.Dir(open.path))
	}
	if s.Role != "" {
		dirs = append(dirs, filepath.Join(s.Role, "tasks"), s.Role)
	}
	dirs = append(dirs, s.Dir, filepath.Join(s.Dir, "tasks"))
	if !s.inPlay { // the playbook is usually just above a task file, or beside the directory of roles
		dirs = append(dirs, filepath.Dir(s.Dir), filepath.Dir(filepath.Dir(s.Dir)))
	}
	return dirs
}

var templatePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`) })

// includeMatches checks the task files that a templated path could stand for, so that they get the
// scope of the include. It keeps to the role's own files, and to those that are to be checked anyway.
func (c *checker) includeMatches(template string, s scope, from *inclusion) {
	c.reportUnread(Note, from.at, notFollowed)
	s.inPlay = false // a match may be meant for another play, so it is judged as leniently as a file alone
	pattern := templatePattern().ReplaceAllString(template, "*")
	key := pattern + " " + s.identity()
	if c.guessed[key] {
		return
	}
	c.guessed[key] = true
	for _, path := range c.taskFilesLike(pattern) {
		_, isNamed := c.names[path]
		if isNamed || s.Role != "" && roleOf(path) == s.Role {
			c.checkTaskFile(path, s, &inclusion{at: from.at})
		}
	}
}

func (c *checker) taskFilesLike(pattern string) []string {
	paths, known := c.matches[pattern]
	if known {
		return paths
	}
	matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	for _, match := range matches {
		path := realPath(match)
		_, isNamed := c.names[path]
		inRole := roleOf(path) != ""
		if (isNamed || inRole) && c.classifyContent(c.read(path).Root, path, inRole) == taskFile {
			paths = append(paths, path)
		}
	}
	c.matches[pattern] = paths
	return paths
}

// expand fills in the variables whose values are known without a run.
func (s scope) expand(name string) string {
	if s.Role != "" {
		name = replaceVariable(name, "role_path", s.Role)
	}
	if s.inPlay {
		name = replaceVariable(name, "playbook_dir", s.Dir)
	}
	return strings.TrimSpace(name)
}

// forEachItem returns what a name becomes in a loop over a written list of strings, or else the name alone.
func forEachItem(name string, task *source.Node) (names []string) {
	loop := task.Get("loop", "with_items", "with_list")
	if !loop.Is(source.List) || len(loop.Texts()) != len(loop.Items) {
		return []string{name}
	}
	variable := cmp.Or(task.Get("loop_control").Get("loop_var").Text(), "item")
	for _, item := range loop.Texts() {
		names = append(names, replaceVariable(name, variable, item))
	}
	return slices.Compact(names)
}

func replaceVariable(text, variable, value string) string {
	return templatePattern().ReplaceAllStringFunc(text, func(template string) string {
		if strings.Trim(template, "{} ") == variable {
			return value
		}
		return template
	})
}

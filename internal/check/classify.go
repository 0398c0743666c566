package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
	"github.com/ansiblego/ansible-go-aws/internal/check/source"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type fileKind int

const (
	// other is for variables, inventories and the YAML of other tools.
	other fileKind = iota
	playbook
	taskFile
	roleMeta
)

// classify tells what a file is from its content and its place. It reports a file that it cannot read.
func (c *checker) classify(found foundFile) fileKind {
	file := c.read(found.path)
	// Other tools have such directories too, as for ECS tasks and Lambda handlers. Their files are JSON, and Ansible's hardly ever are.
	isJSON := filepath.Ext(found.path) == ".json"
	inTasks := roleOf(found.path) != "" && !isJSON
	at := Position{found.path, file.ProblemLine}
	switch {
	case isRoleMeta(found.path):
		return roleMeta
	case file.Problem == "" && !file.Vaulted:
		kind := c.classifyContent(file.Root, found.path, found.named || inTasks)
		if kind == other && found.named {
			c.report(Note, at, "This file holds no plays or tasks.")
		}
		return kind
	case found.named || inTasks || file.LooksLikePlays && !isJSON:
		c.reportUnreadable(found.path)
	case file.Vaulted:
		c.report(Note, at, "This file is encrypted, so any tasks in it are not checked.")
	case isJSON:
	case file.StartsAsList && !file.HasTemplateLines: // perhaps tasks, and perhaps another tool's list
		c.reportUnread(Warning, at, "%s", file.Problem)
	case !file.HasTemplates: // a template need not be valid YAML
		c.report(Warning, at, "%s", file.Problem)
	}
	return other
}

// reportUnreadable reports whether a file that should hold plays or tasks could not be read, and tells the user why.
func (c *checker) reportUnreadable(path string) bool {
	file := c.read(path)
	switch {
	case file.Vaulted:
		c.reportUnread(Warning, Position{File: path}, "not checked: the file is encrypted with ansible-vault")
	case file.Problem != "":
		c.reportUnread(Error, Position{path, file.ProblemLine}, "%s", file.Problem)
	}
	return file.Vaulted || file.Problem != ""
}

// classifyContent tells plays and tasks from other lists. If tasks are likely, their shape is evidence enough.
func (c *checker) classifyContent(root *source.Node, path string, likely bool) fileKind {
	if root.Get("hosts") != nil && root.Get("tasks").Is(source.List) && roleOf(path) == "" && likely {
		return playbook // whose dash is missing
	}
	isForGalaxy := strings.Contains(filepath.Base(path), "requirements") && roleOf(path) == "" // it has an include of its own
	if !root.Is(source.List) || isForGalaxy && !slices.ContainsFunc(root.Items, isPlay) {
		return other
	}
	if slices.ContainsFunc(root.Items, isPlay) {
		return playbook
	}
	at := installed.Place{Dir: filepath.Dir(path), Role: roleOf(path)}
	if at.Role == "" && c.isData(root, at) {
		return other
	}
	for _, item := range root.Items {
		if likely && at.Role == "" && mayBePlay(item) {
			return playbook
		}
		if c.isClearlyTask(item, at) || likely && c.mayBeTask(item, at) {
			if at.Role == "" && c.includesOnlyPlaybooks(root, path) {
				return playbook
			}
			return taskFile
		}
	}
	return other
}

// isData reports whether a list is in a directory of variables, or most of its items are records.
func (c *checker) isData(list *source.Node, at installed.Place) bool {
	if slices.Contains([]string{"vars", "defaults", "group_vars", "host_vars"}, filepath.Base(at.Dir)) {
		return true
	}
	records := 0
	for _, item := range list.Items {
		if c.isRecord(item, at) {
			records++
		}
	}
	return records*2 > len(list.Items)
}

// isRecord reports whether an item is more like data, such as a user or a service, than like a task with a mistake.
func (c *checker) isRecord(item *source.Node, at installed.Place) bool {
	if isBlock(item) || mayBePlay(item) || item.Get("action", "local_action", "register", "when", "loop", "with_items") != nil {
		return false
	}
	keys := moduleKeys(item)
	others := 0 // the keys that are not even a misspelt keyword
	for _, key := range keys {
		isOurs := c.index.Resolve(key.Key, at).Ours != nil
		isName := key.Value.Text() != "" && !hasOptions(key.Value) && !isUnknown(key.Value)
		switch {
		case key.Key == "shell" && isLoginShell(key.Value.Text()), isOurs && isName:
			return true
		case isOurs, strings.Count(key.Key, ".") == 2, includeKindOf(key.Key) != notInclude:
			return false
		case ansiblemod.Suggest(key.Key, slices.Concat(taskKeywords, commonKeywords)) == "":
			others++
		}
	}
	return len(keys) == 0 || others > 1
}

func isLoginShell(command string) bool {
	shells := []string{"bash", "csh", "dash", "false", "fish", "git-shell", "ksh", "nologin", "sh", "tcsh", "zsh"}
	return command == firstWord(command) && slices.Contains(shells, filepath.Base(command))
}

// isPlay tells a play from data that has a `hosts` key, such as an ingress rule.
func isPlay(item *source.Node) bool {
	for _, field := range item.Entries() {
		if builtinName(field.Key) == "import_playbook" {
			return true
		}
	}
	hasTasks := slices.ContainsFunc([]string{"tasks", "pre_tasks", "post_tasks"}, func(key string) bool {
		return slices.ContainsFunc(item.Get(key).AsList(), func(task *source.Node) bool { return task.Is(source.Map) })
	})
	if item.Get("hosts") == nil {
		return hasTasks && item.Get("gather_facts", "connection", "host") != nil
	}
	return hasTasks || item.Get("roles", "tasks", "gather_facts", "become", "sudo", "remote_user", "connection", "vars_files") != nil
}

// mayBePlay reports whether an item has hosts or tasks, and otherwise only a play's keywords, perhaps misspelt.
func mayBePlay(item *source.Node) bool {
	return item.Get("hosts", "tasks") != nil && !slices.ContainsFunc(item.Entries(), func(field source.Field) bool {
		return !isPlayKeyword(field.Key) && ansiblemod.Suggest(field.Key, playKeywords) == ""
	})
}

// includesOnlyPlaybooks recognises the site.yml of old, which is a list of `include: web.yml`.
func (c *checker) includesOnlyPlaybooks(root *source.Node, path string) bool {
	return slices.ContainsFunc(root.Items, func(item *source.Node) bool {
		name := firstWord(item.Get("include").Text())
		target := realPath(installed.Absolute(filepath.Dir(path), name))
		return name != "" && slices.ContainsFunc(c.read(target).Root.AsList(), isPlay)
	})
}

// isClearlyTask reports whether an item could hardly be anything else. Many modules, such as user and
// group, have names that are also common keys in data, so a short name alone does not show that.
func (c *checker) isClearlyTask(item *source.Node, at installed.Place) bool {
	if isBlock(item) {
		return slices.ContainsFunc(item.Get("block").AsList(), func(task *source.Node) bool {
			return c.isClearlyTask(task, at) || c.mayBeTask(task, at)
		})
	}
	if item.Get("local_action") != nil {
		return true
	}
	name, value := "", item.Get("action")
	keys := moduleKeys(item)
	switch {
	case value != nil && len(keys) == 0:
		name = firstWord(value.Text() + value.Get("module").Text())
	case len(keys) > 0:
		name, value = keys[0].Key, keys[0].Value
	}
	if name == "" {
		return false
	}
	isOurs := c.index.Resolve(name, at).Ours != nil
	hasTaskKeyword := item.Get("register", "with_items", "delegate_to", "notify", "changed_when", "become", "sudo") != nil
	switch {
	case includeKindOf(name) != notInclude:
		return name != "include" || strings.Contains(value.Text(), ".y")
	case isOurs && name != "ec2":
		return true
	case len(keys) > 1:
		return false
	case hasTaskKeyword:
		return hasOptions(value) || c.index.Resolve(name, at).Found()
	}
	return hasOptions(value) && (c.index.Resolve(name, at).Found() || hasAWSName(name))
}

// mayBeTask reports whether an item has a task's shape.
func (c *checker) mayBeTask(item *source.Node, at installed.Place) bool {
	keys := moduleKeys(item)
	if at.Role != "" && (len(keys) == 1 || isBlock(item) || item.Get("action") != nil) {
		return true
	}
	return slices.ContainsFunc(keys, func(key source.Field) bool {
		takesText := slices.Contains([]string{"command", "shell", "raw", "meta", "include_vars"}, builtinName(key.Key))
		if len(keys) == 1 && (takesText || hasOptions(key.Value)) {
			return true
		}
		return c.index.Resolve(key.Key, at).Found() && (at.Role != "" || key.Value.IsNull() || hasOptions(key.Value))
	})
}

func hasOptions(value *source.Node) bool {
	return value.Is(source.Map) || strings.Contains(value.Text(), "=")
}

// includedNames returns the base names of the files that any of these task files includes.
func (c *checker) includedNames(paths []string) map[string]bool {
	names := map[string]bool{}
	var add func(tasks *source.Node)
	add = func(tasks *source.Node) {
		for _, task := range tasks.AsList() {
			for _, field := range task.Entries() {
				switch {
				case isBlockSection(field.Key):
					add(field.Value)
				case includeKindOf(field.Key) != notInclude:
					names[filepath.Base(firstWord(field.Value.Text()+field.Value.Get("file", "tasks_from").Text()))] = true
				}
			}
		}
	}
	for _, path := range paths {
		add(c.read(path).Root)
	}
	return names
}

func firstWord(text string) string {
	for word := range strings.FieldsSeq(text) {
		return word
	}
	return ""
}

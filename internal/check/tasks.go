package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/check/source"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// listOf returns the maps in a list of plays or tasks, and reports whatever else is there.
func (c *checker) listOf(what string, list *source.Node, s scope) (items []*source.Node) {
	if list.IsNull() || list.Is(source.Map) && len(list.Fields) == 0 {
		return nil
	}
	if !list.Is(source.List) {
		c.reportUnread(Error, s.at(list.Line), "a list of %s is needed here. Start each with a dash", what)
		return nil
	}
	for _, item := range list.Items {
		switch {
		case item.Is(source.Map):
			items = append(items, item)
		case !item.IsNull():
			c.report(Error, s.at(item.Line), "this item in a list of %s is not a mapping. Is a colon, or the space after one, missing?", what)
		}
	}
	return items
}

// listKey is a list of tasks in a scope.
type listKey struct {
	list  *source.Node
	scope string
}

func (c *checker) checkTasks(list *source.Node, outer scope) {
	key := listKey{list, outer.identity()}
	if c.lists[key] { // aliases can repeat a list very often
		return
	}
	c.lists[key] = true
	for _, item := range c.listOf("tasks", list, outer) {
		s := outer.within(item)
		c.checkCommon(item, s)
		if !isBlock(item) {
			c.checkTask(item, s)
			continue
		}
		c.checkKeywords("block", item, isBlockKeyword, blockKeywords, s)
		for _, section := range []string{"block", "rescue", "always"} {
			c.checkTasks(item.Get(section), s)
		}
	}
}

// checkCommon checks what plays, blocks and tasks have in common.
func (c *checker) checkCommon(item *source.Node, s scope) {
	c.checkRepeatedKeys(item, s)
	c.checkRetiredKeywords(item, s)
	c.checkDefaultsResolve(item, s)
}

func (c *checker) checkRepeatedKeys(item *source.Node, s scope) {
	if item == nil {
		return
	}
	for _, field := range item.Repeated {
		c.report(Warning, s.at(field.Line), "%s is given twice, and Ansible uses only the last. Remove one", field.Key)
	}
}

// moduleCall is a task's module and options, in whichever form they were written.
type moduleCall struct {
	name string
	line int
	// options come from the module's own value and from `args`.
	options []source.Field
	// rest holds the words that are not key=value, such as a command or a file to include.
	rest []string
	// open says that a template may bring more options.
	open bool
}

func (c *checker) checkTask(task *source.Node, s scope) {
	key, ok := c.findModuleKey(task, s)
	if !ok {
		return
	}
	call, err := readCall(key, task.Get("args"))
	if err != nil {
		c.report(Error, s.at(key.Line), "%s: %v", key.Key, err)
	}
	if slices.ContainsFunc(moduleKeys(task), func(other source.Field) bool { return other.Key != key.Key }) {
		call.open = true // the stray keys are probably its options, which are then not missing too
	}
	c.checkRetiredForms(task, call, s)
	switch {
	case call.name == "":
	case source.IsTemplate(call.name):
		c.reportUnread(Note, s.at(call.line), "The module's name is a template, so the task is not checked.")
	case includeKindOf(call.name) != notInclude:
		c.checkInclude(task, call, s)
	default:
		c.checkModule(task, key, call, s)
	}
}

// findModuleKey returns the key that names a task's module, and reports any other that is no keyword.
func (c *checker) findModuleKey(task *source.Node, s scope) (key source.Field, ok bool) {
	var keys []source.Field
	for _, field := range task.Fields {
		if field.Key == "action" || field.Key == "local_action" {
			keys = append(keys, field)
		}
	}
	hasAction := len(keys) > 0
	keys = append(keys, moduleKeys(task)...)
	if len(keys) == 0 {
		c.report(Error, s.at(task.Line), "this task names no module. Check the dashes and the indentation around it")
		return key, false
	}
	if task.Get("hosts") != nil && isPlay(task) {
		c.reportUnread(Error, s.at(task.Line), "this is a play, in a list of tasks. Use import_playbook for a file of plays")
		return key, false
	}
	chosen := 0
	if len(keys) > 1 && !hasAction {
		chosen = c.likeliestModule(keys, s)
	}
	key = keys[chosen]
	for _, extra := range slices.Delete(keys, chosen, chosen+1) {
		fix := "If it is an option, indent it under " + key.Key + ". If it is a module, give it a task of its own"
		if meant := ansiblemod.Suggest(extra.Key, slices.Concat(taskKeywords, commonKeywords)); meant != "" && meant != extra.Key {
			fix = "Did you mean " + meant + "?"
		}
		c.report(Error, s.at(extra.Line), "%s is not a keyword of a task. %s", withoutValue(extra.Key), fix)
	}
	return key, true
}

// likeliestModule returns the position of the first key that is known to be a module, or else has options.
func (c *checker) likeliestModule(keys []source.Field, s scope) int {
	i := slices.IndexFunc(keys, func(key source.Field) bool {
		return includeKindOf(key.Key) != notInclude || c.index.Resolve(key.Key, s.Place).Found()
	})
	if i < 0 {
		i = slices.IndexFunc(keys, func(key source.Field) bool { return ansiblemod.Suggest(key.Key, taskKeywords) == "" })
	}
	return max(i, 0)
}

// readCall reads a task's module key, which may be action or local_action, and its args.
// After an error, the call has what could be read and is open.
func readCall(key source.Field, args *source.Node) (moduleCall, error) {
	call := moduleCall{name: key.Key, line: key.Line}
	var err error
	if !args.IsNull() && !args.Is(source.Map) && !isUnknown(args) {
		err = errors.New("args must be a mapping, or a template that gives one")
	}
	call.options = args.Entries()
	call.open = isUnknown(args)

	if key.Key == "action" || key.Key == "local_action" {
		err = errors.Join(err, call.addAction(key.Value))
	} else {
		err = errors.Join(err, call.add(key.Value))
	}
	call.open = call.open || err != nil
	return call, err
}

// addAction reads `action: NAME key=value`, or `action: {module: NAME, key: value}`.
func (call *moduleCall) addAction(action *source.Node) error {
	text := action
	if action.Is(source.Map) {
		text = action.Get("module")
	}
	call.name = firstWord(text.Text())
	if call.name == "" {
		return errors.New("it names no module")
	}
	own := slices.DeleteFunc(slices.Clone(action.Entries()), func(field source.Field) bool {
		return field.Key == "module" || field.Key == "args"
	})
	call.options = source.Merge(call.options, own)
	_, options, _ := strings.Cut(text.Text(), call.name)
	if source.IsTemplate(call.name) {
		return nil
	}
	return errors.Join(call.add(&source.Node{Line: text.Line, Value: options}), call.add(action.Get("args")))
}

// add merges in options that are a mapping or key=value text.
func (call *moduleCall) add(options *source.Node) error {
	switch {
	case options.IsNull():
	case options.Is(source.Vault):
		call.open = true
	case options.Is(source.Map):
		call.options = source.Merge(call.options, options.Fields)
	default:
		text, isText := options.Value.(string)
		if !isText {
			return errors.New("its options must be a mapping or key=value text")
		}
		fields, rest, err := source.KeyValues(text, options.Line)
		call.options = source.Merge(call.options, fields)
		call.rest = append(call.rest, rest...)
		call.open = call.open || slices.ContainsFunc(rest, source.IsTemplate)
		return err
	}
	return nil
}

// isUnknown reports whether only a run can know a value.
func isUnknown(value *source.Node) bool {
	return value.Is(source.Vault) || source.IsTemplate(value.Text()) && !value.Unsafe
}

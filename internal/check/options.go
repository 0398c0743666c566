package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/check/source"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// maxProblems is how many problems are shown for one task.
const maxProblems = 20

// checkOptions has one of our modules inspect a task's options, and fills in the task's Input and Inspection.
func (c *checker) checkOptions(task *Task, call moduleCall, s scope) {
	if len(call.rest) > 0 && !call.open {
		c.report(Error, s.at(call.line), "%s takes only key=value options. Put quotes around a value that has spaces", call.name)
	}
	options := &source.Node{Kind: source.Map}
	open := call.open
	files := map[string]string{} // where each option is written
	add := func(fields []source.Field, file string) {
		options.Fields = source.Merge(options.Fields, fields)
		for _, field := range fields {
			files[field.Key] = file
		}
	}
	for _, d := range c.defaultsFor(task.Module, s) {
		add(d.options.Entries(), d.file)
		open = open || isUnknown(d.options)
	}
	add(call.options, s.file)

	task.Input = ansiblemod.Task{Name: call.name, Options: string(appendJSON(nil, options)), MoreOptions: open}
	task.Inspection = c.inspect(task.Module, task.Input)
	for i, problem := range task.Inspection.Problems {
		if i == maxProblems {
			level := Warning
			if task.Inspection.Fails() && !s.ignoresErrors {
				level = Error
			}
			c.report(level, s.at(call.line), "%s has %d more problems, which are not shown", call.name, len(task.Inspection.Problems)-i)
			break
		}
		at := s.at(call.line)
		culprit, line := follow(options, problem.Path)
		if line > 0 {
			at = Position{files[problem.Path[0]], line}
		}
		message := problem.Message
		if s.noLog {
			message = maskValues(message, culprit)
		}
		if !strings.HasPrefix(message, call.name+" ") {
			message = call.name + ": " + message
		}
		if len(problem.Path) == 1 && isTaskKeyword(problem.Path[0]) && !hasOption(task.Inspection, problem.Path[0]) {
			message = fmt.Sprintf("%s has no option %s, which is a keyword of the task. Line it up with %[1]s", call.name, problem.Path[0])
		}
		switch {
		case problem.Warning || s.ignoresErrors:
			c.report(Warning, at, "%s", message)
		case isUnknown(culprit) && strings.Contains(culprit.Text(), "omit"):
			c.report(Warning, at, "%s (This fails unless the value comes out as omit.)", message)
		case problem.Missing && !s.inPlay:
			c.report(Warning, at, "%s (This fails unless the play's module_defaults supplies it. Check the playbook to be sure.)", message)
		default:
			c.report(Error, at, "%s", message)
		}
	}
}

func (c *checker) inspect(module ansiblemod.Program, task ansiblemod.Task) ansiblemod.Inspection {
	name := module.Names().Name
	if c.inspectors[name] == nil {
		c.inspectors[name] = module.Inspector()
	}
	return c.inspectors[name](task)
}

// hasOption reports whether the module has an option that the task wrote under that key.
func hasOption(inspection ansiblemod.Inspection, key string) bool {
	for _, option := range inspection.Options {
		if slices.Equal(option.Path, []string{key}) {
			return true
		}
	}
	return false
}

// maskValues takes a value's texts out of a message about a task that has no_log.
func maskValues(message string, value *source.Node) string {
	for _, item := range value.Items {
		message = maskValues(message, item)
	}
	for _, field := range value.Fields {
		message = maskValues(message, field.Value)
	}
	const shortest = 4 // anything shorter would match parts of words
	if text := fmt.Sprint(value.Value); value.Value != nil && len(text) >= shortest {
		escaped := strings.Trim(strconv.Quote(text), `"`)
		message = strings.NewReplacer(escaped, ansiblemod.Masked, text, ansiblemod.Masked).Replace(message)
	}
	return message
}

// defaultsFor returns the module_defaults that apply to a module, weakest first: groups, then names.
func (c *checker) defaultsFor(module ansiblemod.Program, s scope) []moduleDefault {
	var byGroup, byName []moduleDefault
	for _, d := range s.defaults {
		group, isGroup := strings.CutPrefix(d.key, "group/")
		switch {
		case d.key == "":
			byGroup = append(byGroup, d)
		case isGroup:
			if slices.Contains(awsGroups, group) && c.connects(module) {
				byGroup = append(byGroup, d)
			}
		default:
			named := c.index.Resolve(d.key, s.Place).Ours
			if named != nil && named.Names().Name == module.Names().Name {
				byName = append(byName, d)
			}
		}
	}
	return append(byGroup, byName...)
}

// awsGroups are the action groups that hold our modules.
var awsGroups = []string{"aws", "ansible.builtin.aws", "amazon.aws.aws", "community.aws.aws", "ansiblego.aws.aws"}

// connects reports whether a module takes the connection options. One that does not is in no group.
func (c *checker) connects(module ansiblemod.Program) bool {
	name := module.Names().Name
	if _, known := c.connecting[name]; !known {
		_, c.connecting[name] = c.inspect(module, ansiblemod.Task{Name: name, Options: "{}"}).Options["region"]
	}
	return c.connecting[name]
}

// appendJSON writes a value with its keys in order, and with ansiblemod.Unknown for what only a run can know.
func appendJSON(text []byte, value *source.Node) []byte {
	switch {
	case value.Is(source.List):
		text = append(text, '[')
		for i, item := range value.Items {
			text = appendJSON(appendComma(text, i), item)
		}
		return append(text, ']')
	case value.Is(source.Map):
		text = append(text, '{')
		for i, field := range value.Fields {
			text = appendJSON(appendComma(text, i), &source.Node{Value: field.Key})
			text = appendJSON(append(text, ':'), field.Value)
		}
		return append(text, '}')
	case isUnknown(value):
		return strconv.AppendQuote(text, ansiblemod.Unknown)
	}
	scalar, _ := json.Marshal(value.Value) // every scalar has a JSON form
	return append(text, scalar...)
}

func appendComma(text []byte, position int) []byte {
	if position == 0 {
		return text
	}
	return append(text, ',')
}

// follow follows keys and list positions as far as they go. It returns the value there, and the last line on the way or 0.
func follow(value *source.Node, path []string) (end *source.Node, line int) {
	for _, step := range path {
		position, err := strconv.Atoi(step)
		key := slices.IndexFunc(value.Fields, func(field source.Field) bool { return field.Key == step })
		switch {
		case key >= 0:
			line = value.Fields[key].Line
			value = value.Fields[key].Value
		case err == nil && position >= 0 && position < len(value.Items):
			value = value.Items[position]
			line = value.Line
		default:
			return value, line
		}
	}
	return value, line
}

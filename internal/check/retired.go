package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ansiblego/ansible-go-aws/internal/check/source"
)

// The release 2.N from which Ansible refuses each old form.
const (
	// oldestRelease is the oldest that runs our modules. Some forms went before it.
	oldestRelease      = 9
	playIncludeRemoved = 13
	warnRemoved        = 14
	includeRemoved     = 16
	varsListRemoved    = 18
)

// refused reports an old form. It is only a warning if the installed Ansible still accepts it.
func (c *checker) refused(release int, at Position, what, fix string) {
	if c.ansible.Before(release) {
		c.report(Warning, at, "%s works in your Ansible %s, but 2.%d and later refuse it. %s", what, c.ansible.Version, release, fix)
		return
	}
	c.report(Error, at, "Ansible 2.%d and later refuse %s. %s", release, what, fix)
}

// invalidKeyword reports a keyword that Ansible knows, on a task that cannot have it.
// The setting does not cover any other key, which Ansible takes for a second module.
func (c *checker) invalidKeyword(at Position, what, fix string) {
	if c.ignoresInvalidKeywords {
		c.report(Warning, at, "Ansible ignores %s, because invalid_task_attribute_failed is off. %s", what, fix)
		return
	}
	c.refused(oldestRelease, at, what, fix)
}

// retiredKeywordFix says what to do about a keyword that Ansible once had. For any other key it returns "".
func retiredKeywordFix(key string) string {
	switch key {
	case "sudo":
		return "Use become"
	case "su":
		return "Use become, with become_method: su"
	case "sudo_user", "su_user":
		return "Use become_user"
	case "sudo_flags", "su_flags":
		return "Use become_flags"
	case "sudo_exe", "su_exe":
		return "Use become_exe"
	case "sudo_pass", "su_pass":
		return "Use the variable ansible_become_password"
	case "always_run":
		return "Use check_mode: false"
	case "first_available_file":
		return "Use with_first_found"
	case "accelerate", "accelerate_port", "accelerate_ipv6":
		return "Remove it"
	}
	return ""
}

// checkRetiredKeywords checks the keywords of a play, a block or a task.
func (c *checker) checkRetiredKeywords(item *source.Node, s scope) {
	for _, field := range item.Fields {
		at := s.at(field.Line)
		if fix := retiredKeywordFix(field.Key); fix != "" {
			c.refused(oldestRelease, at, field.Key, fix)
		}
		switch field.Key {
		case "vars":
			if field.Value.Is(source.List) {
				c.refused(varsListRemoved, at, "a list under vars", "Remove the dashes, to make it a mapping")
			}
		case "when", "until", "failed_when", "changed_when":
			c.checkConditions(field.Value, s)
		case "with_items", "with_dict":
			if name := field.Value.Text(); variablePattern().MatchString(name) {
				c.report(Warning, at, `%s takes %s for text, not for a variable. Write "{{ %[2]s }}"`, field.Key, name)
			}
		}
	}
}

// checkRetiredForms checks what depends on a task's module.
func (c *checker) checkRetiredForms(task *source.Node, call moduleCall, s scope) {
	module := builtinName(call.name)
	if module == "include" {
		c.refused(includeRemoved, s.at(call.line), "include", "Use import_tasks, or include_tasks in a loop or with a templated name")
	}
	for _, field := range task.Fields {
		at := s.at(field.Line)
		switch {
		case field.Key == "static" && module == "import_tasks" && c.ansible.Before(10):
			c.report(Warning, at, "static works here in your Ansible %s, but the newest refuses it. Remove it", c.ansible.Version)
		case field.Key == "static" && module != "include":
			c.invalidKeyword(at, "static", "Remove it: import_tasks and import_role are static, include_tasks and include_role are not")
		case (module == "include_tasks" || module == "include_role") && slices.Contains(notOnIncludes, field.Key):
			c.invalidKeyword(at, field.Key+" on "+module, "Move it under the include's apply option, or to the included tasks")
		case (module == "import_tasks" || module == "import_role") && (field.Key == "loop" || strings.HasPrefix(field.Key, "with_")):
			c.refused(oldestRelease, at, "a loop on "+module, "Use "+strings.Replace(module, "import", "include", 1))
		}
	}
	for _, option := range call.options {
		at := s.at(option.Line)
		switch {
		case option.Key == "warn" && (module == "command" || module == "shell"):
			c.refused(warnRemoved, at, "the warn option of "+module, "Remove it")
		case option.Key == "that" && module == "assert":
			c.checkConditions(option.Value, s)
		case (module == "include_tasks" || module == "import_tasks") && !slices.Contains(includeOptions, option.Key):
			c.refused(oldestRelease, at, "a variable among the options of "+module, "Move "+option.Key+" under vars")
		}
		c.checkTemplates(option.Value, s)
	}
}

var (
	notOnIncludes = []string{
		"any_errors_fatal", "become", "become_method", "become_user", "changed_when", "check_mode", "connection", "delegate_to",
		"environment", "failed_when", "module_defaults", "notify", "remote_user",
	}
	includeOptions = []string{"file", "apply", "_raw_params"}

	variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`) })
	quotedPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`) })
	filterPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\|\s*([\w.]+)`) })

	// testsOnly are the tests that old releases also took as filters.
	testsOnly = []string{
		"changed", "failed", "failure", "skipped", "succeeded", "success", "match", "search", "version_compare",
		"issubset", "issuperset", "is_dir", "is_file", "is_link", "is_abs", "is_mount", "exists",
	}
)

func (c *checker) checkConditions(conditions *source.Node, s scope) {
	for _, condition := range conditions.AsList() {
		c.checkExpression(condition.Text(), s.at(condition.Line), s)
	}
}

// checkTemplates checks the expressions in a value, at any depth.
func (c *checker) checkTemplates(value *source.Node, s scope) {
	for _, item := range value.Items {
		c.checkTemplates(item, s)
	}
	for _, field := range value.Fields {
		c.checkTemplates(field.Value, s)
	}
	text := value.Text()
	if value.Unsafe || !strings.Contains(text, "|") || strings.Contains(text, "endraw") {
		return
	}
	for _, expression := range templatePattern().FindAllString(text, -1) {
		c.checkExpression(expression, s.at(value.Line), s)
	}
}

// checkExpression reports tests that are used as filters, as in `result | failed`.
func (c *checker) checkExpression(expression string, at Position, s scope) {
	if !strings.Contains(expression, "|") {
		return
	}
	for _, match := range filterPattern().FindAllStringSubmatch(quotedPattern().ReplaceAllString(expression, ""), -1) {
		if name := match[1]; slices.Contains(testsOnly, name) && !c.index.HasFilter(name, s.Place) {
			c.refused(oldestRelease, at, "a test used as a filter", `Write "is `+name+`" for "| `+name+`"`)
		}
	}
}

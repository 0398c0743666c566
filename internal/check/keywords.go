package check

import (
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/check/source"
)

// The keywords of Ansible 2.9 to 2.22.
var (
	commonKeywords = []string{
		"any_errors_fatal", "become", "become_exe", "become_flags", "become_method", "become_user", "check_mode",
		"collections", "connection", "debugger", "diff", "environment", "ignore_errors", "ignore_unreachable",
		"module_defaults", "name", "no_log", "port", "remote_user", "run_once", "tags", "throttle", "timeout", "vars",
	}
	playKeywords = []string{
		"fact_path", "force_handlers", "gather_facts", "gather_subset", "gather_timeout", "handlers", "hosts",
		"max_fail_percentage", "order", "post_tasks", "pre_tasks", "roles", "serial", "strategy", "tasks", "user",
		"validate_argspec", "vars_files", "vars_prompt",
	}
	blockKeywords = []string{"always", "block", "delegate_facts", "delegate_to", "notify", "rescue", "when"}
	taskKeywords  = []string{
		"action", "args", "async", "async_val", "changed_when", "delay", "delegate_facts", "delegate_to", "failed_when", "listen",
		"local_action", "loop", "loop_control", "loop_with", "notify", "poll", "register", "retries", "until", "when",
	}
)

func isPlayKeyword(key string) bool {
	return slices.Contains(commonKeywords, key) || slices.Contains(playKeywords, key) || retiredKeywordFix(key) != ""
}

func isBlockKeyword(key string) bool {
	return slices.Contains(commonKeywords, key) || slices.Contains(blockKeywords, key) || retiredKeywordFix(key) != ""
}

func isTaskKeyword(key string) bool {
	return slices.Contains(commonKeywords, key) || slices.Contains(taskKeywords, key) ||
		strings.HasPrefix(key, "with_") || key == "static" || retiredKeywordFix(key) != ""
}

func isBlockSection(key string) bool { return key == "block" || key == "rescue" || key == "always" }

func isBlock(item *source.Node) bool { return item.Get("block", "rescue", "always") != nil }

// moduleKeys returns a task's keys that are no keywords. A valid task has one at most: its module.
func moduleKeys(task *source.Node) (keys []source.Field) {
	for _, field := range task.Entries() {
		if !isTaskKeyword(field.Key) {
			keys = append(keys, field)
		}
	}
	return keys
}

// builtinName returns the short name for any name of one of Ansible's own modules.
func builtinName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

// withoutValue returns a key without the value, perhaps a secret, that a slip such as `password=abc user: x` has made part of it.
func withoutValue(key string) string {
	if end := strings.IndexAny(key, "=:"); end >= 0 {
		return key[:end+1] + "..."
	}
	return key
}

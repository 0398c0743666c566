package iamx

import (
	"fmt"
	"strings"
	"time"
)

// NameLag bounds the wait for IAM to know a name that the previous task
// created. A mistyped name takes this long to fail.
const NameLag = 5 * time.Second

// CheckName refuses a name that IAM would, before anything is written.
func CheckName(option, name string, longest int) error {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+=,.@-"
	if name == "" || len(name) > longest || strings.Trim(name, allowed) != "" {
		return fmt.Errorf("%s must be 1 to %d letters, digits and characters of _+=,.@- but is %q", option, longest, name)
	}
	return nil
}

// CheckPath refuses a path that IAM would. An empty one counts as not given.
func CheckPath(option, path string) error {
	valid := len(path) <= 512 && strings.HasPrefix(path, "/") && strings.HasSuffix(path, "/")
	if path != "" && !valid {
		return fmt.Errorf("%s must start and end with / and have at most 512 characters, but is %q", option, path)
	}
	return nil
}

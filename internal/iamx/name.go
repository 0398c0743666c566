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

// Package scaling reads and writes the rules of an Auto Scaling group: its
// scaling policies, scheduled actions and lifecycle hooks.
package scaling

import (
	"context"
	"fmt"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// IsNotFound reports whether Auto Scaling said that a group, or the rule to delete, does not exist.
// A read of rules ignores unknown names, so from a read it is always the group.
func IsNotFound(err error) bool {
	return awsx.IsValidation(err, "not found", "No Lifecycle Hook found")
}

func ignoreNotFound(err error) error {
	if IsNotFound(err) {
		return nil
	}
	return err
}

// WarnOfMissingGroup is for the result of a task that gives a rule to a group that
// does not exist. Only check mode gets that far, since AWS refuses the write.
func WarnOfMissingGroup(ctx context.Context, group string) {
	ansiblemod.Warnf(ctx, "%s", MissingGroupWarning(group))
}

// MissingGroupWarning is the text of that warning, for a caller that creates the group itself and so drops it.
func MissingGroupWarning(group string) string {
	return fmt.Sprintf("Auto Scaling group %q does not exist. This prediction assumes that an earlier task creates it.", group)
}

// CleanName removes the white space around a name. It refuses a blank one, which AWS could read as "all".
func CleanName(option string, name *string) error {
	*name = strings.TrimSpace(*name)
	if *name == "" {
		return fmt.Errorf("%s is empty", option)
	}
	return nil
}

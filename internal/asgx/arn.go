package asgx

import (
	"path"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// TargetGroupName reads the name from an ARN that ends in targetgroup/NAME/ID, which saves a call.
func TargetGroupName(arn string) string {
	if ansiblemod.HasPlaceholder(arn) {
		return path.Base(arn)
	}
	_, rest, _ := strings.Cut(arn, ":targetgroup/")
	name, _, _ := strings.Cut(rest, "/")
	return name
}

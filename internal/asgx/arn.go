package asgx

import "strings"

// TargetGroupName reads the name from an ARN that ends in targetgroup/NAME/ID, which saves a call.
func TargetGroupName(arn string) string {
	_, rest, _ := strings.Cut(arn, ":targetgroup/")
	name, _, _ := strings.Cut(rest, "/")
	return name
}

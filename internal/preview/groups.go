package preview

import (
	"context"
	"path"
	"strings"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The kinds of Auto Scaling that other services depend on. They are named here,
// so that the module for an alarm or a balancer need not link Auto Scaling.
const (
	GroupKind  = "group"
	PolicyKind = "scaling-policy"
	// Members are the instances of groups, by id. They have records only once they would be gone.
	Members Kind[any] = "instance"
)

// PolicyDeleted reports whether earlier tasks would have deleted the scaling policy with an ARN, or its group.
func PolicyDeleted(ctx context.Context, arn string) bool {
	// An ARN ends in :autoScalingGroupName/GROUP:policyName/NAME, and a placeholder in /GROUP/NAME.
	_, names, _ := strings.Cut(arn, ":autoScalingGroupName/")
	group, _, _ := strings.Cut(names, ":policyName/")
	if names, isPlaceholder := strings.CutPrefix(arn, ansiblemod.Placeholder(PolicyKind, "")); isPlaceholder {
		group = path.Dir(names)
	}
	return Kind[any](PolicyKind).Deleted(ctx, arn) || Kind[any](GroupKind).Deleted(ctx, group)
}

package awsx

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/aws/smithy-go/middleware"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// isWrite reports whether the call in progress can change anything.
func isWrite(ctx context.Context) bool {
	operation := middleware.GetOperationName(ctx)
	return !isRead(operation)
}

func isRead(operation string) bool {
	return strings.HasPrefix(operation, "Describe") || strings.HasPrefix(operation, "Get") || strings.HasPrefix(operation, "List")
}

// IsReadAction reports whether an IAM action, such as ec2:DescribeImages, only reads.
func IsReadAction(action string) bool {
	_, operation, _ := strings.Cut(action, ":")
	return isRead(operation)
}

// IsWriteAction is the opposite of [IsReadAction].
func IsWriteAction(action string) bool { return !IsReadAction(action) }

// action names the call in progress as IAM does.
func action(ctx context.Context) string {
	service := strings.ToLower(strings.ReplaceAll(middleware.GetServiceID(ctx), " ", ""))
	return strings.TrimSuffix(service, "v2") + ":" + middleware.GetOperationName(ctx)
}

// listActions keeps the result's resource_actions up to date.
func listActions(task context.Context) func(*middleware.Stack) error {
	var (
		lock    sync.Mutex
		actions []string
	)
	record := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		lock.Lock()
		if !slices.Contains(actions, action(ctx)) {
			actions = append(actions, action(ctx))
			ansiblemod.Attach(task, "resource_actions", slices.Clone(actions))
		}
		lock.Unlock()
		return next.HandleInitialize(ctx, in)
	}
	return func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("ListActions", record), middleware.After)
	}
}

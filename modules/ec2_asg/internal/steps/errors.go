package steps

import (
	"context"
	"strings"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// isBusy is for a call that AWS refuses until a scaling activity has ended.
func isBusy(err error) bool { return awsx.IsCode(err, "ScalingActivityInProgress") }

func isBusyOrPassing(err error) bool { return isBusy(err) || awsx.IsPassing(err) }

func isPendingDelete(err error) bool {
	return strings.Contains(strings.ToLower(awsx.Message(err)), "pending delete")
}

// retryDeletion repeats a call that AWS refuses until the last activity has ended.
func retryDeletion(ctx context.Context, timeout time.Duration, call action) error {
	passing := func(err error) bool { return isBusyOrPassing(err) || awsx.IsCode(err, "ResourceInUse") }
	return wait.While(ctx, timeout, passing, call)
}

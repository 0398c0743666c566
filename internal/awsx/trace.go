package awsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// watchCalls gives each call its line in the trace, and a progress line if it is slow.
// Neither holds anything of a request, nor more of a reply than its status, error code and request id.
func watchCalls(stack *middleware.Stack) error {
	const id = "WatchCall"
	if _, watched := stack.Initialize.Get(id); watched {
		return nil // Load adds it for the clients that fetch credentials, and ConfigureClients for all others
	}
	c := &watchedCall{} // a stack serves one call
	return errors.Join(
		stack.Initialize.Add(middleware.InitializeMiddlewareFunc(id, c.whole), middleware.Before),
		stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc(id, c.attempt), middleware.Before),
	)
}

type watchedCall struct {
	wait     *ansiblemod.Wait
	attempts int
	// status and requestID are those of the last attempt. status is 0 if it got no reply.
	status    int
	requestID string
}

func (c *watchedCall) whole(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	ctx, c.wait = ansiblemod.StartWait(ctx)
	defer c.wait.End()
	started := time.Now()
	out, metadata, err := next.HandleInitialize(ctx, in)
	if ansiblemod.Tracing(ctx) {
		ansiblemod.Tracef(ctx, "%s %s", action(ctx), c.outcome(time.Since(started), err))
	}
	return out, metadata, err
}

func (c *watchedCall) attempt(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	c.attempts++
	if c.attempts == 1 && c.wait != nil {
		c.wait.Describef("waiting for AWS to answer %s", action(ctx))
	}
	out, metadata, err := next.HandleDeserialize(ctx, in)
	c.status = 0
	if reply, ok := out.RawResponse.(*smithyhttp.Response); ok {
		c.status = reply.StatusCode
	}
	c.requestID, _ = awsmiddleware.GetRequestIDMetadata(metadata)
	if err != nil && classify(err).temporary() && ctx.Err() == nil {
		c.wait.Describef("%s; trying again", describeFault(action(ctx), err))
	}
	return out, metadata, err
}

// outcome gives "time=35ms attempts=1 status=400 error=Throttling request_id=4a1b".
func (c *watchedCall) outcome(took time.Duration, err error) string {
	status := "none"
	if c.status != 0 {
		status = fmt.Sprint(c.status)
	}
	text := fmt.Sprintf("time=%dms attempts=%d status=%s", took.Milliseconds(), c.attempts, status)
	if err != nil {
		text += " error=" + errorName(err)
	}
	return text + " request_id=" + cmp.Or(c.requestID, "none")
}

// errorName is AWS's code for an error, or a word of ours if AWS gave none.
func errorName(err error) string {
	if _, unsent := errors.AsType[*credentialsError](err); unsent {
		return "no-credentials"
	}
	switch kind := classify(err); {
	case Code(err) != "":
		return Code(err)
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case kind == timedOut:
		return "timeout"
	case kind == unreachable:
		return "unreachable"
	case kind == untrusted:
		return "untrusted-certificate"
	}
	return "failed"
}

// describeFault words a failure that may pass.
func describeFault(action string, err error) string {
	switch kind := classify(err); {
	case kind == throttled:
		return "AWS is throttling " + action
	case kind == timedOut:
		return "AWS did not answer " + action + " in time"
	case kind == unreachable:
		return "AWS cannot be reached for " + action
	case Code(err) != "":
		return fmt.Sprintf("AWS failed %s with %s", action, Code(err))
	}
	return "the call " + action + " broke off"
}

// Summary is the failure in a few words for a progress line. Unlike Error, it stays the same when the call fails again.
func (e *Error) Summary() string {
	if _, unsent := errors.AsType[*credentialsError](e.cause); unsent {
		return "the credentials could not be renewed"
	}
	if classify(e.cause) == refused && Code(e.cause) != "" {
		return fmt.Sprintf("AWS answers %s (%s)", Code(e.cause), strings.TrimSuffix(Message(e.cause), "."))
	}
	return describeFault(e.action, e.cause)
}

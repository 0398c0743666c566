// Package awsfake is a strict, in-memory Auto Scaling service for tests, with
// the load balancer and EC2 reads that go with it. Unlike moto it takes time to
// boot and drain, fails launches, scales in by termination policy, and enforces
// AWS's limits and paging. It follows the time package, so it runs at once
// under testing/synctest.
//
// Each exported method that takes an SDK input is the operation of that name.
package awsfake

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// Images that misbehave. Any other boots and becomes healthy.
const (
	ImageStuck   = "ami-stuck"   // stays Pending
	ImageSick    = "ami-sick"    // is InService, but never healthy in the last balancer
	ImageFlaky   = "ami-flaky"   // every third instance is stuck
	ImageCrashes = "ami-crashes" // turns Unhealthy 20 seconds after it is InService
	ImageMissing = "ami-missing" // cannot be launched
	ImageScarce  = "ami-scarce"  // cannot be launched for now
)

// Cloud is one region of one account. Tests use its fields between calls, or in a hook.
type Cloud struct {
	// LaunchDelay passes before a launch shows as an instance, Boot until that
	// is InService, Warm until its balancers call it healthy, and Drain until a
	// terminated one is gone.
	LaunchDelay, Boot, Warm, Drain time.Duration
	// ReadLag is how long after a write DescribeAutoScalingGroups still shows the groups as they were.
	ReadLag time.Duration
	// RollsBack makes a failed instance refresh roll back.
	RollsBack bool
	// ProfileVisible is when EC2 first sees the instance profile of launch templates.
	ProfileVisible time.Time

	Groups         map[string]*Group
	Configurations map[string]types.LaunchConfiguration
	Templates      []*Template
	// FindTemplate, if set, is asked for a template in place of Templates.
	FindTemplate func(id, name *string) *Template

	// Before may refuse a call. After sees each call that was made, and may replace its reply with an error.
	Before, After func(Call) error
	Calls         []Call

	lock    sync.Mutex
	counter int
	// stale are the groups as they were before the writes that do not show until fresh.
	stale []types.AutoScalingGroup
	fresh time.Time
}

// Call is one attempt at an operation.
type Call struct {
	Operation string
	Input     any
	At        time.Time
}

// Writes reports whether the call can change anything.
func (c Call) Writes() bool { return !strings.HasPrefix(c.Operation, "Describe") }

// New returns an empty account in which instances take a minute to boot.
func New() *Cloud {
	return &Cloud{Boot: time.Minute, Drain: 30 * time.Second, Groups: map[string]*Group{}, Configurations: map[string]types.LaunchConfiguration{}}
}

// Count returns the number of calls to an operation so far.
func (c *Cloud) Count(operation string) (n int) {
	for _, call := range c.Calls {
		if call.Operation == operation {
			n++
		}
	}
	return n
}

// Writes returns the number of writes so far.
func (c *Cloud) Writes() (n int) {
	for _, call := range c.Calls {
		if call.Writes() {
			n++
		}
	}
	return n
}

// Refusal is an answer of AWS's with the given code.
func Refusal(code, format string, args ...any) error {
	return &smithy.GenericAPIError{Code: code, Message: fmt.Sprintf(format, args...), Fault: smithy.FaultClient}
}

func invalid(format string, args ...any) error { return Refusal("ValidationError", format, args...) }

func (c *Cloud) operation(name string) reflect.Value { return reflect.ValueOf(c).MethodByName(name) }

func (c *Cloud) invoke(name string, input any) (any, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	method := c.operation(name)
	if !method.IsValid() {
		return nil, Refusal("InvalidAction", "the fake has no %s", name)
	}
	call := Call{name, input, time.Now()}
	c.Advance()
	if c.Before != nil {
		if err := c.Before(call); err != nil {
			return nil, err
		}
	}
	c.Calls = append(c.Calls, call)
	if call.Writes() && c.ReadLag > 0 {
		c.stale, c.fresh = c.visibleGroups(), call.At.Add(c.ReadLag)
	}
	results := method.Call([]reflect.Value{reflect.ValueOf(input)})
	if call.Writes() {
		c.Advance()
	}
	err, _ := results[1].Interface().(error)
	if c.After != nil {
		if lost := c.After(call); lost != nil {
			return nil, lost
		}
	}
	return results[0].Interface(), err
}

// Config gives SDK clients that reach the fake. Their calls pass the SDK's own
// validation and our retries, and are answered where they would be signed.
func (c *Cloud) Config() aws.Config {
	cfg := aws.Config{Region: "us-east-1"}
	awsx.Harden(&cfg, 0, "")
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
		var input any
		keep := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
			input = in.Parameters
			return next.HandleInitialize(ctx, in)
		}
		answer := func(ctx context.Context, _ middleware.FinalizeInput, _ middleware.FinalizeHandler) (out middleware.FinalizeOutput, _ middleware.Metadata, err error) {
			out.Result, err = c.invoke(middleware.GetOperationName(ctx), input)
			return out, middleware.Metadata{}, err
		}
		if err := stack.Initialize.Add(middleware.InitializeMiddlewareFunc("KeepInput", keep), middleware.After); err != nil {
			return err
		}
		return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("Fake", answer), "ResolveAuthScheme", middleware.Before)
	})
	return cfg
}

func (c *Cloud) nextID(prefix string) string {
	c.counter++
	return fmt.Sprintf("%s-%017x", prefix, uint32(c.counter)*2654435761) // in no useful order, like AWS's
}

// page cuts one page from items, with AWS's default and largest sizes.
func page[T any](items []T, token *string, size *int32, usual int32) ([]T, *string, error) {
	if size == nil {
		size = &usual
	}
	start, _ := strconv.Atoi(aws.ToString(token))
	if *size < 1 || *size > 100 || start > len(items) {
		return nil, nil, invalid("MaxRecords must be between 1 and 100, and NextToken one of ours")
	}
	if end := start + int(*size); end < len(items) {
		return items[start:end], new(strconv.Itoa(end)), nil
	}
	return items[start:], nil, nil
}

func atMost(limit int, what string, items []string) error {
	if len(items) > limit {
		return invalid("The number of %s exceeds the limit of %d", what, limit)
	}
	return nil
}

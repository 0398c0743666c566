package awsx

import (
	"context"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// UnmadeError answers, in check mode, a read of something that an earlier task has only pretended
// to make or to delete. To [IsCode] and [IsValidation] it is any service's "not found".
type UnmadeError struct{}

func (e UnmadeError) Error() string { return e.ErrorMessage() }

// ErrorCode makes it a [smithy.APIError], with the next two.
func (UnmadeError) ErrorCode() string { return "NotFound" }

// ErrorMessage says why AWS was not asked.
func (UnmadeError) ErrorMessage() string {
	return "it was not found: an earlier task in check mode has only pretended to make or delete it"
}

// ErrorFault blames the request.
func (UnmadeError) ErrorFault() smithy.ErrorFault { return smithy.FaultClient }

// joinPreview lets a task in check mode see what earlier ones would have done in the account.
func joinPreview(ctx context.Context, cfg *aws.Config) error {
	loaded := *cfg
	if ansiblemod.CheckMode(ctx) {
		cfg.APIOptions = append(slices.Clip(cfg.APIOptions), withholdPlaceholders)
	}
	return preview.Open(ctx, func() preview.Scope {
		scope := ScopeOf(loaded)
		account := Scope{Identity: scope.Identity, Endpoint: scope.Endpoint}
		return preview.Scope{Account: account.Key(), Region: scope.Region}
	})
}

// withholdPlaceholders keeps placeholders out of requests, since AWS would refuse them as malformed.
func withholdPlaceholders(stack *middleware.Stack) error {
	const name = "WithholdPlaceholders"
	if _, added := stack.Initialize.Get(name); added { // by the module that runs this one
		return nil
	}
	withhold := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		if holdsPlaceholder(in.Parameters) {
			var err error
			in.Parameters, err = withoutPlaceholders(in.Parameters)
			if err != nil {
				return middleware.InitializeOutput{}, middleware.Metadata{}, err
			}
		}
		return next.HandleInitialize(ctx, in)
	}
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc(name, withhold), middleware.Before)
}

func holdsPlaceholder(value any) bool {
	return ansiblemod.HasPlaceholder(string(ansiblemod.Marshal(value)))
}

// withoutPlaceholders returns a copy of a request whose lists name only what AWS can know.
// It fails if nothing is left to ask for. A filter takes any text, and so stays as it is.
func withoutPlaceholders(input any) (any, error) {
	request := reflect.New(reflect.TypeOf(input).Elem())
	request.Elem().Set(reflect.ValueOf(input).Elem())
	for field, value := range request.Elem().Fields() {
		if !field.IsExported() || field.Name == "Filters" || !holdsPlaceholder(value.Interface()) {
			continue
		}
		list, _ := value.Interface().([]string)
		list = slices.DeleteFunc(slices.Clone(list), ansiblemod.HasPlaceholder)
		if len(list) == 0 {
			return nil, UnmadeError{}
		}
		value.Set(reflect.ValueOf(list))
	}
	return request.Interface(), nil
}

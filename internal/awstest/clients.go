package awstest

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/middleware"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// Config gives SDK clients that reach the account. Their calls pass the SDK's own
// validation and our retries, and are answered where they would be signed.
func (a *Account) Config() aws.Config { return a.ConfigFor("") }

// ConfigFor is Config for one of several actors, whose calls carry its name. Each may have its own goroutines.
func (a *Account) ConfigFor(actor string) aws.Config {
	cfg := aws.Config{Region: Region}
	awsx.ConfigureClients(&cfg, 0, "")
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
		call := &clientCall{account: a, actor: actor} // a stack serves one call
		if err := stack.Initialize.Add(middleware.InitializeMiddlewareFunc("KeepInput", call.keepInput), middleware.After); err != nil {
			return err
		}
		return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("Fake", call.answer), "ResolveAuthScheme", middleware.Before)
	})
	return cfg
}

// clientCall carries a call's input past the SDK's serializer, to each of its attempts.
type clientCall struct {
	account *Account
	actor   string
	input   any
}

func (c *clientCall) keepInput(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	c.input = in.Parameters
	return next.HandleInitialize(ctx, in)
}

func (c *clientCall) answer(context.Context, middleware.FinalizeInput, middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	output, err := c.account.invoke(c.actor, c.input)
	return middleware.FinalizeOutput{Result: output}, middleware.Metadata{}, err
}

// Bind returns the module with all its calls aimed at the account, and held to its declaration as by [Audited].
func (a *Account) Bind(m ansiblemodtest.Module) ansiblemodtest.Module { return a.BindFor("", m) }

// BindFor is Bind for one of several actors, whose calls carry its name.
func (a *Account) BindFor(actor string, m ansiblemodtest.Module) ansiblemodtest.Module {
	return Audited(m, a.ConfigFor(actor))
}

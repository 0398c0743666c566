package ansiblemod

import (
	"context"
	"reflect"
)

// declaration is a [Module] without its type parameters. Go compiles generic code once for each
// type, so the library works on this, and an executable with many modules holds that code once.
type declaration struct {
	Names
	summary, examples  string
	description, notes []string
	permissions        []string
	permissionsIf      []Permission
	rules              Rules
	forgivingLists     bool
	subject            []string

	paramsType, resultType reflect.Type

	// These call the module's functions, and are nil where those are. params is a pointer to a paramsType.
	validate func(ctx context.Context, params any) error
	lint     func(ctx context.Context, l *Linter, params any)
	read     func(ctx context.Context, params any) (any, error)
	plan     func(ctx context.Context, params any) (anyPlan, error)
}

func (m *Module[P, R]) declaration() *declaration {
	d := &declaration{
		Names:          Names{Name: m.Name, Aliases: m.Aliases, Replaces: m.Replaces},
		summary:        m.Summary,
		examples:       m.Examples,
		description:    m.Description,
		notes:          m.Notes,
		permissions:    m.Permissions,
		permissionsIf:  m.PermissionsIf,
		rules:          m.Rules,
		forgivingLists: m.ForgivingLists,
		subject:        m.Subject,
		paramsType:     reflect.TypeFor[P](),
		resultType:     reflect.TypeFor[R](),
	}
	if validate := m.Validate; validate != nil {
		d.validate = func(ctx context.Context, params any) error { return validate(ctx, params.(*P)) }
	}
	if lint := m.Lint; lint != nil {
		d.lint = func(ctx context.Context, l *Linter, params any) { lint(ctx, l, params.(*P)) }
	}
	if read := m.Read; read != nil {
		d.read = func(ctx context.Context, params any) (any, error) { return read(ctx, *params.(*P)) }
	}
	if plan := m.Plan; plan != nil {
		d.plan = func(ctx context.Context, params any) (anyPlan, error) { return plan(ctx, *params.(*P)) }
	}
	return d
}

// newParams returns a pointer to an empty struct of the module's parameters.
func (d *declaration) newParams() any {
	return reflect.New(d.paramsType).Interface()
}

// anyPlan is a [Plan] of any result type.
type anyPlan interface {
	Writes() bool
	prepare(ctx context.Context) error
	steps() []Step
	sides() (before, after any)
	result(ctx context.Context, check bool) (any, error)
}

func (p *Plan[R]) prepare(ctx context.Context) error {
	if p.Prepare == nil {
		return nil
	}
	return p.Prepare(ctx)
}

func (p *Plan[R]) steps() []Step { return p.Steps }

func (p *Plan[R]) sides() (before, after any) { return p.Before, p.After }

func (p *Plan[R]) result(ctx context.Context, check bool) (any, error) {
	if !check && len(p.Steps) > 0 && p.Reread != nil {
		return p.Reread(ctx)
	}
	if p.Predict != nil {
		return p.Predict(ctx)
	}
	return p.Result, nil
}

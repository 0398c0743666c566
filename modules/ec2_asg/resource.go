package ec2asg

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/desired"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/report"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/steps"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func validate(_ context.Context, o *options.Options) error {
	return o.Check()
}

func plan(ctx context.Context, cfg aws.Config, o options.Options) (*ansiblemod.Plan[report.Result], error) {
	if !o.Absent() && (o.LaunchConfigName != "" || o.LaunchTemplate != nil) {
		launchconfig.ConnectAhead(ctx, cfg)
	}
	return resource.Plan(ctx, &groupResource{options: &o, client: state.NewClient(cfg, o.Name)})
}

// groupResource is the task's group as a [resource.Resource] and a [resource.Rereader].
type groupResource struct {
	options *options.Options
	client  *state.Client

	// dying is a group of this name that AWS is deleting. It counts as none, but the steps must wait for it to go.
	dying *state.Group
	plan  *steps.Plan
}

var _ resource.Rereader[state.Group] = (*groupResource)(nil)

func (r *groupResource) Find(ctx context.Context) (*state.Group, error) {
	g, err := r.client.Find(ctx, r.options)
	if g != nil && g.Deleting() {
		r.dying = g
		return nil, nil
	}
	return g, err
}

func (r *groupResource) Want(ctx context.Context, have *state.Group) (*state.Group, error) {
	if r.options.Absent() {
		return nil, nil
	}
	return desired.Group(ctx, r.client.Config, r.options, have)
}

func (r *groupResource) Plan(ctx context.Context, list *resource.Steps, have, want *state.Group) (err error) {
	r.plan, err = steps.New(ctx, r.client, r.options, cmp.Or(have, r.dying), want)
	if err != nil {
		return err
	}
	list.Append(r.plan.Steps...)
	return nil
}

func (r *groupResource) Pending(have, want, now *state.Group) string {
	return state.Pending(have, want, now)
}

func (r *groupResource) Reread(ctx context.Context) (*state.Group, error) { return r.plan.Outcome(ctx) }

func (r *groupResource) View(g *state.Group) any { return report.Diff(r.options, g) }

func (r *groupResource) Result(ctx context.Context, _, after *state.Group) (*report.Result, error) {
	if after == nil {
		return nil, nil
	}
	return report.ResultOf(ctx, r.client.Config, r.options.Name, after)
}

package ec2asginstancerefresh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type plan = ansiblemod.Plan[result]

func validate(_ context.Context, p *params) error {
	p.Desired = p.Desired.orNil()
	return p.check()
}

func planRefresh(ctx context.Context, cfg aws.Config, p params) (*plan, error) {
	r := &refresher{options: p, cfg: cfg, api: autoscaling.NewFromConfig(cfg)}
	var err error
	// AWS refuses a missing group when it is time to start, so check mode can follow a task that only pretended to create it.
	r.current, err = r.findRefresh(ctx)
	if err != nil && !awsx.IsValidation(err, "not found") {
		return nil, err
	}
	r.previous = idOf(r.current)
	out := &plan{
		Result: &result{Refresh: r.current},
		Reread: func(context.Context) (*result, error) { return &result{Refresh: r.current}, nil },
	}
	subjects := []preview.Subject{asgx.PlannedGroups.Named(p.Name)}
	out.Prepare = preview.Join(subjects, out.Writes, func(ctx context.Context) error { return r.pretend(ctx, out.Result.Refresh) })
	if p.State == "cancelled" {
		r.planCancel(out)
		return out, nil
	}
	return out, r.planStarted(ctx, out)
}

func (r *refresher) planCancel(out *plan) {
	if !asgx.Refreshing(r.current) {
		out.Before = view(r.current, nil)
		return
	}
	after := *r.current
	after.Status = types.InstanceRefreshStatusCancelling
	if r.current.Status != types.InstanceRefreshStatusCancelling {
		out.Add(r.cancel, "cancel refresh %s of group %q", idOf(r.current), r.options.Name)
		out.Await(r.readBack, "read back the refresh of group %q", r.options.Name)
	}
	if r.options.Wait {
		after.Status = types.InstanceRefreshStatusCancelled
		out.Await(r.awaitEnd, "wait for the refresh of group %q", r.options.Name)
	}
	out.Before = view(r.current, nil)
	out.After = view(&after, nil)
}

func (r *refresher) planStarted(ctx context.Context, out *plan) error {
	g, found, err := r.readGroup(ctx)
	if err != nil {
		return err
	}
	request, err := r.request(g)
	if err != nil {
		return err
	}
	// eventual is the source that the group will have if nothing more is done.
	eventual := asgx.SourceOf(cmp.Or(g, &types.AutoScalingGroup{}))
	running := asgx.Refreshing(r.current) && r.current.Status != types.InstanceRefreshStatusCancelling
	if running && r.current.DesiredConfiguration != nil {
		eventual = asgx.Source{
			Template: r.current.DesiredConfiguration.LaunchTemplate,
			Mixed:    r.current.DesiredConfiguration.MixedInstancesPolicy,
		}
	}
	out.Before = r.viewBefore(request, eventual, found)

	switch {
	case running && r.current.Status == types.InstanceRefreshStatusRollbackInProgress && !r.options.Wait:
		return fmt.Errorf("%s. Run the task again once AWS has undone it", describe(r.current))
	case running && r.options.Desired.metBy(eventual):
		if r.options.Wait {
			out.Await(r.awaitJoined, "wait for the refresh of group %q", r.options.Name)
		}
		return nil
	case running && !r.options.Wait:
		return fmt.Errorf("%s, with another configuration: cancel it first, or set wait to start this one after it", describe(r.current))
	case !running && aws.ToBool(r.options.preferences().SkipMatching) && found.upToDate():
		warnOfLeftovers(ctx, found.ignored)
		return nil
	}
	if err := r.checkRollback(g); err != nil {
		return err
	}
	if g == nil && r.options.Desired != nil { // the request lacks it, since it builds on the group's source
		out.Await(r.awaitGroup, "read group %q", r.options.Name)
	}
	r.planStart(out, request, found)
	return nil
}

func (r *refresher) planStart(out *plan, request *autoscaling.StartInstanceRefreshInput, found *assessment) {
	if asgx.Refreshing(r.current) {
		out.Await(r.awaitEarlierRefresh, "wait for the earlier refresh of group %q", r.options.Name)
	}
	out.Add(func(ctx context.Context) error { return r.start(ctx, request) }, "start a refresh of group %q", r.options.Name)
	out.Await(r.awaitListed, "read back the refresh of group %q", r.options.Name)
	if r.options.Wait {
		out.Await(r.awaitOwn, "wait for the refresh of group %q", r.options.Name)
	}

	next := &types.InstanceRefresh{
		AutoScalingGroupName: &r.options.Name,
		Status:               types.InstanceRefreshStatusPending,
		Strategy:             request.Strategy,
		Preferences:          request.Preferences,
		DesiredConfiguration: request.DesiredConfiguration,
	}
	after := view(next, request.Preferences)
	if r.options.Wait {
		after["status"] = types.InstanceRefreshStatusSuccessful
	}
	if r.options.Desired != nil {
		after["desired_configuration"] = r.options.Desired
	}
	if r.showsOutdated(found) {
		after["outdated_instances"] = []string{}
	}
	out.After = after
	out.Result = &result{Refresh: next}
}

// readGroup reads only what the task's options need, so either result may be nil.
// A task that waits makes its assessment now too, and so learns of a missing permission before it changes anything.
func (r *refresher) readGroup(ctx context.Context) (*types.AutoScalingGroup, *assessment, error) {
	assesses := r.options.Wait || aws.ToBool(r.options.preferences().SkipMatching) && !asgx.Refreshing(r.current)
	if !assesses && r.options.Desired == nil && !r.options.preferences().lacksMinimum() {
		return nil, nil, nil
	}
	g, err := asgx.Find(ctx, r.api, r.options.Name)
	if g == nil || !assesses {
		return g, nil, err
	}
	found, err := r.assess(ctx, g)
	if errors.Is(err, asgx.ErrNoTemplate) || awsx.IsDenied(err) && !r.options.Wait {
		return g, nil, nil // left for AWS to decide
	}
	return g, found, err
}

func (r *refresher) request(g *types.AutoScalingGroup) (*autoscaling.StartInstanceRefreshInput, error) {
	in := &autoscaling.StartInstanceRefreshInput{
		AutoScalingGroupName: &r.options.Name,
		Strategy:             types.RefreshStrategy(r.options.Strategy),
	}
	var err error
	if g == nil {
		in.Preferences, err = r.options.Preferences.request(nil)
		return in, err
	}
	if in.Preferences, err = r.options.Preferences.request(g.InstanceMaintenancePolicy); err != nil {
		return nil, err
	}
	if r.options.Desired != nil {
		in.DesiredConfiguration, err = r.options.Desired.request(g)
	}
	return in, err
}

func (r *refresher) checkRollback(g *types.AutoScalingGroup) error {
	if g == nil || !aws.ToBool(r.options.preferences().AutoRollback) {
		return nil
	}
	templates := asgx.SourceOf(g).Templates()
	if at := slices.IndexFunc(templates, asgx.Floats); at >= 0 {
		return fmt.Errorf("preferences.auto_rollback cannot go back to version %s: give group %q a version number first", asgx.VersionOf(templates[at]), r.options.Name)
	}
	return nil
}

// view shows a refresh in a diff. Of its preferences it shows those that the task asks for, since AWS fills in the others.
func view(r *types.InstanceRefresh, asked *types.RefreshPreferences) map[string]any {
	if r == nil {
		return map[string]any{}
	}
	has := gjson.ParseBytes(ansiblemod.Marshal(r.Preferences))
	shown := map[string]any{}
	for name := range gjson.ParseBytes(ansiblemod.Marshal(asked)).Map() {
		shown[name] = has.Get(name).Value()
	}
	return map[string]any{"status": r.Status, "strategy": r.Strategy, "preferences": shown}
}

func (r *refresher) viewBefore(request *autoscaling.StartInstanceRefreshInput, eventual asgx.Source, found *assessment) map[string]any {
	before := view(r.current, request.Preferences)
	switch {
	case r.options.Desired == nil:
	case r.options.Desired.metBy(eventual):
		before["desired_configuration"] = r.options.Desired
	default:
		before["desired_configuration"] = types.DesiredConfiguration{
			LaunchTemplate:       eventual.Template,
			MixedInstancesPolicy: eventual.Mixed,
		}
	}
	if r.showsOutdated(found) {
		before["outdated_instances"] = found.outdated
	}
	return before
}

// showsOutdated reports whether the task knows the outdated instances, and will see them all go.
func (r *refresher) showsOutdated(found *assessment) bool {
	return found != nil && r.options.Wait && !r.options.preferences().partial()
}

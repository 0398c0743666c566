package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type plan = ansiblemod.Plan[result]

type refresher struct {
	params
	api *autoscaling.Client
	// current is the refresh that the task is about, as last read.
	current *types.InstanceRefresh
	// previous is the id of the newest refresh before the task.
	previous string
}

func active(r *types.InstanceRefresh) bool {
	return r != nil && slices.Contains([]types.InstanceRefreshStatus{
		types.InstanceRefreshStatusPending, types.InstanceRefreshStatusInProgress, types.InstanceRefreshStatusBaking,
		types.InstanceRefreshStatusCancelling, types.InstanceRefreshStatusRollbackInProgress,
	}, r.Status)
}

func idOf(r *types.InstanceRefresh) string {
	return aws.ToString(cmp.Or(r, &types.InstanceRefresh{}).InstanceRefreshId)
}

func view(r *types.InstanceRefresh) map[string]any {
	if !active(r) {
		return nil
	}
	return map[string]any{"status": r.Status, "strategy": r.Strategy, "preferences": r.Preferences}
}

func planRefresh(ctx context.Context, cfg aws.Config, p params) (*plan, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	r := &refresher{params: p, api: autoscaling.NewFromConfig(cfg)}
	var err error
	// AWS refuses a missing group when it is time to start, so check mode can follow a task that only pretended to create it.
	if r.current, err = r.find(ctx); err != nil && !awsx.IsValidation(err, "not found") {
		return nil, err
	}
	r.previous = idOf(r.current)
	out := &plan{
		Before: view(r.current), Result: &result{r.current},
		Reread: func(context.Context) (*result, error) { return &result{r.current}, nil },
	}
	cancelling := active(r.current) && r.current.Status == types.InstanceRefreshStatusCancelling
	switch {
	case p.State == "cancelled" && !active(r.current):
		return out, nil
	case p.State == "cancelled" && !cancelling:
		out.Add(r.cancel, "cancel refresh %s of group %q", idOf(r.current), p.Name)
		out.Await(r.reread, "read back the refresh of group %q", p.Name)
	case p.State == "started" && (cancelling || !active(r.current)):
		if current, err := r.allCurrent(ctx); err != nil || current {
			return out, err
		}
		if cancelling {
			out.Await(r.awaitEnd, "wait for the cancelled refresh of group %q", p.Name)
		}
		next := &types.InstanceRefresh{
			AutoScalingGroupName: &p.Name, Status: types.InstanceRefreshStatusPending,
			Strategy: types.RefreshStrategy(p.Strategy), Preferences: p.Preferences.request(),
		}
		out.After, out.Result = view(next), &result{next}
		out.Add(r.start, "start a refresh of group %q", p.Name)
		out.Await(r.awaitListed, "read back the refresh of group %q", p.Name)
	}
	if p.Wait {
		out.Await(r.awaitOutcome, "wait for the refresh of group %q", p.Name)
	}
	return out, nil
}

func (p *preferences) request() *types.RefreshPreferences {
	if p == nil {
		return nil
	}
	return &types.RefreshPreferences{MinHealthyPercentage: &p.MinHealthy, MaxHealthyPercentage: p.MaxHealthy, InstanceWarmup: p.Warmup, SkipMatching: p.SkipMatching}
}

// find returns the refresh with the id, or without one the newest, which AWS lists first.
func (r *refresher) find(ctx context.Context, id ...string) (*types.InstanceRefresh, error) {
	pages := autoscaling.NewDescribeInstanceRefreshesPaginator(r.api, &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: &r.Name, InstanceRefreshIds: id})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("read the refreshes of group %q: %w", r.Name, err)
		}
		if len(page.InstanceRefreshes) > 0 {
			return &page.InstanceRefreshes[0], nil
		}
	}
	return nil, nil
}

// allCurrent reports whether skip_matching would certainly skip every instance.
// With a floating version or mixed types, that is left for AWS to judge.
func (r *refresher) allCurrent(ctx context.Context) (bool, error) {
	if r.Preferences == nil || !aws.ToBool(r.Preferences.SkipMatching) {
		return false, nil
	}
	g, err := asgx.Find(ctx, r.api, r.Name)
	if g == nil || g.MixedInstancesPolicy != nil || g.WarmPoolConfiguration != nil {
		return false, err
	}
	source := func(configuration *string, t *types.LaunchTemplateSpecification) string {
		if t == nil {
			return aws.ToString(configuration)
		}
		return aws.ToString(t.LaunchTemplateId) + " version " + aws.ToString(t.Version)
	}
	return !slices.ContainsFunc(g.Instances, func(i types.Instance) bool {
		leaving := strings.HasPrefix(string(i.LifecycleState), "Terminat")
		return !leaving && source(i.LaunchConfigurationName, i.LaunchTemplate) != source(g.LaunchConfigurationName, g.LaunchTemplate)
	}), nil
}

func (r *refresher) start(ctx context.Context) error {
	// The call has no client token, and a short refresh may be over before a retry.
	return awsx.Once(ctx, func(ctx context.Context) error {
		_, err := r.api.StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{
			AutoScalingGroupName: &r.Name, Strategy: types.RefreshStrategy(r.Strategy), Preferences: r.Preferences.request(),
		})
		return awsx.Ignore(err, "InstanceRefreshInProgress") // started since we looked: join it
	}, r.appeared)
}

// appeared reports whether there is a newer refresh than the previous one, and moves on to it.
func (r *refresher) appeared(ctx context.Context) (bool, error) {
	newest, err := r.find(ctx)
	if newest == nil || idOf(newest) == r.previous {
		return false, err
	}
	r.current = newest
	return true, nil
}

func (r *refresher) awaitListed(ctx context.Context) error {
	return wait.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		if ok, err := r.appeared(ctx); !ok {
			return "AWS does not list the new refresh yet", err
		}
		return "", nil
	})
}

func (r *refresher) cancel(ctx context.Context) error {
	_, err := r.api.CancelInstanceRefresh(ctx, &autoscaling.CancelInstanceRefreshInput{AutoScalingGroupName: &r.Name})
	return awsx.Ignore(err, "ActiveInstanceRefreshNotFound")
}

func (r *refresher) reread(ctx context.Context) error {
	latest, err := r.find(ctx, idOf(r.current))
	r.current = cmp.Or(latest, r.current)
	return err
}

func (r *refresher) awaitEnd(ctx context.Context) error {
	return wait.Until(ctx, time.Duration(r.WaitTimeout)*time.Second, func(ctx context.Context) (string, error) {
		if err := r.reread(ctx); err != nil || !active(r.current) {
			return "", err
		}
		return fmt.Sprintf("%s, %d%% done", describe(r.current), aws.ToInt32(r.current.PercentageComplete)), nil
	})
}

func (r *refresher) awaitOutcome(ctx context.Context) error {
	err := r.awaitEnd(ctx)
	if err == nil && r.State == "started" && r.current.Status != types.InstanceRefreshStatusSuccessful {
		err = errors.New(describe(r.current))
	}
	if err != nil {
		ansiblemod.Attach(ctx, "instance_refreshes", r.current)
	}
	return err
}

func describe(r *types.InstanceRefresh) string {
	text := fmt.Sprintf("refresh %s is %s", idOf(r), r.Status)
	for _, reason := range []*string{cmp.Or(r.RollbackDetails, &types.RollbackDetails{}).RollbackReason, r.StatusReason} {
		if aws.ToString(reason) != "" {
			text += ": " + strings.TrimSuffix(*reason, ".")
		}
	}
	return text
}

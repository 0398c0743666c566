package elbtarget

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// registration is one target's place in one group.
type registration struct {
	client    elbv2x.Client
	params    params
	groupName string
	group     types.TargetGroup // without an ARN if there is no such group
	target    types.TargetDescription
	// seen is the latest read of the target.
	seen types.TargetHealthDescription
}

// state exists while the target is registered.
type state struct{ unused bool }

func (r *registration) findGroup(ctx context.Context) (bool, error) {
	find := r.client.GroupsByARN
	if r.params.GroupName != "" {
		find = r.client.GroupsNamed
	}
	groups, err := find(ctx, r.groupName)
	if len(groups) > 0 {
		r.group = groups[0]
	}
	return len(groups) > 0, err
}

func (r *registration) Find(ctx context.Context) (*state, error) {
	r.seen = types.TargetHealthDescription{
		Target:       &r.target,
		TargetHealth: &types.TargetHealth{State: types.TargetHealthStateEnumUnused, Reason: types.TargetHealthReasonEnumNotRegistered},
	}
	if r.group.TargetGroupArn == nil {
		return nil, nil
	}
	listed, err := r.client.Health(ctx, r.group.TargetGroupArn, r.target)
	if err != nil {
		return nil, awsx.Ignore(err, "InvalidTarget") // as for an instance that is long gone
	}
	if len(listed) > 0 && listed[0].TargetHealth != nil {
		r.seen = listed[0]
	}
	if !elbv2x.IsRegistered(r.seen.TargetHealth) {
		return nil, nil
	}
	return &state{unused: r.seen.TargetHealth.State == types.TargetHealthStateEnumUnused}, nil
}

func (r *registration) Want(ctx context.Context, have *state) (*state, error) {
	if r.params.State == "present" {
		return cmp.Or(have, &state{}), nil
	}
	if have != nil && have.unused && !r.params.DeregisterUnused {
		ansiblemod.Warnf(ctx, "Target %s is unused, and so stays registered. Set deregister_unused to deregister it.", elbv2x.TargetName(r.target))
		return have, nil
	}
	return nil, nil
}

func (r *registration) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	if r.group.TargetGroupArn == nil {
		missing := fmt.Errorf("target group %q does not exist", r.groupName)
		steps.Append(resource.Require(ctx, missing, func(ctx context.Context) error {
			if found, err := r.findGroup(ctx); found || err != nil {
				return err
			}
			return missing
		}))
	}
	name := elbv2x.TargetName(r.target)
	switch {
	case have == nil && want != nil:
		target := elbv2x.NewTarget(r.group, r.params.ID, r.params.Port, r.params.Zone)
		elbv2x.Write(steps, func(ctx context.Context) error {
			_, err := r.client.RegisterTargets(ctx, &elbv2.RegisterTargetsInput{TargetGroupArn: r.group.TargetGroupArn, Targets: []types.TargetDescription{target}})
			return err
		}, "register %s with target group %s", name, r.groupName)
	case have != nil && want == nil:
		target := *cmp.Or(r.seen.Target, &r.target)
		elbv2x.Write(steps, func(ctx context.Context) error {
			_, err := r.client.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{TargetGroupArn: r.group.TargetGroupArn, Targets: []types.TargetDescription{target}})
			return err
		}, "deregister %s from target group %s", name, r.groupName)
	}
	if r.params.Status != "" && (steps.Writes() || !r.hasStatus()) {
		steps.Await(r.awaitStatus, "wait for %s to be %s", name, r.params.Status)
	}
	return nil
}

// hasStatus also accepts a target that is already past the passing state that the task waits for.
func (r *registration) hasStatus() bool {
	health := r.seen.TargetHealth
	switch {
	case string(health.State) == r.params.Status:
		return true
	case r.params.Status == "draining":
		return r.params.State == "absent" && !elbv2x.IsRegistered(health)
	case r.params.Status == "initial":
		return r.params.State == "present" && elbv2x.IsRegistered(health)
	}
	return false
}

func (r *registration) awaitStatus(ctx context.Context) error {
	return awsx.Until(ctx, time.Duration(r.params.StatusTimeout)*time.Second, func(ctx context.Context) (string, error) {
		if _, err := r.Find(ctx); err != nil || r.hasStatus() {
			return "", err
		}
		return strings.TrimSpace(fmt.Sprintf("it is %s %s", r.seen.TargetHealth.State, r.seen.TargetHealth.Reason)), nil
	})
}

func (r *registration) Pending(_, want, now *state) string {
	if (want == nil) != (now == nil) {
		return "the target is still " + string(r.seen.TargetHealth.State)
	}
	return ""
}

func (r *registration) View(*state) any {
	return map[string]string{"target_group": r.groupName, "target": elbv2x.TargetName(r.target)}
}

func (r *registration) Result(context.Context, *state, *state) (*result, error) {
	return &result{cmp.Or(r.group.TargetGroupArn, elbv2x.PlannedGroups.Placeholder(r.groupName)), r.seen}, nil
}

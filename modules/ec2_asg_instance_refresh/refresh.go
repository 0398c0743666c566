package ec2asginstancerefresh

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
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// refresher has the steps of one plan.
type refresher struct {
	options params
	cfg     aws.Config
	api     *autoscaling.Client
	// current is the refresh that the task is about, as last read.
	current *types.InstanceRefresh
	// previous is the id of the newest refresh when the plan was made.
	previous string
}

func idOf(r *types.InstanceRefresh) string {
	return aws.ToString(cmp.Or(r, &types.InstanceRefresh{}).InstanceRefreshId)
}

func describe(r *types.InstanceRefresh) string {
	text := fmt.Sprintf("refresh %s is %s", idOf(r), r.Status)
	rollback := cmp.Or(r.RollbackDetails, &types.RollbackDetails{})
	for _, reason := range []*string{rollback.RollbackReason, r.StatusReason} {
		if aws.ToString(reason) != "" {
			text += ": " + strings.TrimSuffix(*reason, ".")
		}
	}
	return text
}

// findRefresh returns the refresh with the id, or without one the newest, which AWS lists first.
func (r *refresher) findRefresh(ctx context.Context, id ...string) (*types.InstanceRefresh, error) {
	if planned, known := asgx.PlannedRefreshes.Lookup(ctx, r.options.Name); known {
		return planned, nil
	}
	found, err := asgx.ListInGroup(ctx, r.options.Name, func() ([]types.InstanceRefresh, error) { return r.firstRefreshes(ctx, id) })
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// firstRefreshes returns the first page that has any.
func (r *refresher) firstRefreshes(ctx context.Context, id []string) ([]types.InstanceRefresh, error) {
	pages := autoscaling.NewDescribeInstanceRefreshesPaginator(r.api, &autoscaling.DescribeInstanceRefreshesInput{
		AutoScalingGroupName: &r.options.Name,
		InstanceRefreshIds:   id,
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, fmt.Errorf("read the refreshes of group %q: %w", r.options.Name, err)
		}
		if len(page.InstanceRefreshes) > 0 {
			return page.InstanceRefreshes, nil
		}
	}
	return nil, nil
}

func (r *refresher) start(ctx context.Context, request *autoscaling.StartInstanceRefreshInput) error {
	replyLost := false
	// The call has no client token, and a short refresh may be over before a retry.
	return awsx.Once(ctx, func(ctx context.Context) error {
		_, err := r.api.StartInstanceRefresh(ctx, request)
		if replyLost {
			return awsx.Ignore(err, "InstanceRefreshInProgress") // it is our own, not listed yet
		}
		replyLost = awsx.IsUncertain(err)
		return awsx.PlanAgainOn(err, "InstanceRefreshInProgress")
	}, r.moveToNewRefresh)
}

// moveToNewRefresh reports whether there is a newer refresh than the previous one, and moves on to it.
func (r *refresher) moveToNewRefresh(ctx context.Context) (bool, error) {
	newest, err := r.findRefresh(ctx)
	if newest == nil || idOf(newest) == r.previous {
		return false, err
	}
	r.current = newest
	return true, nil
}

func (r *refresher) cancel(ctx context.Context) error {
	_, err := r.api.CancelInstanceRefresh(ctx, &autoscaling.CancelInstanceRefreshInput{AutoScalingGroupName: &r.options.Name})
	return awsx.Ignore(err, "ActiveInstanceRefreshNotFound")
}

func (r *refresher) reread(ctx context.Context) error {
	latest, err := r.findRefresh(ctx, idOf(r.current))
	r.current = cmp.Or(latest, r.current)
	return err
}

func (r *refresher) timeout() time.Duration {
	return time.Duration(r.options.WaitTimeout) * time.Second
}

// readTimeout bounds a read that may lag or meet an outage. A task that waits anyway gives it longer.
func (r *refresher) readTimeout() time.Duration {
	if r.options.Wait {
		return max(r.timeout(), awsx.ReadLag)
	}
	return awsx.ReadLag
}

func (r *refresher) readBack(ctx context.Context) error {
	return awsx.Until(ctx, r.readTimeout(), func(ctx context.Context) (string, error) { return "", r.reread(ctx) })
}

func (r *refresher) awaitListed(ctx context.Context) error {
	return awsx.Until(ctx, r.readTimeout(), func(ctx context.Context) (string, error) {
		if ok, err := r.moveToNewRefresh(ctx); !ok {
			return "AWS does not list the new refresh yet", err
		}
		return "", nil
	})
}

func (r *refresher) awaitEnd(ctx context.Context) error {
	// A failed task reports the refresh too.
	defer func() { ansiblemod.Attach(ctx, "instance_refreshes", r.current) }()
	return awsx.Until(ctx, r.timeout()+r.options.preferences().pauses(), func(ctx context.Context) (string, error) {
		if err := r.reread(ctx); err != nil || !asgx.Refreshing(r.current) {
			return "", err
		}
		return fmt.Sprintf("%s, %d%% done", describe(r.current), aws.ToInt32(r.current.PercentageComplete)), nil
	})
}

// awaitEarlierRefresh waits for a refresh that is in the way. That may change the group, so the task then plans again.
func (r *refresher) awaitEarlierRefresh(ctx context.Context) error {
	if err := r.awaitEnd(ctx); err != nil {
		return err
	}
	return ansiblemod.PlanAgain(errors.New("other refreshes keep getting in first"))
}

// awaitGroup waits for a group that an earlier task has just made, and then has the task plan again.
func (r *refresher) awaitGroup(ctx context.Context) error {
	err := awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		if g, err := asgx.Find(ctx, r.api, r.options.Name); g == nil {
			return "there is no such group", err
		}
		return "", nil
	})
	return cmp.Or(err, ansiblemod.PlanAgain(errors.New("AWS shows the group only now and then")))
}

var errOutdated = errors.New("the group is not up to date")

// awaitJoined follows a refresh that may have begun before the group's last change. If so, the task plans its own.
func (r *refresher) awaitJoined(ctx context.Context) error {
	err := r.awaitSuccess(ctx)
	if errors.Is(err, errOutdated) {
		return ansiblemod.PlanAgain(err)
	}
	return err
}

// awaitOwn starts no second refresh, which would roll out a change that someone else made.
func (r *refresher) awaitOwn(ctx context.Context) error {
	err := r.awaitSuccess(ctx)
	if errors.Is(err, errOutdated) {
		return fmt.Errorf("%w. The group or its launch template may have changed meanwhile: check it, and run the task again", err)
	}
	return err
}

func (r *refresher) awaitSuccess(ctx context.Context) error {
	if err := r.awaitEnd(ctx); err != nil {
		return err
	}
	if r.current.Status != types.InstanceRefreshStatusSuccessful {
		return errors.New(describe(r.current))
	}
	// A read of the group can lag behind the refresh's end, so a bad assessment counts only after that time.
	lagEnds := time.Now().Add(awsx.ReadLag)
	return awsx.Until(ctx, r.readTimeout(), func(ctx context.Context) (string, error) {
		g, err := asgx.Find(ctx, r.api, r.options.Name)
		if g == nil {
			return "", cmp.Or(err, asgx.ErrGone)
		}
		found, err := r.assess(ctx, g)
		switch {
		case err != nil:
			return "", err
		case found.upToDate() || r.options.preferences().partial():
			warnOfLeftovers(ctx, slices.Concat(found.outdated, found.ignored))
			return "", nil
		case time.Now().Before(lagEnds):
			return found.String(), nil
		}
		return "", fmt.Errorf("%s, but %w: %s", describe(r.current), errOutdated, found)
	})
}

func warnOfLeftovers(ctx context.Context, ids []string) {
	if len(ids) > 0 {
		ansiblemod.Warnf(ctx, "Outdated, but left alone as the preferences ask: %s.", asgx.Listed(ids))
	}
}

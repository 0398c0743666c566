package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// activities reads a group's scaling history. IAM policies written for the
// Python module do not allow that, so a refusal only costs what it would tell.
type activities struct {
	*remote
	// since is the start of the last activity before the task, in milliseconds
	// by AWS's clock. Older failures are not the task's.
	since          int64
	marked, denied bool
}

// passingReasons are phrases of launch failures that AWS's next attempt may get past.
var passingReasons = []string{
	"do not have sufficient", "insufficientinstancecapacity", "insufficient capacity", "spot capacity", "capacity-not-available",
	"unfulfillablecapacity", "invalid iam instance profile", "request limit", "throttl", "server.internalerror", "try again",
	"requested availability zone", "free addresses",
}

func started(a types.Activity) int64 { return aws.ToTime(a.StartTime).UnixMilli() }

// launchesAfter returns the launches that began after the time, newest first, from at most some pages.
func (a *activities) launchesAfter(ctx context.Context, since int64, pages int) (launches []types.Activity, err error) {
	paginator := autoscaling.NewDescribeScalingActivitiesPaginator(a.api, &autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: a.name})
	for ; pages > 0 && !a.denied && paginator.HasMorePages(); pages-- {
		page, err := paginator.NextPage(ctx)
		if a.denied = awsx.IsDenied(err); a.denied {
			ansiblemod.Warnf(ctx, "Without the permission autoscaling:DescribeScalingActivities, a failed launch shows only as a timeout.")
			break
		}
		if err != nil {
			return nil, fmt.Errorf("read the scaling activities: %w", err)
		}
		for _, activity := range page.Activities {
			if started(activity) > since && strings.HasPrefix(aws.ToString(activity.Description), "Launching") {
				launches = append(launches, activity)
			}
		}
		if n := len(page.Activities); n > 0 && started(page.Activities[n-1]) <= since {
			break
		}
	}
	slices.SortStableFunc(launches, func(a, b types.Activity) int { return aws.ToTime(b.StartTime).Compare(aws.ToTime(a.StartTime)) })
	return launches, nil
}

// mark notes where the history stands.
func (a *activities) mark(ctx context.Context) error {
	launches, err := a.launchesAfter(ctx, 0, 1)
	if a.marked = true; len(launches) > 0 {
		a.since = started(launches[0])
	}
	return err
}

// launchTrouble explains why a group is short of instances, if its last launch
// failed. The error is set when waiting would not help.
func (a *activities) launchTrouble(ctx context.Context) (string, error) {
	if !a.marked {
		return "", a.mark(ctx)
	}
	launches, err := a.launchesAfter(ctx, a.since, 1)
	if len(launches) == 0 || launches[0].StatusCode != types.ScalingActivityStatusCodeFailed {
		return "", err
	}
	reason := strings.TrimSuffix(aws.ToString(launches[0].StatusMessage), ".")
	if slices.ContainsFunc(passingReasons, func(phrase string) bool { return strings.Contains(strings.ToLower(reason), phrase) }) {
		return "; the last launch failed: " + reason, nil
	}
	return "", fmt.Errorf("AWS cannot launch an instance: %s", reason)
}

// launchedAfter returns the ids of the instances launched after the time, oldest first.
func (a *activities) launchedAfter(ctx context.Context, since int64) (ids []string, err error) {
	const pages = 100
	launches, err := a.launchesAfter(ctx, since, pages)
	for _, launch := range slices.Backward(launches) {
		for word := range strings.FieldsSeq(aws.ToString(launch.Description)) {
			if strings.HasPrefix(word, "i-") {
				ids = append(ids, strings.TrimRight(word, ".,"))
			}
		}
	}
	return ids, err
}

package asgx

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Launch is one attempt by a group to launch an instance.
type Launch struct {
	// Started is in Unix milliseconds, by AWS's clock.
	Started int64
	// Instance is the id of the instance, once there is one.
	Instance string
	// Failure is AWS's reason if the launch failed or was cancelled, and otherwise empty.
	Failure string
	// Running says that the launch has not ended yet.
	Running bool
}

// Launches are a part of a group's history, newest first.
type Launches []Launch

// Newest returns when the last launch began, or 0 if there was none.
func (all Launches) Newest() int64 {
	if len(all) == 0 {
		return 0
	}
	return all[0].Started
}

// After returns the launches that began after a time.
func (all Launches) After(started int64) Launches {
	return slices.DeleteFunc(slices.Clone(all), func(l Launch) bool { return l.Started <= started })
}

// LastFailure returns the reason of the last launch that failed, or "".
func (all Launches) LastFailure() string {
	for _, l := range all {
		if l.Failure != "" {
			return l.Failure
		}
	}
	return ""
}

// lastingFailure matches the reasons, from the user guide's troubleshooting
// pages, that lie in the launch source itself and so hold for every zone and
// every attempt. AWS's next attempt may get past any other.
const lastingFailure = `(?i)(image id|AMI ID|key pair|security group|snapshot|launch template).* (does not exist|not found)` +
	`|invalid device name|virtualName is invalid|block device mappings not supported|smaller than snapshot|placement groups may not be used`

// Hopeless returns an error if the last launch failed for a reason that is known to last.
func (all Launches) Hopeless() error {
	if len(all) > 0 && regexp.MustCompile(lastingFailure).MatchString(all[0].Failure) {
		return fmt.Errorf("AWS cannot launch an instance: %s", all[0].Failure)
	}
	return nil
}

// History reads a group's launches. IAM policies written for the Python module
// do not allow that, so a refusal costs only what the history would have told.
type History struct {
	API   *autoscaling.Client
	Group string
	// Denied says that AWS has refused to show the history.
	Denied bool
}

// Recent returns the launches among the last hundred activities.
func (h *History) Recent(ctx context.Context) (Launches, error) { return h.read(ctx, 0, 1) }

// Since returns all launches that began after a time.
func (h *History) Since(ctx context.Context, started int64) (Launches, error) {
	const pages = 100
	return h.read(ctx, started, pages)
}

func (h *History) read(ctx context.Context, after int64, pages int) (Launches, error) {
	var launches Launches
	paginator := autoscaling.NewDescribeScalingActivitiesPaginator(h.API, &autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: &h.Group})
	for ; pages > 0 && !h.Denied && paginator.HasMorePages(); pages-- {
		page, err := paginator.NextPage(ctx)
		if awsx.IsDenied(err) {
			h.Denied = true
			ansiblemod.Warnf(ctx, "Without the permission autoscaling:DescribeScalingActivities, a failed launch shows only as a timeout.")
			break
		}
		if err != nil {
			return nil, fmt.Errorf("read the scaling activities: %w", err)
		}
		for _, activity := range page.Activities {
			if strings.HasPrefix(aws.ToString(activity.Description), "Launching") {
				launches = append(launches, launchOf(activity))
			}
		}
		if n := len(page.Activities); n > 0 && aws.ToTime(page.Activities[n-1].StartTime).UnixMilli() <= after {
			break
		}
	}
	sorting.SortStableFunc(launches, func(a, b Launch) int { return cmp.Compare(b.Started, a.Started) })
	return launches.After(after), nil
}

// launchOf reads an activity such as "Launching a new EC2 instance: i-0ab".
func launchOf(a types.Activity) Launch {
	launch := Launch{Started: aws.ToTime(a.StartTime).UnixMilli()}
	for word := range strings.FieldsSeq(aws.ToString(a.Description)) {
		if strings.HasPrefix(word, "i-") {
			launch.Instance = strings.TrimRight(word, ".,")
			break
		}
	}
	switch a.StatusCode {
	case types.ScalingActivityStatusCodeSuccessful:
	case types.ScalingActivityStatusCodeFailed, types.ScalingActivityStatusCodeCancelled:
		launch.Failure = strings.TrimSuffix(aws.ToString(a.StatusMessage), ".")
	default:
		launch.Running = true
	}
	return launch
}

package instances

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// For a used token, EC2 answers with that launch's instances, and does not say that it has launched nothing.
// They are the task's if the search was only behind, and not if they have left its selection since.

// requestTime returns when a request was first sent, by EC2's clock, since the local one may be minutes off.
func requestTime(out *ec2.RunInstancesOutput, sent time.Time) time.Time {
	if answered, known := awsmiddleware.GetServerTime(out.ResultMetadata); known {
		return answered.Add(-time.Since(sent))
	}
	return sent
}

// isEarlier reports whether an instance in a launch's reply is from an earlier request.
func (l *launcher) isEarlier(i *types.Instance, requested time.Time) bool {
	for _, tag := range i.Tags {
		if value, given := l.tags[aws.ToString(tag.Key)]; given && value != aws.ToString(tag.Value) {
			return true
		}
	}
	const rounding = 2 * time.Second // both times come in whole seconds
	return i.LaunchTime != nil && requested.Sub(*i.LaunchTime) > rounding
}

// stillSelected returns the ids of those instances of an earlier request that are still the task's.
// However many tokens a launch tries, it waits for the search only once.
func (l *launcher) stillSelected(ctx context.Context, earlier []*types.Instance, requested time.Time) ([]string, error) {
	if len(earlier) == 0 {
		return nil, nil
	}
	f := l.fleet
	ids := IDs(earlier)
	var unselected []string
	// Reading by id first keeps an instance that appears between the two reads from looking unselected.
	var listed []*types.Instance
	err := awsx.Until(ctx, awsx.ReadLag-time.Since(l.began), func(ctx context.Context) (string, error) {
		byID, err := f.describe(ctx, ids)
		if err != nil {
			return "", err
		}
		found, err := f.search(ctx)
		if err != nil {
			return "", err
		}
		listed = byID
		unselected = sets.Without(ids, IDs(found))
		return some(unselected), nil
	})
	if timeout, timedOut := errors.AsType[*wait.TimeoutError](err); timedOut {
		err = timeout.Err // the last read's
	}
	if err != nil {
		return ids, err
	}

	const longestLag = 15 * time.Minute
	var lost []string
	for _, i := range listed {
		f.latest[*i.InstanceId] = i
		if Heading(i) == Terminated || slices.Contains(unselected, *i.InstanceId) {
			lost = append(lost, *i.InstanceId)
		}
	}
	// One that no read shows is either very new, or terminated and forgotten.
	for _, i := range f.Latest(sets.Without(unselected, IDs(listed))) {
		if requested.Sub(aws.ToTime(i.LaunchTime)) > longestLag {
			lost = append(lost, *i.InstanceId)
		}
	}
	return sets.Without(ids, lost), nil
}

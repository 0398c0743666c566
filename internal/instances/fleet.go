package instances

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// How many ids one filter takes, and one call that starts, stops or terminates.
const (
	idsPerFilter = 200
	idsPerCall   = 1000
)

// Fleet is the instances that one task selects, and the steps that it plans for them.
// A module calls Find, then the Plan methods, and ends with [Finish].
type Fleet struct {
	Client    *ec2.Client
	Selection Selection
	// Wait says that the task waits for the states that it asks for. Timeout bounds each wait.
	Wait    bool
	Timeout time.Duration

	// Matches are the selected instances as they were found, sorted by id.
	Matches []*types.Instance
	// Launched has the ids of the new instances, once the launch has run.
	Launched []string
	Steps    resource.Steps

	// found is what the search gave, in any state.
	found []*types.Instance
	// latest has the last read of each instance.
	latest map[string]*types.Instance
	diff   diff
	// missing has a step for each call of PlanFailure.
	missing []ansiblemod.Step
}

// Find reads the instances that the selection matches.
func (f *Fleet) Find(ctx context.Context) (err error) {
	f.found, err = f.search(ctx)
	f.latest = map[string]*types.Instance{}
	for _, i := range f.found {
		f.latest[*i.InstanceId] = i
	}
	f.Matches = Where(f.found, func(i *types.Instance) bool { return f.Selection.counts(State(i)) })
	return err
}

func (f *Fleet) search(ctx context.Context) ([]*types.Instance, error) {
	s := &f.Selection
	var found []*types.Instance
	var err error
	switch {
	case s.Nothing:
	case len(s.IDs) > 0:
		found, err = f.describe(ctx, s.IDs, s.requestFilters()...)
	default:
		found, err = ec2x.Instances(ctx, f.Client, ec2x.Search{Filters: s.requestFilters()})
	}
	found = Where(found, func(i *types.Instance) bool { return s.hasTags(ec2x.Tags(i.Tags)) })
	sorting.SortFunc(found, func(a, b *types.Instance) int { return strings.Compare(*a.InstanceId, *b.InstanceId) })
	// An instance that is listed twice must not count twice.
	return slices.CompactFunc(found, func(a, b *types.Instance) bool { return *a.InstanceId == *b.InstanceId }), err
}

// describe names the ids in a filter, because EC2 fails a list of ids for one that it does not show yet.
func (f *Fleet) describe(ctx context.Context, ids []string, filters ...types.Filter) ([]*types.Instance, error) {
	batches := slices.Collect(slices.Chunk(ids, idsPerFilter))
	found, err := awsx.Map(ctx, batches, func(ctx context.Context, batch []string) ([]*types.Instance, error) {
		byID := []types.Filter{ec2x.Filter("instance-id", batch...)}
		return ec2x.Instances(ctx, f.Client, ec2x.Search{Filters: slices.Concat(byID, filters)})
	})
	return slices.Concat(found...), err
}

// RequireIDs fails if one of the selection's ids does not exist.
func (f *Fleet) RequireIDs(ctx context.Context) error {
	missing := sets.Without(f.Selection.IDs, IDs(f.found))
	if len(f.Selection.requestFilters()) > 0 {
		filteredOut, err := f.describe(ctx, missing)
		if err != nil {
			return err
		}
		missing = sets.Without(missing, IDs(filteredOut))
	}
	if len(missing) > 0 {
		return fmt.Errorf("there is no instance %s in %s", some(missing), f.Client.Options().Region)
	}
	return nil
}

// Latest returns the last read of each of the instances.
func (f *Fleet) Latest(ids []string) []*types.Instance {
	var list []*types.Instance
	for _, id := range ids {
		if i := f.latest[id]; i != nil {
			list = append(list, i)
		}
	}
	return list
}

// PlanFailure makes a real run fail before its first write, and check mode warn. It is for
// something that does not exist, which an earlier task may only have pretended to create.
func (f *Fleet) PlanFailure(ctx context.Context, missing error) {
	f.missing = append(f.missing, resource.Require(ctx, missing, nil))
}

// Finish returns the task's plan. The function result is called after the steps, or in their place.
// No plan leaves here that changes an existing instance under a vague selection.
func Finish[R any](f *Fleet, result func() *R) (*ansiblemod.Plan[R], error) {
	if f.Selection.Vague != "" && len(f.diff.changed) > 0 {
		return nil, fmt.Errorf("refusing to change %s, because %s", some(sets.Sorted(f.diff.changed)), f.Selection.Vague)
	}
	if len(f.diff.expected) > 0 {
		f.Steps.Await(f.readBack, "read the changes back")
	}
	makeResult := func(context.Context) (*R, error) { return result(), nil }
	plan := &ansiblemod.Plan[R]{Predict: makeResult, Reread: makeResult}
	plan.Before, plan.After = f.diff.sides(f.Matches)
	plan.Steps = slices.Concat(f.missing, f.Steps.List())
	return plan, nil
}

// some names the first few ids, for a message.
func some(ids []string) string {
	const most = 10
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:most], ", "), len(ids)-most)
	}
	return strings.Join(ids, ", ")
}

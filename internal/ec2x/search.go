package ec2x

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
)

// Search selects resources of one kind: those that have one of the ids and pass every filter.
type Search struct {
	IDs     []string
	Filters []types.Filter
	// Nothing says that an option was empty, so that no resource matches.
	Nothing bool
}

// NewSearch checks a module's filters, and the ids that it was given as idOption.
func NewSearch(ctx context.Context, filters Filters, idOption string, ids []string) (Search, error) {
	list, err := filters.List()
	if err != nil {
		return Search{}, err
	}
	ids, matchable := query.List(ctx, idOption, ids, len(list) > 0)
	for _, filter := range list {
		// The request would carry the filter's name alone, which need not limit anything.
		if len(filter.Values) == 0 {
			query.WarnEmpty(ctx, fmt.Sprintf("The filter %q", *filter.Name))
			matchable = false
		}
	}
	return Search{IDs: ids, Filters: list, Nothing: !matchable}, nil
}

// NewDashedSearch is NewSearch for filters alone, in whose names _ may stand for -.
func NewDashedSearch(ctx context.Context, filters Filters) (Search, error) {
	filters, err := filters.Dashed()
	if err != nil {
		return Search{}, err
	}
	return NewSearch(ctx, filters, "", nil)
}

// OnlyID returns the id of a search for exactly one, or "".
func (s Search) OnlyID() string {
	if len(s.IDs) != 1 || s.Nothing {
		return ""
	}
	return s.IDs[0]
}

// PageSize is the largest MaxResults, which EC2 refuses beside ids.
func (s Search) PageSize() *int32 {
	if len(s.IDs) > 0 {
		return nil
	}
	return new(int32(1000))
}

// Find runs a search. EC2 fails a whole call with the code notFound for one
// unknown id. That is the result under a *_facts name; under any other, the
// resources that do exist are.
func Find[Item any](ctx context.Context, s Search, notFound string, list func(context.Context, Search) ([]Item, error)) ([]Item, error) {
	if s.Nothing {
		return nil, nil
	}
	items, err := list(ctx, s)
	if len(s.IDs) == 0 || !awsx.IsCode(err, notFound) || query.Legacy(ctx) {
		return items, err
	}
	if len(s.IDs) == 1 {
		return nil, nil
	}
	found, err := awsx.Map(ctx, s.IDs, func(ctx context.Context, id string) ([]Item, error) {
		return Find(ctx, Search{IDs: []string{id}, Filters: s.Filters}, notFound, list)
	})
	return slices.Concat(found...), err
}

// Instances returns the instances that a search selects, without their reservations.
func Instances(ctx context.Context, client *ec2.Client, s Search) ([]*types.Instance, error) {
	instances, err := Find(ctx, s, "InvalidInstanceID.NotFound", func(ctx context.Context, s Search) ([]*types.Instance, error) {
		return listInstances(ctx, client, s)
	})
	if err != nil {
		return nil, fmt.Errorf("list instances: %w", err)
	}
	return instances, nil
}

func listInstances(ctx context.Context, client *ec2.Client, s Search) ([]*types.Instance, error) {
	var instances []*types.Instance
	input := &ec2.DescribeInstancesInput{InstanceIds: s.IDs, Filters: s.Filters, MaxResults: s.PageSize()}
	for {
		page, err := client.DescribeInstances(ctx, input)
		if errors.Is(err, awsx.UnmadeError{}) { // every id is a placeholder
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		for _, reservation := range page.Reservations {
			for i := range reservation.Instances {
				instances = append(instances, &reservation.Instances[i])
			}
		}
		next := aws.ToString(page.NextToken)
		if next == "" {
			return instances, nil
		}
		if next == aws.ToString(input.NextToken) {
			return nil, errors.New("the server keeps sending the same page")
		}
		input.NextToken = &next
	}
}

// Connect returns a client for a module's connection options.
func Connect(ctx context.Context, c awsx.Connection) (*ec2.Client, error) {
	cfg, err := c.Load(ctx)
	if err != nil {
		return nil, err
	}
	return ec2.NewFromConfig(cfg), nil
}

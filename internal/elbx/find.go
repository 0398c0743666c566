// Package elbx is what the modules for classic load balancers share: finding
// balancers, reading their instances' health, and waiting for what is not there yet.
package elbx

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// NotFound is AWS's code for a balancer that does not exist.
const NotFound = "LoadBalancerNotFound"

const (
	// namesPerCall is the most names that DescribeTags takes. DescribeLoadBalancers gets no more.
	namesPerCall = 20
)

// Balancer is a classic load balancer as AWS describes it.
type Balancer = types.LoadBalancerDescription

// Name returns a balancer's name.
func Name(b Balancer) string { return aws.ToString(b.LoadBalancerName) }

// All returns every balancer of the region.
func All(ctx context.Context, api *elb.Client) ([]Balancer, error) {
	found, err := describe(ctx, api, nil)
	return withPlanned(ctx, nil, found), err
}

// Find returns the balancer with the name, or nil.
func Find(ctx context.Context, api *elb.Client, name string) (*Balancer, error) {
	found, err := Named(ctx, api, []string{name})
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// Named returns those of the named balancers that exist, in the order of the names.
func Named(ctx context.Context, api *elb.Client, names []string) ([]Balancer, error) {
	if len(names) == 0 {
		return nil, nil
	}
	asked := names
	if len(names) > namesPerCall {
		asked = nil
	}
	found, err := describe(ctx, api, asked)
	// One name that is unknown, or too long, fails the whole call.
	if awsx.IsCode(err, NotFound, "ValidationError") {
		if len(names) == 1 && awsx.IsCode(err, NotFound) {
			return withPlanned(ctx, names, nil), nil
		}
		found, err = describe(ctx, api, nil)
	}
	if err != nil {
		return nil, err
	}
	byName := map[string]Balancer{}
	for _, b := range withPlanned(ctx, names, found) {
		byName[Name(b)] = b
	}
	var ordered []Balancer
	for _, name := range names {
		if b, exists := byName[name]; exists {
			ordered = append(ordered, b)
		}
	}
	return ordered, nil
}

func describe(ctx context.Context, api *elb.Client, names []string) ([]Balancer, error) {
	pages := elb.NewDescribeLoadBalancersPaginator(api, &elb.DescribeLoadBalancersInput{LoadBalancerNames: names})
	found, err := awsx.All(ctx, pages, func(page *elb.DescribeLoadBalancersOutput) []Balancer { return page.LoadBalancerDescriptions })
	if err != nil {
		return nil, fmt.Errorf("describe classic load balancers: %w", err)
	}
	return found, nil
}

// Attributes returns a balancer's attributes.
func Attributes(ctx context.Context, api *elb.Client, name string) (types.LoadBalancerAttributes, error) {
	if planned, _ := PlannedDetails.Lookup(ctx, name); planned != nil {
		return planned.Attributes, nil
	}
	out, err := api.DescribeLoadBalancerAttributes(ctx, &elb.DescribeLoadBalancerAttributesInput{LoadBalancerName: &name})
	if err != nil {
		return types.LoadBalancerAttributes{}, fmt.Errorf("read the attributes of load balancer %s: %w", name, err)
	}
	return Value(out.LoadBalancerAttributes), nil
}

// Tags returns each balancer's tags, by its name. One that does not exist is left out.
func Tags(ctx context.Context, api *elb.Client, names []string) (map[string]map[string]string, error) {
	batches := slices.Collect(slices.Chunk(names, namesPerCall))
	found, err := awsx.Map(ctx, batches, func(ctx context.Context, batch []string) ([]types.TagDescription, error) {
		return describeTags(ctx, api, batch)
	})
	if err != nil {
		return nil, fmt.Errorf("read the tags of classic load balancers: %w", err)
	}
	byName := map[string]map[string]string{}
	for _, description := range slices.Concat(found...) {
		tags := map[string]string{}
		for _, tag := range description.Tags {
			tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
		byName[aws.ToString(description.LoadBalancerName)] = tags
	}
	for _, name := range names {
		if planned, _ := PlannedDetails.Lookup(ctx, name); planned != nil {
			byName[name] = planned.Tags
		}
	}
	return byName, nil
}

func describeTags(ctx context.Context, api *elb.Client, names []string) ([]types.TagDescription, error) {
	out, err := api.DescribeTags(ctx, &elb.DescribeTagsInput{LoadBalancerNames: names})
	if err == nil {
		return out.TagDescriptions, nil
	}
	if len(names) == 1 || !awsx.IsCode(err, NotFound) {
		return nil, awsx.Ignore(err, NotFound)
	}
	// One of them has just been deleted.
	found, err := awsx.Map(ctx, names, func(ctx context.Context, name string) ([]types.TagDescription, error) {
		return describeTags(ctx, api, []string{name})
	})
	return slices.Concat(found...), err
}

// Value returns the part of a reply that p points to, or an empty one if AWS left it out.
func Value[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

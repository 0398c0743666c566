package elbclassiclbinfo

import (
	"context"
	"sync/atomic"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
)

// details is what the list of balancers does not tell. Its slices are in the order of the names that were read.
type details struct {
	tags       map[string]map[string]string
	attributes []*types.LoadBalancerAttributes
	health     [][]types.InstanceState
	// missed says that some call did not find a balancer.
	missed atomic.Bool
}

func (d *details) read(ctx context.Context, api *elb.Client, names []string) error {
	d.attributes = make([]*types.LoadBalancerAttributes, len(names))
	d.health = make([][]types.InstanceState, len(names))

	// All in one list, so that they share one limit on open connections.
	lookUps := []func(context.Context) error{
		func(ctx context.Context) (err error) {
			d.tags, err = elbx.Tags(ctx, api, names)
			if len(d.tags) < len(names) {
				d.missed.Store(true)
			}
			return err
		},
	}
	for i, name := range names {
		lookUps = append(lookUps,
			func(ctx context.Context) (err error) {
				d.attributes[i], err = readAttributes(ctx, api, name)
				return d.noteMissed(err)
			},
			func(ctx context.Context) (err error) {
				d.health[i], err = elbx.Health(ctx, api, name)
				return d.noteMissed(err)
			},
		)
	}
	return awsx.Together(ctx, lookUps...)
}

// noteMissed is no error for a balancer that was not found.
func (d *details) noteMissed(err error) error {
	if awsx.IsCode(err, elbx.NotFound) {
		d.missed.Store(true)
		return nil
	}
	return err
}

// result leaves out the balancers that were deleted meanwhile.
func (d *details) result(ctx context.Context, balancers []elbx.Balancer) *result {
	var views []view
	for i, b := range balancers {
		if tags, exists := d.tags[elbx.Name(b)]; exists {
			views = append(views, viewOf(ctx, b, tags, d.attributes[i], d.health[i]))
		}
	}
	return &result{views}
}

func readAttributes(ctx context.Context, api *elb.Client, name string) (*types.LoadBalancerAttributes, error) {
	attributes, err := elbx.Attributes(ctx, api, name)
	// ec2_elb_facts never read them, so an IAM policy written for it need not allow that.
	if awsx.IsDenied(err) && calledEC2ELB(ctx) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &attributes, nil
}

package elbx

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// What check mode carries to later tasks. All go by the balancer's name.
const (
	PlannedBalancers preview.Kind[*Balancer] = "classic-load-balancer"
	PlannedDetails   preview.Kind[*Details]  = "classic-load-balancer-details"
)

// Details is what AWS tells of a balancer in other calls than the one that describes it.
type Details struct {
	Attributes types.LoadBalancerAttributes
	Tags       map[string]string
	Policies   []types.PolicyDescription
}

// withPlanned returns a list of the named balancers, or of all, as it would be after the earlier tasks in check mode.
func withPlanned(ctx context.Context, names []string, listed []Balancer) []Balancer {
	subjectOf := func(b Balancer) preview.Subject { return PlannedBalancers.Named(Name(b)) }
	choose := func(b *Balancer, m preview.Match) (Balancer, bool) {
		return *b, names == nil || slices.Contains(names, m.Name)
	}
	balancers := preview.Over(ctx, PlannedBalancers, listed, subjectOf, choose)
	for i := range balancers {
		followGroups(ctx, &balancers[i])
	}
	return balancers
}

// followGroups registers and deregisters instances, as the groups that earlier tasks would have changed would do.
func followGroups(ctx context.Context, b *Balancer) {
	b.Instances = slices.DeleteFunc(b.Instances, func(i types.Instance) bool {
		return preview.LeftBalancer(ctx, Name(*b), aws.ToString(i.InstanceId))
	})
	joining := sets.Without(preview.InBalancer(ctx, Name(*b)), InstanceIDs(*b))
	b.Instances = append(b.Instances, Instances(joining...)...)
}

// healthAfterGroups is followGroups for the states of all of a balancer's instances.
func healthAfterGroups(ctx context.Context, balancer string, states []types.InstanceState) []types.InstanceState {
	states = slices.DeleteFunc(states, func(s types.InstanceState) bool {
		return preview.LeftBalancer(ctx, balancer, aws.ToString(s.InstanceId))
	})
	for _, id := range preview.InBalancer(ctx, balancer) {
		if StateOf(states, id).State == nil {
			states = append(states, types.InstanceState{InstanceId: &id, State: new(InService)})
		}
	}
	return states
}

// plannedHealth is Health for a planned balancer. An instance that it would have gained is in service.
func plannedHealth(ctx context.Context, api *elb.Client, planned Balancer, ids []string) ([]types.InstanceState, error) {
	var live []types.InstanceState
	if !PlannedBalancers.IsPlaceholder(planned.DNSName) {
		var err error
		live, err = describeHealth(ctx, api, Name(planned), nil)
		if err != nil {
			return nil, err
		}
	}
	var states []types.InstanceState
	for _, id := range InstanceIDs(planned) {
		if len(ids) > 0 && !slices.Contains(ids, id) {
			continue
		}
		state := StateOf(live, id)
		if state.State == nil || Draining(state) {
			state = types.InstanceState{InstanceId: &id, State: new(InService)}
		}
		states = append(states, state)
	}
	return states, nil
}

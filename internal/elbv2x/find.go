// Package elbv2x holds the finders, steps and views that the modules for
// application balancers and target groups share.
package elbv2x

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// AWS's codes for something that is not there, or not yet.
const (
	BalancerNotFound    = "LoadBalancerNotFound"
	GroupNotFound       = "TargetGroupNotFound"
	ListenerNotFound    = "ListenerNotFound"
	RuleNotFound        = "RuleNotFound"
	CertificateNotFound = "CertificateNotFound"
)

// mostPerRead is how many names or ARNs one read takes.
const mostPerRead = 20

// Client is the SDK's client with our finders.
type Client struct{ *elbv2.Client }

// New returns a client for the configuration.
func New(cfg aws.Config) Client { return Client{elbv2.NewFromConfig(cfg)} }

// ConnectAhead opens that many more connections, for calls that will be made at once after the first.
func ConnectAhead(ctx context.Context, cfg aws.Config, connections int) {
	for range connections {
		awsx.ConnectAhead(ctx, cfg, func(ctx context.Context, cfg aws.Config) {
			_, _ = elbv2.NewFromConfig(cfg).DescribeTargetGroups(ctx, nil)
		})
	}
}

// Connect returns a client for a module's connection options.
func Connect(ctx context.Context, c awsx.Connection) (Client, error) {
	cfg, err := c.Load(ctx)
	if err != nil {
		return Client{}, err
	}
	return New(cfg), nil
}

// AllBalancers returns every balancer of the region.
func (c Client) AllBalancers(ctx context.Context) ([]types.LoadBalancer, error) {
	found, err := c.listBalancers(ctx, elbv2.DescribeLoadBalancersInput{})
	return withPlannedBalancers(ctx, nil, nil, found), err
}

// BalancersNamed returns those of the named balancers that exist.
func (c Client) BalancersNamed(ctx context.Context, names ...string) ([]types.LoadBalancer, error) {
	found, err := existing(ctx, names, func(ctx context.Context, names []string) ([]types.LoadBalancer, error) {
		return c.listBalancers(ctx, elbv2.DescribeLoadBalancersInput{Names: names})
	})
	if err != nil || len(names) == 0 {
		return nil, err
	}
	return withPlannedBalancers(ctx, names, nil, found), nil
}

// BalancersByARN returns those of the balancers that exist.
func (c Client) BalancersByARN(ctx context.Context, arns ...string) ([]types.LoadBalancer, error) {
	found, err := existing(ctx, arns, func(ctx context.Context, arns []string) ([]types.LoadBalancer, error) {
		return c.listBalancers(ctx, elbv2.DescribeLoadBalancersInput{LoadBalancerArns: arns})
	})
	if err != nil || len(arns) == 0 {
		return nil, err
	}
	return withPlannedBalancers(ctx, nil, arns, found), nil
}

func (c Client) listBalancers(ctx context.Context, in elbv2.DescribeLoadBalancersInput) ([]types.LoadBalancer, error) {
	pages := elbv2.NewDescribeLoadBalancersPaginator(c, &in)
	found, err := awsx.All(ctx, pages, func(page *elbv2.DescribeLoadBalancersOutput) []types.LoadBalancer { return page.LoadBalancers })
	return found, wrap("list load balancers", err)
}

// GroupsOf returns the target groups of the balancer with an ARN, or with nil those of the region.
func (c Client) GroupsOf(ctx context.Context, balancer *string) ([]types.TargetGroup, error) {
	if listeners, known := PlannedListeners.Lookup(ctx, aws.ToString(balancer)); known {
		return c.GroupsByARN(ctx, plannedDestinations(ctx, listeners)...)
	}
	found, err := c.listGroups(ctx, elbv2.DescribeTargetGroupsInput{LoadBalancerArn: balancer})
	if balancer == nil {
		return withPlannedGroups(ctx, nil, nil, found), err
	}
	onlyListed := func(g *types.TargetGroup, m preview.Match) (types.TargetGroup, bool) { return *g, m.Listed }
	return preview.Over(ctx, PlannedGroups, found, GroupSubject, onlyListed), err
}

// GroupsNamed returns those of the named target groups that exist.
func (c Client) GroupsNamed(ctx context.Context, names ...string) ([]types.TargetGroup, error) {
	found, err := existing(ctx, names, func(ctx context.Context, names []string) ([]types.TargetGroup, error) {
		return c.listGroups(ctx, elbv2.DescribeTargetGroupsInput{Names: names})
	})
	if err != nil || len(names) == 0 {
		return nil, err
	}
	return withPlannedGroups(ctx, names, nil, found), nil
}

// GroupsByARN returns those of the target groups that exist.
func (c Client) GroupsByARN(ctx context.Context, arns ...string) ([]types.TargetGroup, error) {
	found, err := existing(ctx, arns, func(ctx context.Context, arns []string) ([]types.TargetGroup, error) {
		return c.listGroups(ctx, elbv2.DescribeTargetGroupsInput{TargetGroupArns: arns})
	})
	if err != nil || len(arns) == 0 {
		return nil, err
	}
	return withPlannedGroups(ctx, nil, arns, found), nil
}

func (c Client) listGroups(ctx context.Context, in elbv2.DescribeTargetGroupsInput) ([]types.TargetGroup, error) {
	pages := elbv2.NewDescribeTargetGroupsPaginator(c, &in)
	found, err := awsx.All(ctx, pages, func(page *elbv2.DescribeTargetGroupsOutput) []types.TargetGroup { return page.TargetGroups })
	return found, wrap("list target groups", err)
}

// existing reads in batches. One unknown key fails its whole batch, which is then read one by one.
func existing[Item any](ctx context.Context, keys []string, read func(context.Context, []string) ([]Item, error)) ([]Item, error) {
	readOne := func(ctx context.Context, key string) ([]Item, error) {
		items, err := read(ctx, []string{key})
		return items, IgnoreNotFound(err)
	}
	batches := slices.Collect(slices.Chunk(keys, mostPerRead))
	found, err := awsx.Map(ctx, batches, func(ctx context.Context, batch []string) ([]Item, error) {
		items, err := read(ctx, batch)
		if !IsNotFound(err) || len(batch) == 1 {
			return items, IgnoreNotFound(err)
		}
		each, err := awsx.Map(ctx, batch, readOne)
		return slices.Concat(each...), err
	})
	return slices.Concat(found...), err
}

// Listeners returns a balancer's listeners, by port.
func (c Client) Listeners(ctx context.Context, balancer *string) ([]types.Listener, error) {
	if planned, known := PlannedListeners.Lookup(ctx, aws.ToString(balancer)); known {
		return planned, nil
	}
	pages := elbv2.NewDescribeListenersPaginator(c, &elbv2.DescribeListenersInput{LoadBalancerArn: balancer})
	found, err := awsx.All(ctx, pages, func(page *elbv2.DescribeListenersOutput) []types.Listener { return page.Listeners })
	sorting.SortFunc(found, func(a, b types.Listener) int { return cmp.Compare(aws.ToInt32(a.Port), aws.ToInt32(b.Port)) })
	return found, wrap("list listeners", err)
}

// Rules returns a listener's rules by priority, with the default rule last.
func (c Client) Rules(ctx context.Context, listener *string) ([]types.Rule, error) {
	if planned, known := PlannedRules.Lookup(ctx, aws.ToString(listener)); known {
		return planned, nil
	}
	pages := elbv2.NewDescribeRulesPaginator(c, &elbv2.DescribeRulesInput{ListenerArn: listener})
	found, err := awsx.All(ctx, pages, func(page *elbv2.DescribeRulesOutput) []types.Rule { return page.Rules })
	sorting.SortFunc(found, func(a, b types.Rule) int { return cmp.Compare(Priority(a), Priority(b)) })
	return found, wrap("list rules", err)
}

// LastPriority is the highest priority that a rule can have.
const LastPriority = 50000

// Priority returns a rule's priority. That of the default rule is beyond [LastPriority].
func Priority(rule types.Rule) int32 {
	priority, err := strconv.ParseInt(aws.ToString(rule.Priority), 10, 32)
	if err != nil {
		return LastPriority + 1
	}
	return int32(priority)
}

// Health returns the state of the given targets of a group, or of all its targets.
func (c Client) Health(ctx context.Context, group *string, targets ...types.TargetDescription) ([]types.TargetHealthDescription, error) {
	listed := []types.TargetHealthDescription{}
	out, err := c.DescribeTargetHealth(ctx, &elbv2.DescribeTargetHealthInput{TargetGroupArn: group, Targets: targets})
	switch {
	case err == nil:
		listed = append(listed, out.TargetHealthDescriptions...)
	case !errors.Is(err, awsx.UnmadeError{}):
		return nil, wrap("list targets", err)
	}
	return withPlannedTargets(ctx, aws.ToString(group), targets, listed), nil
}

// IsNotFound reports whether AWS does not see a balancer, target group, listener or rule.
func IsNotFound(err error) bool {
	return awsx.IsCode(err, BalancerNotFound, GroupNotFound, ListenerNotFound, RuleNotFound)
}

// IgnoreNotFound returns nil for an error that [IsNotFound].
func IgnoreNotFound(err error) error {
	if IsNotFound(err) {
		return nil
	}
	return err
}

func wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", action, err)
}

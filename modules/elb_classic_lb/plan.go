package elbclassiclb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// edit plans the steps for a balancer that is to exist.
type edit struct {
	*task
	steps *resource.Steps
	// now is the balancer after the steps so far. It changes while planning, so no step may read it.
	now  *state
	want *state
	// healthIsStale says that a step so far has taken instances out of service, which AWS may not report yet.
	healthIsStale bool
}

func (t *task) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	if want == nil {
		if have != nil {
			t.planDeletion(steps)
		}
		return nil
	}
	if t.missing != nil {
		steps.Append(resource.Require(ctx, t.missing, func(ctx context.Context) error {
			return t.wantNetwork(ctx, cmp.Or(have, blank()), blank())
		}))
	}
	e := &edit{task: t, steps: steps, want: want}
	if have == nil {
		e.now = asCreated(want)
		steps.Create("DuplicateLoadBalancerName", e.create, "create load balancer %s", t.Name)
	} else {
		e.now = have.clone()
	}

	// First comes what is added or changed in place. Draining is set before any instance leaves.
	e.setAttributes()
	e.addGroups()
	e.addZones()
	e.addProxyPolicy()
	e.addListeners()
	e.setNotedTLS()
	e.setStickiness()
	e.removeOldNotes()
	e.setHealthCheck()
	e.addInstances()
	e.setTags()

	if err := e.replaceSubnets(); err != nil {
		return err
	}
	e.removeInstances()
	e.removeNetwork()
	e.removeListeners()
	e.removeCookies()
	e.setGroups(want.groups)
	return nil
}

// add appends a step. The balancer's name completes its description.
func (e *edit) add(do func(context.Context) error, format string, args ...any) {
	e.steps.Add(do, "%s load balancer %s", fmt.Sprintf(format, args...), e.Name)
}

// write adds a step of one call, which is repeated while AWS does not see something that was just made.
func (e *edit) write(call func(context.Context) error, format string, args ...any) {
	e.add(func(ctx context.Context) error { return despiteLag(ctx, call) }, format, args...)
}

func despiteLag(ctx context.Context, call func(context.Context) error) error {
	unseen := func(err error) bool { return awsx.IsCode(err, elbx.NotFound, "CertificateNotFound", "PolicyNotFound") }
	return wait.While(ctx, awsx.ReadLag, unseen, call)
}

// undone reports a refused change, and how the attempt to restore the old thing went.
func undone(refusal, restoring error, old string) error {
	if restoring != nil {
		return fmt.Errorf("%w; putting back %s failed too: %v", refusal, old, restoring) //nolint:errorlint // the result describes the first error
	}
	return fmt.Errorf("%w; %s was put back", refusal, old)
}

func listed[T any](items []T) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return strings.Join(texts, ", ")
}

// asCreated returns the part of want that CreateLoadBalancer sets.
func asCreated(want *state) *state {
	s := blank()
	s.scheme = want.scheme
	s.subnets = want.subnets
	s.zones = want.zones
	s.groups = want.groups
	s.tags = want.tags
	s.listeners = maps.Clone(want.listeners)
	return s
}

func (e *edit) create(ctx context.Context) error {
	in := &elb.CreateLoadBalancerInput{
		LoadBalancerName:  &e.Name,
		Listeners:         e.want.requests(e.want.ports()),
		Subnets:           e.Subnets,
		AvailabilityZones: e.Zones,
		SecurityGroups:    e.want.groups,
		Tags:              tagList(e.want.tags),
	}
	if e.Scheme != "" {
		in.Scheme = &e.Scheme
	}
	return despiteLag(ctx, func(ctx context.Context) error {
		_, err := e.api.CreateLoadBalancer(ctx, in)
		return err
	})
}

func (e *edit) setAttributes() {
	if e.now.attributes == e.want.attributes {
		return
	}
	changes := e.want.attributes.changesFrom(e.now.attributes)
	e.write(func(ctx context.Context) error {
		_, err := e.api.ModifyLoadBalancerAttributes(ctx, &elb.ModifyLoadBalancerAttributesInput{LoadBalancerName: &e.Name, LoadBalancerAttributes: &changes})
		return err
	}, "set the attributes of")
}

func (e *edit) setHealthCheck() {
	if e.now.healthCheck == e.want.healthCheck {
		return
	}
	e.write(func(ctx context.Context) error {
		_, err := e.api.ConfigureHealthCheck(ctx, &elb.ConfigureHealthCheckInput{LoadBalancerName: &e.Name, HealthCheck: e.want.healthCheck.request()})
		return err
	}, "set the health check of")
}

func tagList(tags map[string]string) []types.Tag {
	return resource.TagList(tags, func(name, value *string) types.Tag { return types.Tag{Key: name, Value: value} })
}

// setTags adds before it removes, unless the balancer has no room for both the old tags and the new.
func (e *edit) setTags() {
	set, remove := resource.DiffTags(e.now.tags, e.want.tags)
	if resource.CheckTagCount("tags", resource.WantTags(e.now.tags, set, false)) != nil {
		e.removeTags(remove)
		remove = nil
	}
	if len(set) > 0 {
		e.write(func(ctx context.Context) error {
			_, err := e.api.AddTags(ctx, &elb.AddTagsInput{LoadBalancerNames: []string{e.Name}, Tags: tagList(set)})
			return err
		}, "set tags %s on", listed(slices.Sorted(maps.Keys(set))))
	}
	e.removeTags(remove)
}

func (e *edit) removeTags(names []string) {
	if len(names) == 0 {
		return
	}
	e.write(func(ctx context.Context) error { return e.untag(ctx, names) }, "remove tags %s from", listed(names))
}

func (e *edit) untag(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	in := &elb.RemoveTagsInput{LoadBalancerNames: []string{e.Name}}
	for _, name := range names {
		in.Tags = append(in.Tags, types.TagKeyOnly{Key: &name})
	}
	_, err := e.api.RemoveTags(ctx, in)
	return err
}

func (t *task) timeout() time.Duration { return time.Duration(t.WaitTimeout) * time.Second }

func (t *task) planDeletion(steps *resource.Steps) {
	steps.Delete(elbx.NotFound, func(ctx context.Context) error {
		_, err := t.api.DeleteLoadBalancer(ctx, &elb.DeleteLoadBalancerInput{LoadBalancerName: &t.Name})
		return err
	}, "delete load balancer %s", t.Name)
	if t.Wait {
		steps.Await(t.awaitInterfacesGone, "wait for the network interfaces of load balancer %s to go", t.Name)
	}
}

// awaitInterfacesGone waits until the balancer's security groups and subnets can be deleted.
func (t *task) awaitInterfacesGone(ctx context.Context) error {
	in := &ec2.DescribeNetworkInterfacesInput{Filters: []ec2types.Filter{ec2x.Filter("description", "ELB "+t.Name)}}
	return awsx.Until(ctx, t.timeout(), func(ctx context.Context) (string, error) {
		left, err := awsx.All(ctx, ec2.NewDescribeNetworkInterfacesPaginator(t.ec2, in),
			func(page *ec2.DescribeNetworkInterfacesOutput) []ec2types.NetworkInterface {
				return page.NetworkInterfaces
			})
		if len(left) == 0 {
			return "", err
		}
		return fmt.Sprintf("%d are left", len(left)), nil
	})
}

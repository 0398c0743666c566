package ec2asg

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// This file plans the parts of a group that have calls of their own.

// balancerBatch is how many load balancers or target groups one call takes.
const balancerBatch = 10

// addBatches adds a write for each batch of items, and so none for no items:
// several of these calls take an empty list to mean "all".
func (c *change) addBatches(items []string, size int, action string, write func(context.Context, []string) error) {
	for batch := range slices.Chunk(items, size) {
		c.add(func(ctx context.Context) error { return write(ctx, batch) }, action, asgx.Listed(batch))
	}
}

func firstBatch(items []string) []string { return items[:min(len(items), balancerBatch)] }

// planLaterBalancers attaches those that did not fit in the call that creates the group.
func (c *change) planLaterBalancers() {
	c.have.LoadBalancerNames, c.have.TargetGroupARNs = firstBatch(c.want.LoadBalancerNames), firstBatch(c.want.TargetGroupARNs)
	c.planBalancers()
}

// planBalancers plans the attaching, and returns the function that plans the
// detaching. Traffic keeps flowing when the new ones come first.
func (c *change) planBalancers() (planDetaching func()) {
	classic := c.planAttach(c.have.LoadBalancerNames, c.want.LoadBalancerNames, "load balancers",
		func(ctx context.Context, names []string) error {
			_, err := c.api.AttachLoadBalancers(ctx, &autoscaling.AttachLoadBalancersInput{AutoScalingGroupName: c.name, LoadBalancerNames: names})
			return err
		},
		func(ctx context.Context, names []string) error {
			_, err := c.api.DetachLoadBalancers(ctx, &autoscaling.DetachLoadBalancersInput{AutoScalingGroupName: c.name, LoadBalancerNames: names})
			return err
		})
	targets := c.planAttach(c.have.TargetGroupARNs, c.want.TargetGroupARNs, "target groups",
		func(ctx context.Context, arns []string) error {
			_, err := c.api.AttachLoadBalancerTargetGroups(ctx, &autoscaling.AttachLoadBalancerTargetGroupsInput{AutoScalingGroupName: c.name, TargetGroupARNs: arns})
			return err
		},
		func(ctx context.Context, arns []string) error {
			_, err := c.api.DetachLoadBalancerTargetGroups(ctx, &autoscaling.DetachLoadBalancerTargetGroupsInput{AutoScalingGroupName: c.name, TargetGroupARNs: arns})
			return err
		})
	return func() { classic(); targets() }
}

func (c *change) planAttach(have, want []string, kind string, attach, detach func(context.Context, []string) error) (planDetaching func()) {
	added, removed := without(want, have), without(have, want)
	planDetach := func(items []string) {
		c.addBatches(items, balancerBatch, "detach "+kind+" %s from", func(ctx context.Context, batch []string) error {
			return awsx.IgnoreAfterLostReply(detach(ctx, batch), "ValidationError") // "not part of the group"
		})
	}
	room := max(len(have)+len(added)-maxBalancers, 0)
	planDetach(removed[:room])
	c.addBatches(added, balancerBatch, "attach "+kind+" %s to", attach)
	return func() { planDetach(removed[room:]) }
}

// unbatched is a batch size for the calls that have no limit.
const unbatched = 1000

func (c *change) planSuspend() {
	c.addBatches(without(c.want.suspended(), c.have.suspended()), unbatched, "suspend %s in", func(ctx context.Context, names []string) error {
		_, err := c.api.SuspendProcesses(ctx, &autoscaling.SuspendProcessesInput{AutoScalingGroupName: c.name, ScalingProcesses: names})
		return err
	})
}

func (c *change) planResume() {
	c.addBatches(without(c.have.suspended(), c.want.suspended()), unbatched, "resume %s in", c.resume)
}

func (r *remote) resume(ctx context.Context, processes []string) error {
	_, err := r.api.ResumeProcesses(ctx, &autoscaling.ResumeProcessesInput{AutoScalingGroupName: r.name, ScalingProcesses: processes})
	return err
}

func (c *change) planMetrics() {
	have, want := c.have.metrics(), c.want.metrics()
	c.addBatches(without(want, have), unbatched, "enable metrics %s of", func(ctx context.Context, names []string) error {
		_, err := c.api.EnableMetricsCollection(ctx, &autoscaling.EnableMetricsCollectionInput{
			AutoScalingGroupName: c.name, Granularity: &c.MetricsGranularity, Metrics: names,
		})
		return err
	})
	c.addBatches(without(have, want), unbatched, "disable metrics %s of", func(ctx context.Context, names []string) error {
		_, err := c.api.DisableMetricsCollection(ctx, &autoscaling.DisableMetricsCollectionInput{AutoScalingGroupName: c.name, Metrics: names})
		return err
	})
}

func (c *change) readNotifications(ctx context.Context) error {
	if c.NotificationTopic == "" {
		return nil
	}
	all, err := awsx.All(ctx,
		autoscaling.NewDescribeNotificationConfigurationsPaginator(c.api, &autoscaling.DescribeNotificationConfigurationsInput{
			AutoScalingGroupNames: []string{c.Name}, MaxRecords: aws.Int32(100),
		}),
		func(page *autoscaling.DescribeNotificationConfigurationsOutput) []types.NotificationConfiguration {
			return page.NotificationConfigurations
		})
	if err != nil {
		return fmt.Errorf("read the notifications of group %q: %w", c.Name, err)
	}
	for _, n := range all {
		if aws.ToString(n.TopicARN) == c.NotificationTopic {
			c.have.notifications = append(c.have.notifications, aws.ToString(n.NotificationType))
		}
	}
	return nil
}

func (c *change) planNotifications() {
	switch events := set(c.want.notifications); {
	case slices.Equal(events, set(c.have.notifications)):
	case len(events) == 0:
		c.add(func(ctx context.Context) error {
			_, err := c.api.DeleteNotificationConfiguration(ctx, &autoscaling.DeleteNotificationConfigurationInput{
				AutoScalingGroupName: c.name, TopicARN: &c.NotificationTopic,
			})
			return awsx.IgnoreAfterLostReply(err, "ValidationError")
		}, "stop notifying %s about", c.NotificationTopic)
	default:
		c.add(func(ctx context.Context) error {
			_, err := c.api.PutNotificationConfiguration(ctx, &autoscaling.PutNotificationConfigurationInput{
				AutoScalingGroupName: c.name, TopicARN: &c.NotificationTopic, NotificationTypes: events,
			})
			return err
		}, "notify %s about", c.NotificationTopic)
	}
}

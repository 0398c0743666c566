package state

import (
	"context"
	"fmt"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// Client reaches one group in AWS.
type Client struct {
	Config aws.Config
	API    *autoscaling.Client
	Name   string
}

// NewClient returns the client for the group with a name.
func NewClient(cfg aws.Config, name string) *Client {
	return &Client{Config: cfg, API: autoscaling.NewFromConfig(cfg), Name: name}
}

// Read returns the group as AWS shows it, without its hooks and notifications. It is nil when there is no such group.
func (c *Client) Read(ctx context.Context) (*Group, error) {
	found, err := asgx.Find(ctx, c.API, c.Name)
	if found == nil {
		return nil, err
	}
	return &Group{ASG: *found}, nil
}

// ReadExisting is Read for a group that must still exist.
func (c *Client) ReadExisting(ctx context.Context) (*Group, error) {
	g, err := c.Read(ctx)
	if err != nil {
		return nil, err
	}
	if g == nil || g.Deleting() {
		return nil, asgx.ErrGone
	}
	return g, nil
}

// ReadHooks returns the lifecycle hooks by name.
func (c *Client) ReadHooks(ctx context.Context) (map[string]Hook, error) {
	listed, err := scaling.Hooks(ctx, c.API, c.Name)
	if err != nil {
		return nil, err
	}
	hooks := map[string]Hook{}
	for _, live := range listed {
		hooks[aws.ToString(live.LifecycleHookName)] = scaling.HookSettings(live)
	}
	return hooks, nil
}

// plannedNotifications are the events that an earlier task in check mode would have had sent to a topic.
const plannedNotifications preview.Kind[[]string] = "notifications"

// NotificationSubject names a group's notifications to one topic in the preview.
func NotificationSubject(group, topic string) preview.Subject {
	return plannedNotifications.Named(topic + " " + group).In(asgx.GroupRef(group))
}

// readNotifications returns the events that are sent to a topic.
func (c *Client) readNotifications(ctx context.Context, topic string) ([]string, error) {
	if events, known := plannedNotifications.Lookup(ctx, NotificationSubject(c.Name, topic).Name); known {
		return events, nil
	}
	return asgx.ListInGroup(ctx, c.Name, func() ([]string, error) { return c.describeNotifications(ctx, topic) })
}

func (c *Client) describeNotifications(ctx context.Context, topic string) ([]string, error) {
	pages := autoscaling.NewDescribeNotificationConfigurationsPaginator(c.API, &autoscaling.DescribeNotificationConfigurationsInput{
		AutoScalingGroupNames: []string{c.Name},
		MaxRecords:            aws.Int32(100),
	})
	all, err := awsx.All(ctx, pages, func(page *autoscaling.DescribeNotificationConfigurationsOutput) []types.NotificationConfiguration {
		return page.NotificationConfigurations
	})
	if err != nil {
		return nil, fmt.Errorf("read the notifications of group %q: %w", c.Name, err)
	}
	var events []string
	for _, notification := range all {
		if aws.ToString(notification.TopicARN) == topic {
			events = append(events, aws.ToString(notification.NotificationType))
		}
	}
	return events, nil
}

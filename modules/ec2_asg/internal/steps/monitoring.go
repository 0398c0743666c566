package steps

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

func (p *planner) planMetrics() {
	enable, disable := sets.Diff(p.have.Metrics(), p.want.Metrics())
	p.list.addBatches(enable, unbatched, "enable metrics %s of", func(ctx context.Context, names []string) error {
		_, err := p.client.API.EnableMetricsCollection(ctx, &autoscaling.EnableMetricsCollectionInput{
			AutoScalingGroupName: &p.client.Name,
			Granularity:          &p.options.MetricsGranularity,
			Metrics:              names,
		})
		return err
	})
	p.list.addBatches(disable, unbatched, "disable metrics %s of", func(ctx context.Context, names []string) error {
		_, err := p.client.API.DisableMetricsCollection(ctx, &autoscaling.DisableMetricsCollectionInput{
			AutoScalingGroupName: &p.client.Name,
			Metrics:              names,
		})
		return err
	})
}

func (p *planner) planNotifications() {
	switch {
	case sets.Equal(p.have.Notifications, p.want.Notifications):
	case len(p.want.Notifications) == 0:
		p.list.add(p.deleteNotifications, "stop notifying %s about", p.options.NotificationTopic)
	default:
		p.list.add(p.putNotifications, "notify %s about", p.options.NotificationTopic)
	}
}

func (p *planner) putNotifications(ctx context.Context) error {
	_, err := p.client.API.PutNotificationConfiguration(ctx, &autoscaling.PutNotificationConfigurationInput{
		AutoScalingGroupName: &p.client.Name,
		TopicARN:             &p.options.NotificationTopic,
		NotificationTypes:    sets.Sorted(p.want.Notifications),
	})
	return err
}

func (p *planner) deleteNotifications(ctx context.Context) error {
	_, err := p.client.API.DeleteNotificationConfiguration(ctx, &autoscaling.DeleteNotificationConfigurationInput{
		AutoScalingGroupName: &p.client.Name,
		TopicARN:             &p.options.NotificationTopic,
	})
	return awsx.IgnoreAfterLostReply(err, "ValidationError")
}

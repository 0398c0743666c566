package steps

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
)

// balancerBatch is how many load balancers or target groups one call takes.
const balancerBatch = 10

// balancerChange is the change to one kind of balancer: the classic ones, or the target groups.
type balancerChange struct {
	kind   string
	have   []string
	want   []string
	attach func(context.Context, []string) error
	detach func(context.Context, []string) error
}

func (p *planner) balancerChanges() []balancerChange {
	classic := balancerChange{
		kind:   "load balancers",
		have:   p.have.ASG.LoadBalancerNames,
		want:   p.want.ASG.LoadBalancerNames,
		attach: p.attachLoadBalancers,
		detach: p.detachLoadBalancers,
	}
	targetGroups := balancerChange{
		kind:   "target groups",
		have:   p.have.ASG.TargetGroupARNs,
		want:   p.want.ASG.TargetGroupARNs,
		attach: p.attachTargetGroups,
		detach: p.detachTargetGroups,
	}
	return []balancerChange{classic, targetGroups}
}

// split returns the balancers in the order in which they change. The new ones come before the old
// ones go, so that traffic keeps flowing. Only a group that has no room for them detaches some first.
func (c balancerChange) split() (detachFirst, attach, detachLast []string) {
	attach, detach := sets.Diff(c.have, c.want)
	overLimit := max(len(c.have)+len(attach)-options.MaxBalancers, 0)
	return detach[:overLimit], attach, detach[overLimit:]
}

func (p *planner) planAttachingBalancers() {
	for _, change := range p.balancerChanges() {
		detachFirst, attach, _ := change.split()
		p.planDetaching(change, detachFirst)
		p.list.addBatches(attach, balancerBatch, "attach "+change.kind+" %s to", change.attach)
	}
}

func (p *planner) planDetachingBalancers() {
	for _, change := range p.balancerChanges() {
		_, _, detachLast := change.split()
		p.planDetaching(change, detachLast)
	}
}

func (p *planner) planDetaching(change balancerChange, ids []string) {
	p.list.addBatches(ids, balancerBatch, "detach "+change.kind+" %s from", func(ctx context.Context, batch []string) error {
		return awsx.IgnoreAfterLostReply(change.detach(ctx, batch), "ValidationError") // "not part of the group"
	})
}

func (p *planner) attachLoadBalancers(ctx context.Context, names []string) error {
	_, err := p.client.API.AttachLoadBalancers(ctx, &autoscaling.AttachLoadBalancersInput{
		AutoScalingGroupName: &p.client.Name,
		LoadBalancerNames:    names,
	})
	return err
}

func (p *planner) detachLoadBalancers(ctx context.Context, names []string) error {
	_, err := p.client.API.DetachLoadBalancers(ctx, &autoscaling.DetachLoadBalancersInput{
		AutoScalingGroupName: &p.client.Name,
		LoadBalancerNames:    names,
	})
	return err
}

func (p *planner) attachTargetGroups(ctx context.Context, arns []string) error {
	_, err := p.client.API.AttachLoadBalancerTargetGroups(ctx, &autoscaling.AttachLoadBalancerTargetGroupsInput{
		AutoScalingGroupName: &p.client.Name,
		TargetGroupARNs:      arns,
	})
	return err
}

func (p *planner) detachTargetGroups(ctx context.Context, arns []string) error {
	_, err := p.client.API.DetachLoadBalancerTargetGroups(ctx, &autoscaling.DetachLoadBalancerTargetGroupsInput{
		AutoScalingGroupName: &p.client.Name,
		TargetGroupARNs:      arns,
	})
	return err
}

// checkBalancersReadable finds a missing permission before any change.
func (p *planner) checkBalancersReadable(ctx context.Context) error {
	if p.options.IgnoreBalancers {
		return nil
	}
	_, err := serving.Read(ctx, p.client.Config, sets.Sorted(p.have.Balancers(), p.want.Balancers()))
	if awsx.IsDenied(err) {
		return fmt.Errorf("%w. Only the balancers can tell whether an instance serves; to go without them, set ignore_balancer_health: true", err)
	}
	return err
}

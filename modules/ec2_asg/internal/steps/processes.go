package steps

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// unbatched is a batch size for the calls that have no limit.
const unbatched = 1000

func (p *planner) planSuspend() {
	processes := sets.Without(p.want.Suspended(), p.have.Suspended())
	p.list.addBatches(processes, unbatched, "suspend %s in", func(ctx context.Context, names []string) error {
		_, err := p.client.API.SuspendProcesses(ctx, &autoscaling.SuspendProcessesInput{
			AutoScalingGroupName: &p.client.Name,
			ScalingProcesses:     names,
		})
		return err
	})
}

func (p *planner) planResume() { p.planResuming(sets.Without(p.have.Suspended(), p.want.Suspended())) }

func (p *planner) planResuming(processes []string) {
	p.list.addBatches(processes, unbatched, "resume %s in", func(ctx context.Context, names []string) error {
		_, err := p.client.API.ResumeProcesses(ctx, &autoscaling.ResumeProcessesInput{
			AutoScalingGroupName: &p.client.Name,
			ScalingProcesses:     names,
		})
		return err
	})
}

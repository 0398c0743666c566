// The ec2_asg_instance_refresh module starts, follows and cancels an instance refresh.
package main

import (
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name        string       `arg:"name,required" aliases:"group_name" doc:"Name of the Auto Scaling group."`
	State       string       `arg:"state,required" choices:"started,cancelled" doc:"With started, a refresh is started unless one is in progress. With cancelled, one in progress is cancelled."`
	Strategy    string       `arg:"strategy" default:"Rolling" doc:"How AWS replaces the instances."`
	Preferences *preferences `arg:"preferences" doc:"Settings of a new refresh."`
	Wait        bool         `arg:"wait" default:"false" doc:"Whether to wait for the refresh to end. A started one that fails, rolls back or is cancelled then fails the task."`
	WaitTimeout int32        `arg:"wait_timeout" default:"3600" min:"0" doc:"Seconds to wait. The refresh goes on after a timeout, and a rerun joins it."`
}

type preferences struct {
	MinHealthy   int32  `arg:"min_healthy_percentage" default:"90" min:"0" max:"100" doc:"Share of the desired capacity that must stay healthy."`
	MaxHealthy   *int32 `arg:"max_healthy_percentage" min:"100" max:"200" doc:"Share of the desired capacity that may be running; at most 100 above the minimum."`
	Warmup       *int32 `arg:"instance_warmup" min:"0" doc:"Seconds that a new instance gets before the refresh moves on."`
	SkipMatching *bool  `arg:"skip_matching" doc:"Whether to spare instances that already match the group's configuration."`
}

type result struct {
	Refresh *types.InstanceRefresh `json:"instance_refreshes,omitempty" returned:"when there is a refresh" doc:"The one refresh that the task started, joined or cancelled, or else the group's last."`
}

var module = ansiblemod.Module[params, result]{
	Name:    "ec2_asg_instance_refresh",
	Summary: "Start, follow or cancel an Auto Scaling group's instance refresh",
	Description: []string{
		"Has AWS replace the instances of an Auto Scaling group. While a refresh is in progress, running the task again joins it and changes nothing.",
		"Once that refresh has ended, state=started starts another. With preferences.skip_matching it does so only if an instance may be outdated.",
	},
	Examples: `
- name: Replace the outdated instances, and wait
  ec2_asg_instance_refresh:
    name: web
    state: started
    preferences: {min_healthy_percentage: 100, max_healthy_percentage: 150, skip_matching: true}
    wait: true

- name: Stop a refresh
  ec2_asg_instance_refresh:
    name: web
    state: cancelled
`,
	Permissions: []string{
		"autoscaling:CancelInstanceRefresh", "autoscaling:DescribeAutoScalingGroups",
		"autoscaling:DescribeInstanceRefreshes", "autoscaling:StartInstanceRefresh",
	},
	ForgivingLists: true,
	Plan:           awsx.Connected(planRefresh),
}

func (p *params) check() error {
	switch given := p.Preferences; {
	case strings.TrimSpace(p.Name) == "":
		return errors.New("name is empty")
	case given != nil && p.State == "cancelled":
		return errors.New("preferences cannot be given with state=cancelled")
	case given != nil && given.MaxHealthy != nil && *given.MaxHealthy-given.MinHealthy > 100:
		return errors.New("preferences.max_healthy_percentage must be at most 100 above min_healthy_percentage")
	}
	return nil
}

func main() { module.Main() }

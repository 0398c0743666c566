package autoscalinginstance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The values of state.
const (
	present    = "present"
	attached   = "attached"
	standby    = "standby"
	detached   = "detached"
	terminated = "terminated"
)

const unhealthy = "Unhealthy"

type params struct {
	awsx.Connection
	GroupName          string   `arg:"group_name,required" doc:"Name of the group."`
	State              string   `arg:"state" choices:"present,attached,terminated,detached,standby" doc:"attached adds instances to the group, and present also ends their Standby. When omitted, it is present for instance_ids, and without those no instance is moved."`
	InstanceIDs        []string `arg:"instance_ids" doc:"The instances. All of the group's when omitted, and none when empty. detached and terminated ignore those outside the group."`
	Purge              bool     `arg:"purge_instances" default:"false" doc:"With present or attached, whether to terminate the members that instance_ids does not name, once the named ones are healthy in the group and in its load balancers."`
	Decrement          bool     `arg:"decrement_desired_capacity" default:"false" doc:"Whether standby, detached, terminated and purging lower the desired capacity. They never do for an instance that is already in Standby, since the group would terminate another."`
	Health             string   `arg:"health" choices:"Healthy,Unhealthy" doc:"The health to report. The group replaces an unhealthy instance. Left alone when omitted."`
	RespectGracePeriod bool     `arg:"respect_grace_period" default:"true" doc:"Whether AWS may ignore health for an instance that is still in the group's grace period."`
	Protection         *bool    `arg:"protection" doc:"Whether the instances are protected from scale-in. Left alone when omitted."`
	Wait               bool     `arg:"wait" default:"true" doc:"Whether to wait until the instances are in the state. Purging always waits for the named ones first."`
	WaitTimeout        int32    `arg:"wait_timeout" default:"120" min:"0" doc:"Limit of each wait, in seconds."`
}

// check refuses options that cannot work or would do harm, and tidies the rest.
func (p *params) check(ctx context.Context) error {
	if strings.TrimSpace(p.GroupName) == "" {
		return errors.New("group_name is empty")
	}
	if p.Health != "" && p.removes() {
		return fmt.Errorf("health cannot be set with state %s", p.State)
	}
	if p.Purge && (p.removes() || p.State == standby) {
		ansiblemod.Warnf(ctx, "purge_instances has no effect with state %s.", p.State)
		p.Purge = false
	}
	if p.Purge && p.Health == unhealthy && p.InstanceIDs != nil {
		return errors.New("purge_instances with health Unhealthy would terminate every instance of the group")
	}
	if p.InstanceIDs == nil {
		if p.removes() || p.State == standby { // the option was there, but null
			return ansiblemod.Missingf("state %s needs instance_ids", p.State)
		}
		return nil
	}
	return p.checkIDs(ctx)
}

func (p *params) checkIDs(ctx context.Context) error {
	for n, id := range p.InstanceIDs {
		p.InstanceIDs[n] = strings.TrimSpace(id)
	}
	// An undefined variable leaves a blank, and the instance that it stood for would be terminated.
	if p.Purge && (len(p.InstanceIDs) == 0 || slices.Contains(p.InstanceIDs, "")) {
		return errors.New("purge_instances needs the instances to keep, but instance_ids is empty or holds an empty id; to empty a group, set its sizes to 0")
	}
	ids := sets.Distinct(sets.Without(p.InstanceIDs, []string{""}))
	for _, id := range ids {
		if !strings.HasPrefix(id, "i-") && !ansiblemod.HasPlaceholder(id) {
			return fmt.Errorf("instance_ids holds %q, which is not an id such as i-0123456789abcdef0", id)
		}
	}
	if len(ids) == 0 {
		ansiblemod.Warnf(ctx, "instance_ids is empty, so no instance is changed.")
	}
	p.InstanceIDs = append([]string{}, ids...) // nil would mean every instance
	return nil
}

// removes reports whether the instances are to leave the group.
func (p *params) removes() bool { return p.State == detached || p.State == terminated }

func (p *params) timeout() time.Duration { return time.Duration(p.WaitTimeout) * time.Second }

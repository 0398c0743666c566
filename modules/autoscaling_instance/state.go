package autoscalinginstance

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// phase is a lifecycle state, with those that call for the same treatment taken together.
type phase int

const (
	outside phase = iota
	starting
	inService
	enteringStandby
	inStandby
	detaching
	terminating
)

// members are a group's instances, by id.
type members map[string]types.Instance

func membersOf(group *types.AutoScalingGroup) members {
	m := members{}
	for _, i := range group.Instances {
		m[asgx.ID(i)] = i
	}
	return m
}

func (m members) ids() []string { return slices.Sorted(maps.Keys(m)) }

// instances returns those of the ids that the group lists.
func (m members) instances(ids []string) []types.Instance {
	var found []types.Instance
	for _, id := range ids {
		if i, listed := m[id]; listed {
			found = append(found, i)
		}
	}
	return found
}

func (m members) phase(id string) phase {
	i, listed := m[id]
	switch {
	case !listed || i.LifecycleState == types.LifecycleStateDetached:
		return outside
	case asgx.Leaving(i):
		return terminating
	case i.LifecycleState == types.LifecycleStateDetaching:
		return detaching
	case i.LifecycleState == types.LifecycleStateEnteringStandby:
		return enteringStandby
	case i.LifecycleState == types.LifecycleStateStandby:
		return inStandby
	case asgx.InService(i):
		return inService
	}
	return starting
}

// in returns those of the ids that are in one of the phases.
func (m members) in(ids []string, phases ...phase) []string {
	var found []string
	for _, id := range ids {
		if slices.Contains(phases, m.phase(id)) {
			found = append(found, id)
		}
	}
	return found
}

// staying returns those of the ids that are in the group and not on their way out.
func (m members) staying(ids []string) []string {
	return m.in(ids, starting, inService, enteringStandby, inStandby)
}

func (m members) protected(id string) bool { return aws.ToBool(m[id].ProtectedFromScaleIn) }

func (m members) hasHealth(id, health string) bool {
	return strings.EqualFold(aws.ToString(m[id].HealthStatus), health)
}

// describe says where instances stand, for a message: "i-0ab is Pending, i-0cd is not in the group".
func (m members) describe(ids []string) string {
	var states []string
	for _, id := range ids {
		if i, listed := m[id]; listed {
			states = append(states, asgx.StateOf(i))
		} else {
			states = append(states, id+" is not in the group")
		}
	}
	return asgx.Listed(states)
}

package asgfake

import elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

// Classic returns the state as a classic balancer reports it. That calls an
// instance InService while it drains ("Configure connection draining" in its guide).
func (s TargetState) Classic(id string) elbtypes.InstanceState {
	state, reason := "OutOfService", "ELB"
	switch s {
	case TargetHealthy, TargetDraining:
		state, reason = "InService", "N/A"
	case TargetUnhealthy:
		reason = "Instance"
	default:
	}
	return elbtypes.InstanceState{InstanceId: &id, State: &state, ReasonCode: &reason, Description: new(targetReports[s].classic)}
}

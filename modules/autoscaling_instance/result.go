package autoscalinginstance

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

type result struct {
	Instances         []types.AutoScalingInstanceDetails `json:"auto_scaling_instances" doc:"All instances of the group afterwards, as autoscaling_instance_info gives them."`
	ChangedPool       bool                               `json:"changed_pool" doc:"Whether state or purge_instances changed something."`
	ChangedProtection bool                               `json:"changed_protection" doc:"Whether protection did."`
	ChangedHealth     bool                               `json:"changed_health" doc:"Whether health did."`
}

func newResult(group string, m members, c *changes) *result {
	return &result{
		Instances:         asgx.InstanceDetails(group, slices.Collect(maps.Values(m))),
		ChangedPool:       c.movesAny(),
		ChangedProtection: len(c.setProtection) > 0,
		ChangedHealth:     len(c.setHealth) > 0,
	}
}

// instanceView holds what this module can change about an instance.
type instanceView struct {
	InstanceID           string               `json:"instance_id"`
	LifecycleState       types.LifecycleState `json:"lifecycle_state"`
	HealthStatus         string               `json:"health_status"`
	ProtectedFromScaleIn bool                 `json:"protected_from_scale_in"`
}

func diffSide(m members) map[string][]instanceView {
	views := []instanceView{}
	for _, id := range m.ids() {
		views = append(views, instanceView{
			InstanceID:           id,
			LifecycleState:       m[id].LifecycleState,
			HealthStatus:         strings.ToUpper(aws.ToString(m[id].HealthStatus)),
			ProtectedFromScaleIn: m.protected(id),
		})
	}
	return map[string][]instanceView{"auto_scaling_instances": views}
}

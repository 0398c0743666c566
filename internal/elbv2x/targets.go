package elbv2x

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// NewTarget returns a target in the form in which AWS lists it. Without a port, it has the group's.
func NewTarget(group types.TargetGroup, id string, port *int32, zone string) types.TargetDescription {
	id = strings.TrimSpace(id)
	if address, err := netip.ParseAddr(id); err == nil {
		id = address.String()
	}
	target := types.TargetDescription{Id: &id}
	if group.TargetType != types.TargetTypeEnumLambda {
		target.Port = cmp.Or(port, group.Port)
	}
	if zone = strings.TrimSpace(zone); zone != "" {
		target.AvailabilityZone = &zone
	}
	return target
}

// TargetName is what tells the targets of a group apart: "i-0abc:80".
func TargetName(target types.TargetDescription) string {
	if aws.ToInt32(target.Port) == 0 {
		return aws.ToString(target.Id)
	}
	return fmt.Sprintf("%s:%d", aws.ToString(target.Id), *target.Port)
}

// IsRegistered reports whether a target is in its group, and not on its way out.
func IsRegistered(health *types.TargetHealth) bool {
	return health != nil && !IsDraining(health) && health.Reason != types.TargetHealthReasonEnumNotRegistered
}

// IsDraining reports whether a target is on its way out of its group.
func IsDraining(health *types.TargetHealth) bool {
	return health != nil && (health.State == types.TargetHealthStateEnumDraining || health.Reason == types.TargetHealthReasonEnumDeregistrationInProgress)
}

// CheckTarget refuses an id that the group cannot hold, such as a host name or an address among instances.
// AWS knows no such target, and that would pass for "deregistered".
func CheckTarget(group types.TargetGroup, option, id string) error {
	id = strings.TrimSpace(id)
	var fits bool
	var kind string
	switch group.TargetType {
	case types.TargetTypeEnumInstance:
		fits = strings.HasPrefix(id, "i-") && !strings.ContainsAny(id, ", ")
		kind = "the id of one instance"
	case types.TargetTypeEnumIp:
		_, err := netip.ParseAddr(id)
		fits = err == nil
		kind = "one IP address"
	case types.TargetTypeEnumLambda, types.TargetTypeEnumAlb:
		fits = strings.HasPrefix(id, "arn:")
		kind = "an ARN"
	default:
		return nil
	}
	if fits || ansiblemod.HasPlaceholder(id) {
		return nil
	}
	return fmt.Errorf("%s must be %s, since target group %s has the target_type %s, but is %q",
		option, kind, aws.ToString(group.TargetGroupName), group.TargetType, id)
}

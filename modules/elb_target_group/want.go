package elbtargetgroup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

func (r *targetGroup) Want(_ context.Context, have *state) (*state, error) {
	p := r.params
	if p.State == "absent" {
		return nil, nil
	}
	r.managesTargets = p.Targets != nil && (have == nil || p.ModifyTargets)
	var err error
	if have == nil {
		have = &state{}
		have.group, err = p.newGroup()
	} else {
		err = p.checkUnchangeable(have.group)
	}
	if err != nil {
		return nil, err
	}
	if r.attributes, err = p.attributes(have.group); err != nil {
		return nil, err
	}
	purgeTags := len(p.Tags) > 0
	if p.PurgeTags != nil {
		purgeTags = *p.PurgeTags
	}
	want := &state{
		group:      p.withHealthCheck(have.group),
		attributes: have.attributes.With(r.attributes),
		tags:       resource.WantTags(have.tags, p.Tags, purgeTags),
		targets:    have.targets,
	}
	if r.managesTargets {
		want.targets, err = p.targets(want.group)
	}
	return want, errors.Join(err, p.checkHealthCheck(want.group), checkTiming(have.group, want.group), p.checkRouting(want.group))
}

func (p params) newGroup() (types.TargetGroup, error) {
	group := types.TargetGroup{
		TargetGroupName: &p.Name,
		TargetGroupArn:  elbv2x.PlannedGroups.Placeholder(p.Name),
		TargetType:      types.TargetTypeEnum(cmp.Or(p.TargetType, "instance")),
	}
	if group.TargetType == types.TargetTypeEnumLambda {
		return group, nil
	}
	if p.Protocol == "" || p.Port == nil || p.VPC == nil {
		return group, fmt.Errorf("target group %s does not exist, and creating it needs protocol, port and vpc_id", p.Name)
	}
	group.Protocol = protocol(p.Protocol)
	group.Port = p.Port
	group.VpcId = p.VPC
	if isHTTP(group.Protocol) {
		group.ProtocolVersion = p.ProtocolVersion
	}
	return group, nil
}

func (p params) checkUnchangeable(group types.TargetGroup) error {
	var problems []error
	compare := func(option, have, want string) {
		// What the group lacks, such as the port of a Lambda function, does not apply to it.
		if have != "" && want != "" && have != want {
			problems = append(problems, fmt.Errorf("%s of target group %s cannot change from %s to %s: make a group with another name", option, p.Name, have, want))
		}
	}
	compare("target_type", string(group.TargetType), p.TargetType)
	compare("protocol", string(group.Protocol), string(protocol(p.Protocol)))
	compare("protocol_version", aws.ToString(group.ProtocolVersion), aws.ToString(p.ProtocolVersion))
	compare("vpc_id", aws.ToString(group.VpcId), aws.ToString(p.VPC))
	if group.Port != nil && p.Port != nil {
		compare("port", fmt.Sprint(*group.Port), fmt.Sprint(*p.Port))
	}
	return errors.Join(problems...)
}

func (p params) attributes(group types.TargetGroup) (elbv2x.Attributes, error) {
	given := elbv2x.Attributes{}
	elbv2x.Set(given, "deregistration_delay.timeout_seconds", p.DrainSeconds)
	elbv2x.Set(given, "stickiness.enabled", p.Sticky)
	elbv2x.Set(given, "stickiness.type", p.StickyType)
	elbv2x.Set(given, "stickiness.lb_cookie.duration_seconds", p.CookieSeconds)
	elbv2x.Set(given, "stickiness.app_cookie.duration_seconds", p.AppCookieSeconds)
	elbv2x.Set(given, "stickiness.app_cookie.cookie_name", p.AppCookieName)
	elbv2x.Set(given, "load_balancing.algorithm.type", p.Algorithm)
	if group.Protocol != "" && !isHTTP(group.Protocol) {
		elbv2x.Set(given, "deregistration_delay.connection_termination.enabled", p.EndConnections)
		elbv2x.Set(given, "preserve_client_ip.enabled", p.PreserveClientIP)
		elbv2x.Set(given, "proxy_protocol_v2.enabled", p.ProxyProtocol)
	} else if aws.ToBool(p.EndConnections) || aws.ToBool(p.PreserveClientIP) || aws.ToBool(p.ProxyProtocol) {
		return nil, errors.New("deregistration_connection_termination, preserve_client_ip_enabled and proxy_protocol_v2_enabled are only for TCP, TLS and UDP groups")
	}
	return given, nil
}

// checkRouting refuses stickiness and algorithms of the other kind of balancer. AWS would refuse them only after it has made the group.
func (p params) checkRouting(group types.TargetGroup) error {
	if group.Protocol == "" { // a Lambda function's
		return nil
	}
	stickiness := aws.ToString(p.StickyType)
	if isHTTP(group.Protocol) {
		if stickiness != "" && stickiness != "lb_cookie" && stickiness != "app_cookie" {
			return fmt.Errorf("stickiness_type must be lb_cookie or app_cookie for a group with protocol %s, but is %q", group.Protocol, stickiness)
		}
		return nil
	}
	if stickiness != "" && !strings.HasPrefix(stickiness, "source_ip") {
		return fmt.Errorf("stickiness_type must be source_ip for a group with protocol %s, but is %q", group.Protocol, stickiness)
	}
	if p.Algorithm != nil || p.CookieSeconds != nil || p.AppCookieSeconds != nil || aws.ToString(p.AppCookieName) != "" {
		return errors.New("load_balancing_algorithm_type and the options for cookies are only for HTTP and HTTPS groups")
	}
	return nil
}

func (p params) targets(group types.TargetGroup) (map[string]types.TargetDescription, error) {
	targets := map[string]types.TargetDescription{}
	for i, given := range p.Targets {
		target := elbv2x.NewTarget(group, given.ID, given.Port, given.Zone)
		if *target.Id == "" {
			return nil, fmt.Errorf("targets[%d].Id is empty", i)
		}
		if err := elbv2x.CheckTarget(group, fmt.Sprintf("targets[%d].Id", i), given.ID); err != nil {
			return nil, err
		}
		targets[elbv2x.TargetName(target)] = target
	}
	if holdsOneTarget(group) && len(targets) > 1 {
		return nil, fmt.Errorf("a group with target_type %s holds one target, but targets lists %d", group.TargetType, len(targets))
	}
	return targets, nil
}

func holdsOneTarget(group types.TargetGroup) bool {
	return group.TargetType == types.TargetTypeEnumLambda || group.TargetType == types.TargetTypeEnumAlb
}

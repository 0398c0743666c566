package elbv2fake

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Group is a target group.
type Group struct {
	types.TargetGroup
	Attributes map[string]string
	// Targets are those registered by hand, by "id:port". The scaling groups' fake adds its own.
	Targets map[string]*Target
	created time.Time
}

func (s *Service) group(arnOrName string) (*Group, error) {
	for _, g := range s.Groups {
		if (*g.TargetGroupArn == arnOrName || *g.TargetGroupName == arnOrName) && time.Since(g.created) >= s.Lag {
			return g, nil
		}
	}
	return nil, notFound("TargetGroup")
}

func withGroup[Out any](s *Service, arn *string, do func(*Group, *Out) error) (*Out, error) {
	g, err := s.group(*arn)
	if err != nil {
		return nil, err
	}
	out := new(Out)
	return out, do(g, out)
}

// users returns the ARNs of the balancers that forward to the group.
func (s *Service) users(g *Group) []string {
	var arns []string
	isGroup := func(t types.TargetGroupTuple) bool { return *t.TargetGroupArn == *g.TargetGroupArn }
	forwards := func(a types.Action) bool {
		return a.ForwardConfig != nil && slices.ContainsFunc(a.ForwardConfig.TargetGroups, isGroup)
	}
	for _, l := range s.Listeners {
		if slices.ContainsFunc(l.DefaultActions, forwards) || slices.ContainsFunc(l.Rules, func(r *Rule) bool { return slices.ContainsFunc(r.Actions, forwards) }) {
			arns = append(arns, *l.LoadBalancerArn)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(arns)))
}

// setHealthCheck takes the given fields, and then the defaults [M].
func setHealthCheck(g *types.TargetGroup, given types.TargetGroup) error {
	usual := types.ProtocolEnumTcp
	if strings.HasPrefix(string(g.Protocol), "HTTP") || g.Protocol == "" {
		usual = types.ProtocolEnumHttp
	}
	protocol := cmp.Or(given.HealthCheckProtocol, g.HealthCheckProtocol, usual)
	if protocol == "TCP" && (given.HealthCheckPath != nil || given.Matcher != nil || usual != "TCP") {
		return invalid("a TCP health check has no path or matcher, and is not for HTTP groups")
	}
	g.HealthCheckProtocol = protocol
	g.HealthCheckEnabled = new(g.TargetType != "lambda")
	g.HealthCheckPort = cmp.Or(given.HealthCheckPort, g.HealthCheckPort, new("traffic-port"))
	g.HealthCheckIntervalSeconds = cmp.Or(given.HealthCheckIntervalSeconds, g.HealthCheckIntervalSeconds, new(int32(30)))
	g.HealthCheckTimeoutSeconds = cmp.Or(given.HealthCheckTimeoutSeconds, g.HealthCheckTimeoutSeconds, new(int32(6)))
	g.HealthyThresholdCount = cmp.Or(given.HealthyThresholdCount, g.HealthyThresholdCount, new(int32(5)))
	g.UnhealthyThresholdCount = cmp.Or(given.UnhealthyThresholdCount, g.UnhealthyThresholdCount, new(int32(2)))
	g.HealthCheckPath = cmp.Or(given.HealthCheckPath, g.HealthCheckPath, new("/"))
	g.Matcher = cmp.Or(given.Matcher, g.Matcher, &types.Matcher{HttpCode: new("200")})
	if protocol == "TCP" {
		g.HealthCheckPath = nil
		g.Matcher = nil
	}
	return nil
}

// groupAttributes are the defaults, which depend on the kind of balancer that the protocol is for [M].
func groupAttributes(protocol types.ProtocolEnum) map[string]string {
	attributes := map[string]string{"deregistration_delay.timeout_seconds": "300", "stickiness.enabled": "false"}
	more := map[string]string{
		"stickiness.type": "source_ip", "deregistration_delay.connection_termination.enabled": "false",
		"preserve_client_ip.enabled": "true", "proxy_protocol_v2.enabled": "false",
	}
	if strings.HasPrefix(string(protocol), "HTTP") {
		more = map[string]string{
			"stickiness.type": "lb_cookie", "stickiness.lb_cookie.duration_seconds": "86400", "stickiness.app_cookie.duration_seconds": "86400",
			"stickiness.app_cookie.cookie_name": "", "load_balancing.algorithm.type": "round_robin", "slow_start.duration_seconds": "0",
		}
	}
	maps.Copy(attributes, more)
	return attributes
}

// CreateTargetGroup succeeds again with the same settings [M].
func (s *Service) CreateTargetGroup(in *elbv2.CreateTargetGroupInput) (*elbv2.CreateTargetGroupOutput, error) {
	given := awstest.Copy[types.TargetGroup](in)
	g := &Group{TargetGroup: given, Attributes: groupAttributes(in.Protocol), Targets: map[string]*Target{}, created: time.Now()}
	g.TargetGroupName = in.Name
	g.TargetType = cmp.Or(g.TargetType, "instance")
	if err := setHealthCheck(&g.TargetGroup, given); err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(s.Groups, func(other *Group) bool { return *other.TargetGroupName == *in.Name }); at >= 0 {
		g.TargetGroupArn = s.Groups[at].TargetGroupArn
		if !reflect.DeepEqual(g.TargetGroup, s.Groups[at].TargetGroup) {
			return nil, awstest.Refusal("DuplicateTargetGroupName", "the name exists, with different settings")
		}
	} else {
		g.TargetGroupArn = s.newARN("targetgroup/" + *in.Name)
		s.Groups = append(s.Groups, g)
	}
	return &elbv2.CreateTargetGroupOutput{TargetGroups: []types.TargetGroup{awstest.Copy[types.TargetGroup](g.TargetGroup)}}, s.tag(*g.TargetGroupArn, in.Tags)
}

func (s *Service) ModifyTargetGroup(in *elbv2.ModifyTargetGroupInput) (*elbv2.ModifyTargetGroupOutput, error) {
	return withGroup(s, in.TargetGroupArn, func(g *Group, _ *elbv2.ModifyTargetGroupOutput) error {
		return setHealthCheck(&g.TargetGroup, awstest.Copy[types.TargetGroup](in))
	})
}

// DeleteTargetGroup refuses a group that an action refers to [M].
func (s *Service) DeleteTargetGroup(in *elbv2.DeleteTargetGroupInput) (*elbv2.DeleteTargetGroupOutput, error) {
	return withGroup(s, in.TargetGroupArn, func(g *Group, _ *elbv2.DeleteTargetGroupOutput) error {
		if len(s.users(g)) > 0 {
			return awstest.Refusal("ResourceInUse", "the target group is in use by a listener or a rule")
		}
		s.Groups = slices.DeleteFunc(s.Groups, func(other *Group) bool { return other == g })
		return nil
	})
}

// DescribeTargetGroups takes 20 names or ARNs, and fails for one that it does not know.
// In an account with no target group, ARNs go to the scaling groups' fake, which takes any on trust.
func (s *Service) DescribeTargetGroups(in *elbv2.DescribeTargetGroupsInput) (*elbv2.DescribeTargetGroupsOutput, error) {
	if len(s.Groups) == 0 && len(in.TargetGroupArns) > 0 {
		return s.scaling.DescribeTargetGroups(in)
	}
	keys := slices.Concat(in.Names, in.TargetGroupArns)
	if len(keys) > 20 {
		return nil, invalid("at most 20 target groups")
	}
	for _, key := range keys {
		if _, err := s.group(key); err != nil {
			return nil, err
		}
	}
	if in.LoadBalancerArn != nil {
		if _, err := s.balancer(*in.LoadBalancerArn); err != nil {
			return nil, err
		}
	}
	var found []types.TargetGroup
	for _, g := range s.Groups {
		group := g.TargetGroup
		group.LoadBalancerArns = s.users(g)
		named := len(keys) == 0 || slices.Contains(keys, *g.TargetGroupName) || slices.Contains(keys, *g.TargetGroupArn)
		if named && (in.LoadBalancerArn == nil || slices.Contains(group.LoadBalancerArns, *in.LoadBalancerArn)) {
			found = append(found, group)
		}
	}
	found, next, err := page(found, in.Marker, in.PageSize)
	return &elbv2.DescribeTargetGroupsOutput{TargetGroups: found, NextMarker: next}, err
}

func (s *Service) DescribeTargetGroupAttributes(in *elbv2.DescribeTargetGroupAttributesInput) (*elbv2.DescribeTargetGroupAttributesOutput, error) {
	return withGroup(s, in.TargetGroupArn, func(g *Group, out *elbv2.DescribeTargetGroupAttributesOutput) error {
		out.Attributes = listAttributes[types.TargetGroupAttribute](g.Attributes)
		return nil
	})
}

func (s *Service) ModifyTargetGroupAttributes(in *elbv2.ModifyTargetGroupAttributesInput) (*elbv2.ModifyTargetGroupAttributesOutput, error) {
	return withGroup(s, in.TargetGroupArn, func(g *Group, _ *elbv2.ModifyTargetGroupAttributesOutput) error {
		return setAttributes(g.Attributes, in.Attributes)
	})
}

// Use puts the group behind a listener, so that its targets are checked.
func (s *Service) Use(g *Group) {
	forward := &types.ForwardActionConfig{TargetGroups: []types.TargetGroupTuple{{TargetGroupArn: g.TargetGroupArn}}}
	s.Listeners = append(s.Listeners, &Listener{Listener: types.Listener{
		ListenerArn: s.newARN("listener/app/other"), LoadBalancerArn: s.newARN("loadbalancer/app/other"),
		DefaultActions: []types.Action{{Type: "forward", ForwardConfig: forward}},
	}})
}

package elbtargetgroup

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

func protocol(text string) types.ProtocolEnum { return types.ProtocolEnum(strings.ToUpper(text)) }

func isHTTP(p types.ProtocolEnum) bool {
	return p == types.ProtocolEnumHttp || p == types.ProtocolEnumHttps
}

// withHealthCheck returns the group with the task's health check options on top.
func (p params) withHealthCheck(group types.TargetGroup) types.TargetGroup {
	group.HealthCheckProtocol = cmp.Or(protocol(p.CheckProtocol), group.HealthCheckProtocol)
	group.HealthCheckPort = cmp.Or(p.CheckPort, group.HealthCheckPort)
	group.HealthCheckIntervalSeconds = cmp.Or(p.CheckInterval, group.HealthCheckIntervalSeconds)
	group.HealthCheckTimeoutSeconds = cmp.Or(p.CheckTimeout, group.HealthCheckTimeoutSeconds)
	group.HealthyThresholdCount = cmp.Or(p.HealthyCount, group.HealthyThresholdCount)
	group.UnhealthyThresholdCount = cmp.Or(p.UnhealthyCount, group.UnhealthyThresholdCount)
	if protocol(p.CheckProtocol) == types.ProtocolEnumTcp {
		// A TCP check has no path or codes, but roles pass them whatever the protocol.
		group.HealthCheckPath = nil
		group.Matcher = nil
		return group
	}
	group.HealthCheckPath = cmp.Or(p.CheckPath, group.HealthCheckPath)
	if p.Codes != nil {
		codes := new(normalCodes(*p.Codes))
		group.Matcher = &types.Matcher{HttpCode: codes}
		if aws.ToString(group.ProtocolVersion) == "GRPC" {
			group.Matcher = &types.Matcher{GrpcCode: codes}
		}
	}
	return group
}

// normalCodes makes "302, 200" and the list [200, 302] the same as "200,302".
func normalCodes(text string) string {
	codes := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", []'", r) })
	return strings.Join(sets.Sorted(codes), ",")
}

// healthCheck returns the settings that the group has, in the form in which they are compared.
func healthCheck(group types.TargetGroup) elbv2x.Attributes {
	check := elbv2x.Attributes{}
	if group.HealthCheckProtocol != "" {
		check["protocol"] = string(group.HealthCheckProtocol)
	}
	elbv2x.Set(check, "port", group.HealthCheckPort)
	elbv2x.Set(check, "path", group.HealthCheckPath)
	elbv2x.Set(check, "interval", group.HealthCheckIntervalSeconds)
	elbv2x.Set(check, "timeout", group.HealthCheckTimeoutSeconds)
	elbv2x.Set(check, "healthy_threshold_count", group.HealthyThresholdCount)
	elbv2x.Set(check, "unhealthy_threshold_count", group.UnhealthyThresholdCount)
	if group.Matcher != nil {
		check["successful_response_codes"] = normalCodes(aws.ToString(cmp.Or(group.Matcher.GrpcCode, group.Matcher.HttpCode)))
	}
	return check
}

func (p params) checkHealthCheck(want types.TargetGroup) error {
	given := p.withHealthCheck(types.TargetGroup{})
	port, badPort := strconv.ParseUint(aws.ToString(p.CheckPort), 10, 16)
	// AWS checks a network balancer's targets by TCP unless told otherwise.
	byTCP := want.Protocol != "" && !isHTTP(cmp.Or(want.HealthCheckProtocol, want.Protocol))
	switch {
	case p.CheckProtocol != "" && !isHTTP(given.HealthCheckProtocol) && (given.HealthCheckProtocol != types.ProtocolEnumTcp || isHTTP(want.Protocol)):
		return fmt.Errorf("health_check_protocol cannot be %s for a group with protocol %s", given.HealthCheckProtocol, want.Protocol)
	case byTCP && (given.HealthCheckPath != nil || given.Matcher != nil):
		return errors.New("health_check_path and successful_response_codes need health_check_protocol http or https, since this group is checked by TCP")
	case p.CheckPort != nil && *p.CheckPort != "traffic-port" && (badPort != nil || port == 0):
		return fmt.Errorf("health_check_port must be a port or traffic-port, but is %q", *p.CheckPort)
	case given.HealthCheckPath != nil && !strings.HasPrefix(*p.CheckPath, "/"):
		return fmt.Errorf("health_check_path must start with /, but is %q", *p.CheckPath)
	case given.Matcher != nil && strings.Trim(normalCodes(*p.Codes), "0123456789,-") != "":
		return fmt.Errorf("successful_response_codes must be like 200,250-260, but is %q", *p.Codes)
	}
	return nil
}

// checkTiming refuses a new timeout or interval with which checks would overlap. Only a network balancer lets the two be equal.
func checkTiming(have, want types.TargetGroup) error {
	timeout := aws.ToInt32(want.HealthCheckTimeoutSeconds)
	interval := aws.ToInt32(want.HealthCheckIntervalSeconds)
	same := timeout == aws.ToInt32(have.HealthCheckTimeoutSeconds) && interval == aws.ToInt32(have.HealthCheckIntervalSeconds)
	if same || interval == 0 {
		return nil
	}
	if timeout > interval || timeout == interval && isHTTP(want.Protocol) {
		return fmt.Errorf("health_check_timeout %d must be less than health_check_interval %d", timeout, interval)
	}
	return nil
}

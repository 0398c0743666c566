package elbclassiclbinfo

import (
	"context"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbx"
)

type view struct {
	types.LoadBalancerDescription
	Name                    string                        `json:"name" doc:"The same as load_balancer_name."`
	CanonicalHostedZoneName *string                       `json:"canonical_hosted_zone_name" doc:"Name of its hosted zone, or null if it has none."`
	HostedZoneName          *string                       `json:"hosted_zone_name" doc:"The same as canonical_hosted_zone_name."`
	HostedZoneID            *string                       `json:"hosted_zone_id" doc:"The same as canonical_hosted_zone_name_id."`
	Zones                   []string                      `json:"zones" doc:"The same as availability_zones."`
	Listeners               []*types.Listener             `json:"listeners" doc:"The listeners, without their policies."`
	HealthCheck             healthCheck                   `json:"health_check" doc:"The health check, with its target both whole and in parts."`
	Instances               []any                         `json:"instances" doc:"Its instances: ids under the names ec2_elb_facts and ec2_elb_info, and otherwise dictionaries with instance_id."`
	InService               []string                      `json:"instances_inservice" doc:"Ids of the instances that AWS calls InService, which includes those that are draining."`
	InServiceCount          int                           `json:"instances_inservice_count" doc:"Their number."`
	InServicePercent        float64                       `json:"instances_inservice_percent" doc:"Their share of those that are InService or OutOfService, from 0 to 100."`
	OutOfService            []string                      `json:"instances_outofservice" doc:"Ids of the instances that are OutOfService."`
	OutOfServiceCount       int                           `json:"instances_outofservice_count" doc:"Their number."`
	Unknown                 []string                      `json:"instances_unknownservice" doc:"Ids of the instances in any other state."`
	UnknownCount            int                           `json:"instances_unknownservice_count" doc:"Their number."`
	Attributes              *types.LoadBalancerAttributes `json:"attributes,omitempty" doc:"Its attributes."`
	Tags                    map[string]string             `json:"tags" doc:"Its tags."`
}

type healthCheck struct {
	*types.HealthCheck
	Protocol        string `json:"ping_protocol,omitempty" doc:"The target's protocol, in lower case."`
	Port            int    `json:"ping_port,omitempty" doc:"The target's port."`
	Path            string `json:"ping_path,omitempty" returned:"for http and https" doc:"The target's path."`
	ResponseTimeout *int32 `json:"response_timeout,omitempty" doc:"The same as timeout."`
}

func viewOf(ctx context.Context, b elbx.Balancer, tags map[string]string, attributes *types.LoadBalancerAttributes, health []types.InstanceState) view {
	v := view{
		LoadBalancerDescription: b,
		Name:                    elbx.Name(b),
		CanonicalHostedZoneName: b.CanonicalHostedZoneName,
		HostedZoneName:          b.CanonicalHostedZoneName,
		HostedZoneID:            b.CanonicalHostedZoneNameID,
		Zones:                   b.AvailabilityZones,
		HealthCheck:             healthCheckOf(b.HealthCheck),
		Attributes:              attributes,
		Tags:                    tags,
	}
	for _, description := range b.ListenerDescriptions {
		v.Listeners = append(v.Listeners, description.Listener)
	}
	asIDs := calledEC2ELB(ctx)
	for _, instance := range b.Instances {
		if asIDs {
			v.Instances = append(v.Instances, instance.InstanceId)
		} else {
			v.Instances = append(v.Instances, instance)
		}
	}
	v.InService, v.OutOfService, v.Unknown = elbx.ByState(health)
	v.InServiceCount = len(v.InService)
	v.OutOfServiceCount = len(v.OutOfService)
	v.UnknownCount = len(v.Unknown)
	if known := v.InServiceCount + v.OutOfServiceCount; known > 0 {
		v.InServicePercent = float64(v.InServiceCount) / float64(known) * 100
	}
	return v
}

// healthCheckOf splits a target such as HTTP:80/health into its parts.
func healthCheckOf(check *types.HealthCheck) healthCheck {
	if check == nil {
		return healthCheck{}
	}
	protocol, address, _ := strings.Cut(aws.ToString(check.Target), ":")
	portText, _, _ := strings.Cut(address, "/")
	port, _ := strconv.Atoi(portText)
	return healthCheck{
		HealthCheck:     check,
		Protocol:        strings.ToLower(protocol),
		Port:            port,
		Path:            strings.TrimPrefix(address, portText),
		ResponseTimeout: check.Timeout,
	}
}

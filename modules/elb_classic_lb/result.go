package elbclassiclb

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/elbx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type result struct {
	ELB          summary       `json:"elb" doc:"The balancer, in the form of Ansible 2.x. If it does not exist, only name, status and region."`
	LoadBalancer *balancerView `json:"load_balancer,omitempty" returned:"when state is present" doc:"The balancer, as AWS describes it."`
	Facts        *facts        `json:"ansible_facts,omitempty" returned:"when the task names the module without a collection" doc:"Facts for the host."`
}

type facts struct {
	ELB string `json:"ec2_elb" doc:"Always the word info."`
}

type summary struct {
	Name   string `json:"name" doc:"Its name."`
	Status string `json:"status" doc:"created, exists, deleted, or gone if there was nothing to delete."`
	Region string `json:"region" doc:"Its region."`
	*details
}

type details struct {
	DNSName        *string               `json:"dns_name" doc:"Its DNS name, or a placeholder when check mode would create it."`
	HostedZoneName *string               `json:"hosted_zone_name" doc:"Name of its hosted zone, or null."`
	HostedZoneID   *string               `json:"hosted_zone_id" doc:"Id of its hosted zone, or null."`
	Scheme         string                `json:"scheme" doc:"internal or internet-facing."`
	Zones          []string              `json:"zones" doc:"Its availability zones."`
	Subnets        []string              `json:"subnets" doc:"Ids of its subnets."`
	Groups         []string              `json:"security_group_ids" doc:"Ids of its security groups."`
	Listeners      [][]any               `json:"listeners" doc:"For each listener: its port, the instance port, the protocol, the instance protocol and any certificate."`
	HealthCheck    types.HealthCheck     `json:"health_check" doc:"Its health check."`
	Instances      []string              `json:"instances" doc:"Ids of its instances."`
	Health         []types.InstanceState `json:"instance_health" doc:"The state of each instance."`
	InService      int                   `json:"in_service_count" doc:"How many are InService."`
	OutOfService   int                   `json:"out_of_service_count" doc:"How many are OutOfService."`
	Unknown        int                   `json:"unknown_instance_state_count" doc:"How many are in any other state."`
	LBCookie       *string               `json:"lb_cookie_policy" doc:"Name of its first stickiness policy of the type loadbalancer, or null."`
	AppCookie      *string               `json:"app_cookie_policy" doc:"Name of its first stickiness policy of the type application, or null."`
	ProxyPolicy    any                   `json:"proxy_policy" doc:"Name of its proxy protocol policy, a list if it has several, or null."`
	Backends       []string              `json:"backends" doc:"The policies of the instance ports, each as port:name."`
	Draining       *int32                `json:"connection_draining_timeout,omitempty" doc:"Seconds for which connections drain. AWS reports it even while draining is off."`
	IdleTimeout    int32                 `json:"idle_timeout" doc:"Seconds after which an idle connection is closed."`
	CrossZone      string                `json:"cross_az_load_balancing" doc:"The text yes or no."`
	Tags           map[string]string     `json:"tags" doc:"Its tags."`
}

type balancerView struct {
	types.LoadBalancerDescription
	Tags       map[string]string            `json:"tags" doc:"Its tags."`
	Attributes types.LoadBalancerAttributes `json:"load_balancer_attributes" doc:"Its attributes."`
	// The name differs from the embedded field Policies, which stays in the result.
	Described []types.PolicyDescription `json:"load_balancer_policies" doc:"Its policies, with their attributes."`
}

func (t *task) Result(ctx context.Context, before, after *state) (*result, error) {
	r := &result{ELB: summary{Name: t.Name, Status: status(before, after), Region: t.region}}
	// A fact would hide an inventory variable of the same name, which today's playbooks do not expect.
	if !ansiblemod.Qualified(ctx) {
		r.Facts = &facts{"info"}
	}
	if after == nil {
		return r, nil
	}
	b := after.description()
	b.LoadBalancerName = &t.Name
	r.ELB.details = detailsOf(after, b)
	r.LoadBalancer = &balancerView{LoadBalancerDescription: b, Tags: after.tags, Attributes: after.allAttributes(), Described: after.read.policies}
	return r, nil
}

func status(before, after *state) string {
	switch {
	case before == nil && after == nil:
		return "gone"
	case before == nil:
		return "created"
	case after == nil:
		return "deleted"
	}
	return "exists"
}

// description returns what AWS said with the state on top, so that it also serves as a prediction.
func (s *state) description() elbx.Balancer {
	b := s.read.balancer
	b.Scheme = &s.scheme
	b.Subnets = append([]string{}, s.subnets...)
	b.AvailabilityZones = append([]string{}, s.zones...)
	b.SecurityGroups = append([]string{}, s.groups...)
	b.Instances = elbx.Instances(s.instances...)
	if s.healthCheck.Target != "" {
		b.HealthCheck = s.healthCheck.request()
	}

	// Listeners keep AWS's order, and new ones come last.
	var ports []int32
	for _, described := range b.ListenerDescriptions {
		ports = append(ports, elbx.Value(described.Listener).LoadBalancerPort)
	}
	b.ListenerDescriptions = []types.ListenerDescription{}
	for _, l := range s.requests(wantList(ports, s.ports(), false)) {
		b.ListenerDescriptions = append(b.ListenerDescriptions, types.ListenerDescription{Listener: &l, PolicyNames: s.policiesOf(l.LoadBalancerPort)})
	}
	b.BackendServerDescriptions = []types.BackendServerDescription{}
	for _, port := range slices.Sorted(maps.Keys(s.backends)) {
		if names := s.backends[port]; len(names) > 0 {
			b.BackendServerDescriptions = append(b.BackendServerDescriptions, types.BackendServerDescription{InstancePort: &port, PolicyNames: names})
		}
	}
	b.Policies = s.policies()
	return b
}

func (s *state) policies() *types.Policies {
	others := elbx.Value(s.read.balancer.Policies).OtherPolicies
	policies := &types.Policies{
		AppCookieStickinessPolicies: []types.AppCookieStickinessPolicy{},
		LBCookieStickinessPolicies:  []types.LBCookieStickinessPolicy{},
		OtherPolicies:               append([]string{}, wantList(others, s.proxyPolicies, false)...),
	}
	for _, name := range slices.Sorted(maps.Keys(s.cookies)) {
		c := s.cookies[name]
		if c.Name != "" {
			policies.AppCookieStickinessPolicies = append(policies.AppCookieStickinessPolicies, types.AppCookieStickinessPolicy{PolicyName: &name, CookieName: &c.Name})
			continue
		}
		policy := types.LBCookieStickinessPolicy{PolicyName: &name}
		if c.Expiration > 0 {
			policy.CookieExpirationPeriod = &c.Expiration
		}
		policies.LBCookieStickinessPolicies = append(policies.LBCookieStickinessPolicies, policy)
	}
	return policies
}

// allAttributes returns the attributes that AWS gave, with the state's on top.
func (s *state) allAttributes() types.LoadBalancerAttributes {
	all := s.read.attributes
	changes := s.attributes.changesFrom(attributesOf(all))
	all.CrossZoneLoadBalancing = cmp.Or(changes.CrossZoneLoadBalancing, all.CrossZoneLoadBalancing, &types.CrossZoneLoadBalancing{})
	all.ConnectionSettings = cmp.Or(changes.ConnectionSettings, all.ConnectionSettings)
	all.ConnectionDraining = cmp.Or(changes.ConnectionDraining, all.ConnectionDraining, &types.ConnectionDraining{})
	all.AccessLog = cmp.Or(changes.AccessLog, all.AccessLog, &types.AccessLog{})
	return all
}

func detailsOf(s *state, b elbx.Balancer) *details {
	inService, outOfService, unknown := elbx.ByState(s.read.health)
	d := &details{
		DNSName:        b.DNSName,
		HostedZoneName: b.CanonicalHostedZoneName,
		HostedZoneID:   b.CanonicalHostedZoneNameID,
		Scheme:         s.scheme,
		Zones:          s.zones,
		Subnets:        s.subnets,
		Groups:         s.groups,
		HealthCheck:    elbx.Value(b.HealthCheck),
		Instances:      s.instances,
		Health:         s.read.health,
		InService:      len(inService),
		OutOfService:   len(outOfService),
		Unknown:        len(unknown),
		Draining:       cmp.Or(s.allAttributes().ConnectionDraining.Timeout, elbx.Value(s.read.attributes.ConnectionDraining).Timeout),
		IdleTimeout:    s.attributes.idleTimeout,
		CrossZone:      "no",
		Tags:           s.tags,
	}
	if s.attributes.crossZone {
		d.CrossZone = "yes"
	}
	for _, described := range b.ListenerDescriptions {
		l := described.Listener
		row := []any{l.LoadBalancerPort, l.InstancePort, l.Protocol, l.InstanceProtocol}
		if l.SSLCertificateId != nil {
			row = append(row, l.SSLCertificateId)
		}
		d.Listeners = append(d.Listeners, row)
	}
	for _, backend := range b.BackendServerDescriptions {
		for _, name := range backend.PolicyNames {
			d.Backends = append(d.Backends, fmt.Sprintf("%d:%s", *backend.InstancePort, name))
		}
	}
	if policies := b.Policies.LBCookieStickinessPolicies; len(policies) > 0 {
		d.LBCookie = policies[0].PolicyName
	}
	if policies := b.Policies.AppCookieStickinessPolicies; len(policies) > 0 {
		d.AppCookie = policies[0].PolicyName
	}
	if len(s.proxyPolicies) == 1 {
		d.ProxyPolicy = s.proxyPolicies[0]
	} else if len(s.proxyPolicies) > 1 {
		d.ProxyPolicy = s.proxyPolicies
	}
	return d
}

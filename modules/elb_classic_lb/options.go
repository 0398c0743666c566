package elbclassiclb

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name           string             `arg:"name,required" doc:"Name of the balancer."`
	State          string             `arg:"state,required" choices:"present,absent" doc:"Whether the balancer should exist."`
	Scheme         string             `arg:"scheme,omitempty" choices:"internal,internet-facing" doc:"Who can reach a new balancer; internet-facing when omitted. It cannot be changed later."`
	Listeners      []listenerOption   `arg:"listeners" doc:"The listeners, matched by load_balancer_port. A new balancer needs one."`
	PurgeListeners bool               `arg:"purge_listeners" default:"true" doc:"Whether to delete the listeners that a given listeners does not list."`
	Instances      []string           `arg:"instance_ids" doc:"Instances to register."`
	PurgeInstances bool               `arg:"purge_instance_ids" default:"false" doc:"Whether to deregister the instances that a given instance_ids does not list. The last ones in service stay until a listed one is."`
	Subnets        []string           `arg:"subnets" doc:"Ids of subnets to attach, one in each zone. A new balancer needs these or zones."`
	PurgeSubnets   bool               `arg:"purge_subnets" default:"false" doc:"Whether to detach the subnets that a given subnets does not list."`
	Zones          []string           `arg:"zones" doc:"Availability zones to enable, for a balancer in the default VPC."`
	PurgeZones     bool               `arg:"purge_zones" default:"false" doc:"Whether to disable the zones that a given zones does not list."`
	GroupIDs       []string           `arg:"security_group_ids" doc:"Ids of all its security groups."`
	GroupNames     []string           `arg:"security_group_names" doc:"Names of all its security groups, which are looked up in the balancer's VPC."`
	HealthCheck    *healthCheckOption `arg:"health_check,omitempty" doc:"How the instances are checked."`
	Draining       *int32             `arg:"connection_draining_timeout,omitempty" min:"0" max:"3600" doc:"Seconds for which a deregistered instance keeps its connections. 0 turns draining off."`
	IdleTimeout    *int32             `arg:"idle_timeout,omitempty" min:"1" max:"4000" doc:"Seconds after which an idle connection is closed."`
	CrossZone      *bool              `arg:"cross_az_load_balancing,omitempty" doc:"Whether requests are spread over the instances of all zones."`
	Stickiness     *stickinessOption  `arg:"stickiness,omitempty" doc:"Sticky sessions, for all HTTP and HTTPS listeners."`
	AccessLogs     *accessLogsOption  `arg:"access_logs,omitempty" doc:"Where requests are logged."`
	Tags           map[string]string  `arg:"tags" aliases:"resource_tags" doc:"Tags of the balancer."`
	PurgeTags      bool               `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that a given tags does not list. Those that start with aws: stay."`
	Wait           bool               `arg:"wait" default:"false" doc:"Whether to wait until added instances are in service, or until a deleted balancer's network interfaces are gone."`
	WaitTimeout    int32              `arg:"wait_timeout" default:"180" min:"0" max:"600" doc:"Longest wait, in seconds."`
}

// lenient has a dictionary's unknown keys ignored with a warning. Ansible 2.x never checked them.
type lenient struct{}

func (lenient) Rules() ansiblemod.Rules { return ansiblemod.Rules{WarnUnknown: true} }

type listenerOption struct {
	lenient
	Port             int32   `arg:"load_balancer_port,required" min:"1" max:"65535" doc:"Port on which the balancer listens."`
	Protocol         string  `arg:"protocol,required" doc:"HTTP, HTTPS, TCP or SSL, in any case."`
	InstancePort     int32   `arg:"instance_port,required" min:"1" max:"65535" doc:"Port on which the instances listen."`
	InstanceProtocol string  `arg:"instance_protocol" doc:"Protocol towards the instances. When omitted, a listener that keeps its protocol and instance_port keeps this too, and any other uses protocol."`
	Certificate      *string `arg:"ssl_certificate_id" doc:"ARN of the certificate, for HTTPS and SSL. When omitted or empty, the listener keeps the one that it has."`
	ProxyProtocol    *bool   `arg:"proxy_protocol,omitempty" doc:"Whether connections to instance_port start with a proxy protocol header. When omitted, that port stays as it is."`
}

type healthCheckOption struct {
	lenient
	Protocol  string `arg:"ping_protocol,required" doc:"HTTP, HTTPS, TCP or SSL, in any case."`
	Port      int32  `arg:"ping_port,required" min:"1" max:"65535" doc:"Port to check."`
	Path      string `arg:"ping_path" doc:"Path to request, which HTTP and HTTPS need."`
	Interval  int32  `arg:"interval,required" min:"5" max:"300" doc:"Seconds between checks."`
	Timeout   int32  `arg:"timeout,required" aliases:"response_timeout" min:"2" max:"60" doc:"Seconds to wait for an answer, which must be fewer than interval."`
	Unhealthy int32  `arg:"unhealthy_threshold,required" min:"2" max:"10" doc:"Failures in a row that take an instance out of service."`
	Healthy   int32  `arg:"healthy_threshold,required" min:"2" max:"10" doc:"Successes in a row that put an instance in service."`
}

type stickinessOption struct {
	lenient
	Enabled    bool   `arg:"enabled" default:"true" doc:"Whether sessions are sticky."`
	Type       string `arg:"type,omitempty" choices:"application,loadbalancer" doc:"Whose cookie marks a session."`
	Cookie     string `arg:"cookie" doc:"Name of the cookie, for the type application."`
	Expiration *int64 `arg:"expiration,omitempty" min:"0" doc:"Seconds that a session lasts, for the type loadbalancer. With 0, which a new policy uses, it lasts until the browser closes."`
}

type accessLogsOption struct {
	lenient
	Enabled  bool    `arg:"enabled" default:"true" doc:"Whether requests are logged."`
	Bucket   string  `arg:"s3_location" doc:"Name of the S3 bucket."`
	Prefix   *string `arg:"s3_prefix" doc:"Prefix of the logs' keys. Empty means none."`
	Interval int32   `arg:"interval,omitempty" choices:"5,60" doc:"Minutes between logs. Logs that are turned on use 60."`
}

// cleaned returns the options without stray spaces, and with protocols in AWS's upper case.
func (p params) cleaned() params {
	p.Name = strings.TrimSpace(p.Name)
	p.Instances = cleanList(p.Instances)
	p.Subnets = cleanList(p.Subnets)
	p.Zones = cleanList(p.Zones)
	p.GroupIDs = cleanList(p.GroupIDs)
	p.GroupNames = cleanList(p.GroupNames)
	// Playbooks for several accounts give both options, and leave one empty.
	if len(p.Zones) == 0 && len(p.Subnets) > 0 {
		p.Zones = nil
	}
	if len(p.Subnets) == 0 && len(p.Zones) > 0 {
		p.Subnets = nil
	}
	p.Listeners = slices.Clone(p.Listeners)
	for i, l := range p.Listeners {
		p.Listeners[i].Protocol = upper(l.Protocol)
		p.Listeners[i].InstanceProtocol = upper(l.InstanceProtocol)
	}
	return p
}

func upper(text string) string { return strings.ToUpper(strings.TrimSpace(text)) }

// cleanList drops blank and repeated items. A list of only blanks, which an
// empty variable leaves behind, counts as omitted: only [] means "none".
func cleanList(items []string) []string {
	if len(items) == 0 {
		return items
	}
	var trimmed []string
	for _, item := range items {
		trimmed = append(trimmed, strings.TrimSpace(item))
	}
	return sets.Without(sets.Distinct(trimmed), []string{""})
}

// checkPurges refuses a blank among the items to keep. An empty variable
// leaves one, and what it stood for would be purged.
func (p params) checkPurges() error {
	check := func(option string, items []string, purge bool) error {
		isBlank := func(item string) bool { return strings.TrimSpace(item) == "" }
		if purge && p.State == "present" && len(cleanList(items)) > 0 && slices.ContainsFunc(items, isBlank) {
			return fmt.Errorf("%s holds an empty item, and purge_%s would remove what it stands for", option, option)
		}
		return nil
	}
	return errors.Join(
		check("instance_ids", p.Instances, p.PurgeInstances),
		check("subnets", p.Subnets, p.PurgeSubnets),
		check("zones", p.Zones, p.PurgeZones),
	)
}

// check refuses options that are wrong whatever the balancer is like.
func (p params) check() error {
	if !resource.IsBalancerName(p.Name) {
		return fmt.Errorf("name can have up to 32 letters, digits and inner hyphens, but is %q", p.Name)
	}
	if p.State == "absent" {
		return nil
	}
	problems := []error{resource.CheckTags("tags", p.Tags), p.HealthCheck.check(), p.Stickiness.check()}
	refuse := func(format string, args ...any) { problems = append(problems, fmt.Errorf(format, args...)) }
	if len(p.Zones) > 0 && len(p.Subnets) > 0 {
		refuse("parameters are mutually exclusive: zones|subnets")
	}
	if len(p.GroupIDs) > 0 && len(p.GroupNames) > 0 {
		refuse("parameters are mutually exclusive: security_group_ids|security_group_names")
	}
	if count := len(p.GroupIDs) + len(p.GroupNames); count > mostGroups {
		refuse("a balancer can have %d security groups, but %d are given", mostGroups, count)
	}
	for _, id := range p.GroupIDs {
		if !ec2x.IsSecurityGroupID(id) {
			refuse("security_group_ids holds %q, which is no id; names go in security_group_names", id)
		}
	}
	for _, id := range p.Instances {
		if !strings.HasPrefix(id, "i-") && !ansiblemod.HasPlaceholder(id) {
			refuse("instance_ids holds %q, which is no instance id", id)
		}
	}
	if logs := p.AccessLogs; logs != nil && logs.Enabled && strings.TrimSpace(logs.Bucket) == "" {
		refuse("access_logs needs s3_location, unless enabled is false")
	}
	for i, l := range p.Listeners {
		if err := l.check(p.Listeners[:i]); err != nil {
			refuse("the listener on port %d %w", l.Port, err)
		}
	}
	return errors.Join(problems...)
}

func (l listenerOption) certificate() string { return strings.TrimSpace(aws.ToString(l.Certificate)) }

func (l listenerOption) instanceProtocol() string { return cmp.Or(l.InstanceProtocol, l.Protocol) }

func (l listenerOption) listener() listener {
	made := listener{Protocol: l.Protocol, InstancePort: l.InstancePort, InstanceProtocol: l.instanceProtocol()}
	// AWS discards the certificate of a plain listener.
	if isSecure(l.Protocol) {
		made.Certificate = l.certificate()
	}
	return made
}

func (l listenerOption) check(earlier []listenerOption) error {
	for _, protocol := range []string{l.Protocol, l.instanceProtocol()} {
		if !isProtocol(protocol) {
			return fmt.Errorf("has the protocol %q, which is none of HTTP, HTTPS, TCP and SSL", protocol)
		}
	}
	if isHTTP(l.Protocol) != isHTTP(l.instanceProtocol()) {
		return fmt.Errorf("cannot pass %s on as %s: both protocols must be HTTP or HTTPS, or both TCP or SSL", l.Protocol, l.InstanceProtocol)
	}
	if arn := l.listener().Certificate; arn != "" && !strings.HasPrefix(arn, "arn:") && !ansiblemod.HasPlaceholder(arn) {
		return fmt.Errorf("has the ssl_certificate_id %q, which is no ARN", arn)
	}
	for _, other := range earlier {
		if other.Port == l.Port && other.listener() != l.listener() {
			return errors.New("is given twice, with different settings")
		}
		bothSay := other.ProxyProtocol != nil && l.ProxyProtocol != nil
		if other.InstancePort == l.InstancePort && bothSay && *other.ProxyProtocol != *l.ProxyProtocol {
			return fmt.Errorf("and that on port %d share an instance_port, so they must agree on proxy_protocol", other.Port)
		}
	}
	return nil
}

func (h *healthCheckOption) check() error {
	switch {
	case h == nil:
		return nil
	case !isProtocol(upper(h.Protocol)):
		return fmt.Errorf("health_check has the ping_protocol %q, which is none of HTTP, HTTPS, TCP and SSL", h.Protocol)
	case isHTTP(upper(h.Protocol)) && strings.TrimSpace(h.Path) == "":
		return errors.New("health_check needs ping_path with HTTP and HTTPS")
	case h.Timeout >= h.Interval:
		return fmt.Errorf("health_check has a timeout of %d, which must be less than its interval of %d", h.Timeout, h.Interval)
	}
	return nil
}

func (h *healthCheckOption) healthCheck() healthCheck {
	target := fmt.Sprintf("%s:%d", upper(h.Protocol), h.Port)
	if isHTTP(upper(h.Protocol)) {
		target += "/" + strings.TrimPrefix(strings.TrimSpace(h.Path), "/")
	}
	return healthCheck{Target: target, Interval: h.Interval, Timeout: h.Timeout, UnhealthyThreshold: h.Unhealthy, HealthyThreshold: h.Healthy}
}

func (s *stickinessOption) check() error {
	switch {
	case s == nil || !s.Enabled:
		return nil
	case s.Type == "":
		return errors.New("stickiness needs type, unless enabled is false")
	case s.Type == "application" && strings.TrimSpace(s.Cookie) == "":
		return errors.New("stickiness of the type application needs cookie")
	}
	return nil
}

// cookie takes an omitted expiration from the first listener of live that has the balancer's own cookie.
func (s *stickinessOption) cookie(live *state) cookie {
	if s.Type == "application" {
		return cookie{Name: strings.TrimSpace(s.Cookie)}
	}
	if s.Expiration != nil {
		return cookie{Expiration: *s.Expiration}
	}
	for _, port := range live.ports() {
		if c, isSticky := live.cookies[live.sticky[port]]; isSticky && c.Name == "" {
			return c
		}
	}
	return cookie{}
}

// accessLog returns live with the options on top.
func (o *accessLogsOption) accessLog(live accessLog) accessLog {
	if !o.Enabled {
		return accessLog{}
	}
	return accessLog{
		Bucket:   strings.TrimSpace(o.Bucket),
		Prefix:   *cmp.Or(o.Prefix, &live.Prefix),
		Interval: cmp.Or(o.Interval, live.Interval, 60),
	}
}

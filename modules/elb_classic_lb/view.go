package elbclassiclb

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

type listenerView struct {
	listener
	ProxyProtocol bool
	Stickiness    *cookie
}

func (t *task) View(s *state) any { return t.settings(s) }

// settings returns a balancer by the names of the options. Of what AWS chooses
// for a new balancer, it shows only the parts that the task sets.
func (t *task) settings(s *state) map[string]any {
	listeners := map[string]listenerView{}
	for port, l := range s.listeners {
		view := listenerView{listener: l, ProxyProtocol: s.hasProxyProtocol(l.InstancePort)}
		if c, isSticky := s.cookies[s.sticky[port]]; isSticky {
			view.Stickiness = &c
		}
		listeners[strconv.Itoa(int(port))] = view
	}
	settings := map[string]any{
		"name":                        t.Name,
		"scheme":                      s.scheme,
		"listeners":                   listeners,
		"connection_draining_timeout": s.attributes.draining,
		"idle_timeout":                s.attributes.idleTimeout,
		"cross_az_load_balancing":     s.attributes.crossZone,
		"tags":                        resource.WantTags(s.tags, nil, false),
	}
	if s.attributes.accessLog.Bucket != "" {
		settings["access_logs"] = s.attributes.accessLog
	}
	if t.Zones != nil {
		settings["zones"] = sets.Sorted(s.zones)
	} else {
		settings["subnets"] = sets.Sorted(s.subnets)
	}
	if len(t.GroupIDs)+len(t.GroupNames) > 0 {
		settings["security_group_ids"] = sets.Sorted(s.groups)
	}
	if t.HealthCheck != nil {
		settings["health_check"] = s.healthCheck
	}
	if t.Instances != nil || t.State == "absent" {
		settings["instance_ids"] = sets.Sorted(s.instances)
	}
	return settings
}

func (t *task) Pending(have, want, now *state) string {
	switch {
	case want == nil && now == nil:
		return ""
	case want == nil:
		return "the balancer is still listed"
	case now == nil:
		return "the balancer is not listed yet"
	}
	if len(now.notes) > 0 {
		return "a listener is still being replaced"
	}
	have = cmp.Or(have, asCreated(want))

	// An Auto Scaling group may add and remove other instances meanwhile.
	added, removed := sets.Diff(have.instances, want.instances)
	if len(sets.Without(added, now.instances)) > 0 || len(sets.Without(removed, now.instances)) < len(removed) {
		return "instance_ids does not show the change"
	}
	before, wanted, shown := t.settings(have), t.settings(want), t.settings(now)
	delete(before, "instance_ids")
	delete(wanted, "instance_ids")
	for _, key := range sets.Sorted(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(wanted))) {
		if !resource.Same(before[key], wanted[key]) && !resource.Same(shown[key], wanted[key]) {
			return key + " does not show the change"
		}
	}
	return ""
}

package ec2inventorygroups

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type rule struct {
	Name          string         `arg:"name,required" doc:"Name of the inventory group. Several rules may fill one group. A rule with no other key takes every instance."`
	ScalingGroups []string       `arg:"scaling_groups" doc:"Exact names of Auto Scaling groups, of which the instance must be in one. An empty list matches nothing."`
	Tags          map[string]any `arg:"tags" doc:"Tags that the instance must all have, each with one exact value or a list of them. An empty dictionary with no scaling_groups matches nothing."`

	values map[string][]string // Tags as text
}

// prepare checks the rule, and fills in values.
func (r *rule) prepare() error {
	r.Name = strings.TrimSpace(r.Name)
	// Ansible has its own use for these names, and add_host splits a name at commas.
	if slices.Contains([]string{"", "all", "ungrouped", "_meta"}, r.Name) || strings.ContainsAny(r.Name, ",{}") {
		return fmt.Errorf("groups: %q cannot be the name of an inventory group", r.Name)
	}
	r.values = map[string][]string{}
	for key, given := range r.Tags {
		r.values[key] = nil
		for _, value := range query.Values(given) {
			switch value := value.(type) {
			case nil, []any, map[string]any:
				return fmt.Errorf("groups: the tag %q of %s must have one value or a flat list of values", key, r.Name)
			case bool: // ec2_asg writes True, and most other tools true
				r.values[key] = append(r.values[key], strconv.FormatBool(value))
			}
			r.values[key] = append(r.values[key], ansiblemod.Text(value))
		}
	}
	return nil
}

func (r *rule) matches(h *host) bool {
	for key, values := range r.values {
		if value, ok := h.Tags[key]; !ok || !slices.Contains(values, value) {
			return false
		}
	}
	if r.ScalingGroups == nil {
		return r.Tags == nil || len(r.Tags) > 0
	}
	return h.ScalingGroup != "" && slices.Contains(r.ScalingGroups, h.ScalingGroup)
}

// classify returns the hosts that belong in the inventory, each once and with its groups.
func classify(hosts []host, rules []rule) (kept []host) {
	seen := map[string]bool{}
	for _, h := range hosts {
		if h.State == "terminated" || h.State == "shutting-down" || seen[h.InstanceID] {
			continue
		}
		seen[h.InstanceID] = true
		for i := range rules {
			if rules[i].matches(&h) && !slices.Contains(h.Groups, rules[i].Name) {
				h.Groups = append(h.Groups, rules[i].Name)
			}
		}
		if rules == nil || h.Groups != nil {
			kept = append(kept, h)
		}
	}
	return kept
}

package options

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

const (
	// MaxBalancers is how many load balancers, and how many target groups, one group can have.
	MaxBalancers = 50

	maxNameLength = 255
	minLifetime   = 86400
)

// Check refuses what is wrong whatever the live group is like. It names all the problems at once.
func (o *Options) Check() error {
	var problems []error
	refuse := func(format string, args ...any) { problems = append(problems, fmt.Errorf(format, args...)) }

	if isBlank(o.Name) {
		refuse("name is empty")
	}
	if o.Absent() {
		return errors.Join(problems...)
	}
	if utf8.RuneCountInString(o.Name) > maxNameLength || strings.Contains(o.Name, ":") {
		refuse("name must have at most %d characters and no colon", maxNameLength)
	}
	for n := range o.Tags {
		problems = append(problems, o.CheckTagForm(n))
	}
	lists := o.lists()
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if slices.ContainsFunc(lists[name], isBlank) {
			refuse(`%s holds an empty item, as an undefined variable leaves behind; to say "none", give []`, name)
		}
	}
	if len(sets.Distinct(o.LoadBalancers)) > MaxBalancers || len(sets.Distinct(o.TargetGroups)) > MaxBalancers {
		refuse("a group holds at most %d load balancers and %[1]d target groups", MaxBalancers)
	}
	if lifetime := aws.ToInt32(o.MaxInstanceLifetime); lifetime > 0 && lifetime < minLifetime {
		refuse("max_instance_lifetime must be 0 or at least %d", minLifetime)
	}
	if t := o.LaunchTemplate; t != nil && t.ID == "" && t.Name == "" {
		refuse("launch_template needs launch_template_id or launch_template_name")
	}
	if o.IgnoreBalancers && o.WaitForBalancers != "" {
		refuse("wait_for_balancers cannot be given with ignore_balancer_health")
	}
	if len(sets.Without(o.DetachInstances, o.ReplaceInstances)) < len(o.DetachInstances) {
		refuse("an instance is in both replace_instances and detach_instances")
	}
	return errors.Join(problems...)
}

// lists returns the options that are lists of free text, by name.
func (o *Options) lists() map[string][]string {
	lists := map[string][]string{
		"vpc_zone_identifier":  o.Subnets,
		"availability_zones":   o.Zones,
		"load_balancers":       o.LoadBalancers,
		"target_group_arns":    o.TargetGroups,
		"termination_policies": o.TerminationPolicies,
		"notification_types":   o.NotificationTypes,
		"metrics_list":         o.MetricsList,
		"replace_instances":    o.ReplaceInstances,
		"detach_instances":     o.DetachInstances,
	}
	if o.Mixed != nil {
		lists["mixed_instances_policy.instance_types"] = o.Mixed.InstanceTypes
	}
	return lists
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

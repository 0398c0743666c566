package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// declaration is a rule in the cluster file, or an alarm of one.
type declaration struct {
	// An alarm's id has alarmKind.
	id ruleID
	// options are those of its module, which checks them. The names are not among them.
	options Args
	// alarms are those that call a policy.
	alarms []declaration
}

var alarmKind = ruleKind{setting: "alarms", label: "alarm", module: "cloudwatch_metric_alarm", nameOption: "name"}

// declarations is the rules of one node group.
type declarations []declaration

func (all declarations) ids() []ruleID {
	var ids []ruleID
	for _, d := range all {
		ids = append(ids, d.id)
	}
	return ids
}

func (all declarations) has(id ruleID) bool { return slices.Contains(all.ids(), id) }

func (all declarations) alarms() declarations {
	var alarms declarations
	for _, d := range all {
		alarms = append(alarms, d.alarms...)
	}
	return alarms
}

// readDeclarations returns a node group's rules, the hooks first.
func readDeclarations(n *NodeGroup) (declarations, error) {
	var all declarations
	for _, list := range []struct {
		kind    ruleKind
		entries []Args
	}{{hookKind, n.Hooks}, {policyKind, n.Policies}, {scheduleKind, n.Schedules}} {
		for _, entry := range list.entries {
			d, err := readDeclaration(list.kind, entry)
			if err != nil {
				return nil, err
			}
			all = append(all, d)
		}
	}
	ids := slices.Concat(all.ids(), all.alarms().ids())
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			return nil, fmt.Errorf("the %v is there twice", id)
		}
	}
	return all, nil
}

func readDeclaration(kind ruleKind, entry Args) (declaration, error) {
	d := declaration{id: ruleID{kind: kind}, options: merged(entry)}
	maps.DeleteFunc(d.options, func(_ string, value any) bool { return value == nil })
	if kind.nameOption != "name" && d.options["name"] != nil && d.options[kind.nameOption] != nil {
		return d, fmt.Errorf("an item of %s has both name and %s", kind.setting, kind.nameOption)
	}
	d.id.name = strings.TrimSpace(ansiblemod.Text(d.take("name")) + ansiblemod.Text(d.take(kind.nameOption)))
	if d.id.name == "" {
		return d, fmt.Errorf("an item of %s has no name", kind.setting)
	}
	if state := d.take("state"); state != nil && state != "present" {
		return d, fmt.Errorf("the %v takes no state: to remove it, take it out of the file", d.id)
	}
	reserved, err := connectionOptions()
	if err != nil {
		return d, err
	}
	for _, option := range slices.Sorted(maps.Keys(d.options)) {
		if slices.Contains(reserved, option) || option == kind.groupOption || strings.HasPrefix(option, "_") {
			return d, fmt.Errorf("the %v takes no %s, which the playbooks set", d.id, option)
		}
	}
	if kind == policyKind {
		return d, d.readAlarms()
	}
	return d, nil
}

// take removes an option, and returns its value.
func (d *declaration) take(option string) any {
	value := d.options[option]
	delete(d.options, option)
	return value
}

func (d *declaration) readAlarms() error {
	given := d.take("alarms")
	entries, isList := given.([]any)
	if given != nil && !isList {
		return fmt.Errorf("the alarms of the %v must be a list", d.id)
	}
	for _, entry := range entries {
		options, isMapping := entry.(Args)
		if !isMapping {
			return fmt.Errorf("each of the alarms of the %v must be a mapping", d.id)
		}
		alarm, err := readDeclaration(alarmKind, options)
		if err != nil {
			return err
		}
		// Without dimensions, it would watch all the instances of the region.
		namespace := strings.TrimSpace(ansiblemod.Text(alarm.options["namespace"]))
		if alarm.options["dimensions"] == nil && (namespace == "AWS/EC2" || namespace == "AWS/AutoScaling") {
			alarm.options["dimensions"] = Args{"AutoScalingGroupName": groupPlaceholder}
		}
		d.alarms = append(d.alarms, alarm)
	}
	return nil
}

// connectionOptions returns the names and aliases of options such as region.
func connectionOptions() ([]string, error) {
	type params struct{ awsx.Connection }
	description, err := ansiblemod.Module[params, struct{}]{
		Name: "connection",
		Read: func(context.Context, params) (*struct{}, error) { return nil, nil },
	}.Describe()
	var names []string
	for name, option := range description.Options {
		names = append(names, name)
		names = append(names, option.Aliases...)
	}
	return names, err
}

// args returns the options of the module that gives the rule or alarm to a group.
func (d *declaration) args(group string) Args {
	args := mapTexts(retarget(d.options, group, group), func(text string) string { return strings.ReplaceAll(text, groupPlaceholder, group) })
	if d.id.kind == alarmKind {
		return merged(args, Args{"name": declaredAlarmName(group, d.id.name)})
	}
	return merged(args, d.id.args(group))
}

// args returns the options that name the rule.
func (id ruleID) args(group string) Args {
	return Args{id.kind.nameOption: id.name, id.kind.groupOption: group}
}

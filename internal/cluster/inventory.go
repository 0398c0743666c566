package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// InventoryGroup says whose nodes belong in an inventory group.
type InventoryGroup struct {
	Name          string   `json:"name" doc:"Name of the inventory group."`
	ScalingGroups []string `json:"scaling_groups" doc:"The groups whose nodes belong in it."`
}

// Memory passes from one task to the next within an Ansible run.
type Memory struct {
	Listed    []Listed `arg:"listed" json:"listed" doc:"What has been put in inventory groups."`
	Pretended []string `arg:"pretended" json:"pretended" doc:"The clusters, as REGION/NAME, that check mode has only pretended to change."`
}

// Listed says that a group's nodes are in an inventory group.
type Listed struct {
	InventoryGroup string `arg:"inventory_group,required" json:"inventory_group" doc:"Name of the inventory group."`
	Source         string `arg:"source,required" json:"source" doc:"The group, as REGION/NAME."`
	Deleted        bool   `arg:"deleted" default:"false" json:"deleted" doc:"Whether the group has been deleted since."`
}

// qualified tells a cluster or a group from its namesake in another region.
func (r *run) qualified(name string) string { return r.account.cfg.Region + "/" + name }

func (r *run) memory() Memory { return *cmp.Or(r.request.Memory, &Memory{}) }

// followsCheckMode reports whether an earlier task of the Ansible run only pretended to change this cluster.
func (r *run) followsCheckMode() bool {
	return slices.Contains(r.memory().Pretended, r.qualified(r.spec.Name))
}

// planListing plans the inventory action. During an upgrade, current_nodes is what people drain.
func (r *run) planListing(ctx context.Context) error {
	if err := r.planInventory(); err != nil || !r.state.upgrading {
		return err
	}
	if err := r.awaitBeforeClaim(ctx, r.forwardHandovers(r.state)); err != nil {
		return fmt.Errorf("the old nodes are not offered for draining: %w. To reach the nodes all the same, import status.yml and use %s",
			err, r.generationGroup(r.state.generation))
	}
	return nil
}

func inventoryName(parts ...string) string {
	return strings.ReplaceAll(strings.Join(parts, "_"), "-", "_")
}

func (r *run) inventoryPrefix() string { return cmp.Or(r.spec.InventoryPrefix, r.spec.Name) }

func (r *run) generationGroup(serial int) string {
	return inventoryName(r.inventoryPrefix(), fmt.Sprintf("generation_%d", serial))
}

// inventoryGroups returns whose nodes belong in each inventory group once the run has ended.
func (r *run) inventoryGroups() map[string][]string {
	groups := map[string][]string{}
	put := func(name string, members ...string) {
		names := []string{inventoryName(r.inventoryPrefix(), name)}
		if r.spec.InventoryPrefix == "" {
			names = append(names, inventoryName(name))
		}
		for _, name := range names {
			groups[name] = append(groups[name], members...)
		}
	}
	declared := sets.Without(r.fleet.names(), r.state.undeclared.names())
	upgrading := r.state.upgrading || r.action == Upgrade
	for _, name := range sets.Sorted(declared, r.built) {
		nodeGroup, serial, _ := parseName(r.spec.Name, name)
		groups[r.generationGroup(serial)] = append(groups[r.generationGroup(serial)], name)
		if r.action == Status {
			continue
		}
		put("nodes_"+nodeGroup, name)
		switch {
		case !r.selects(nodeGroup):
		case upgrading && serial == r.state.serialFor(Upgrade, pair{}):
			put("new_nodes", name)
		default:
			put("current_nodes", name)
		}
	}
	if r.action != Status { // a play may name them even when they are empty
		put("current_nodes")
		put("new_nodes")
	}
	return groups
}

// planInventory sets r.inventory. Ansible cannot take a host out of a group, so
// it refuses if an earlier playbook of the run has left hosts that do not belong.
func (r *run) planInventory() error {
	groups := r.inventoryGroups()
	for _, listed := range r.memory().Listed {
		members, filled := groups[listed.InventoryGroup]
		belongs := slices.ContainsFunc(members, func(name string) bool { return r.qualified(name) == listed.Source })
		if filled && (listed.Deleted || !belongs) {
			return fmt.Errorf("the inventory group %s already holds the nodes of %s, which no longer belong there, and Ansible cannot take them out. "+
				"Give this cluster an inventory_prefix that the run has not used, or use a separate ansible-playbook command", listed.InventoryGroup, listed.Source)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		r.inventory = append(r.inventory, InventoryGroup{Name: name, ScalingGroups: groups[name]})
	}
	return nil
}

// nextMemory returns the memory for the next task. applied is false in check mode.
func (r *run) nextMemory(applied bool) Memory {
	memory := Memory{Listed: slices.Clone(r.memory().Listed), Pretended: r.memory().Pretended}
	for _, group := range r.inventory {
		for _, name := range group.ScalingGroups {
			listed := Listed{InventoryGroup: group.Name, Source: r.qualified(name)}
			if !slices.Contains(memory.Listed, listed) {
				memory.Listed = append(memory.Listed, listed)
			}
		}
	}
	for n, listed := range memory.Listed {
		if applied && slices.Contains(r.deleted(), listed.Source) {
			memory.Listed[n].Deleted = true
		}
	}
	if !applied && r.writes() {
		memory.Pretended = sets.Sorted(memory.Pretended, []string{r.qualified(r.spec.Name)})
	}
	return memory
}

func (r *run) deleted() []string {
	var names []string
	for _, name := range r.toDelete {
		names = append(names, r.qualified(name))
	}
	return names
}

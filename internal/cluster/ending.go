package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planEnding plans retire or rollback: one generation stays, and the other goes.
func (r *run) planEnding(ctx context.Context) error {
	configs, err := r.account.launchConfigs(ctx)
	if err != nil {
		return err
	}
	var handovers []*handover
	var kept []string
	switch {
	case !r.state.upgrading: // no group goes, but an interrupted run may have left other work
	case r.action == Retire:
		handovers = r.retireHandovers()
	default:
		handovers, kept, err = r.rollbackHandovers(configs)
		if err != nil {
			return err
		}
	}
	configs, serials := r.unusedConfigs(configs)
	noGroups := len(handovers) == 0 && len(r.toDelete) == 0 && len(kept) == 0
	if noGroups && !r.state.alreadyEnded(r.action, r.selected(), serials) {
		return r.nothingToEnd()
	}
	if err := r.awaitBeforeClaim(ctx, handovers); err != nil {
		return fmt.Errorf("nothing was deleted: %w", err)
	}
	if err := r.checkFinished(ctx); err != nil {
		return err
	}
	if err := r.checkRulesReadable(ctx); err != nil {
		return err
	}
	for _, name := range kept {
		ansiblemod.Warnf(ctx, "%s stays, because its node group has no other generation. If the upgrade added it, remove it with destroy.yml and -e destroy=%[1]s.", name)
	}

	generation := r.state.generation
	if !r.state.upgrading {
		generation = max(generation, r.state.last.generation)
	}
	if r.state.upgrading || len(configs) > 0 || r.state.last.action == Upgrade {
		r.addRecord(tagLastRun, lastRun{action: r.action, generation: generation}.String())
	}
	roles, err := r.savedRoles(ctx)
	if err != nil {
		return err
	}
	nodeGroups := slices.Sorted(maps.Keys(roles))
	if r.action == Rollback { // first, since the old nodes may need their policies to carry the load
		for _, nodeGroup := range nodeGroups {
			if err := r.planRestoringPolicies(nodeGroup, roles[nodeGroup], generation); err != nil {
				return err
			}
		}
	}
	if err := r.planEndingGroups(ctx, handovers); err != nil {
		return err
	}
	for _, nodeGroup := range nodeGroups {
		r.planForgettingPolicies(roles[nodeGroup])
	}
	r.planKeepingAdded()
	r.planConfigDeletions(configs)
	return nil
}

// planEndingGroups deletes the groups of r.toDelete, and leaves the rules and alarms with those that stay.
func (r *run) planEndingGroups(ctx context.Context, handovers []*handover) error {
	var takingOver []pair
	if r.action == Retire {
		takingOver = r.selected()
	}
	for _, p := range takingOver {
		if err := r.planCatchingUp(ctx, p); err != nil {
			return err
		}
	}
	for _, name := range r.toDelete {
		if err := r.planGroupDeletion(ctx, name, handovers); err != nil {
			return err
		}
	}
	for _, p := range takingOver {
		if err := r.planRenamedAlarms(ctx, p); err != nil {
			return err
		}
		if err := r.planRelease(ctx, cmp.Or(p.next, p.current)); err != nil {
			return err
		}
	}
	return r.planOrphanedAlarms(ctx, func(group string) bool {
		nodeGroup, _, _ := parseName(r.spec.Name, group)
		return r.selects(nodeGroup)
	})
}

// checkFinished refuses to retire a group whose settings have not all been passed on.
func (r *run) checkFinished(ctx context.Context) error {
	if r.action != Retire || len(r.toDelete) == 0 {
		return nil
	}
	// The upgrade that ran just before may have removed the mark a moment ago.
	return awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		f, err := r.readFleet(ctx)
		for _, g := range f {
			if g.unfinished() && slices.Contains(r.toDelete, g.tag(tagReplaces)) {
				return g.name + " may lack some settings of " + g.tag(tagReplaces) + ", so nothing was deleted. Run upgrade.yml to finish it", err
			}
		}
		return "", err
	})
}

// retireHandovers sets r.toDelete, and returns what must hold before any of those groups goes.
func (r *run) retireHandovers() []*handover {
	for _, p := range r.selected() {
		if p.current != nil {
			r.toDelete = append(r.toDelete, p.current.name)
		}
	}
	return r.forwardHandovers(r.state)
}

// rollbackHandovers is retireHandovers for a rollback. It also returns the new
// groups that stay: those that 0.1.0, which kept no record of it, seems to have added.
func (r *run) rollbackHandovers(configs []string) (handovers []*handover, kept []string, err error) {
	for _, p := range r.selected() {
		if p.next == nil {
			continue
		}
		h := handover{leaving: p.next.name, rollback: true, file: r.fileEntry(p), allowShrink: r.request.AllowShrink}
		// An interrupted retire leaves the launch configurations of the groups that it has deleted.
		hadPredecessor := p.next.tag(tagReplaces) != "" || slices.Contains(configs, groupName(r.spec.Name, p.nodeGroup, p.next.serial-1))
		switch {
		case p.current != nil:
			h.staying = p.current.name
			handovers = append(handovers, &h)
		case p.next.added():
			handovers = append(handovers, formerHandovers(h, p.next)...)
		case hadPredecessor:
			return nil, nil, fmt.Errorf("%s has no older generation to go back to: the cluster has %v. If retire.yml was interrupted, run that again. "+
				"To roll back the other node groups, name them with -e only_node_groups=NAME,NAME", p.next.name, r.fleet)
		default:
			kept = append(kept, p.next.name)
			continue
		}
		r.toDelete = append(r.toDelete, p.next.name)
	}
	if len(r.toDelete) == len(r.fleet) {
		return nil, nil, fmt.Errorf("there is no older generation to go back to: the cluster has only %v", r.fleet)
	}
	return handovers, kept, nil
}

// formerHandovers returns a handover to each group that may be an added node group under its former name.
func formerHandovers(h handover, added *group) []*handover {
	var handovers []*handover
	formers := strings.Fields(added.tag(tagAdded))
	for _, name := range formers {
		former := h
		former.staying = name
		former.anyBalancers = name != added.tag(tagReplaces)
		former.anySize = former.anyBalancers && len(formers) > 1
		handovers = append(handovers, &former)
	}
	return handovers
}

// forwardHandovers returns what must hold before the old generation is drained or deleted.
func (r *run) forwardHandovers(s state) []*handover {
	var handovers []*handover
	for _, p := range s.pairs {
		exists := p.current != nil || p.next != nil
		if !exists || !r.selects(p.nodeGroup) {
			continue
		}
		h := &handover{
			staying:     groupName(r.spec.Name, p.nodeGroup, s.generation),
			file:        r.fileEntry(p),
			allowShrink: r.request.AllowShrink,
		}
		if p.current != nil {
			h.leaving = p.current.name
		}
		handovers = append(handovers, h)
	}
	return handovers
}

func (r *run) fileEntry(p pair) NodeGroup {
	if entry := r.spec.nodeGroup(p.nodeGroup); entry != nil {
		return *entry
	}
	return NodeGroup{}
}

func (r *run) nothingToEnd() error {
	text := fmt.Sprintf("%s.yml has nothing to do: no upgrade is under way", r.action)
	if r.request.Only != nil {
		text += " for " + strings.Join(r.request.Only, ", ")
	}
	text += fmt.Sprintf(", and the cluster has %v", r.fleet)
	switch {
	case r.state.last.action == Rollback && r.action == Retire:
		text += fmt.Sprintf(". Generation %d was rolled back", r.state.last.generation)
	case r.action == Rollback && r.state.generation > 1:
		text += ". To go back to an earlier image, pin it with `image: {id: ...}` and run upgrade.yml. status.yml names the previous one, if it is known"
	}
	return errors.New(text)
}

// awaitBeforeClaim waits while the run is planned. So check mode meets the same
// refusal, and a retire that waits for a sick generation does not hold up its rollback.
func (r *run) awaitBeforeClaim(ctx context.Context, handovers []*handover) error {
	if !r.request.Wait {
		return r.awaitHandovers(ctx, handovers, 0)
	}
	return r.awaitHandovers(ctx, handovers, r.spec.timeout())
}

// awaitHandovers returns right after a read in which every group that stays serves.
func (r *run) awaitHandovers(ctx context.Context, handovers []*handover, timeout time.Duration) error {
	if len(handovers) == 0 {
		return nil
	}
	probe := func(ctx context.Context) (string, error) {
		f, err := r.readFleet(ctx)
		if err != nil {
			return "", err
		}
		return r.checkHandoversOnce(ctx, handovers, f, timeout)
	}
	if timeout > 0 {
		return awsx.Until(ctx, timeout, probe)
	}
	pending, err := probe(ctx)
	if err == nil && pending != "" {
		return errors.New(pending)
	}
	return err
}

// checkHandoversOnce is one poll of a wait. Watching a balancer that may be flapping takes at most half of its timeout.
func (r *run) checkHandoversOnce(ctx context.Context, handovers []*handover, f fleet, timeout time.Duration) (string, error) {
	involved := f.where(func(g *group) bool {
		return slices.ContainsFunc(handovers, func(h *handover) bool { return h.leaving == g.name || h.staying == g.name })
	})
	balancers, err := serving.Read(ctx, r.account.cfg, involved.balancers())
	if err != nil {
		return "", err
	}
	return checkHandovers(handovers, f, balancers, min(serving.FlapTime, timeout/2))
}

// planGroupDeletion adds a step that checks the handovers once more, and then deletes a group.
func (r *run) planGroupDeletion(ctx context.Context, name string, handovers []*handover) error {
	args := Args{"name": name, "state": "absent", "wait_timeout": r.spec.WaitTimeout}
	if _, err := r.dryRun(ctx, "group "+name, "ec2_asg", args); err != nil {
		return err
	}
	check := func(ctx context.Context) error {
		if err := r.awaitHandovers(ctx, handovers, r.spec.timeout()); err != nil {
			return fmt.Errorf("it stays: %w", err)
		}
		return nil
	}
	departure, err := r.planDeparture(ctx, r.fleet.find(name))
	if err != nil {
		return err
	}
	if departure != nil {
		r.departed = append(r.departed, name)
		r.addStep(func(ctx context.Context, _ fleet) error {
			if err := check(ctx); err != nil {
				return err
			}
			return r.account.moveAlarms(ctx, departure)
		}, "move the alarms off %s", name)
	}
	r.addStep(func(ctx context.Context, _ fleet) error {
		if err := check(ctx); err != nil {
			return err
		}
		if err := r.passSchedulesOn(ctx, name); err != nil {
			return err
		}
		if err := r.modules.apply(ctx, "ec2_asg", args); err != nil {
			return err
		}
		r.owner.deleted = append(r.owner.deleted, name)
		return nil
	}, "delete group %s", name)
	return nil
}

// unusedConfigs returns the launch configurations of the selected node groups that
// will have no group, and their serials. An interrupted run leaves some behind.
func (r *run) unusedConfigs(configs []string) (unused []string, serials []int) {
	for _, name := range sets.Without(configs, sets.Without(r.fleet.names(), r.toDelete)) {
		nodeGroup, serial, _ := parseName(r.spec.Name, name)
		if slices.ContainsFunc(r.selected(), func(p pair) bool { return p.nodeGroup == nodeGroup }) {
			unused = append(unused, name)
			serials = append(serials, serial)
		}
	}
	return unused, serials
}

func (r *run) planConfigDeletions(names []string) {
	for _, name := range names {
		r.addModule("ec2_lc", Args{"name": name, "state": "absent"}, "delete launch configuration %s", name)
	}
}

// planKeepingAdded makes ordinary node groups of those that the retired upgrade added.
func (r *run) planKeepingAdded() {
	for _, p := range r.selected() {
		if r.action == Retire && p.next != nil && p.next.added() {
			r.addStep(func(ctx context.Context, _ fleet) error {
				return r.account.deleteTag(ctx, p.next.name, tagAdded)
			}, "keep the added group %s", p.next.name)
		}
	}
}

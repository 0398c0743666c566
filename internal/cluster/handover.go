package cluster

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// handover is the passing of one group's work to another. Nothing is deleted,
// or offered for draining, until check has no objection.
type handover struct {
	// leaving is empty for a new node group, which takes over from nobody.
	leaving string
	staying string
	// rollback is for a rollback.
	rollback bool
	// The rollback of an added node group cannot always tell whether a group that left the file is its former
	// name. That group then need not have all its balancers or, if there are several such groups, its size.
	anyBalancers bool
	anySize      bool
	// file is the node group's entry in the cluster file. It is empty if there is none.
	file        NodeGroup
	allowShrink bool

	// served holds each balancer that the leaving group has been seen to serve
	// in, so that one bad moment of that group does not excuse the other.
	served []string
	// firstChecked is when check first saw the balancers.
	firstChecked time.Time
}

// check says what the staying group still lacks, and returns "" once it serves.
// An error is a lack that waiting will not fix.
//
// A balancer in which the leaving group has no healthy node may only be flapping. So if the answer
// depends on such a balancer, check watches it for flapTime before it lets the staying group off.
func (h *handover) check(f fleet, all serving.Balancers, flapTime time.Duration) (pending string, err error) {
	leaving := f.find(h.leaving)
	staying := f.find(h.staying)
	if staying == nil || staying.deleting() {
		return "", h.errMissing()
	}
	h.noteServed(leaving, all)
	if h.firstChecked.IsZero() {
		h.firstChecked = time.Now()
	}
	if pending, err := h.missingFrom(leaving, staying, all); pending != "" || err != nil {
		return pending, err
	}
	nothingLeaves := leaving == nil || !slices.ContainsFunc(leaving.asg.Instances, asgx.Counts)
	if nothingLeaves || time.Since(h.firstChecked) >= flapTime {
		return "", nil
	}
	// Would the answer be the same if those balancers recovered?
	down := all.Among(sets.Without(leaving.balancers(), h.served)).Checking()
	recovered := *h
	recovered.served = slices.Concat(h.served, down.IDs())
	if pending, err := recovered.missingFrom(leaving, staying, all); pending == "" && err == nil {
		return "", nil
	}
	return fmt.Sprintf("%s has no healthy node in %s, which may pass", h.leaving, down.Labels()), nil
}

// missingFrom is check, going by the balancers in h.served.
func (h *handover) missingFrom(leaving, staying *group, all serving.Balancers) (pending string, err error) {
	required := h.requiredBalancers(leaving, staying, all)
	absent := sets.Without(required, staying.balancers())
	if leaving != nil && !h.rollback {
		absent = append(absent, sets.Without(leaving.latticeTargetGroups(), staying.latticeTargetGroups())...)
	}
	if len(absent) > 0 {
		return "", fmt.Errorf("%s is not attached to %s. Attach it, or take that out of the cluster file and detach it from %s",
			h.staying, strings.Join(absent, ", "), h.leavingLabel())
	}
	if err := h.checkListeners(leaving, staying, all); err != nil {
		return "", err
	}
	needed := h.needed(leaving, staying)
	if staying.desired() < needed {
		return "", h.errTooSmall(staying, needed)
	}
	return shortfall(staying, h.decidingBalancers(leaving, staying, all), needed), nil
}

// checkCanary is check for the first nodes of the staying group.
func (h *handover) checkCanary(f fleet, all serving.Balancers, needed int32) (pending string, err error) {
	leaving := f.find(h.leaving)
	staying := f.find(h.staying)
	if staying == nil || staying.deleting() {
		return "", h.errMissing()
	}
	h.noteServed(leaving, all)
	return shortfall(staying, h.decidingBalancers(leaving, staying, all), needed), nil
}

// noteServed updates h.served. A balancer that has been detached from the leaving group no longer counts.
func (h *handover) noteServed(leaving *group, all serving.Balancers) {
	if leaving == nil {
		return
	}
	own := all.Among(leaving.balancers())
	earlier := own.Among(h.served).InUse()
	now := own.ServedBy(leaving.asg.Instances)
	h.served = sets.Sorted(earlier.IDs(), now.IDs())
}

// shortfall describes what keeps a group from serving at a capacity, or is empty.
func shortfall(g *group, deciding serving.Balancers, needed int32) string {
	tally := deciding.Tally(g.asg.Instances)
	if tally.Capacity >= needed {
		return ""
	}
	return fmt.Sprintf("%s has %d of %d nodes serving%s", g.name, tally.Capacity, needed, tally.Reasons(": "))
}

// needed returns the capacity at which the staying group must serve. Its own
// desired capacity is not enough to go by: a group scaled to zero has reached that.
func (h *handover) needed(leaving, staying *group) int32 {
	if leaving == nil {
		return staying.desired()
	}
	load := leaving.load(h.allowShrink)
	if slices.ContainsFunc(leaving.asg.Instances, asgx.Viable) { // its last nodes need a successor, whatever was asked
		load = max(load, 1)
	}
	switch {
	case h.anySize, h.allowShrink && h.rollback:
		load = min(load, 1)
	case h.allowShrink:
		load = min(load, h.file.MaxSize)
	}
	return max(load, staying.desired())
}

// requiredBalancers returns those that the staying group must be attached to.
func (h *handover) requiredBalancers(leaving, staying *group, all serving.Balancers) []string {
	required := slices.Clone(h.served)
	switch {
	case h.anyBalancers:
		return all.Among(required).Among(staying.balancers()).IDs()
	case h.rollback: // the file describes the generation that goes, which may have brought a balancer of its own
		return required
	}
	if leaving != nil && h.file.TargetGroups == nil {
		required = append(required, leaving.asg.TargetGroupARNs...)
	}
	if leaving != nil && h.file.LoadBalancers == nil {
		required = append(required, leaving.asg.LoadBalancerNames...)
	}
	return sets.Sorted(required, h.file.balancers())
}

// checkListeners refuses a move from a balancer that is in use to a target group that is not.
func (h *handover) checkListeners(leaving, staying *group, all serving.Balancers) error {
	if leaving == nil || h.rollback {
		return nil
	}
	dropped := all.Among(sets.Without(leaving.balancers(), staying.balancers())).InUse()
	added := all.Among(sets.Without(staying.balancers(), leaving.balancers()))
	if err := added.CheckListeners(); err != nil && len(dropped) > 0 {
		return fmt.Errorf("%w, so %s cannot take over from %s. Move the listener, or detach %s from the old group", err, h.staying, h.leaving, dropped.Labels())
	}
	return nil
}

// decidingBalancers returns the balancers in all of which a node of the staying group must be healthy.
func (h *handover) decidingBalancers(leaving, staying *group, all serving.Balancers) serving.Balancers {
	own := all.Among(staying.balancers())
	if serving.ChecksBalancers(&staying.asg) {
		return own
	}
	deciding := own.Among(slices.Concat(h.served, h.file.balancers()))
	if leaving != nil && (len(h.served) == 0 || len(deciding.InUse()) == 0) {
		// The leaving nodes serve nowhere, as after draining. That is no reason to stop asking.
		return own
	}
	return deciding
}

func (h *handover) leavingLabel() string {
	if h.leaving == "" {
		return "the other generation"
	}
	return h.leaving
}

func (h *handover) errMissing() error {
	if h.rollback {
		return fmt.Errorf("%s is missing or being deleted, so %s has nothing to go back to. "+
			"To remove it all the same, run destroy.yml with -e destroy=%[2]s", h.staying, h.leaving)
	}
	return fmt.Errorf("%s is missing or being deleted. Build it with upgrade.yml, "+
		"or name the node groups that you are upgrading with -e only_node_groups=NAME,NAME", h.staying)
}

func (h *handover) errTooSmall(staying *group, needed int32) error {
	fix := "Run upgrade.yml to catch up. To end with fewer nodes, scale " + h.leaving + " down first, and unprotect its spare nodes"
	switch {
	case h.rollback && staying.desired() == 0:
		fix = "Scale it up first"
	case h.rollback:
		fix = "Scale it up first, or pass -e allow_shrink=true to go back to fewer nodes"
	case needed > h.file.MaxSize:
		fix = fmt.Sprintf("Raise max_size from %d and run upgrade.yml, or pass -e allow_shrink=true to end with fewer nodes", h.file.MaxSize)
	}
	return fmt.Errorf("%s has a desired capacity of %d, and needs %d to take over from %s. %s", h.staying, staying.desired(), needed, h.leaving, fix)
}

// checkHandovers returns the first error, or else all that is pending.
func checkHandovers(handovers []*handover, f fleet, all serving.Balancers, flapTime time.Duration) (string, error) {
	var lacks []string
	for _, h := range handovers {
		pending, err := h.check(f, all, flapTime)
		if err != nil {
			return "", err
		}
		if pending != "" {
			lacks = append(lacks, pending)
		}
	}
	return strings.Join(lacks, "; "), nil
}

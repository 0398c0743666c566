package cluster

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// pair is what exists of one node group. Either group may be nil.
type pair struct {
	nodeGroup string
	// next is the group of the upgrade under way, and current the one from before it.
	current *group
	next    *group
}

// lastRun is the value of tagLastRun. Its action is empty if there is none.
type lastRun struct {
	action     Action
	generation int
}

func (l lastRun) String() string { return fmt.Sprintf("%s %d", l.action, l.generation) }

func parseLastRun(text string) lastRun {
	action, number, _ := strings.Cut(text, " ")
	generation, _ := strconv.Atoi(number)
	return lastRun{Action(action), generation}
}

// state is where a cluster stands.
type state struct {
	// generation is the highest serial, or 0. Node groups that an upgrade left out have lower ones.
	generation int
	upgrading  bool
	last       lastRun
	// pairs has the file's node groups in order, and then any other that the upgrade under way added.
	pairs []pair
	// undeclared are the groups that only destroy touches.
	undeclared fleet
	// ambiguous is set if the groups are not one generation and its successor.
	ambiguous error
}

func stateOf(spec *Spec, f fleet) state {
	s := state{last: parseLastRun(f.record(tagLastRun))}
	nodeGroups := spec.nodeGroupNames()
	var members fleet
	for _, g := range f {
		if spec.nodeGroup(g.nodeGroup) == nil && !g.added() {
			s.undeclared = append(s.undeclared, g)
			continue
		}
		members = append(members, g)
		s.generation = g.serial
		if !slices.Contains(nodeGroups, g.nodeGroup) {
			nodeGroups = append(nodeGroups, g.nodeGroup)
		}
	}
	s.upgrading = s.underWay(members)

	for _, name := range nodeGroups {
		own := members.where(func(g *group) bool { return g.nodeGroup == name })
		p := pair{nodeGroup: name}
		for _, g := range own {
			if s.upgrading && g.serial == s.generation {
				p.next = g
			} else {
				p.current = g
			}
		}
		if len(own) > 2 || len(own) == 2 && !p.inSequence() {
			s.ambiguous = fmt.Errorf("the state is ambiguous: %v are not one generation and its successor. "+
				"Remove the groups that you do not want with destroy.yml and -e destroy=GROUP", members)
		}
		s.pairs = append(s.pairs, p)
	}
	return s
}

// underWay reports whether an upgrade has built a group, and has not ended.
func (s state) underWay(members fleet) bool {
	seen := map[string]bool{}
	for _, g := range members {
		if g.added() || seen[g.nodeGroup] {
			return true
		}
		seen[g.nodeGroup] = true
	}
	// Each node group has one group. One that is behind awaits its successor, unless the upgrade ended without it.
	open := s.last.action == "" || s.last == lastRun{Upgrade, s.generation}
	return open && len(members) > 0 && members[0].serial < s.generation
}

func (p pair) inSequence() bool {
	return p.next != nil && (p.next.serial == p.current.serial+1 || p.next.tag(tagReplaces) == p.current.name)
}

// serialFor returns the generation in which provision or upgrade keeps a node group.
func (s state) serialFor(action Action, p pair) int {
	switch {
	case s.upgrading:
		return s.generation
	case action == Provision && p.current != nil:
		return p.current.serial
	case action == Provision:
		return max(s.generation, 1)
	case s.generation == 0 && len(s.undeclared) > 0: // every node group has a new name
		return s.undeclared[len(s.undeclared)-1].serial + 1
	}
	return s.generation + 1
}

// contradicts reports whether the node group shows that a retire or rollback was not for it.
func (p pair) contradicts(ending lastRun) bool {
	switch {
	case p.current == nil:
		return ending.action == Retire
	case ending.action == Retire:
		return p.current.serial < ending.generation
	}
	return p.current.serial == ending.generation && p.current.tag(tagReplaces) != ""
}

// alreadyEnded reports whether retire or rollback, with no upgrade to end, is a
// rerun. leftovers are the serials of launch configurations that have no group.
func (s state) alreadyEnded(action Action, selected []pair, leftovers []int) bool {
	switch {
	case s.last.action == action: // the record does not say which node groups that run was for
		return slices.ContainsFunc(selected, func(p pair) bool { return !p.contradicts(s.last) })
	case action == Rollback: // of an upgrade that has no group: it failed early, or they were destroyed
		begun := s.last.action == Upgrade && s.last.generation > s.generation
		return begun || slices.Contains(leftovers, s.generation+1)
	case s.last.action == "": // 0.1.0 kept no record, but an earlier generation has gone
		return s.generation > 1
	}
	return s.last == lastRun{Upgrade, s.generation} // the old groups were destroyed
}

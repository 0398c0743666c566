package ec2securitygroup

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// direction is the index of a group's two sets of rules.
type direction int

const (
	inbound direction = iota
	outbound
)

var directions = [...]direction{inbound, outbound}

func (d direction) String() string { return [...]string{"inbound", "outbound"}[d] }

type sourceKind int

const (
	ipv4 sourceKind = iota
	ipv6
	prefixList
	groupByID
	// groupByName is a group_name of the task, until the group's id is known.
	groupByName
	// foreignGroup is OWNER/NAME, such as amazon-elb/amazon-elb-sg.
	foreignGroup
)

const allProtocols = "-1"

// rule is what AWS tells rules apart by. In an outbound rule, the source is the destination.
type rule struct {
	protocol string
	// from and to are ports, or ICMP's type and code. -1 is all of them.
	from, to int32
	kind     sourceKind
	source   string
}

// details is the rest of a rule.
type details struct {
	description string
	// owner is the account of a source group, if the task or AWS gave it.
	owner string
	// storedRange is a range as AWS lists it. A very old one may have host bits, and must be revoked with them.
	storedRange string
}

type ruleSet map[rule]details

// protocolName gives a protocol as AWS lists it.
func protocolName(protocol string) string {
	switch protocol {
	case "all":
		return allProtocols
	case "1":
		return "icmp"
	case "6":
		return "tcp"
	case "17":
		return "udp"
	case "58":
		return "icmpv6"
	}
	return protocol
}

func isICMP(protocol string) bool { return protocol == "icmp" || protocol == "icmpv6" }

// hasPorts reports whether AWS heeds the ports of a protocol.
func hasPorts(protocol string) bool {
	return protocol == "tcp" || protocol == "udp" || isICMP(protocol)
}

// String gives "tcp 80-90 10.0.0.0/8", for example.
func (r rule) String() string {
	switch {
	case r.protocol == allProtocols:
		return "all " + r.source
	case r.from == -1 && r.to == -1:
		return r.protocol + " " + r.source
	case isICMP(r.protocol):
		return fmt.Sprintf("%s type %d code %d %s", r.protocol, r.from, r.to, r.source)
	case r.from == r.to:
		return fmt.Sprintf("%s %d %s", r.protocol, r.from, r.source)
	}
	return fmt.Sprintf("%s %d-%d %s", r.protocol, r.from, r.to, r.source)
}

// mayOverlap reports whether some packet could match both rules.
func (r rule) mayOverlap(other rule) bool {
	return r.portsOverlap(other) && r.sourcesMayOverlap(other)
}

func (r rule) portsOverlap(other rule) bool {
	switch {
	case r.protocol == allProtocols || other.protocol == allProtocols:
		return true
	case r.protocol != other.protocol:
		return false
	case r.from == -1 || other.from == -1:
		return true
	case isICMP(r.protocol):
		return r.from == other.from && (r.to == other.to || r.to == -1 || other.to == -1)
	}
	return r.from <= other.to && other.from <= r.to
}

// sourcesMayOverlap can tell only two ranges apart. A group or a prefix list may hold any address.
func (r rule) sourcesMayOverlap(other rule) bool {
	a, errA := netip.ParsePrefix(r.source)
	b, errB := netip.ParsePrefix(other.source)
	return errA != nil || errB != nil || a.Overlaps(b)
}

func (s ruleSet) sorted() []rule {
	return sorting.SortedFunc(maps.Keys(s), func(a, b rule) int {
		return cmp.Or(cmp.Compare(a.protocol, b.protocol), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to), cmp.Compare(a.source, b.source))
	})
}

func (s ruleSet) String() string {
	var texts []string
	for _, r := range s.sorted() {
		texts = append(texts, r.String())
	}
	return strings.Join(texts, ", ")
}

// without returns the rules that are not among the others.
func (s ruleSet) without(others ruleSet) ruleSet {
	rest := ruleSet{}
	for r, d := range s {
		if _, found := others[r]; !found {
			rest[r] = d
		}
	}
	return rest
}

// size is how much of the quota the rules take. Each version of IP has its own, and a group counts in both.
// So does a prefix list here, as one rule, though AWS counts its greatest size.
func (s ruleSet) size() int {
	counts := map[sourceKind]int{}
	for r := range s {
		counts[r.kind]++
	}
	return len(s) - min(counts[ipv4], counts[ipv6])
}

// difference is what turns one set of rules into another.
type difference struct {
	add, remove ruleSet
	// describe holds the rules that stay, with a new description.
	describe ruleSet
	// grows is whether the new set takes more of the quota than the old one.
	grows bool
}

func diffRules(have, want ruleSet) difference {
	d := difference{add: want.without(have), remove: have.without(want), describe: ruleSet{}}
	d.grows = want.size() > have.size()
	for r, wanted := range want {
		stored, exists := have[r]
		if exists && stored.description != wanted.description {
			stored.description = wanted.description
			d.describe[r] = stored
		}
	}
	return d
}

func (d difference) isEmpty() bool { return len(d.add)+len(d.remove)+len(d.describe) == 0 }

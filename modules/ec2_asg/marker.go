package main

import (
	"fmt"
	"strings"
)

// The marker is stored in users' accounts. A change needs a new version, and
// code that still reads this one.
const (
	markerKey    = "ansiblego:rollout"
	markerFormat = "v1 min=%d desired=%d max=%d surge=%d low=%d high=%d healthy=%d since=%d guard=%d"
)

// What a clean-up has done to scale-in protection.
const (
	unguarded   = iota
	guardedAll  // no instance was protected before
	guardedSome // some were, and the marker has no room to say which
)

// marker is what a rollout keeps in a tag of the group, so that another run can
// finish it. It is written before the change that it accounts for.
type marker struct {
	// sizes are the ones to end at.
	sizes
	// surge is how far the rollout may have raised the desired capacity.
	surge int32
	// low and high span the values that it has given to the minimum and maximum.
	low, high int32
	// healthy is the healthy capacity at the start, or -1 before that is known.
	healthy int32
	// since is the start of the last launch before the rollout; see activities.
	since int64
	guard int
}

func (m marker) text() string {
	return fmt.Sprintf(markerFormat, m.min, m.desired, m.max, m.surge, m.low, m.high, m.healthy, m.since, m.guard)
}

func parseMarker(text string) (marker, error) {
	var m marker
	_, err := fmt.Sscanf(strings.TrimSpace(text), markerFormat, &m.min, &m.desired, &m.max, &m.surge, &m.low, &m.high, &m.healthy, &m.since, &m.guard)
	if err != nil || m.min < 0 || m.min > m.desired || m.desired > m.max {
		return m, fmt.Errorf("the tag %s holds %q, which this release cannot read: upgrade, or set the group's sizes by hand and remove the tag", markerKey, text)
	}
	return m, nil
}

// floor is the healthy capacity that must remain.
func (m marker) floor() int32 { return min(m.healthy, m.desired) }

// allow accounts for a desired capacity, and a minimum and maximum, up to peak.
func (m *marker) allow(peak int32) {
	m.surge = max(peak-m.desired, 0)
	m.low, m.high = min(m.low, m.desired), max(m.high, peak, m.desired)
}

// adopt takes over each live size that someone else has set: one that the
// rollout cannot have written, and that is not the initial one.
func (m *marker) adopt(live, initial sizes) {
	before := m.sizes
	if live.min != initial.min && (live.min < m.low || live.min > m.high) {
		m.min = live.min
	}
	if live.max != initial.max && (live.max < m.max || live.max > m.high) {
		m.max = live.max
	}
	if live.desired != initial.desired && (live.desired < m.desired || live.desired > m.desired+m.surge) {
		m.desired = live.desired
	}
	m.min = min(m.min, m.max)
	if m.desired = max(min(m.desired, m.max), m.min); m.desired != before.desired {
		m.allow(live.desired)
	}
}

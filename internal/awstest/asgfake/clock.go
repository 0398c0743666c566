package asgfake

import (
	"maps"
	"slices"
	"time"
)

// Now is the fake's time. While Advance catches up, it is the time of the event
// in hand. FailLaunch and Watch must therefore use it in place of time.Now.
func (c *Cloud) Now() time.Time { return c.now }

// CatchUp does what AWS would have done by now, one event after another, so the
// outcome does not depend on how often it is called. Every call begins with it.
//
// A field that a test has set counts as set at the previous Advance. Use Do to be exact.
func (c *Cloud) CatchUp() {
	end := time.Now()
	if c.now.IsZero() {
		c.now = end
	}
	for {
		c.nextEvent = time.Time{}
		for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
			c.settle(c.Groups[name])
		}
		if c.nextEvent.IsZero() || c.nextEvent.After(end) {
			c.now = end
			return
		}
		c.now = c.nextEvent
	}
}

// ensureCurrent serves tests that call an operation's method directly, with no SDK client.
func (c *Cloud) ensureCurrent() {
	if !c.now.Equal(time.Now()) {
		c.CatchUp()
	}
}

// due reports whether the time has come. If not, Advance will stop at it.
func (c *Cloud) due(t time.Time) bool {
	if !t.After(c.now) {
		return true
	}
	if c.nextEvent.IsZero() || t.Before(c.nextEvent) {
		c.nextEvent = t
	}
	return false
}

// settle runs the group's processes until none has more to do at this instant.
func (c *Cloud) settle(g *Group) {
	c.changed = true
	for c.changed {
		c.changed = false
		c.advanceInstances(g)
		if g.Status != nil {
			continue
		}
		c.checkHealth(g)
		c.advanceRefresh(g)
		c.rebalance(g)
		c.scaleOut(g)
		c.scaleIn(g)
		c.resizeWarmPool(g)
	}
	if g.Status != nil && len(g.Members)+len(g.Warm) == 0 && c.due(g.goneAt) {
		delete(c.Groups, *g.AutoScalingGroupName)
		c.deleted = append(c.deleted, g)
	}
	if c.Watch != nil {
		c.Watch(g)
	}
}

func seconds(n *int32) time.Duration {
	if n == nil {
		return 0
	}
	return time.Duration(*n) * time.Second
}

package asgfake

import (
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// This file moves instances through the states of "Amazon EC2 Auto Scaling
// instance lifecycle" and "Use lifecycle hooks with a warm pool" [U].

func (c *Cloud) enter(i *Instance, state types.LifecycleState, until time.Time) {
	i.LifecycleState, i.until, i.actions = state, until, nil
	c.changed = true
}

func (c *Cloud) advanceInstances(g *Group) {
	for len(g.launching) > 0 && c.due(g.launching[0].launched.Add(c.LaunchDelay)) {
		g.Members = append(g.Members, g.launching[0])
		g.launching = g.launching[1:]
	}
	for _, list := range []*[]*Instance{&g.Members, &g.Warm} {
		for _, i := range *list {
			if len(i.actions) > 0 {
				c.advanceActions(g, i)
			} else if !i.until.IsZero() && c.due(i.until) {
				c.endState(g, i)
			}
		}
		*list = slices.DeleteFunc(*list, func(i *Instance) bool { return i.gone })
	}
}

// endState moves on an instance that has finished booting or draining.
func (c *Cloud) endState(g *Group, i *Instance) {
	i.until = time.Time{}
	switch i.LifecycleState {
	case types.LifecycleStatePending, types.LifecycleStateWarmedPending:
		if i.returning {
			c.runHooks(g, i, terminating)
		} else if !i.stuck {
			c.runHooks(g, i, launching)
		}
	case types.LifecycleStateTerminating, types.LifecycleStateWarmedTerminating:
		c.runHooks(g, i, terminating)
	case types.LifecycleStateDetaching:
		c.proceed(g, i)
	case types.LifecycleStateEnteringStandby:
		c.enter(i, types.LifecycleStateStandby, time.Time{})
		c.endActivity(g, i, types.ScalingActivityStatusCodeSuccessful, "")
	default:
	}
}

// proceed takes an instance to where it was going, once no hook holds it.
func (c *Cloud) proceed(g *Group, i *Instance) {
	c.endActivity(g, i, types.ScalingActivityStatusCodeSuccessful, "")
	switch {
	case i.pending():
		c.enter(i, types.LifecycleStateInService, time.Time{})
		i.inService = c.now
		i.unregistered = g.suspends("AddToLoadBalancer") // resuming it does not register them later [U]
	case i.warming():
		c.enter(i, "Warmed:"+types.LifecycleState(g.WarmPoolConfiguration.PoolState), time.Time{})
		i.returning = false
	default:
		c.enter(i, types.LifecycleStateTerminated, time.Time{})
		i.gone = true
	}
}

func (i *Instance) terminating() bool {
	return strings.Contains(string(i.LifecycleState), "Terminating")
}

func (i *Instance) retained() bool { return strings.HasSuffix(string(i.LifecycleState), ":Retained") }

// takeOut begins to drain an instance. Its balancers finish with it before any hook runs [U].
func (c *Cloud) takeOut(g *Group, i *Instance, state types.LifecycleState, description, cause string) {
	if i.LifecycleState == types.LifecycleStateInService {
		i.drained = c.now.Add(c.Drain)
	}
	// A launch that is cut short ends as Cancelled ("Troubleshoot: EC2 instance launch failures" [U]).
	c.endActivity(g, i, types.ScalingActivityStatusCodeCancelled, "Instance became unhealthy while waiting for instance to be in InService state. Termination Reason: Client.UserInitiatedShutdown: User initiated shutdown")
	c.enter(i, state, c.now.Add(c.Drain))
	c.beginActivity(g, i, description, cause)
}

func (c *Cloud) terminate(g *Group, i *Instance, cause string) {
	state := types.LifecycleStateTerminating
	if strings.HasPrefix(string(i.LifecycleState), "Warmed:") {
		state = types.LifecycleStateWarmedTerminating
	}
	if i.retained() { // its hooks have had their turn
		i.skipsHooks = true
	} else if i.terminating() {
		return
	}
	c.takeOut(g, i, state, "Terminating EC2 instance: "+i.ID(), cause)
}

// forceOut terminates instances for a forced delete, which drops their lifecycle actions [G] and runs no hook [U].
func (c *Cloud) forceOut(g *Group, instances []*Instance) {
	hooked := len(g.hooksFor(terminating)) > 0
	for _, i := range instances {
		if i.LifecycleState == types.LifecycleStateDetaching {
			continue
		}
		if hooked && !i.skipsHooks && !i.retained() {
			c.SkippedHooks = append(c.SkippedHooks, i.ID())
		}
		i.skipsHooks = true
		c.terminate(g, i, "a user request forced the deletion")
		if len(i.actions) > 0 {
			c.proceed(g, i)
		}
	}
}

// checkHealth is the HealthCheck and ReplaceUnhealthy processes ("Health checks for
// instances in an Auto Scaling group" [U]). A balancer's word counts only with
// the ELB check type, after the grace period. Scale-in protection does not save an unhealthy instance.
func (c *Cloud) checkHealth(g *Group) {
	var judges []link
	if g.checksBalancers() && !g.suspends("HealthCheck") {
		judges = c.linksInService(g)
	}
	replaces := !g.suspends("ReplaceUnhealthy") && !g.suspends("Terminate")
	// The extra second keeps time moving when every delay is zero.
	grace := max(seconds(g.HealthCheckGracePeriod), c.Warm) + time.Second
	anyFailsAll := slices.ContainsFunc(judges, func(l link) bool { return l.FailsAll })
	for _, i := range g.Members {
		if i.LifecycleState != types.LifecycleStateInService {
			continue
		}
		if i.Image == ImageCrashes && i.healthy() && c.due(i.inService.Add(20*time.Second)) {
			i.HealthStatus = new("Unhealthy")
		}
		suspect := !i.healthy() || len(judges) > 0 && (i.Sick || anyFailsAll)
		if !suspect || !c.due(i.inService.Add(grace)) {
			continue
		}
		cause := "an instance was taken out of service in response to an EC2 health check"
		if slices.ContainsFunc(judges, func(l link) bool { return c.targetState(l, i) == TargetUnhealthy }) {
			i.HealthStatus = new("Unhealthy")
			cause = "an instance was taken out of service in response to an ELB system health check failure"
		}
		if replaces && !i.healthy() {
			g.Replaced = append(g.Replaced, i.ID())
			c.terminate(g, i, cause)
		}
	}
}

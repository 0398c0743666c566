package asgfake

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Group is an Auto Scaling group. Members holds its instances, and Warm those of its warm pool.
type Group struct {
	types.AutoScalingGroup
	Members, Warm []*Instance
	Hooks         []types.LifecycleHook
	Activities    []types.Activity // oldest first
	Notifications map[string][]string
	Refreshes     []*types.InstanceRefresh // oldest first
	// Launched counts the instances that it has ever had, those of the warm pool included.
	Launched int
	// These list the instances that AWS took of its own accord: to scale in, to
	// balance the zones, and for failing a health check.
	ScaledIn, Rebalanced, Replaced []string
	// BusyUntil is when a scaling activity stops blocking the calls that can answer
	// ScalingActivityInProgress [M]: those that update, resize or delete the
	// group, delete its warm pool or terminate an instance.
	BusyUntil time.Time

	launching   []*Instance // launched, but not shown yet
	nextTry     time.Time   // after a failed launch
	failedZones []string    // passed over until the launches that are due have been made
	attachments map[string]*attachment

	unbalancedSince time.Time
	rebalancer      *Instance // launched to balance the zones, and not yet in service

	refresh      *refresh
	cooldownEnds time.Time
	goneAt       time.Time
}

// Instance is a member of a group or of its warm pool.
type Instance struct {
	types.Instance
	Image string
	// Sick means that its application is down. Only the last balancer notices.
	Sick bool

	serial              int   // its place among the group's launches, from 1
	units               int32 // its weight, when it reports none
	launched, inService time.Time
	until               time.Time // when its present state ends, or zero if time alone does not end it
	drained             time.Time // when its balancers stop listing it as draining
	actions             []action  // the lifecycle actions that it waits for
	activity            *string   // the id of its activity in progress

	stuck        bool // never finishes booting
	unregistered bool // entered service while AddToLoadBalancer was suspended
	returning    bool // on its way back to the warm pool
	skipsHooks   bool
	gone         bool
}

func (i *Instance) ID() string { return *i.InstanceId }

// LaunchTime is when the group launched the instance.
func (i *Instance) LaunchTime() time.Time { return i.launched }

// Counts reports whether the instance is part of the desired capacity.
func (i *Instance) Counts() bool {
	return i.LifecycleState == types.LifecycleStateInService || i.pending()
}

func (i *Instance) pending() bool {
	return i.LifecycleState == types.LifecycleStatePending || i.LifecycleState == types.LifecycleStatePendingWait
}

func (i *Instance) healthy() bool {
	return i.LifecycleState == types.LifecycleStateInService && *i.HealthStatus == "Healthy"
}

// Weight is the capacity that the instance provides, whether or not it reports it.
func (i *Instance) Weight() int32 {
	if i.WeightedCapacity == nil {
		return max(i.units, 1)
	}
	weight, _ := strconv.Atoi(*i.WeightedCapacity)
	return int32(weight)
}

// Member returns the group's instance with the id, or nil.
func (g *Group) Member(id string) *Instance { return find(g.Members, id) }

func find(instances []*Instance, id string) *Instance {
	for _, i := range instances {
		if i.ID() == id {
			return i
		}
	}
	return nil
}

// Counted returns the instances that are part of the desired capacity.
func (g *Group) Counted() []*Instance { return where(g.Members, (*Instance).Counts) }

func where(instances []*Instance, keep func(*Instance) bool) []*Instance {
	return slices.DeleteFunc(slices.Clone(instances), func(i *Instance) bool { return !keep(i) })
}

// capacityOf adds up the weights of the instances that pass the test.
func capacityOf(instances []*Instance, test func(*Instance) bool) (total int32) {
	for _, i := range instances {
		if test(i) {
			total += i.Weight()
		}
	}
	return total
}

func (g *Group) capacity() int32 { return capacityOf(g.Members, (*Instance).Counts) }

// comingCapacity includes the launches that do not show yet.
func (g *Group) comingCapacity() int32 {
	return g.capacity() + capacityOf(g.launching, (*Instance).Counts)
}

func (g *Group) checksBalancers() bool { return strings.Contains(*g.HealthCheckType, "ELB") }

func (g *Group) suspends(process string) bool {
	return slices.ContainsFunc(g.SuspendedProcesses, func(p types.SuspendedProcess) bool { return *p.ProcessName == process })
}

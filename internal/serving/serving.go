// Package serving decides whether an instance serves: whether it takes traffic
// from the load balancers that matter, whatever Auto Scaling says of it.
//
// Auto Scaling calls an instance healthy as soon as it runs. It goes on doing so
// through the grace period and, with the EC2 health check, for as long as it runs.
package serving

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// FlapTime is how long a balancer must go without a healthy instance before we believe that it has none.
const FlapTime = time.Minute

// State is what a balancer makes of an instance.
type State int

const (
	// Joining is for an instance that is not registered, or not checked yet.
	Joining State = iota
	// Routed is for one that is healthy, or that gets traffic because health checks are off.
	Routed
	// Unrouted is for any other: unhealthy, draining, or in a zone that the balancer does not use.
	Unrouted
)

// Target is an instance as one balancer sees it.
type Target struct {
	State State
	// Detail is the balancer's own account: "unhealthy (Target.Timeout)".
	Detail string
}

// Balancer is one reading of a classic load balancer or a target group.
type Balancer struct {
	// ID is the load balancer's name or the target group's ARN.
	ID string
	// Label names it in messages.
	Label   string
	Targets map[string]Target
	// Idle is for a target group that no listener sends traffic to.
	Idle bool
	// Missing is for one that does not exist.
	Missing bool
}

// Routes reports whether the balancer sends traffic to the instance.
func (b Balancer) Routes(i types.Instance) bool { return b.Targets[asgx.ID(i)].State == Routed }

// Balancers are the balancers that decide whether an instance serves.
type Balancers []Balancer

// ChecksBalancers reports whether ELB is among a group's health check types.
func ChecksBalancers(g *types.AutoScalingGroup) bool {
	return strings.Contains(aws.ToString(g.HealthCheckType), "ELB")
}

// Serves reports whether an instance is in service, and healthy for Auto Scaling
// and for every one of the balancers. An idle target group is no obstacle.
func (all Balancers) Serves(i types.Instance) bool {
	return asgx.Viable(i) && all.FirstNotRouting(i) == nil
}

// FirstNotRouting returns the first balancer that does not route to the instance, or nil.
func (all Balancers) FirstNotRouting(i types.Instance) *Balancer {
	for n, b := range all {
		if !b.Idle && !b.Routes(i) {
			return &all[n]
		}
	}
	return nil
}

// RoutesTo reports whether an instance gets traffic from at least one of the balancers.
func (all Balancers) RoutesTo(i types.Instance) bool {
	return asgx.InService(i) && slices.ContainsFunc(all, func(b Balancer) bool { return b.Routes(i) })
}

// Complaints says, for each instance that does not serve, why not.
func (all Balancers) Complaints(instances []types.Instance) []string {
	var complaints []string
	for _, i := range instances {
		if !asgx.Viable(i) {
			complaints = append(complaints, asgx.StateOf(i))
		} else if b := all.FirstNotRouting(i); b != nil {
			detail := cmp.Or(b.Targets[asgx.ID(i)].Detail, "not registered")
			complaints = append(complaints, fmt.Sprintf("%s is %s in %s", asgx.ID(i), detail, b.Label))
		}
	}
	return complaints
}

// Tally is how much of a group serves.
type Tally struct {
	// Capacity is that of the instances that serve.
	Capacity int32
	// Complaints says why each other instance that counts towards the desired capacity does not.
	Complaints []string
}

// Tally counts what serves among a group's instances.
func (all Balancers) Tally(instances []types.Instance) Tally {
	return Tally{
		Capacity:   asgx.Capacity(asgx.Select(instances, all.Serves)),
		Complaints: all.Complaints(asgx.Select(instances, asgx.Counts)),
	}
}

// Reasons lists the complaints after a separator, for the end of a message. It is empty if there are none.
func (t Tally) Reasons(separator string) string {
	if len(t.Complaints) == 0 {
		return ""
	}
	return separator + asgx.Listed(t.Complaints)
}

// Select returns the balancers that pass a test.
func (all Balancers) Select(test func(Balancer) bool) Balancers {
	return slices.DeleteFunc(slices.Clone(all), func(b Balancer) bool { return !test(b) })
}

// Among returns the balancers that have one of the ids.
func (all Balancers) Among(ids []string) Balancers {
	return all.Select(func(b Balancer) bool { return slices.Contains(ids, b.ID) })
}

// InUse returns the balancers that are not idle.
func (all Balancers) InUse() Balancers {
	return all.Select(func(b Balancer) bool { return !b.Idle })
}

// Checking returns the balancers that exist and are not idle, and so could call an instance healthy.
func (all Balancers) Checking() Balancers {
	return all.InUse().Select(func(b Balancer) bool { return !b.Missing })
}

// CheckListeners returns an error if a target group that is to take traffic over from another would get none.
func (all Balancers) CheckListeners() error {
	if idle := all.Select(func(b Balancer) bool { return b.Idle }); len(idle) > 0 {
		return errors.New("no listener sends traffic to " + idle.Labels())
	}
	return nil
}

// ServedBy returns the balancers that route to at least one of the instances.
func (all Balancers) ServedBy(instances []types.Instance) Balancers {
	return all.Select(func(b Balancer) bool { return slices.ContainsFunc(instances, b.Routes) })
}

// JoinedBy returns the balancers that have yet to check one of the instances, as just after they are attached.
func (all Balancers) JoinedBy(instances []types.Instance) Balancers {
	return all.Select(func(b Balancer) bool {
		return !b.Missing && slices.ContainsFunc(instances, func(i types.Instance) bool {
			return asgx.InService(i) && b.Targets[asgx.ID(i)].State == Joining
		})
	})
}

// IDs returns the balancers' ids.
func (all Balancers) IDs() []string {
	var ids []string
	for _, b := range all {
		ids = append(ids, b.ID)
	}
	return ids
}

// Labels names the balancers for a message.
func (all Balancers) Labels() string {
	var labels []string
	for _, b := range all {
		labels = append(labels, b.Label)
	}
	return asgx.Listed(labels)
}

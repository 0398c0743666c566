package rollout

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// This file says which balancers decide whether an instance serves, and holds the rollout's two tests of one.

// serves is the test that a replacement must pass. With no deciding balancers, it is Auto Scaling's word alone.
func (s *State) serves(i types.Instance) bool { return s.balancers.deciding.Serves(i) }

// good reports whether losing an instance would cost anything: it serves, or gets traffic from a balancer that
// the task has yet to detach. For an outdated one, traffic from any balancer is enough, as it is not on trial.
func (s *State) good(i types.Instance) bool {
	switch {
	case s.serves(i):
		return true
	case !asgx.Viable(i):
		return false
	case s.Task.Source.Launched(i):
		return s.balancers.last.Among(s.Task.Outgoing).RoutesTo(i)
	}
	return s.balancers.last.RoutesTo(i)
}

// balancersToRead includes the incoming ones even if someone has detached them, so that they still count.
func (s State) balancersToRead(g *types.AutoScalingGroup) []string {
	return sets.Sorted(serving.Attached(g), s.Task.Incoming)
}

// observeBalancers works out which balancers must call a new instance healthy.
func (s *State) observeBalancers(snap Snapshot) {
	if snap.Balancers == nil {
		return
	}
	b := &s.balancers
	b.last = slices.Clone(snap.Balancers)
	for n, balancer := range b.last {
		if slices.Contains(b.used, balancer.ID) {
			// It has had healthy instances, so it has a listener. Unused new ones are in a zone that it does not serve.
			b.last[n].Idle = false
		} else if slices.ContainsFunc(snap.Group.Instances, balancer.Routes) {
			b.used = append(b.used, balancer.ID)
		}
	}
	staying := b.last.Select(func(balancer serving.Balancer) bool { return !slices.Contains(s.Task.Outgoing, balancer.ID) })
	b.deciding = staying.Among(s.decidingIDs(snap))
	b.swapError = nil
	if s.swapsTraffic() {
		b.swapError = staying.Among(s.Task.Incoming).CheckListeners()
	}
	s.Record.Used = max(s.Record.Used, len(b.used))
}

func (s *State) decidingIDs(snap Snapshot) []string {
	b := s.balancers
	// A run that takes over knows only how many balancers had healthy instances. Until it has seen as many, all count.
	if serving.ChecksBalancers(snap.Group) || len(b.used) < s.Record.Used {
		return b.last.IDs()
	}
	// With any other check, they are those in which the group's instances have been healthy, or may yet turn out to be.
	ids := slices.Concat(b.used, b.last.JoinedBy(s.oldInstances(snap)).IDs())
	if s.swapsTraffic() {
		ids = append(ids, s.Task.Incoming...)
	}
	return ids
}

// silentBalancers returns those in which no instance has been healthy, until we have watched long enough to
// go without their word. One bad moment of the application must not leave a rollout with no balancer to ask.
func (s *State) silentBalancers(now time.Time) serving.Balancers {
	b := s.balancers
	if now.Sub(b.watchedSince) >= min(serving.FlapTime, s.Task.Timeout/2) {
		return nil
	}
	return b.last.Checking().Select(func(balancer serving.Balancer) bool { return !slices.Contains(b.used, balancer.ID) })
}

// swapsTraffic reports whether the task detaches a balancer in which instances have served.
func (s *State) swapsTraffic() bool {
	return slices.ContainsFunc(s.Task.Outgoing, func(id string) bool { return slices.Contains(s.balancers.used, id) })
}

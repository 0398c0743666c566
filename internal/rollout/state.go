package rollout

import (
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
)

// Task is what a rollout is asked to do. It does not change during the run.
type Task struct {
	Group string
	// Run names this run in the record.
	Run string
	// Sizes are the sizes to end at. SizesBefore are those without the task's options.
	Sizes       asgx.Sizes
	SizesBefore asgx.Sizes
	// SizesSeen are those that the group should have when the rollout starts. Any other was set since the task was planned.
	SizesSeen asgx.Sizes
	// Members are the ids of the instances that it had then.
	Members []string
	// Source is what the instances should run.
	Source asgx.Resolved
	// Settings, unless nil, is the update that gives the group that source and the task's other settings.
	Settings *autoscaling.UpdateAutoScalingGroupInput

	// Candidates are the ids of the instances to replace, in the group or in its warm pool.
	Candidates []string
	// All makes a candidate of any other outdated instance that turns up, as from Standby.
	All       bool
	BatchSize int
	// Pause is how long a new instance must serve before an old one goes.
	Pause time.Duration
	// Timeout bounds the wait for one batch, without the pause and the draining.
	Timeout time.Duration

	// IgnoreBalancers goes by Auto Scaling's word alone.
	IgnoreBalancers bool
	// Outgoing are the balancers that the task detaches afterwards, and Incoming those that take their place.
	Outgoing []string
	Incoming []string
	// Detached are the instances that the task has just detached.
	Detached []string

	// Unfinished is the record of a dead run that this one takes over, or nil.
	Unfinished *Record
	// Arrivals are the instances that the dead run launched, oldest first.
	Arrivals []string
	// GiveUp only cleans up after the dead run, and replaces nothing.
	GiveUp bool
	// KeepSource says that a task which gives up has named the source, and so wants it whatever the dead run made of it.
	KeepSource bool
}

// Phase is how far a rollout has come.
type Phase int

const (
	// Starting takes stock, and writes the record.
	Starting Phase = iota
	// Claiming reads the record back, in case another run wrote one at the same time.
	Claiming
	// Configuring gives the group its new source.
	Configuring
	// Replacing runs batches until no candidate is left.
	Replacing
	// Balancing runs batches until the zones are as even as they were.
	Balancing
	// Restoring puts a good source back after a failure.
	Restoring
	// CleaningUp brings the group to its final sizes, whether the rollout succeeded or not.
	CleaningUp
	// Finishing removes the record.
	Finishing
	// Done has no more moves.
	Done
)

// isCleanup reports whether the rollout is past replacing, and only puts the group in order. Neither a signal nor a failed read stops that.
func (p Phase) isCleanup() bool { return p >= Restoring }

// State is all that a rollout remembers.
type State struct {
	Task  Task
	Phase Phase
	// Record is what another run would need to take over.
	Record Record

	instances map[string]instanceInfo
	balancers balancerState
	writes    writeState
	clock     clock
	source    sourceState
	zones     zoneState
	outcome   outcome
}

// instanceInfo is what the rollout knows of an instance beyond what AWS shows.
type instanceInfo struct {
	candidate bool
	// arrival numbers the instances that joined during the rollout, from 1. It is 0 for the others.
	arrival int
	// servingSince is when an instance on the wanted source began to serve, and zero while it does not.
	servingSince time.Time
	// hasServed says that it has been seen serving, on whatever source.
	hasServed bool
	// passed says that an old instance was given up for this one.
	passed bool
	// removed says that we have terminated or detached it, and terminationRefused that AWS refused to.
	removed            bool
	terminationRefused bool
	// gone says that it has been terminated, by us or by AWS.
	gone bool
	// protectedByUs says that its scale-in protection is ours to remove.
	protectedByUs bool
}

type balancerState struct {
	// last is the latest reading of all attached balancers.
	last serving.Balancers
	// used are the ids of those in which an instance of the group has been seen healthy.
	used []string
	// deciding are those in which a new instance must be healthy.
	deciding serving.Balancers
	// watchedSince is when the rollout began to read them.
	watchedSince time.Time
	// swapError says why the incoming ones cannot take over from the outgoing, or is nil.
	swapError error
}

// writeState is what we have written, for telling a lagging read from someone else's change.
type writeState struct {
	saved Record
	// lastChange is the beat of the last save that was more than a heartbeat. A read with an earlier one is stale.
	lastChange int
	// savedAt and seenAt are when we last wrote the record, and last read it back.
	savedAt time.Time
	seenAt  time.Time
	// resizedAt and configuredAt are when we last changed the sizes and the source.
	resizedAt    time.Time
	configuredAt time.Time
	// terminatedAt is when we last terminated an instance.
	terminatedAt time.Time
	// droppedAt is when we lowered the desired capacity while AWS may have been launching.
	droppedAt time.Time
	// refilled says that the warm pool has its sizes back.
	refilled bool
	// refusals counts, by kind of move, the errors that waiting does not cure.
	refusals map[Kind]int
}

// clock times the present wait.
type clock struct {
	started time.Time
	// pending is what the wait was for at the last snapshot.
	pending string
	// pendingAt is the time of that snapshot, and forBatch says that the wait was for new instances. Only progress lines use them.
	pendingAt time.Time
	forBatch  bool
	// capacityRaised says that the desired capacity has been raised for the present batch, which restarts the clock once.
	capacityRaised bool
	// pause starts as the task's, and grows if a new instance fails after serving for a while.
	pause time.Duration
}

type zoneState struct {
	// misplaced is how many instances had to move before the last spare batch, and tried says that it has run.
	misplaced int
	tried     bool
	// onlySparesFail says that all the instances which the group needs serve, so a failure now costs only the balance.
	onlySparesFail bool
}

type sourceState struct {
	// previous is what the group launched at the start.
	previous asgx.Source
	// live is what it launches now, and wantedAt when that was last seen to be the wanted source.
	live     asgx.Resolved
	wantedAt time.Time
	// origins are what the good instances ran at the start, the most common first.
	origins []asgx.Source
	// failuresAfter is when the last launch from the previous source began. Failures up to then are not ours.
	failuresAfter int64
	lastFailure   string
	// outdatedArrivals counts the instances that joined on another source than the wanted one.
	outdatedArrivals int32
	// lastBadArrival numbers the last instance that joined before the source was put back. It tells them
	// from later ones where only the instance types have changed, which an instance's origin does not show.
	lastBadArrival int
	// unusable are the keys of the sources that AWS refused to go back to.
	unusable []string
	// configured says that the task's settings are in place, and restored that we have put another source back.
	configured bool
	restored   bool
}

type outcome struct {
	// failure is why the rollout stopped, and cleanupFailure why it then left the group untidy.
	failure        error
	cleanupFailure error
	// lost says that the record stopped being ours, so nothing was cleaned up.
	lost bool
	// untouched says that it stopped before its first write.
	untouched bool
	// sourceNote says what the group launches after a failure, and why.
	sourceNote string
	warnings   []string
}

// New returns the state in which a rollout begins.
func New(task Task, now time.Time) State {
	s := State{Task: task, instances: map[string]instanceInfo{}}
	s.writes.refusals = map[Kind]int{}
	s.clock = clock{started: now, pause: task.Pause}
	s.source.wantedAt = now
	s.balancers.watchedSince = now
	return s
}

// clone lets Next and After change a state without touching the one that they were given.
func (s State) clone() State {
	s.instances = maps.Clone(s.instances)
	s.writes.refusals = maps.Clone(s.writes.refusals)
	s.balancers.used = slices.Clip(s.balancers.used)
	s.source.unusable = slices.Clip(s.source.unusable)
	s.outcome.warnings = slices.Clip(s.outcome.warnings)
	return s
}

func (s *State) info(i types.Instance) instanceInfo { return s.instances[asgx.ID(i)] }

func (s *State) updateInfo(id string, change func(*instanceInfo)) {
	known := s.instances[id]
	change(&known)
	s.instances[id] = known
}

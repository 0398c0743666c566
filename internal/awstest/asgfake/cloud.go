// Package asgfake is a strict, in-memory Auto Scaling service for tests, with
// the load balancer and EC2 reads that go with it. Unlike moto it takes time to
// boot and drain, fails launches, scales in by termination policy, and enforces
// AWS's limits and paging. It follows the time package, so it runs at once
// under testing/synctest.
//
// Each exported method that takes an SDK input is the operation of that name.
//
// It is written from AWS's documents, never from our modules. Comments name the
// source of each behaviour: [G] is a comment in the AWS SDK for Go, [M] the API
// model, and [U] the Amazon EC2 Auto Scaling User Guide. The wording of errors is mostly our own.
package asgfake

import (
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Images that misbehave. Any other boots and becomes healthy.
const (
	ImageStuck   = "ami-stuck"   // stays Pending
	ImageSick    = "ami-sick"    // is InService, but never healthy in the last balancer
	ImageFlaky   = "ami-flaky"   // every third instance is stuck
	ImageCrashes = "ami-crashes" // turns Unhealthy 20 seconds after it is InService
	ImageMissing = "ami-missing" // cannot be launched
	ImageScarce  = "ami-scarce"  // cannot be launched for now
)

// Cloud is the Auto Scaling service of an account. Tests use its fields between calls, in a hook, or in Do.
type Cloud struct {
	*awstest.Account

	// LaunchDelay passes before a launch shows as an instance, Boot until that
	// is InService, Warm until its balancers call it healthy, and Drain until a
	// terminated one has left its balancers. It is then gone, unless a hook holds it.
	LaunchDelay, Boot, Warm, Drain time.Duration
	// HookTime, if set, is how long a handler takes to complete a lifecycle action.
	// Without it, or if the heartbeat timeout comes first, the hook times out.
	HookTime time.Duration
	// RebalanceDelay is how long the zones are uneven before AZRebalance moves an instance.
	RebalanceDelay time.Duration
	// Seed settles what AWS leaves to chance, such as a tie between zones.
	Seed uint64
	// ReadLag is how long after a write DescribeAutoScalingGroups still shows the groups as they were.
	ReadLag time.Duration
	// RollsBack makes a failed instance refresh roll back, even if it did not ask to.
	RollsBack bool
	// LongestWarmup, if set, cuts short the warm-up of an instance refresh, for tests on the real clock.
	LongestWarmup time.Duration
	// InAlarm lists the CloudWatch alarms that are in the ALARM state.
	InAlarm []string
	// ProfileVisible is when EC2 first sees the instance profile of launch templates.
	ProfileVisible time.Time

	// AWS's documents leave these open, so a client must be right either way.
	DecrementsByOne    bool // a decrement lowers the desired capacity by one, not by the instance's weight
	HidesWeights       bool // instances report no weight when the desired capacity counts vCPUs or memory
	RefusesPendingWait bool // an instance in Pending:Wait cannot be terminated

	// Balancers holds those that misbehave, by classic name or target group ARN. Any other works.
	Balancers      map[string]*Balancer
	Groups         map[string]*Group
	Configurations map[string]types.LaunchConfiguration
	Templates      []*Template
	// FindBalancer, if set, is asked about each balancer that is not in Balancers. It returns nil for one that works.
	FindBalancer func(name string) *Balancer
	// FindTemplate, if set, is asked for a template in place of Templates.
	FindTemplate func(id, name *string) *Template
	// FindRunning is asked for an instance that is to be attached. It returns nil if EC2 runs no such instance.
	FindRunning func(id string) *Instance

	// FailLaunch, if set, fails each launch for which it gives a reason. It must tell the time by Now.
	FailLaunch func(g *Group, zone string) (status types.ScalingActivityStatusCode, reason string)
	// IsSick, if set, picks more images that behave like ImageSick.
	IsSick func(image string) bool
	// SkippedHooks lists the instances that a forced delete took without their termination hooks.
	SkippedHooks []string

	// Watch sees each group after every event, also those between two calls. It must tell the time by Now.
	Watch func(g *Group)

	deleted []*Group // kept for their activities

	now, nextEvent time.Time
	changed        bool // something happened at this instant, so more may follow

	// stale are the groups as they were before the writes that do not show until fresh.
	stale []types.AutoScalingGroup
	fresh time.Time
}

// Of returns the account's Auto Scaling service, which it adds on first use. Its instances take a minute to boot.
func Of(a *awstest.Account) *Cloud {
	return awstest.Service(a, func() *Cloud {
		return &Cloud{
			Account:        a,
			Boot:           time.Minute,
			Drain:          30 * time.Second,
			RebalanceDelay: 3 * time.Minute,
			Balancers:      map[string]*Balancer{},
			Groups:         map[string]*Group{},
			Configurations: map[string]types.LaunchConfiguration{},
		}
	})
}

// New returns the service of a new account that has no other.
func New() *Cloud { return Of(awstest.New()) }

// BeforeWrite keeps the groups as they are, for reads to show until ReadLag has passed.
func (c *Cloud) BeforeWrite() {
	if c.ReadLag > 0 {
		c.stale = c.visibleGroups()
		c.fresh = c.now.Add(c.ReadLag)
	}
}

// Instances returns the instances of every group, those of warm pools included.
func (c *Cloud) Instances() []*Instance {
	var all []*Instance
	for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
		all = slices.Concat(all, c.Groups[name].Members, c.Groups[name].Warm)
	}
	return all
}

func invalid(format string, args ...any) error {
	return awstest.Refusal("ValidationError", format, args...)
}

// draw is a random number that depends only on the seed and its arguments, so it is the same however often it is asked for.
func (c *Cloud) draw(subject string, n int) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(subject))
	return rand.NewPCG(c.Seed, hash.Sum64()+uint64(n)).Uint64()
}

// page cuts one page from items, with AWS's default and largest sizes.
func page[T any](items []T, token *string, size *int32, usual int32) ([]T, *string, error) {
	return awstest.Page(awstest.Paging{Usual: usual, Most: 100, Code: "ValidationError"}, items, token, size)
}

func atMost[T any](limit int, what string, items []T) error {
	if len(items) > limit {
		return invalid("The number of %s exceeds the limit of %d", what, limit)
	}
	return nil
}

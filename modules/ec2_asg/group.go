package ec2asg

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// group is the state of an Auto Scaling group: the one it has, or the one we want.
type group struct {
	types.AutoScalingGroup
	// notifications are the events sent to the task's topic, if it names one.
	notifications []string
	// hooks are the lifecycle hooks by name, if the task gives lifecycle_hooks.
	hooks map[string]hookSpec
}

// remote reaches one group in AWS.
type remote struct {
	cfg  aws.Config
	api  *autoscaling.Client
	name *string
}

// find returns nil when there is no such group.
func (r *remote) find(ctx context.Context) (*group, error) {
	found, err := asgx.Find(ctx, r.api, *r.name)
	if found == nil {
		return nil, err
	}
	return &group{AutoScalingGroup: *found}, nil
}

// get is find for a group that must still exist.
func (r *remote) get(ctx context.Context) (*group, error) {
	g, err := r.find(ctx)
	if err == nil && (g == nil || g.deleting()) {
		return nil, asgx.ErrGone
	}
	return g, err
}

func (g *group) deleting() bool { return aws.ToString(g.Status) != "" }

func (g *group) suspended() []string {
	return set(collect(g.SuspendedProcesses, func(p types.SuspendedProcess) string { return aws.ToString(p.ProcessName) }))
}

func (g *group) suspends(process string) bool { return slices.Contains(g.suspended(), process) }

func (g *group) metrics() []string {
	return set(collect(g.EnabledMetrics, func(m types.EnabledMetric) string { return aws.ToString(m.Metric) }))
}

func (g *group) subnets() []string { return commaSeparated(g.VPCZoneIdentifier) }

func commaSeparated(text *string) []string {
	return set(strings.FieldsFunc(aws.ToString(text), func(r rune) bool { return r == ',' || r == ' ' }))
}

func (g *group) instance(id string) (types.Instance, bool) {
	if at := slices.IndexFunc(g.Instances, func(i types.Instance) bool { return asgx.ID(i) == id }); at >= 0 {
		return g.Instances[at], true
	}
	return types.Instance{}, false
}

func capacity(instances []types.Instance, include func(types.Instance) bool) int32 {
	return asgx.Capacity(asgx.Select(instances, include))
}

func (g *group) source() asgx.Source { return asgx.SourceOf(&g.AutoScalingGroup) }

func (g *group) sizes() asgx.Sizes { return asgx.SizesOf(&g.AutoScalingGroup) }

func (g *group) setSizes(s asgx.Sizes) {
	g.MinSize, g.DesiredCapacity, g.MaxSize = &s.Min, &s.Desired, &s.Max
}

// same compares what two values point to and hold.
func same[T any](a, b T) bool { return bytes.Equal(ansiblemod.Marshal(a), ansiblemod.Marshal(b)) }

// nilIf returns nil in place of the value that turns a setting off.
func nilIf[T comparable](value *T, off T) *T {
	if value == nil || *value == off {
		return nil
	}
	return value
}

func nilIfEmpty(text *string) *string { return nilIf(text, "") }

// ifChanged returns want when it is set and differs from have.
func ifChanged[T comparable](have, want *T) *T {
	if want == nil || have != nil && *have == *want {
		return nil
	}
	return want
}

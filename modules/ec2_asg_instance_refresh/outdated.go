package ec2asginstancerefresh

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// assessment is how far a group is from what the task wants.
type assessment struct {
	source asgx.Resolved
	// sourceSet says that the group itself has the task's desired configuration, if there is one.
	sourceSet bool
	// outdated lists the instances that are not on the source, except those that the task says to ignore.
	outdated, ignored []string
}

func (s *assessment) upToDate() bool { return s != nil && s.sourceSet && len(s.outdated) == 0 }

func (s *assessment) String() string {
	if len(s.outdated) == 0 {
		return "the group does not have the desired configuration"
	}
	return fmt.Sprintf("these instances do not match %s: %s", s.source.Pinned, asgx.Listed(s.outdated))
}

func (r *refresher) assess(ctx context.Context, g *types.AutoScalingGroup) (*assessment, error) {
	source := asgx.SourceOf(g)
	s := &assessment{sourceSet: r.options.Desired.metBy(source)}
	if !s.sourceSet {
		source = r.options.Desired.appliedTo(source)
	}
	var err error
	if s.source, err = asgx.Resolve(ctx, r.cfg, source); err != nil {
		return nil, err
	}
	warm, err := r.warmInstances(ctx, g)
	if err != nil {
		return nil, err
	}
	for _, i := range slices.Concat(g.Instances, warm) {
		switch {
		case asgx.Leaving(i) || strings.HasPrefix(string(i.LifecycleState), "Detach"): // it is going anyway
		case s.source.Launched(i) && allowsType(source, i): // it is up to date
		case r.options.preferences().ignores(i):
			s.ignored = append(s.ignored, asgx.ID(i))
		default:
			s.outdated = append(s.outdated, asgx.ID(i))
		}
	}
	slices.Sort(s.outdated)
	slices.Sort(s.ignored)
	return s, nil
}

func (r *refresher) warmInstances(ctx context.Context, g *types.AutoScalingGroup) ([]types.Instance, error) {
	if g.WarmPoolConfiguration == nil {
		return nil, nil
	}
	return asgx.WarmInstances(ctx, r.api, r.options.Name)
}

// allowsType is false if the source lists its instance types, and the instance has another.
func allowsType(source asgx.Source, i types.Instance) bool {
	overrides := source.Overrides()
	if len(overrides) == 0 || i.InstanceType == nil {
		return true
	}
	return slices.ContainsFunc(overrides, func(o asgx.Override) bool {
		return o.InstanceType == nil || *o.InstanceType == *i.InstanceType
	})
}

func (p *preferences) ignores(i types.Instance) bool {
	if asgx.InStandby(i) {
		return p.Standby == "Ignore"
	}
	return p.Protected == "Ignore" && asgx.Counts(i) && aws.ToBool(i.ProtectedFromScaleIn)
}

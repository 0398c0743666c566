package asgx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
)

// The versions of a launch template that move.
const (
	LatestVersion  = "$Latest"
	DefaultVersion = "$Default"
)

// Template names a launch template and one of its versions.
type Template = types.LaunchTemplateSpecification

// ErrNoTemplate says that a launch template, or a version of it, does not exist.
var ErrNoTemplate = errors.New("does not exist")

// Source is what a group launches from. At most one field is set.
type Source struct {
	Configuration *string
	Template      *Template
	Mixed         *types.MixedInstancesPolicy
}

// SourceOf returns the launch source of a group.
func SourceOf(g *types.AutoScalingGroup) Source {
	switch {
	case g.MixedInstancesPolicy != nil:
		return Source{Mixed: g.MixedInstancesPolicy}
	case g.LaunchTemplate != nil:
		return Source{Template: g.LaunchTemplate}
	}
	return Source{Configuration: g.LaunchConfigurationName}
}

// OriginOf returns the source that an instance was launched from. It is empty
// if that was a launch configuration which has since been deleted.
func OriginOf(i types.Instance) Source {
	if i.LaunchTemplate != nil {
		return Source{Template: i.LaunchTemplate}
	}
	return Source{Configuration: i.LaunchConfigurationName}
}

// Empty reports whether the source names nothing.
func (s Source) Empty() bool { return aws.ToString(s.Configuration) == "" && len(s.Templates()) == 0 }

// Templates returns the source's main template, then those that its instance types have of their own.
func (s Source) Templates() []*Template {
	var all []*Template
	s.WithTemplates(func(t *Template) *Template {
		all = append(all, t)
		return t
	})
	return all
}

// WithTemplates returns a copy of the source in which each template is replaced, in the order of Templates.
func (s Source) WithTemplates(replace func(*Template) *Template) Source {
	if s.Template != nil {
		return Source{Template: replace(s.Template)}
	}
	if s.Mixed == nil || s.Mixed.LaunchTemplate == nil {
		return s
	}
	launch := *s.Mixed.LaunchTemplate
	if launch.LaunchTemplateSpecification != nil {
		launch.LaunchTemplateSpecification = replace(launch.LaunchTemplateSpecification)
	}
	launch.Overrides = slices.Clone(launch.Overrides)
	for n, override := range launch.Overrides {
		if override.LaunchTemplateSpecification != nil {
			launch.Overrides[n].LaunchTemplateSpecification = replace(override.LaunchTemplateSpecification)
		}
	}
	policy := *s.Mixed
	policy.LaunchTemplate = &launch
	return Source{Mixed: &policy}
}

// Request returns an update that sets the source, without what a read shows but a request may not hold.
func (s Source) Request() *autoscaling.UpdateAutoScalingGroupInput {
	s = s.WithTemplates(func(t *Template) *Template {
		if t.LaunchTemplateId == nil {
			return t
		}
		return &Template{LaunchTemplateId: t.LaunchTemplateId, Version: t.Version} // never both the id and the name
	})
	if s.Mixed != nil && s.Mixed.InstancesDistribution != nil {
		d := *s.Mixed.InstancesDistribution
		if !TakesPools(d) {
			d.SpotInstancePools = nil
		}
		if len(d.DistributionSegments) > 0 { // either share would remove them
			d.OnDemandBaseCapacity = nil
			d.OnDemandPercentageAboveBaseCapacity = nil
		}
		s.Mixed = &types.MixedInstancesPolicy{LaunchTemplate: s.Mixed.LaunchTemplate, InstancesDistribution: &d}
	}
	return &autoscaling.UpdateAutoScalingGroupInput{
		LaunchConfigurationName: s.Configuration,
		LaunchTemplate:          s.Template,
		MixedInstancesPolicy:    s.Mixed,
	}
}

// PoolStrategy is the default Spot allocation strategy, and the only one that takes a number of pools.
const PoolStrategy = "lowest-price"

// TakesPools reports whether AWS accepts a number of Spot pools in a distribution.
func TakesPools(d types.InstancesDistribution) bool {
	return d.SpotAllocationStrategy == nil || *d.SpotAllocationStrategy == PoolStrategy
}

// Key is the same for two sources with the same configuration or template versions, whatever their instance types.
// It is "web-2" for a launch configuration, and "lt-0ab:7" for a template.
func (s Source) Key() string {
	var parts []string
	for _, t := range s.Templates() {
		parts = append(parts, aws.ToString(cmp.Or(t.LaunchTemplateId, t.LaunchTemplateName))+":"+VersionOf(t))
	}
	slices.Sort(parts)
	return aws.ToString(s.Configuration) + strings.Join(slices.Compact(parts), " ")
}

func (s Source) String() string {
	if templates := s.Templates(); len(templates) > 0 {
		return fmt.Sprintf("version %s of launch template %q", VersionOf(templates[0]), LabelOf(templates[0]))
	}
	return fmt.Sprintf("launch configuration %q", aws.ToString(s.Configuration))
}

// Resolved is a source, with the version numbers that $Latest and $Default stood for at one time.
type Resolved struct {
	Source
	// Pinned is the source with those numbers in place.
	Pinned Source
}

// Resolve looks up the templates whose versions move. Any other source takes no call.
func Resolve(ctx context.Context, cfg aws.Config, s Source) (Resolved, error) {
	var failure error
	pinned := s.WithTemplates(func(t *Template) *Template {
		if !Floats(t) || failure != nil {
			return t
		}
		found, err := DescribeTemplate(ctx, cfg, t)
		if err != nil {
			failure = err
			return t
		}
		number := found.DefaultVersionNumber
		if VersionOf(t) == LatestVersion {
			number = found.LatestVersionNumber
		}
		version := strconv.FormatInt(aws.ToInt64(number), 10)
		return &Template{
			LaunchTemplateId:   found.LaunchTemplateId,
			LaunchTemplateName: found.LaunchTemplateName,
			Version:            &version,
		}
	})
	return Resolved{Source: s, Pinned: pinned}, failure
}

// Launched reports whether an instance is on this source, and so is not outdated.
func (r Resolved) Launched(i types.Instance) bool {
	if r.Configuration != nil {
		return i.LaunchConfigurationName != nil && *i.LaunchConfigurationName == *r.Configuration
	}
	return slices.ContainsFunc(slices.Concat(r.Pinned.Templates(), r.Templates()), func(t *Template) bool {
		return SameTemplate(i.LaunchTemplate, t) && VersionOf(i.LaunchTemplate) == VersionOf(t)
	})
}

// DescribeTemplate reads a launch template by its id, or else its name.
func DescribeTemplate(ctx context.Context, cfg aws.Config, t *Template) (ec2types.LaunchTemplate, error) {
	if planned, known := ec2x.PlannedTemplates.Lookup(ctx, aws.ToString(cmp.Or(t.LaunchTemplateId, t.LaunchTemplateName))); known {
		if planned == nil {
			return ec2types.LaunchTemplate{}, fmt.Errorf("launch template %q %w", LabelOf(t), ErrNoTemplate)
		}
		return planned.Template, nil
	}
	in := &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{aws.ToString(t.LaunchTemplateName)}}
	if t.LaunchTemplateId != nil {
		in = &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{*t.LaunchTemplateId}}
	}
	out, err := ec2.NewFromConfig(cfg).DescribeLaunchTemplates(ctx, in)
	if strings.Contains(awsx.Code(err), "NotFound") || err == nil && len(out.LaunchTemplates) == 0 {
		return ec2types.LaunchTemplate{}, fmt.Errorf("launch template %q %w", LabelOf(t), ErrNoTemplate)
	}
	if err != nil {
		return ec2types.LaunchTemplate{}, fmt.Errorf("read launch template %q: %w", LabelOf(t), err)
	}
	return out.LaunchTemplates[0], nil
}

// LabelOf returns a template's name, or else its id.
func LabelOf(t *Template) string {
	return aws.ToString(cmp.Or(t.LaunchTemplateName, t.LaunchTemplateId))
}

// VersionOf returns a template's version, which AWS takes to be $Default when it is not given.
func VersionOf(t *Template) string { return cmp.Or(aws.ToString(t.Version), DefaultVersion) }

// ParseVersion spells a launch template's version as AWS does: "latest" is $Latest. It returns "" for anything else.
func ParseVersion(text string) string {
	text = strings.TrimSpace(text)
	switch strings.ToLower(strings.TrimPrefix(text, "$")) {
	case "latest":
		return LatestVersion
	case "default":
		return DefaultVersion
	}
	if number, err := strconv.Atoi(text); err == nil && number > 0 {
		return strconv.Itoa(number)
	}
	return ""
}

// Floats reports whether a template's version is $Latest or $Default.
func Floats(t *Template) bool { return strings.HasPrefix(VersionOf(t), "$") }

// SameTemplate reports whether both name one template, in whatever versions.
func SameTemplate(a, b *Template) bool {
	switch {
	case a == nil || b == nil:
		return false
	case a.LaunchTemplateId != nil && b.LaunchTemplateId != nil:
		return *a.LaunchTemplateId == *b.LaunchTemplateId
	}
	return LabelOf(a) == LabelOf(b)
}

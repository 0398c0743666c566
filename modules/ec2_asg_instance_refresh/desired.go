package ec2asginstancerefresh

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The fields have the API's names, so that a diff can show either side in the same words.

type desiredConfiguration struct {
	LaunchTemplate       *template    `arg:"launch_template" doc:"Launch template and version. A group with a mixed instances policy keeps that policy."`
	MixedInstancesPolicy *mixedPolicy `arg:"mixed_instances_policy" doc:"Instance types and purchase options, with their launch template."`
}

type template struct {
	LaunchTemplateID   *string `arg:"launch_template_id,omitempty" doc:"Id of the template. It takes precedence over the name. With neither id nor name, the group's own."`
	LaunchTemplateName *string `arg:"launch_template_name,omitempty" doc:"Name of the template."`
	Version            *string `arg:"version" doc:"A version number, $Latest or $Default. When omitted, the group's version of its own template, and $Default of another."`
}

type mixedPolicy struct {
	LaunchTemplate        *mixedTemplate     `arg:"launch_template" doc:"What to launch."`
	InstancesDistribution *asgx.Distribution `arg:"instances_distribution" doc:"Shares of On-Demand and Spot instances."`
}

type mixedTemplate struct {
	LaunchTemplateSpecification *template  `arg:"launch_template_specification" doc:"Launch template and version."`
	Overrides                   []override `arg:"overrides" doc:"All the instance types to launch, in order of priority."`
}

type override struct {
	InstanceType     string `arg:"instance_type,required" doc:"An instance type."`
	WeightedCapacity *int32 `arg:"weighted_capacity" min:"1" max:"999" doc:"Capacity that one instance provides. Either every type has a weight, or none."`
}

// orNil returns the configuration without the dictionaries that have nothing in them, as Ansible's omit leaves them.
func (d *desiredConfiguration) orNil() *desiredConfiguration {
	if d == nil {
		return nil
	}
	return nilIfZero(desiredConfiguration{
		LaunchTemplate:       d.LaunchTemplate.orNil(),
		MixedInstancesPolicy: d.MixedInstancesPolicy.orNil(),
	})
}

func (t *template) orNil() *template { return nilIfZero(*cmp.Or(t, &template{})) }

func (m *mixedPolicy) orNil() *mixedPolicy {
	if m == nil {
		return nil
	}
	var kept mixedPolicy
	if t := m.LaunchTemplate; t != nil && (t.LaunchTemplateSpecification.orNil() != nil || t.Overrides != nil) {
		kept.LaunchTemplate = t
	}
	if !m.InstancesDistribution.Omitted() {
		kept.InstancesDistribution = m.InstancesDistribution
	}
	return nilIfZero(kept)
}

func nilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// template returns the launch template that the task names, in either place, or nil.
func (d *desiredConfiguration) template() *template {
	if mixed := d.MixedInstancesPolicy; mixed != nil && mixed.LaunchTemplate != nil {
		return mixed.LaunchTemplate.LaunchTemplateSpecification
	}
	return d.LaunchTemplate
}

func (d *desiredConfiguration) check() error {
	if d == nil {
		return nil
	}
	if d.LaunchTemplate != nil && d.MixedInstancesPolicy != nil {
		return errors.New("desired_configuration takes launch_template or mixed_instances_policy, not both")
	}
	if t := d.template(); t != nil && t.Version != nil && asgx.ParseVersion(*t.Version) == "" {
		return fmt.Errorf("desired_configuration: version must be a version number, $Latest or $Default, not %q", *t.Version)
	}
	return nil
}

// appliedTo returns the source with the task's changes. AWS would reset whatever a desired configuration leaves out.
func (d *desiredConfiguration) appliedTo(have asgx.Source) asgx.Source {
	var main *asgx.Template
	if templates := have.Templates(); len(templates) > 0 {
		main = templates[0]
	}
	main = d.template().appliedTo(main)
	if d.MixedInstancesPolicy == nil && have.Mixed == nil {
		return asgx.Source{Template: main}
	}

	given := cmp.Or(d.MixedInstancesPolicy, &mixedPolicy{})
	policy := *cmp.Or(have.Mixed, &types.MixedInstancesPolicy{})
	launch := *cmp.Or(policy.LaunchTemplate, &types.LaunchTemplate{})
	launch.LaunchTemplateSpecification = main
	if given.LaunchTemplate != nil && given.LaunchTemplate.Overrides != nil {
		launch.Overrides = applyOverrides(given.LaunchTemplate.Overrides, launch.Overrides)
	}
	policy.LaunchTemplate = &launch
	policy.InstancesDistribution = given.InstancesDistribution.AppliedTo(policy.InstancesDistribution)
	return asgx.Source{Mixed: &policy}
}

func (t *template) appliedTo(have *asgx.Template) *asgx.Template {
	if t == nil {
		return have
	}
	want := asgx.Template{LaunchTemplateId: t.LaunchTemplateID, LaunchTemplateName: t.LaunchTemplateName}
	switch {
	case asgx.LabelOf(&want) == "" && have == nil:
		return nil
	case asgx.LabelOf(&want) == "":
		want = *have
	case asgx.SameTemplate(&want, have):
		want.Version = have.Version
	}
	if t.Version != nil {
		want.Version = new(asgx.ParseVersion(*t.Version))
	}
	return &want
}

func applyOverrides(given []override, have []asgx.Override) (want []asgx.Override) {
	for _, o := range given {
		next := asgx.OverrideFor(strings.TrimSpace(o.InstanceType), have)
		if o.WeightedCapacity != nil {
			next.WeightedCapacity = new(strconv.Itoa(int(*o.WeightedCapacity)))
		}
		want = append(want, next)
	}
	return want
}

// metBy reports whether a source is already all that the task asks for.
func (d *desiredConfiguration) metBy(have asgx.Source) bool {
	if d == nil {
		return true
	}
	want := d.appliedTo(have)
	sameVersion := func(a, b *asgx.Template) bool {
		return asgx.SameTemplate(a, b) && asgx.VersionOf(a) == asgx.VersionOf(b)
	}
	// A template can go by its id or its name, so the templates are compared apart from the rest.
	rest := func(s asgx.Source) []byte {
		return ansiblemod.Marshal(s.WithTemplates(func(*asgx.Template) *asgx.Template { return &asgx.Template{} }).Request())
	}
	return slices.EqualFunc(want.Templates(), have.Templates(), sameVersion) && bytes.Equal(rest(want), rest(have))
}

// request returns the whole configuration for a group, or what AWS would have against it.
func (d *desiredConfiguration) request(g *types.AutoScalingGroup) (*types.DesiredConfiguration, error) {
	have := asgx.SourceOf(g)
	want := d.appliedTo(have)
	if want.Empty() {
		return nil, errors.New("desired_configuration needs launch_template_id or launch_template_name, since the group has no launch template")
	}
	given := cmp.Or(d.MixedInstancesPolicy, &mixedPolicy{})
	if err := cmp.Or(asgx.CheckWeights(want.Overrides()), given.InstancesDistribution.Check(have.Distribution())); err != nil {
		return nil, fmt.Errorf("desired_configuration: %w", err)
	}
	// Four instances that each get the weight 4 would be replaced by one, since a refresh leaves the desired capacity at 4.
	sameTypes := resource.Same(have.Overrides(), want.Overrides())
	if !sameTypes && asgx.Reweighs(g, want.Overrides()) {
		return nil, errors.New("desired_configuration changes the weights of running instances, and so the unit of the group's sizes: " +
			"set the weights and desired_capacity with ec2_asg first")
	}
	update := want.Request()
	return &types.DesiredConfiguration{
		LaunchTemplate:       update.LaunchTemplate,
		MixedInstancesPolicy: update.MixedInstancesPolicy,
	}, nil
}

package ec2asg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

func sourceMissing(err error) bool {
	return errors.Is(err, asgx.ErrNoTemplate) || errors.Is(err, launchconfig.ErrNotFound)
}

// template returns the group's launch template, be it inside a mixed instances policy.
func (g *group) template() *asgx.Template {
	if mixed := g.MixedInstancesPolicy; mixed != nil && mixed.LaunchTemplate != nil {
		return mixed.LaunchTemplate.LaunchTemplateSpecification
	}
	return g.LaunchTemplate
}

// resolveLaunch gives want the launch source that the task names. If that does
// not exist, want gets it as named, and sourceMissing holds for the error.
func (c *change) resolveLaunch(ctx context.Context) error {
	p, want := c.params, c.want
	template := c.have.template()
	var err error
	switch {
	case p.LaunchConfigName != "":
		if err := p.Mixed.needsTemplate(); err != nil {
			return err
		}
		if template, err = c.resolveConfiguration(ctx); template == nil {
			want.LaunchConfigurationName, want.LaunchTemplate, want.MixedInstancesPolicy = &p.LaunchConfigName, nil, nil
			return err
		}
	case p.LaunchTemplate != nil:
		template, err = c.resolveTemplate(ctx, template)
	case p.Mixed.omitted():
		return nil
	case template == nil:
		return p.Mixed.needsTemplate()
	}
	if err != nil && !sourceMissing(err) {
		return err
	}
	policy, refusal := p.Mixed.overlay(c.have, template)
	want.LaunchConfigurationName, want.LaunchTemplate, want.MixedInstancesPolicy = nil, template, policy
	if policy != nil {
		want.LaunchTemplate = nil
	}
	return cmp.Or(refusal, err)
}

// resolveConfiguration returns the template that stands in for the task's launch configuration, or nil for a real one.
func (c *change) resolveConfiguration(ctx context.Context) (*asgx.Template, error) {
	source, err := launchconfig.Resolve(ctx, c.cfg, c.LaunchConfigName, c.have.template())
	keepsPolicy := c.have.MixedInstancesPolicy != nil && !c.Mixed.removes()
	switch {
	case keepsPolicy && sourceMissing(err): // only a stand-in would do
		return &asgx.Template{LaunchTemplateName: new(launchconfig.TemplateName(c.LaunchConfigName))}, err
	case keepsPolicy && source.Configuration != "":
		return nil, fmt.Errorf("group %q has a mixed instances policy, which a launch configuration cannot have: "+
			"give launch_template, or remove the policy with mixed_instances_policy: {instance_types: []}", c.Name)
	}
	return source.Template, err
}

func (c *change) resolveTemplate(ctx context.Context, current *asgx.Template) (*asgx.Template, error) {
	given := c.LaunchTemplate
	spec := &asgx.Template{LaunchTemplateName: &given.Name}
	if given.ID != "" {
		spec = &asgx.Template{LaunchTemplateId: &given.ID}
	}
	version := asgx.ParseVersion(given.Version)
	if version == "" && strings.TrimSpace(given.Version) != "" {
		return nil, fmt.Errorf("launch_template.version must be a version number, $Latest or $Default, but is %q", given.Version)
	}
	spec.Version = new(cmp.Or(version, asgx.LatestVersion))

	found, err := asgx.DescribeTemplate(ctx, c.cfg, spec)
	if err != nil {
		return spec, err
	}
	spec.LaunchTemplateId, spec.LaunchTemplateName = found.LaunchTemplateId, found.LaunchTemplateName
	latest := aws.ToInt64(found.LatestVersionNumber)
	number, _ := strconv.ParseInt(version, 10, 64) // 0 for $Latest and $Default
	switch {
	case number > latest:
		return spec, fmt.Errorf("version %d of launch template %q %w; the latest is %d", number, asgx.LabelOf(spec), asgx.ErrNoTemplate, latest)
	case version != "":
	case asgx.SameTemplate(current, spec) && asgx.Floats(current):
		spec.Version = current.Version
	default:
		spec.Version = new(strconv.FormatInt(latest, 10))
	}
	return spec, nil
}

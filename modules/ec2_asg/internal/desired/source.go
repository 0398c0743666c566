package desired

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// IsSourceMissing reports whether an error says that a launch source does not exist.
func IsSourceMissing(err error) bool {
	return errors.Is(err, asgx.ErrNoTemplate) || errors.Is(err, launchconfig.ErrNotFound)
}

// ApplySource gives want the launch source that the task names, and refuses what clashes with it.
// If that source does not exist, want gets it as named, and IsSourceMissing holds for the error.
func ApplySource(ctx context.Context, cfg aws.Config, o *options.Options, have, want *state.Group) error {
	err := resolveSource(ctx, cfg, o, have, want)
	if err != nil && !IsSourceMissing(err) {
		return err
	}
	return cmp.Or(checkMixed(o, have, want), checkWeights(o, have, want), checkWarmPool(have, want), err)
}

func resolveSource(ctx context.Context, cfg aws.Config, o *options.Options, have, want *state.Group) error {
	template := have.Template()
	var lookupErr error
	switch {
	case o.LaunchConfigName != "":
		if err := refuseWithoutTemplate(o.Mixed); err != nil {
			return err
		}
		template, lookupErr = resolveConfiguration(ctx, cfg, o, have)
		if template == nil {
			want.SetSource(asgx.Source{Configuration: &o.LaunchConfigName})
			return lookupErr
		}
	case o.LaunchTemplate != nil:
		template, lookupErr = resolveTemplate(ctx, cfg, o.LaunchTemplate, template)
	case o.Mixed.Omitted():
		return nil
	case template == nil:
		return refuseWithoutTemplate(o.Mixed)
	}
	if lookupErr != nil && !IsSourceMissing(lookupErr) {
		return lookupErr
	}

	policy, err := mixedPolicy(o.Mixed, have, template)
	if err != nil {
		return err
	}
	if policy == nil {
		want.SetSource(asgx.Source{Template: template})
	} else {
		want.SetSource(asgx.Source{Mixed: policy})
	}
	return lookupErr
}

// resolveConfiguration returns the template that ec2_lc made in place of the task's launch configuration, or nil for a real one.
func resolveConfiguration(ctx context.Context, cfg aws.Config, o *options.Options, have *state.Group) (*asgx.Template, error) {
	source, err := launchconfig.Resolve(ctx, cfg, o.LaunchConfigName, have.Template())
	keepsPolicy := have.ASG.MixedInstancesPolicy != nil && !o.Mixed.Removes()
	switch {
	case keepsPolicy && IsSourceMissing(err): // only such a template would do
		return &asgx.Template{LaunchTemplateName: new(launchconfig.TemplateName(o.LaunchConfigName))}, err
	case keepsPolicy && source.Configuration != "":
		return nil, fmt.Errorf("group %q has a mixed instances policy, which a launch configuration cannot have: "+
			"give launch_template, or remove the policy with mixed_instances_policy: {instance_types: []}", o.Name)
	}
	return source.Template, err
}

func resolveTemplate(ctx context.Context, cfg aws.Config, given *options.LaunchTemplate, current *asgx.Template) (*asgx.Template, error) {
	version := asgx.ParseVersion(given.Version)
	if version == "" && strings.TrimSpace(given.Version) != "" {
		return nil, fmt.Errorf("launch_template.version must be a version number, $Latest or $Default, but is %q", given.Version)
	}
	template := &asgx.Template{Version: new(cmp.Or(version, asgx.LatestVersion))}
	if given.ID != "" {
		template.LaunchTemplateId = &given.ID
	} else {
		template.LaunchTemplateName = &given.Name
	}

	found, err := asgx.DescribeTemplate(ctx, cfg, template)
	if err != nil {
		return template, err
	}
	template.LaunchTemplateId = found.LaunchTemplateId
	template.LaunchTemplateName = found.LaunchTemplateName
	latest := aws.ToInt64(found.LatestVersionNumber)
	number, _ := strconv.ParseInt(version, 10, 64) // 0 for $Latest and $Default
	planned, _ := ec2x.PlannedTemplates.Lookup(ctx, aws.ToString(found.LaunchTemplateId))
	switch {
	case number > latest:
		return template, fmt.Errorf("version %d of launch template %q %w; the latest is %d",
			number, asgx.LabelOf(template), asgx.ErrNoTemplate, latest)
	case number > 0 && planned != nil && planned.Version(version) == nil: // an earlier task in check mode deleted it
		return template, fmt.Errorf("version %d of launch template %q %w", number, asgx.LabelOf(template), asgx.ErrNoTemplate)
	case version != "": // it stays as given
	case asgx.SameTemplate(current, template) && asgx.Floats(current):
		template.Version = current.Version
	default:
		template.Version = new(strconv.FormatInt(latest, 10))
	}
	return template, nil
}

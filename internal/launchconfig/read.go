package launchconfig

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Read returns the launch configurations of both kinds whose names are wanted. With names, it looks
// only at those. It gives each name once: where both kinds exist, the template is what a group gets.
func Read(ctx context.Context, cfg aws.Config, names []string, wanted func(name string) bool) ([]*Configuration, error) {
	found, err := List(ctx, cfg, names)
	if err != nil {
		return nil, err
	}
	if found.Denied != nil {
		if err := CheckNoStandIn(ctx, cfg, names, found.Denied); err != nil {
			return nil, err
		}
		if len(names) == 0 || len(found.Configurations) < len(names) {
			ansiblemod.Warnf(ctx, "Fallback launch templates, which replace launch configurations, are not listed: ec2:DescribeLaunchTemplates is denied.")
		}
	}
	templates := slices.DeleteFunc(found.Templates, func(t Template) bool { return t.Name == "" || !wanted(t.Name) })
	standIns, err := awsx.Map(ctx, templates, func(ctx context.Context, t Template) (*Configuration, error) {
		return t.Read(ctx, cfg)
	})
	if err != nil {
		return nil, err
	}
	standIns = slices.DeleteFunc(standIns, func(c *Configuration) bool { return c == nil })

	hasStandIn := map[string]bool{}
	for _, c := range standIns {
		hasStandIn[*c.LaunchConfigurationName] = true
	}
	var all []*Configuration
	for _, c := range found.Configurations {
		name := aws.ToString(c.LaunchConfigurationName)
		if wanted(name) && !hasStandIn[name] {
			all = append(all, &Configuration{LaunchConfiguration: c})
		}
	}
	return append(all, standIns...), nil
}

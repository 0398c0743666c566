package launchconfig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
)

// Template is a launch template, and the launch configuration that it stands in for.
type Template struct {
	ec2types.LaunchTemplate
	// Name is empty for a template that ec2_lc did not create.
	Name string
}

// Found is what exists under one launch configuration name.
type Found struct {
	Configuration *astypes.LaunchConfiguration
	Template      *Template
	// Taken says that a template which is not ours has the name that ours would have.
	Taken bool
	// Denied is the refusal of the template look-up, which an account that only
	// has real launch configurations need not allow.
	Denied error
}

// Find looks for both kinds at once.
func Find(ctx context.Context, cfg aws.Config, name string) (Found, error) {
	if strings.TrimSpace(name) == "" {
		return Found{}, errors.New("the launch configuration's name is empty")
	}
	var found Found
	listing, err := List(ctx, cfg, []string{name})
	if len(listing.Configurations) > 0 {
		found.Configuration = &listing.Configurations[0]
	}
	for _, t := range listing.Templates {
		if t.Name == name {
			found.Template = &t
		}
		if t.Name == "" {
			found.Taken = true
		}
	}
	found.Denied = listing.Denied
	return found, err
}

// Listing is [Found] for many names.
type Listing struct {
	Configurations []astypes.LaunchConfiguration
	// Templates may hold some that are not ours.
	Templates []Template
	Denied    error
}

// List returns both kinds under the given names, or under any name when there are none.
func List(ctx context.Context, cfg aws.Config, names []string) (Listing, error) {
	var l Listing
	err := awsx.Together(ctx, func(ctx context.Context) (err error) {
		l.Configurations, err = inBatches(ctx, names, func(ctx context.Context, names []string) ([]astypes.LaunchConfiguration, error) {
			return describeConfigurations(ctx, cfg, names)
		})
		return err
	}, func(ctx context.Context) (err error) {
		l.Templates, err = inBatches(ctx, names, func(ctx context.Context, names []string) ([]Template, error) {
			return templatesFor(ctx, cfg, names)
		})
		if awsx.IsDenied(err) {
			l.Denied = err
			return nil
		}
		return err
	})
	if err != nil {
		return Listing{}, err
	}
	return l, nil
}

// inBatches keeps to the 50 names that DescribeLaunchConfigurations takes.
func inBatches[T any](ctx context.Context, names []string, list func(context.Context, []string) ([]T, error)) ([]T, error) {
	if len(names) == 0 {
		return list(ctx, nil)
	}
	lists, err := awsx.Map(ctx, slices.Collect(slices.Chunk(names, 50)), list)
	return slices.Concat(lists...), err
}

func describeConfigurations(ctx context.Context, cfg aws.Config, names []string) ([]astypes.LaunchConfiguration, error) {
	pages := autoscaling.NewDescribeLaunchConfigurationsPaginator(autoscaling.NewFromConfig(cfg),
		&autoscaling.DescribeLaunchConfigurationsInput{LaunchConfigurationNames: names, MaxRecords: new(int32(100))})
	all, err := awsx.All(ctx, pages, func(page *autoscaling.DescribeLaunchConfigurationsOutput) []astypes.LaunchConfiguration {
		return page.LaunchConfigurations
	})
	if err != nil {
		return nil, fmt.Errorf("describe %s: %w", subject("launch configuration", names), err)
	}
	return withPlanned(ctx, names, all), nil
}

func templatesFor(ctx context.Context, cfg aws.Config, names []string) ([]Template, error) {
	if len(names) == 0 {
		return describeTemplates(ctx, cfg, "tag-key", NameTag)
	}
	var templates []string
	for _, name := range names {
		templates = append(templates, TemplateName(name))
	}
	return describeTemplates(ctx, cfg, "launch-template-name", templates...)
}

// describeTemplates uses a filter, since one unknown name would fail a request by names.
func describeTemplates(ctx context.Context, cfg aws.Config, filter string, values ...string) ([]Template, error) {
	filters := []ec2types.Filter{ec2x.Filter(filter, values...)}
	pages := ec2.NewDescribeLaunchTemplatesPaginator(ec2.NewFromConfig(cfg),
		&ec2.DescribeLaunchTemplatesInput{Filters: filters, MaxResults: new(int32(200))})
	listed, err := awsx.All(ctx, pages, func(page *ec2.DescribeLaunchTemplatesOutput) []ec2types.LaunchTemplate { return page.LaunchTemplates })
	if err != nil {
		if filter == "tag-key" {
			values = nil
		}
		return nil, fmt.Errorf("describe %s: %w", subject("launch template", values), err)
	}
	var all []Template
	for _, t := range ec2x.WithPlannedTemplates(ctx, ec2x.Search{Filters: filters}, listed) {
		all = append(all, Template{LaunchTemplate: t, Name: standsFor(t)})
	}
	return all, nil
}

// standsFor needs both the tag and the name, so a copy of our template is not ours.
func standsFor(t ec2types.LaunchTemplate) string {
	i := slices.IndexFunc(t.Tags, func(tag ec2types.Tag) bool { return aws.ToString(tag.Key) == NameTag })
	if i < 0 {
		return ""
	}
	template := aws.ToString(t.LaunchTemplateName)
	if name, ok := configurationName(template); ok {
		return name
	}
	if name := aws.ToString(t.Tags[i].Value); TemplateName(name) == template {
		return name
	}
	return ""
}

func subject(kind string, names []string) string {
	if len(names) == 1 {
		return kind + " " + names[0]
	}
	return kind + "s"
}

// ConnectAhead opens a connection to EC2, for a module that will look for a template after its first call.
func ConnectAhead(ctx context.Context, cfg aws.Config) {
	awsx.ConnectAhead(ctx, cfg, func(ctx context.Context, cfg aws.Config) {
		_, _ = ec2.NewFromConfig(cfg).DescribeLaunchTemplates(ctx, nil)
	})
}

package launchconfig

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// ErrNotFound says that a launch configuration exists in neither kind.
var ErrNotFound = errors.New("not found")

// Source is what a group launches from. Exactly one field is set.
type Source struct {
	Configuration string
	// Template has the id, the name and a numeric version. AWS takes the id or
	// the name in a request, never both.
	Template *astypes.LaunchTemplateSpecification
}

// Resolve returns what a group must be given for a launch configuration's name.
// When both kinds exist the account is migrating, and the template wins.
//
// current is the group's launch template, or nil. If that is a stand-in, the
// account has migrated, so a denied look-up does not mean that there is no template.
func Resolve(ctx context.Context, cfg aws.Config, name string, current *astypes.LaunchTemplateSpecification) (Source, error) {
	var currentName string
	if current != nil {
		currentName = aws.ToString(current.LaunchTemplateName)
	}
	found, err := Find(ctx, cfg, name)
	switch {
	case err != nil:
		return Source{}, err
	case found.Template != nil:
		return Source{Template: found.Template.specification()}, nil
	case found.Denied != nil && currentName == TemplateName(name):
		return Source{Template: current}, nil
	case found.Denied != nil && StandsIn(currentName):
		return Source{}, fmt.Errorf("the group uses a fallback launch template in place of a launch configuration, so %s may be one too: %w", name, found.Denied)
	case found.Configuration != nil:
		return Source{Configuration: name}, nil
	case found.Denied != nil:
		return Source{}, fmt.Errorf("launch configuration %s was not found, and a fallback launch template of that name could not be looked up: %w", name, found.Denied)
	}
	return Source{}, fmt.Errorf("launch configuration %s was %w", name, ErrNotFound)
}

func (t *Template) specification() *astypes.LaunchTemplateSpecification {
	return &astypes.LaunchTemplateSpecification{
		LaunchTemplateId:   t.LaunchTemplateId,
		LaunchTemplateName: t.LaunchTemplateName,
		Version:            new(strconv.FormatInt(aws.ToInt64(t.DefaultVersionNumber), 10)),
	}
}

// Present rewrites the groups and instances that run from one of our templates,
// so that they report the launch configuration's name and no template. It is
// for results only: two kinds, or two generations, of one name look alike after it.
//
// The template's name is enough, even after its deletion, unless the name was
// too long to fit. Only then is the template read, and an instance whose
// template is gone reports neither, as one whose launch configuration is gone does.
func Present(ctx context.Context, cfg aws.Config, groups []astypes.AutoScalingGroup) error {
	// long holds the references whose template must be read, by its name.
	long := map[string][]reference{}
	for _, r := range templateReferences(groups) {
		template := aws.ToString((*r.template).LaunchTemplateName)
		if name, ok := configurationName(template); ok {
			r.replaceWith(&name)
		} else if StandsIn(template) {
			long[template] = append(long[template], r)
		}
	}
	names := slices.Sorted(maps.Keys(long))
	templates, err := awsx.Map(ctx, names, func(ctx context.Context, name string) ([]Template, error) {
		return describeTemplates(ctx, cfg, "launch-template-name", name)
	})
	if err != nil {
		return err
	}
	for i, found := range templates {
		for _, r := range long[names[i]] {
			if len(found) == 0 {
				r.replaceWith(nil)
			} else if found[0].Name != "" {
				r.replaceWith(&found[0].Name)
			}
		}
	}
	return nil
}

// reference points at the two fields in which a group or an instance names what it launches from.
type reference struct {
	template      **astypes.LaunchTemplateSpecification
	configuration **string
}

// replaceWith names a launch configuration in place of the template.
func (r reference) replaceWith(configuration *string) {
	*r.template = nil
	*r.configuration = configuration
}

// templateReferences returns those of the groups and their instances that name a template.
func templateReferences(groups []astypes.AutoScalingGroup) []reference {
	var all []reference
	for i := range groups {
		group := &groups[i]
		all = append(all, reference{template: &group.LaunchTemplate, configuration: &group.LaunchConfigurationName})
		for j := range group.Instances {
			instance := &group.Instances[j]
			all = append(all, reference{template: &instance.LaunchTemplate, configuration: &instance.LaunchConfigurationName})
		}
	}
	return slices.DeleteFunc(all, func(r reference) bool { return *r.template == nil })
}

package launchconfig

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// GroupDeletion bounds the wait for groups that are already being deleted.
const GroupDeletion = 5 * time.Minute

// Use is one place in which a group names a launch configuration or a launch template.
type Use struct {
	Group string
	// Leaving says that the group is being deleted.
	Leaving bool
	// Mixed says that the place is in a mixed instances policy.
	Mixed bool

	Configuration            string
	TemplateID, TemplateName string
	// Version is a number, $Latest or $Default.
	Version string
}

// Names reports whether the group names this template, in any version.
func (u Use) Names(t ec2types.LaunchTemplate) bool {
	sameID := u.TemplateID != "" && u.TemplateID == aws.ToString(t.LaunchTemplateId)
	sameName := u.TemplateName != "" && u.TemplateName == aws.ToString(t.LaunchTemplateName)
	return sameID || sameName
}

// ListGroups returns every group of the region. Auto Scaling has no filter for what they launch from.
func ListGroups(ctx context.Context, cfg aws.Config, withInstances bool) ([]astypes.AutoScalingGroup, error) {
	input := &autoscaling.DescribeAutoScalingGroupsInput{MaxRecords: new(int32(100)), IncludeInstances: &withInstances}
	pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(autoscaling.NewFromConfig(cfg), input)
	groups, err := awsx.All(ctx, pages, func(page *autoscaling.DescribeAutoScalingGroupsOutput) []astypes.AutoScalingGroup {
		return page.AutoScalingGroups
	})
	if err != nil {
		return nil, err
	}
	return asgx.WithPlanned(ctx, groups, func(*astypes.AutoScalingGroup) bool { return true }), nil
}

// ListUses returns what every group of the region launches from.
func ListUses(ctx context.Context, cfg aws.Config) ([]Use, error) {
	groups, err := ListGroups(ctx, cfg, false)
	var uses []Use
	for _, group := range groups {
		uses = append(uses, UsesOf(group, asgx.SourceOf(&group))...)
	}
	return uses, err
}

// UsesOf returns the places of one of a group's launch sources.
func UsesOf(g astypes.AutoScalingGroup, source asgx.Source) []Use {
	group := Use{Group: aws.ToString(g.AutoScalingGroupName), Leaving: aws.ToString(g.Status) != "", Mixed: source.Mixed != nil}
	if source.Configuration != nil {
		group.Configuration = *source.Configuration
		return []Use{group}
	}
	var uses []Use
	for _, template := range source.Templates() {
		use := group
		use.TemplateID = aws.ToString(template.LaunchTemplateId)
		use.TemplateName = aws.ToString(template.LaunchTemplateName)
		use.Version = asgx.VersionOf(template)
		uses = append(uses, use)
	}
	return uses
}

// CheckNoStandIn is for a caller that may not list templates, and so got denied.
// The groups still show the stand-ins that are in use. If there is one for any
// of the names, or for any name when none is given, the task must not go on as if there were not.
func CheckNoStandIn(ctx context.Context, cfg aws.Config, names []string, denied error) error {
	uses, err := ListUses(ctx, cfg)
	if awsx.IsDenied(err) {
		return nil // real launch configurations need neither permission
	}
	if err != nil {
		return fmt.Errorf("look for groups that use a launch template in place of a launch configuration: %w", err)
	}
	for _, use := range uses {
		standsFor := func(name string) bool { return TemplateName(name) == use.TemplateName }
		if StandsIn(use.TemplateName) && (len(names) == 0 || slices.ContainsFunc(names, standsFor)) {
			return fmt.Errorf("group %s uses a fallback launch template in place of a launch configuration: %w", use.Group, denied)
		}
	}
	return nil
}

// Deletion is the removal of something that groups may launch from.
type Deletion struct {
	// Subject is what goes, such as "launch configuration web".
	Subject string
	// List returns the uses to look through, as [ListUses] does.
	List func(context.Context, aws.Config) ([]Use, error)
	// Breaks reports whether a group would be left with nothing to launch.
	Breaks func(Use) bool
}

// Guard returns the step that must come before the deletion, or none if no
// group is concerned. The step waits for groups that are being deleted, and fails for any other.
//
// The refusal is a step because check mode must pass it: there, an earlier task
// may only have pretended to delete the group.
func (d Deletion) Guard(ctx context.Context, cfg aws.Config) ([]ansiblemod.Step, error) {
	live, leaving, err := d.groups(ctx, cfg)
	if err != nil || live == "" && leaving == "" {
		return nil, err
	}
	if live != "" && ansiblemod.CheckMode(ctx) {
		ansiblemod.Warnf(ctx, "Deleting %s is refused while a group uses it: %s.", d.Subject, live)
	}
	awaitUnused := func(ctx context.Context) error {
		return awsx.Until(ctx, GroupDeletion, func(ctx context.Context) (string, error) {
			live, leaving, err := d.groups(ctx, cfg)
			switch {
			case live != "":
				return "", inUseError{subject: d.Subject, groups: live}
			case leaving != "":
				return "still being deleted: group " + leaving, nil
			}
			return "", err
		})
	}
	return []ansiblemod.Step{{Name: "delete " + d.Subject, Do: awaitUnused, ReadOnly: true}}, nil
}

// groups names the groups that the deletion would break: those that stay, and those that are being deleted.
func (d Deletion) groups(ctx context.Context, cfg aws.Config) (live, leaving string, err error) {
	uses, err := d.List(ctx, cfg)
	if err != nil {
		return "", "", fmt.Errorf("look for groups that use %s: %w", d.Subject, err)
	}
	var staying, going []string
	for _, use := range uses {
		switch {
		case !d.Breaks(use):
		case use.Leaving:
			going = append(going, use.Group)
		default:
			staying = append(staying, use.Group)
		}
	}
	return strings.Join(slices.Compact(staying), ", "), strings.Join(slices.Compact(going), ", "), nil
}

// inUseError has the code that Auto Scaling gives, since playbooks that prune old configurations match on it.
type inUseError struct{ subject, groups string }

func (e inUseError) message() string {
	return fmt.Sprintf("Cannot delete %s because it is attached to AutoScalingGroup %s", e.subject, e.groups)
}

func (e inUseError) Error() string {
	return "ResourceInUse: " + e.message() + ". Give the group another one, or delete the group, first"
}

func (e inUseError) ResultFields() map[string]any {
	return map[string]any{"error": map[string]string{"code": "ResourceInUse", "message": e.message()}}
}

package ec2x

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// What check mode carries to later tasks. Security groups are in their VPC, and images are named by their id.
const (
	PlannedSecurityGroups preview.Kind[*types.SecurityGroup] = "security-group"
	PlannedTemplates      preview.Kind[*PlannedTemplate]     = "launch-template"
	PlannedImages         preview.Kind[*PlannedImage]        = "image"
)

// PlannedTemplate is a launch template with all its versions, whose user data is a digest.
type PlannedTemplate struct {
	Template types.LaunchTemplate
	Versions []types.LaunchTemplateVersion
}

// Version returns the version that a number, $Latest or $Default names, or nil.
func (t *PlannedTemplate) Version(version string) *types.LaunchTemplateVersion {
	number, _ := strconv.ParseInt(version, 10, 64)
	switch version {
	case "$Latest":
		number = aws.ToInt64(t.Template.LatestVersionNumber)
	case "$Default":
		number = aws.ToInt64(t.Template.DefaultVersionNumber)
	}
	for i, v := range t.Versions {
		if aws.ToInt64(v.VersionNumber) == number {
			return &t.Versions[i]
		}
	}
	return nil
}

// DescribeTemplateVersion reads one version of the launch template with an id or a name.
// Its reply is empty if earlier tasks in check mode would have left no such version.
func DescribeTemplateVersion(ctx context.Context, client *ec2.Client, id, name *string, version string) (*ec2.DescribeLaunchTemplateVersionsOutput, error) {
	planned, known := PlannedTemplates.Lookup(ctx, aws.ToString(cmp.Or(id, name)))
	if !known {
		input := &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: id, LaunchTemplateName: name, Versions: []string{version}}
		return client.DescribeLaunchTemplateVersions(ctx, input)
	}
	out := &ec2.DescribeLaunchTemplateVersionsOutput{}
	if planned != nil && planned.Version(version) != nil {
		out.LaunchTemplateVersions = append(out.LaunchTemplateVersions, *planned.Version(version))
	}
	return out, nil
}

// PlannedImage is one of the account's own images.
type PlannedImage struct {
	Image       types.Image
	Permissions []types.LaunchPermission
}

// SecurityGroupSubject names a security group in the preview.
func SecurityGroupSubject(g types.SecurityGroup) preview.Subject {
	return PlannedSecurityGroups.Named(aws.ToString(g.GroupName)).WithID(g.GroupId).In(aws.ToString(g.VpcId))
}

// TemplateSubject names a launch template in the preview.
func TemplateSubject(t types.LaunchTemplate) preview.Subject {
	return PlannedTemplates.Named(aws.ToString(t.LaunchTemplateName)).WithID(t.LaunchTemplateId)
}

// ImageSubject names an image in the preview.
func ImageSubject(image types.Image) preview.Subject {
	return PlannedImages.Named(aws.ToString(image.ImageId)).WithID(image.ImageId)
}

// NewPlannedImage returns an image that a task would have made just now.
func NewPlannedImage(name string) types.Image {
	return types.Image{
		ImageId:      PlannedImages.Placeholder(name),
		Name:         &name,
		State:        types.ImageStateAvailable,
		CreationDate: new(time.Now().UTC().Format("2006-01-02T15:04:05.000Z")),
	}
}

// WithPlannedSecurityGroups returns what a search would have found after the earlier tasks in check mode.
func WithPlannedSecurityGroups(ctx context.Context, s Search, listed []types.SecurityGroup) []types.SecurityGroup {
	choose := func(g *types.SecurityGroup, m preview.Match) (types.SecurityGroup, bool) {
		fields := map[string]*string{"group-id": g.GroupId, "group-name": g.GroupName, "vpc-id": g.VpcId, "description": g.Description}
		return *g, s.matches(m, fields, g.Tags)
	}
	return preview.Over(ctx, PlannedSecurityGroups, listed, SecurityGroupSubject, choose)
}

// WithPlannedTemplates returns what a search would have found after the earlier tasks in check mode.
func WithPlannedTemplates(ctx context.Context, s Search, listed []types.LaunchTemplate) []types.LaunchTemplate {
	choose := func(t *PlannedTemplate, m preview.Match) (types.LaunchTemplate, bool) {
		fields := map[string]*string{"launch-template-name": t.Template.LaunchTemplateName}
		return t.Template, s.matches(m, fields, t.Template.Tags)
	}
	return preview.Over(ctx, PlannedTemplates, listed, TemplateSubject, choose)
}

func withPlannedImages(ctx context.Context, input *ec2.DescribeImagesInput, listed []types.Image) []types.Image {
	s := Search{IDs: input.ImageIds, Filters: input.Filters}
	wantsOwn := len(input.ExecutableUsers) == 0 && (len(input.Owners) == 0 || slices.Contains(input.Owners, "self"))
	choose := func(planned *PlannedImage, m preview.Match) (types.Image, bool) {
		image := planned.Image
		fields := map[string]*string{
			"image-id":    image.ImageId,
			"name":        image.Name,
			"description": image.Description,
			"state":       new(string(image.State)),
		}
		return image, (wantsOwn || m.Listed) && s.matches(m, fields, image.Tags)
	}
	return preview.Over(ctx, PlannedImages, listed, ImageSubject, choose)
}

// matches applies the search to a planned resource. For a filter on anything
// but the fields and the tags, AWS's answer holds, so a new resource does not pass.
func (s Search) matches(m preview.Match, fields map[string]*string, tags []types.Tag) bool {
	if len(s.IDs) > 0 && !slices.Contains(s.IDs, m.ID) {
		return false
	}
	for _, filter := range s.Filters {
		values, known := filterValues(aws.ToString(filter.Name), fields, Tags(tags))
		passes := m.Listed
		if known {
			passes = slices.ContainsFunc(values, filterPattern(filter.Values).MatchString)
		}
		if !passes {
			return false
		}
	}
	return true
}

// filterValues returns what a resource has under a filter's name.
func filterValues(name string, fields map[string]*string, tags map[string]string) (values []string, known bool) {
	if key, isTag := strings.CutPrefix(name, "tag:"); isTag {
		if value, tagged := tags[key]; tagged {
			values = []string{value}
		}
		return values, true
	}
	if name == "tag-key" {
		return slices.Collect(maps.Keys(tags)), true
	}
	field, known := fields[name]
	return []string{aws.ToString(field)}, known
}

// filterPattern matches any of a filter's values. In those, * and ? are wildcards unless they follow a backslash.
func filterPattern(values []string) *regexp.Regexp {
	wildcards := strings.NewReplacer(`\\\\`, `\\`, `\\\*`, `\*`, `\\\?`, `\?`, `\*`, `.*`, `\?`, `.?`)
	var choices []string
	for _, value := range values {
		choices = append(choices, wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(value, ""))))
	}
	return regexp.MustCompile("(?s)^(" + strings.Join(choices, "|") + ")$")
}

package ec2x

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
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
	// LastNumberUsed is above the latest version's number once the newest versions have been deleted.
	LastNumberUsed int64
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
	// OnlyRetagged says that Permissions were not read, and are still as AWS has them.
	OnlyRetagged bool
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
		CreationDate: new(preview.CreatedAt(nil).Format("2006-01-02T15:04:05.000Z")),
	}
}

// WithPlannedSecurityGroups returns what a search would have found after the earlier tasks in check mode.
func WithPlannedSecurityGroups(ctx context.Context, s Search, listed []types.SecurityGroup) []types.SecurityGroup {
	choose := func(g *types.SecurityGroup, m preview.Match) (types.SecurityGroup, bool) {
		fields := map[string]*string{"group-id": g.GroupId, "group-name": g.GroupName, "vpc-id": g.VpcId, "description": g.Description}
		return *g, s.matches(ctx, m, fields, g.Tags)
	}
	return preview.Over(ctx, PlannedSecurityGroups, listed, SecurityGroupSubject, choose)
}

// WithPlannedTemplates returns what a search would have found after the earlier tasks in check mode.
func WithPlannedTemplates(ctx context.Context, s Search, listed []types.LaunchTemplate) []types.LaunchTemplate {
	choose := func(t *PlannedTemplate, m preview.Match) (types.LaunchTemplate, bool) {
		fields := map[string]*string{"launch-template-name": t.Template.LaunchTemplateName}
		return t.Template, s.matches(ctx, m, fields, t.Template.Tags)
	}
	return preview.Over(ctx, PlannedTemplates, listed, TemplateSubject, choose)
}

func withPlannedImages(ctx context.Context, input *ec2.DescribeImagesInput, listed []types.Image) []types.Image {
	s := Search{IDs: input.ImageIds, Filters: input.Filters}
	wantsOwn := len(input.Owners) == 0 || slices.Contains(input.Owners, "self")
	choose := func(planned *PlannedImage, m preview.Match) (types.Image, bool) {
		image := planned.Image
		ownerFits := wantsOwn || slices.Contains(input.Owners, aws.ToString(image.OwnerId))
		isCandidate := m.Listed || ownerFits && len(input.ExecutableUsers) == 0
		return image, isCandidate && s.matches(ctx, m, imageFields(image), image.Tags)
	}
	return preview.Over(ctx, PlannedImages, listed, ImageSubject, choose)
}

// imageFields returns what an image has under the names of filters, as far as that is known.
func imageFields(image types.Image) map[string]*string {
	fields := map[string]*string{
		"image-id":    image.ImageId,
		"name":        image.Name,
		"description": image.Description,
		"state":       new(string(image.State)),
		"owner-alias": image.ImageOwnerAlias,
		"is-public":   new(strconv.FormatBool(aws.ToBool(image.Public))),
	}
	if !PlannedImages.IsPlaceholder(image.ImageId) {
		fields["owner-id"] = image.OwnerId
		fields["architecture"] = new(string(image.Architecture))
		fields["image-type"] = new(string(image.ImageType))
		fields["root-device-type"] = new(string(image.RootDeviceType))
		fields["virtualization-type"] = new(string(image.VirtualizationType))
	}
	return fields
}

// matches applies the search to a planned resource. For a filter on anything but the fields and the tags,
// AWS's answer holds. AWS has none for a new resource, which passes if the search picks it by name, id or tag.
func (s Search) matches(ctx context.Context, m preview.Match, fields map[string]*string, tags []types.Tag) bool {
	if len(s.IDs) > 0 && !slices.Contains(s.IDs, m.ID) {
		return false
	}
	picked := len(s.IDs) > 0
	var undecided []string
	for _, filter := range s.Filters {
		name := aws.ToString(filter.Name)
		values, known := filterValues(name, fields, Tags(tags))
		switch {
		case !known:
			undecided = append(undecided, name)
		case !slices.ContainsFunc(values, filterPattern(filter.Values).MatchString):
			return false
		case !slices.Contains([]string{"vpc-id", "state", "is-public", "instance-state-name", "instance-state-code", "instance-type"}, name):
			picked = true
		}
	}
	if len(undecided) == 0 || m.Listed {
		return true
	}
	if !ansiblemod.HasPlaceholder(m.ID) {
		return false
	}
	verdict := "left out"
	if picked {
		verdict = "listed"
	}
	ansiblemod.Warnf(ctx, "Check mode cannot tell whether %s would match %s. It is %s.", m.ID, strings.Join(undecided, " and "), verdict)
	return picked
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

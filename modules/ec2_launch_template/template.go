package ec2launchtemplate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// template is a launch template with all its versions, as it is or as it is planned.
type template struct {
	types.LaunchTemplate
	versions []types.LaunchTemplateVersion
}

func (t *task) subject() string { return "launch template " + cmp.Or(t.TemplateName, t.TemplateID) }

// find returns nil when there is no such template.
func (t *task) find(ctx context.Context) (*template, error) {
	var found *template
	err := wait.Until(ctx, awsx.ReadLag, func(ctx context.Context) (pending string, err error) {
		if found, err = t.describe(ctx); found != nil && found.version(found.current()) == nil {
			pending = "EC2 does not list its default version" // the two reads can disagree just after a write
		}
		return pending, err
	})
	switch {
	case launchconfig.IsTemplateMissing(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("describe %s: %w", t.subject(), err)
	case found != nil && t.TemplateName != "" && t.TemplateName != aws.ToString(found.LaunchTemplateName):
		return nil, fmt.Errorf("launch template %s is named %s, not %s", t.TemplateID, aws.ToString(found.LaunchTemplateName), t.TemplateName)
	}
	return found, nil
}

func (t *task) describe(ctx context.Context) (*template, error) {
	input := &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{t.TemplateName}}
	if t.TemplateID != "" {
		input = &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{t.TemplateID}}
	}
	out, err := t.ec2.DescribeLaunchTemplates(ctx, input)
	if err != nil || len(out.LaunchTemplates) == 0 {
		return nil, err
	}
	found := &template{LaunchTemplate: out.LaunchTemplates[0]}
	pages := ec2.NewDescribeLaunchTemplateVersionsPaginator(t.ec2, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: found.LaunchTemplateId, MaxResults: new(int32(200))})
	found.versions, err = awsx.All(ctx, pages, func(page *ec2.DescribeLaunchTemplateVersionsOutput) []types.LaunchTemplateVersion {
		return page.LaunchTemplateVersions
	})
	return found, err
}

// await reads the template until it shows what was written, so that the next task sees that too.
func (t *task) await(ctx context.Context, shown func(*template) bool) (found *template, err error) {
	err = awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (pending string, err error) {
		if found, err = t.find(ctx); !shown(found) {
			pending = "EC2 does not show the change to " + t.subject() + " yet"
		}
		return pending, err
	})
	return found, err
}

// current is the number of the default version.
func (t *template) current() int64 { return aws.ToInt64(t.DefaultVersionNumber) }

// latest is the highest version that exists, whether or not EC2 lowers its own number after a deletion.
func (t *template) latest() (n int64) {
	for _, v := range t.versions {
		n = max(n, number(v))
	}
	return n
}

func (t *template) version(n int64) *types.LaunchTemplateVersion {
	if i := slices.IndexFunc(t.versions, func(v types.LaunchTemplateVersion) bool { return number(v) == n }); i >= 0 {
		return &t.versions[i]
	}
	return nil
}

// data is empty for a version that does not exist.
func (t *template) data(n int64) data {
	if v := t.version(n); v != nil {
		return recast[data](v.LaunchTemplateData)
	}
	return data{}
}

func (t *template) clone() *template { return &template{t.LaunchTemplate, slices.Clone(t.versions)} }

func number(v types.LaunchTemplateVersion) int64 { return aws.ToInt64(v.VersionNumber) }

func (t *task) setDefault(ctx context.Context, id *string, version int64) error {
	_, err := t.ec2.ModifyLaunchTemplate(ctx, &ec2.ModifyLaunchTemplateInput{LaunchTemplateId: id, DefaultVersion: new(strconv.FormatInt(version, 10))})
	return err
}

func (t *task) noVersion(option string, version int64) error {
	return fmt.Errorf("%s: %s has no version %d", option, t.subject(), version)
}

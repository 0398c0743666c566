package ec2launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// update takes a template from have to want. A new one starts from a have with no versions.
type update struct {
	*task
	have, want *template
	// content is the version to add, if any. lookUp says that its profile's name has yet to become an ARN.
	content *data
	lookUp  bool
}

func (t *task) planPresent(ctx context.Context) (*ansiblemod.Plan[result], error) {
	given, err := t.request(ctx)
	if err = errors.Join(err, resource.CheckTags("tags", t.Tags)); err != nil {
		return nil, err
	}
	if t.VersionsToDelete != nil {
		ansiblemod.Warnf(ctx, "versions_to_delete has no effect without state=absent.")
	}
	found, err := t.find(ctx)
	if err != nil {
		return nil, err
	}
	u := &update{task: t, have: found}
	if found == nil && t.TemplateID != "" {
		return nil, fmt.Errorf("there is no launch template %s; to create one, give only template_name", t.TemplateID)
	} else if found == nil {
		u.have = &template{LaunchTemplate: types.LaunchTemplate{LaunchTemplateName: &t.TemplateName, DefaultVersionNumber: new(int64(1))}}
	}
	if err := u.decide(ctx, given); err != nil {
		return nil, err
	}
	plan := &ansiblemod.Plan[result]{Result: u.want.result(), Reread: u.read}
	plan.Before, plan.After = diff(found, u.want)
	if found == nil {
		plan.Add(u.create, "create %s", t.subject())
		return plan, nil
	}
	u.addSteps(plan)
	return plan, t.checkFollowers(ctx, found, u.want)
}

// decide works out want.
func (u *update) decide(ctx context.Context, given request) error {
	u.want = u.have.clone()
	if err := u.decideVersion(ctx, given); err != nil {
		return err
	}
	// A task that only tags or reads the template must not undo a rollback.
	// Empty options count only if they remove something: roles pass them for whatever was left out.
	removesSetting := hasSettings(given.tree) && u.content != nil
	describesVersion := !isEmpty(given.data) || removesSetting || u.source > 0
	rolledBack := u.have.current() < u.have.latest()
	if u.DefaultVersion == nil && rolledBack && !describesVersion {
		u.targetDefault = none
	}
	u.want.DefaultVersionNumber = new(u.targetDefault.number(u.have.current(), u.want.latest()))
	if u.want.version(u.want.current()) == nil {
		return u.noVersion("default_version", u.want.current())
	}
	if u.Tags == nil {
		return nil
	}
	tags := ec2x.Tags(u.have.Tags)
	maps.DeleteFunc(tags, func(key, _ string) bool {
		return u.PurgeTags && !resource.IsReservedTag(key) && key != launchconfig.NameTag
	})
	maps.Copy(tags, u.Tags)
	u.want.Tags = tagList(tags)
	return resource.CheckTagCount("tags", tags)
}

// decideVersion adds a version to want, unless the latest one is as the task describes.
func (u *update) decideVersion(ctx context.Context, given request) error {
	have, newest := u.have, u.have.latest()
	source := u.source.number(0, newest)
	// A task that builds on version 1 is also the one that creates it.
	if u.source > 0 && have.version(source) == nil && (newest > 0 || source > 1) {
		return u.noVersion("source_version", source)
	}
	described := u.VersionDescription == "" || newest > 0 && u.VersionDescription == aws.ToString(have.version(newest).VersionDescription)
	if newest > 0 && source == newest && described && !hasSettings(given.tree) {
		return nil
	}
	content, err := compose(have.data(source), given)
	if err != nil {
		return err
	}
	stored := have.data(newest)
	keepProfile(&content, stored)
	if newest > 0 && described && fingerprint(content) == fingerprint(stored) {
		return nil
	}
	if fingerprint(content) == fingerprint(data{}) {
		return fmt.Errorf("a new version of %s needs at least one setting, such as image_id", u.subject())
	}
	launchconfig.ConcealUserData(ctx, content.UserData)
	profile := content.IamInstanceProfile
	u.content = &content
	u.lookUp = given.data.IamInstanceProfile != nil && profile != nil && profile.Arn == nil
	u.want.LatestVersionNumber = new(max(newest, aws.ToInt64(have.LatestVersionNumber)) + 1)
	u.want.versions = append(u.want.versions, types.LaunchTemplateVersion{
		LaunchTemplateId: have.LaunchTemplateId, LaunchTemplateName: have.LaunchTemplateName, VersionNumber: u.want.LatestVersionNumber,
		VersionDescription: &u.VersionDescription, LaunchTemplateData: recast[*types.ResponseLaunchTemplateData](content),
	})
	return nil
}

func (u *update) addSteps(plan *ansiblemod.Plan[result]) {
	id := u.have.LaunchTemplateId
	if u.content != nil {
		plan.Add(u.addVersion, "add a version to %s", u.subject())
	}
	if u.want.current() != u.have.current() {
		plan.Add(func(ctx context.Context) error { return u.setDefault(ctx, id, u.want.current()) }, "change the default version of %s", u.subject())
	}
	have, want := ec2x.Tags(u.have.Tags), ec2x.Tags(u.want.Tags)
	var stale []types.Tag
	for _, key := range slices.Sorted(maps.Keys(have)) {
		if value, kept := want[key]; !kept {
			stale = append(stale, types.Tag{Key: &key})
		} else if value == have[key] {
			delete(want, key)
		}
	}
	// Removing comes first, to stay within 50 tags.
	if len(stale) > 0 {
		plan.Add(func(ctx context.Context) error {
			_, err := u.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{*id}, Tags: stale})
			return err
		}, "remove tags from %s", u.subject())
	}
	if len(want) > 0 {
		plan.Add(func(ctx context.Context) error {
			_, err := u.ec2.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{*id}, Tags: tagList(want)})
			return err
		}, "tag %s", u.subject())
	}
}

func (u *update) create(ctx context.Context) error {
	if err := u.resolveProfile(ctx); err != nil {
		return err
	}
	input := &ec2.CreateLaunchTemplateInput{LaunchTemplateName: &u.TemplateName, LaunchTemplateData: u.content, VersionDescription: &u.VersionDescription}
	if len(u.want.Tags) > 0 {
		input.TagSpecifications = []types.TagSpecification{{ResourceType: types.ResourceTypeLaunchTemplate, Tags: u.want.Tags}}
	}
	out, err := u.ec2.CreateLaunchTemplate(ctx, input)
	if err == nil {
		launchconfig.WarnInvalid(ctx, out.Warning)
	}
	return awsx.PlanAgainOn(err, "InvalidLaunchTemplateName.AlreadyExistsException")
}

// addVersion is safe to retry, since the SDK repeats its client token.
func (u *update) addVersion(ctx context.Context) error {
	if err := u.resolveProfile(ctx); err != nil {
		return err
	}
	out, err := u.ec2.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateId: u.have.LaunchTemplateId, LaunchTemplateData: u.content, VersionDescription: &u.VersionDescription,
	})
	if err != nil {
		return err
	}
	if out.LaunchTemplateVersion == nil {
		return errors.New("EC2 did not say which version it added")
	}
	if out.Warning != nil && len(out.Warning.Errors) > 0 {
		return u.withdraw(ctx, number(*out.LaunchTemplateVersion), out.Warning.Errors)
	}
	// The number is higher than planned if versions were added or deleted by others.
	u.want.versions[len(u.want.versions)-1] = *out.LaunchTemplateVersion
	if u.targetDefault == latest {
		u.want.DefaultVersionNumber = out.LaunchTemplateVersion.VersionNumber
	}
	return nil
}

// withdraw deletes a version that EC2 stored although it found it invalid.
// Groups that follow $Latest would launch from it, and a rerun would make it the default.
func (u *update) withdraw(ctx context.Context, version int64, problems []types.ValidationError) error {
	var reasons []error
	for _, problem := range problems {
		reasons = append(reasons, fmt.Errorf("%s (%s)", aws.ToString(problem.Message), aws.ToString(problem.Code)))
	}
	err := u.deleteVersions(ctx, u.have.LaunchTemplateId, []string{strconv.FormatInt(version, 10)})
	if err == nil {
		_, err = u.await(ctx, func(now *template) bool { return now == nil || now.version(version) == nil })
	}
	if err != nil {
		ansiblemod.Didf(ctx, "add the invalid version %d to %s", version, u.subject())
		return fmt.Errorf("EC2 finds version %d invalid: %w; deleting it failed: %w", version, errors.Join(reasons...), err)
	}
	return fmt.Errorf("EC2 finds the version invalid, so it was deleted again: %w", errors.Join(reasons...))
}

// resolveProfile catches a mistyped name, which EC2 would store unchecked. It is
// part of a step, because in check mode an earlier task has not made the profile.
func (u *update) resolveProfile(ctx context.Context) error {
	if !u.lookUp {
		return nil
	}
	name := u.content.IamInstanceProfile.Name
	err := wait.While(ctx, awsx.ReadLag, func(err error) bool { return awsx.IsCode(err, "NoSuchEntity") }, func(ctx context.Context) error {
		out, err := iam.NewFromConfig(u.cfg).GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: name})
		if err == nil && out.InstanceProfile != nil {
			u.content.IamInstanceProfile = &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Arn: out.InstanceProfile.Arn}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("look up instance profile %s: %w", *name, err)
	}
	return nil
}

func (u *update) read(ctx context.Context) (*result, error) {
	found, err := u.await(ctx, func(now *template) bool {
		if now == nil || now.latest() < u.want.latest() {
			return false
		}
		// The same task may be running for other hosts, and have moved the default further on.
		moved := u.want.current() == u.have.current() || now.current() != u.have.current()
		tagged := maps.Equal(ec2x.Tags(now.Tags), ec2x.Tags(u.want.Tags)) || !maps.Equal(ec2x.Tags(now.Tags), ec2x.Tags(u.have.Tags))
		return moved && tagged
	})
	if err != nil {
		return nil, err
	}
	return found.result(), nil
}

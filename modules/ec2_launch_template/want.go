package ec2launchtemplate

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// Want returns nil only when the whole template goes. With versions_to_delete, state=absent leaves the rest.
func (k keeper) Want(ctx context.Context, have *state) (want *state, err error) {
	p := k.options
	switch {
	case p.absent() && (have == nil || p.VersionsToDelete == nil):
		return nil, nil
	case p.absent():
		want, err = k.wantFewerVersions(have)
	case have == nil && p.TemplateID != "":
		return nil, fmt.Errorf("there is no launch template %s; to create one, give only template_name", p.TemplateID)
	case have == nil:
		return k.wantPresent(ctx, blank(p.TemplateName))
	default:
		want, err = k.wantPresent(ctx, have)
	}
	if err != nil {
		return nil, err
	}
	before := latestUserData(have)
	want.userDataChanged = before != "" && before != latestUserData(want)
	return want, nil
}

// latestUserData returns a digest, or "" if there is no user data.
func latestUserData(s *state) string {
	return aws.ToString(launchconfig.UserDataDigest(s.data(s.latestNumber()).UserData))
}

func (k keeper) wantPresent(ctx context.Context, have *state) (*state, error) {
	want := have.clone()
	var err error
	want.added, err = k.versionToAdd(ctx, have)
	if err != nil {
		return nil, err
	}
	newDefault := k.chooseDefault(have, want.added != nil)
	if want.added != nil {
		want.added.becomesDefault = newDefault == latest
		want.template.LatestVersionNumber = new(have.lastNumberUsed() + 1)
		want.versions = append(want.versions, types.LaunchTemplateVersion{
			LaunchTemplateId:   have.template.LaunchTemplateId,
			LaunchTemplateName: have.template.LaunchTemplateName,
			VersionNumber:      want.template.LatestVersionNumber,
			VersionDescription: &k.options.VersionDescription,
			LaunchTemplateData: convert[*types.ResponseLaunchTemplateData](want.added.data),
		})
	}
	want.template.DefaultVersionNumber = new(newDefault.number(have.defaultNumber(), want.latestNumber()))
	if want.version(want.defaultNumber()) == nil {
		return nil, k.noVersion("default_version", want.defaultNumber())
	}
	want.tags = k.wantTags(have.tags)
	if k.options.Tags != nil {
		err = resource.CheckTagCount("tags", want.tags)
	}
	return want, err
}

// wantTags never purges the tag by which ec2_lc knows its templates.
func (k keeper) wantTags(have map[string]string) map[string]string {
	want := resource.WantTags(have, k.options.Tags, k.options.PurgeTags)
	value, had := have[launchconfig.NameTag]
	if _, kept := want[launchconfig.NameTag]; had && !kept {
		want[launchconfig.NameTag] = value
	}
	return want
}

// chooseDefault keeps a task that only tags or reads the template from undoing a rollback.
func (k keeper) chooseDefault(have *state, addsVersion bool) choice {
	// Empty options count only if they remove something: roles pass them for whatever was left out.
	removesSetting := hasSettings(k.request.tree) && addsVersion
	describesVersion := !isEmpty(k.request.data) || removesSetting || k.sourceVersion > 0
	rolledBack := have.defaultNumber() < have.latestNumber()
	if k.options.DefaultVersion == nil && rolledBack && !describesVersion {
		return none
	}
	return k.defaultVersion
}

// versionToAdd returns nil if the latest version is as the task describes.
func (k keeper) versionToAdd(ctx context.Context, have *state) (*addition, error) {
	newest := have.latestNumber()
	exists := newest > 0
	source := k.sourceVersion.number(0, newest)
	// A task that builds on version 1 is also the one that creates it.
	if k.sourceVersion > 0 && have.version(source) == nil && (exists || source > 1) {
		return nil, k.noVersion("source_version", source)
	}
	description := k.options.VersionDescription
	onlySettingsMatter := exists && (description == "" || description == aws.ToString(have.version(newest).VersionDescription))
	if onlySettingsMatter && source == newest && !hasSettings(k.request.tree) {
		return nil, nil
	}
	content, err := compose(have.data(source), k.request)
	if err != nil {
		return nil, err
	}
	stored := have.data(newest)
	keepProfile(&content, stored)
	if onlySettingsMatter && fingerprint(content) == fingerprint(stored) {
		return nil, nil
	}
	if fingerprint(content) == fingerprint(data{}) {
		return nil, fmt.Errorf("a new version of %s needs at least one setting, such as image_id", k.subject())
	}
	launchconfig.ConcealUserData(ctx, content.UserData)
	profile := content.IamInstanceProfile
	givenByName := k.request.data.IamInstanceProfile != nil && profile != nil && profile.Arn == nil
	return &addition{data: content, lookUpProfile: givenByName}, nil
}

func (k keeper) wantFewerVersions(have *state) (*state, error) {
	toDelete := sets.Sorted(k.options.VersionsToDelete)
	for _, n := range toDelete {
		// Numbers are handed out in turn, so a missing lower one has been deleted already.
		if n > have.lastNumberUsed() {
			return nil, k.noVersion("versions_to_delete", n)
		}
	}
	want := have.clone()
	want.versions = slices.DeleteFunc(want.versions, func(v types.LaunchTemplateVersion) bool {
		return slices.Contains(toDelete, number(v))
	})
	// Tidying up must not promote a version that someone has rolled back from.
	if k.options.DefaultVersion != nil || want.version(have.defaultNumber()) == nil {
		want.template.DefaultVersionNumber = new(k.defaultVersion.number(have.defaultNumber(), want.latestNumber()))
	}
	if len(want.versions) == 0 || slices.Contains(toDelete, want.defaultNumber()) {
		return nil, fmt.Errorf("cannot delete the default version of %s; "+
			"name another in default_version, or omit versions_to_delete to delete the whole template", k.subject())
	}
	if want.version(want.defaultNumber()) == nil {
		return nil, k.noVersion("default_version", want.defaultNumber())
	}
	return want, nil
}

func (k keeper) noVersion(option string, version int64) error {
	return fmt.Errorf("%s: %s has no version %d", option, k.subject(), version)
}

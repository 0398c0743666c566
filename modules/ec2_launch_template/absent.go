package ec2launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// versionsPerCall is the most that DeleteLaunchTemplateVersions takes.
const versionsPerCall = 200

func (t *task) planAbsent(ctx context.Context) (*ansiblemod.Plan[result], error) {
	have, err := t.find(ctx)
	if err != nil {
		return nil, err
	}
	plan := &ansiblemod.Plan[result]{Result: &result{DeletedTemplate: &templateView{}, DeletedVersions: []deletedVersion{}}}
	switch {
	case have == nil:
		return plan, nil
	case t.VersionsToDelete != nil:
		return plan, t.planDeleteVersions(ctx, plan, have)
	}
	everyVersion := func(string) bool { return true }
	if plan.Steps, err = t.guardDeletion(ctx, have, t.subject(), everyVersion); err != nil {
		return nil, err
	}
	plan.Before, plan.After = diff(have, nil)
	plan.Result.DeletedTemplate = have.view()
	for _, v := range have.versions {
		if number(v) != have.current() { // the default version counts as the template itself
			plan.Result.DeletedVersions = append(plan.Result.DeletedVersions, recast[deletedVersion](v))
		}
	}
	plan.Add(func(ctx context.Context) error { return launchconfig.DeleteTemplate(ctx, t.ec2, have.LaunchTemplateId) }, "delete %s", t.subject())
	t.addAwait(plan, func(now *template) bool {
		return now == nil || aws.ToString(now.LaunchTemplateId) != aws.ToString(have.LaunchTemplateId)
	})
	return plan, nil
}

func (t *task) planDeleteVersions(ctx context.Context, plan *ansiblemod.Plan[result], have *template) error {
	want := have.clone()
	want.versions = slices.DeleteFunc(want.versions, func(v types.LaunchTemplateVersion) bool { return slices.Contains(t.VersionsToDelete, number(v)) })
	var doomed []string
	for _, n := range slices.Compact(slices.Sorted(slices.Values(t.VersionsToDelete))) {
		// Numbers are handed out in turn, so a missing lower one has been deleted already.
		if v := have.version(n); v != nil {
			doomed = append(doomed, strconv.FormatInt(n, 10))
			plan.Result.DeletedVersions = append(plan.Result.DeletedVersions, recast[deletedVersion](v))
		} else if n > max(have.latest(), aws.ToInt64(have.LatestVersionNumber)) {
			return t.noVersion("versions_to_delete", n)
		}
	}
	// Tidying up must not promote a version that someone has rolled back from.
	if t.DefaultVersion != nil || want.version(have.current()) == nil {
		want.DefaultVersionNumber = new(t.targetDefault.number(have.current(), want.latest()))
	}
	switch n := want.current(); {
	case len(want.versions) == 0 || slices.Contains(t.VersionsToDelete, n):
		return fmt.Errorf("cannot delete the default version of %s; name another in default_version, or omit versions_to_delete to delete the whole template", t.subject())
	case want.version(n) == nil:
		return t.noVersion("default_version", n)
	}
	if err := t.guardVersions(ctx, plan, have, want, doomed); err != nil {
		return err
	}
	if n := want.current(); n != have.current() {
		plan.Add(func(ctx context.Context) error { return t.setDefault(ctx, have.LaunchTemplateId, n) }, "change the default version of %s", t.subject())
	}
	for batch := range slices.Chunk(doomed, versionsPerCall) {
		plan.Add(func(ctx context.Context) error { return t.deleteVersions(ctx, have.LaunchTemplateId, batch) },
			"delete versions %s of %s", strings.Join(batch, ", "), t.subject())
	}
	plan.Before, plan.After = diff(have, want)
	if len(doomed) > 0 {
		t.addAwait(plan, func(now *template) bool {
			return now == nil || !slices.ContainsFunc(t.VersionsToDelete, func(n int64) bool { return now.version(n) != nil })
		})
	}
	return t.checkFollowers(ctx, have, want)
}

// guardVersions keeps a version that a group launches from, by its number or as $Latest or $Default.
func (t *task) guardVersions(ctx context.Context, plan *ansiblemod.Plan[result], have, want *template, doomed []string) (err error) {
	if len(doomed) == 0 {
		return nil
	}
	isDoomed := func(version string) bool {
		n := have.resolve(version)
		if version == asgx.DefaultVersion && t.DefaultVersion != nil {
			n = want.current() // the task asks to move these groups, and does so first
		}
		return slices.Contains(doomed, strconv.FormatInt(n, 10))
	}
	subject := fmt.Sprintf("version %s of %s", strings.Join(doomed, " or "), t.subject())
	plan.Steps, err = t.guardDeletion(ctx, have, subject, isDoomed)
	return err
}

func (t *task) addAwait(plan *ansiblemod.Plan[result], shown func(*template) bool) {
	plan.Await(func(ctx context.Context) error {
		_, err := t.await(ctx, shown)
		return err
	}, "confirm the deletion")
}

// deleteVersions reads the reply, in which EC2 reports failures under a status of success.
func (t *task) deleteVersions(ctx context.Context, id *string, versions []string) error {
	out, err := t.ec2.DeleteLaunchTemplateVersions(ctx, &ec2.DeleteLaunchTemplateVersionsInput{LaunchTemplateId: id, Versions: versions})
	if err != nil {
		return err
	}
	var failures []error
	for _, item := range out.UnsuccessfullyDeletedLaunchTemplateVersions {
		var cause types.ResponseError
		if item.ResponseError != nil {
			cause = *item.ResponseError
		}
		if cause.Code != types.LaunchTemplateErrorCodeLaunchTemplateVersionDoesNotExist { // as after a lost reply
			failures = append(failures, fmt.Errorf("version %d (%s): %s", aws.ToInt64(item.VersionNumber), cause.Code, aws.ToString(cause.Message)))
		}
	}
	if len(failures) > 0 {
		for _, item := range out.SuccessfullyDeletedLaunchTemplateVersions {
			ansiblemod.Didf(ctx, "delete version %d of %s", aws.ToInt64(item.VersionNumber), t.subject())
		}
	}
	return errors.Join(failures...)
}

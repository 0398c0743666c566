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
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// versionsPerCall is the most that DeleteLaunchTemplateVersions takes.
const versionsPerCall = 200

func (k keeper) planDeletion(ctx context.Context, steps *resource.Steps, have *state) error {
	everyVersion := func(string) bool { return true }
	if err := k.guardDeletion(ctx, steps, have, k.subject(), everyVersion); err != nil {
		return err
	}
	steps.Add(func(ctx context.Context) error {
		return launchconfig.DeleteTemplate(ctx, k.ec2, have.template.LaunchTemplateId)
	}, "delete %s", k.subject())
	steps.ReadBack.Name = "confirm the deletion"
	return nil
}

func (k keeper) planVersionDeletion(ctx context.Context, steps *resource.Steps, have, want *state) error {
	toDelete := have.existing(k.options.VersionsToDelete)
	if len(toDelete) == 0 {
		k.planDefault(steps, have, want)
		steps.ReadBack.Skip = true
		return nil
	}
	// A group may name a version by its number, or as $Latest or $Default.
	isDeleted := func(version string) bool {
		n := have.resolve(version)
		if version == asgx.DefaultVersion && k.options.DefaultVersion != nil {
			n = want.defaultNumber() // the task asks to move these groups, and does so first
		}
		return slices.Contains(toDelete, n)
	}
	subject := fmt.Sprintf("version %s of %s", strings.Join(asText(toDelete), " or "), k.subject())
	if err := k.guardDeletion(ctx, steps, have, subject, isDeleted); err != nil {
		return err
	}
	k.planDefault(steps, have, want)
	for batch := range slices.Chunk(toDelete, versionsPerCall) {
		steps.Add(func(ctx context.Context) error {
			return k.deleteVersions(ctx, have.id(), batch)
		}, "delete versions %s of %s", strings.Join(asText(batch), ", "), k.subject())
	}
	steps.ReadBack.Name = "confirm the deletion"
	return nil
}

func asText(numbers []int64) []string {
	var texts []string
	for _, n := range numbers {
		texts = append(texts, strconv.FormatInt(n, 10))
	}
	return texts
}

// deleteVersions reads the reply, in which EC2 reports failures under a status of success.
func (k keeper) deleteVersions(ctx context.Context, id string, versions []int64) error {
	out, err := k.ec2.DeleteLaunchTemplateVersions(ctx, &ec2.DeleteLaunchTemplateVersionsInput{LaunchTemplateId: &id, Versions: asText(versions)})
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
			ansiblemod.Didf(ctx, "delete version %d of %s", aws.ToInt64(item.VersionNumber), k.subject())
		}
	}
	return errors.Join(failures...)
}

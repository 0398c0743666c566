package launchconfig

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// IsTemplateMissing reports whether EC2 answered that there is no such launch template.
func IsTemplateMissing(err error) bool {
	return awsx.IsCode(err, "InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateName.NotFoundException")
}

// WarnInvalid passes on what EC2 found wrong with a template that it stored all the same.
func WarnInvalid(ctx context.Context, warning *ec2types.ValidationWarning) {
	if warning != nil {
		for _, problem := range warning.Errors {
			ansiblemod.Warnf(ctx, "EC2 stored the launch template, but warns (%s): %s", aws.ToString(problem.Code), aws.ToString(problem.Message))
		}
	}
}

// DeleteTemplate deletes a launch template with all its versions, unless it has gone already.
func DeleteTemplate(ctx context.Context, client *ec2.Client, id *string) error {
	_, err := client.DeleteLaunchTemplate(ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: id})
	if IsTemplateMissing(err) {
		return nil
	}
	return err
}

package ec2ami

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type sharing struct {
	UserIDs       []string `arg:"user_ids" doc:"Account ids. Quote one that starts with 0."`
	GroupNames    []string `arg:"group_names" doc:"The only group is all, which makes the image public."`
	Organizations []string `arg:"org_arns" doc:"ARNs of organizations."`
	Units         []string `arg:"org_unit_arns" doc:"ARNs of organizational units."`
}

// A grantee is someone who may launch an image. The four kinds look different, so each is kept as plain text.
var (
	accountID       = regexp.MustCompile(`^\d{12}$`)
	everyone        = regexp.MustCompile(`^all$`)
	organizationARN = regexp.MustCompile(`^arn:[\w-]+:organizations::\d{12}:organization/\S+$`)
	unitARN         = regexp.MustCompile(`^arn:[\w-]+:organizations::\d{12}:ou/\S+$`)
)

// grantees returns everyone whom the option lists, sorted. A null or an empty item fails if it may stand for one of those who have access now.
func (s sharing) grantees(ctx context.Context, now []string) ([]string, error) {
	var accounts []string
	for _, id := range s.UserIDs {
		accounts = append(accounts, strings.ReplaceAll(id, "-", "")) // AWS's console shows 1111-2222-3333
	}
	var grantees []string
	for _, kind := range []struct {
		option string
		given  []string
		form   *regexp.Regexp
		want   string
	}{
		// A short id is not padded: YAML reads 012345670123 as an octal number, which is another account's id.
		{"user_ids", accounts, accountID, "an account id of 12 digits. Quote one that starts with 0"},
		{"group_names", s.GroupNames, everyone, "all"},
		{"org_arns", s.Organizations, organizationARN, "the ARN of an organization"},
		{"org_unit_arns", s.Units, unitARN, "the ARN of an organizational unit"},
	} {
		hasEmpty := kind.given == nil && ansiblemod.WrittenEmpty(ctx, "launch_permissions."+kind.option)
		for _, grantee := range kind.given {
			grantee = strings.TrimSpace(grantee)
			if grantee == "" {
				hasEmpty = true
				continue
			}
			if !kind.form.MatchString(grantee) {
				return nil, fmt.Errorf("launch_permissions.%s holds %q, which is not %s", kind.option, grantee, kind.want)
			}
			grantees = append(grantees, grantee)
		}
		if hasEmpty && slices.ContainsFunc(sets.Without(now, grantees), kind.form.MatchString) {
			return nil, fmt.Errorf("launch_permissions.%s is null or has an empty item. To take access away, list only those who keep it, or give []", kind.option)
		}
	}
	return sets.Sorted(grantees), nil
}

// permissions returns grantees in the API's form.
func permissions(grantees []string) []types.LaunchPermission {
	var list []types.LaunchPermission
	for _, grantee := range grantees {
		var permission types.LaunchPermission
		switch {
		case everyone.MatchString(grantee):
			permission.Group = types.PermissionGroupAll
		case organizationARN.MatchString(grantee):
			permission.OrganizationArn = &grantee
		case unitARN.MatchString(grantee):
			permission.OrganizationalUnitArn = &grantee
		default:
			permission.UserId = &grantee
		}
		list = append(list, permission)
	}
	return list
}

func (r *image) readGrantees(ctx context.Context) ([]string, error) {
	if planned, _ := ec2x.PlannedImages.Lookup(ctx, r.id); planned != nil && !planned.OnlyRetagged {
		return granteesOf(planned.Permissions), nil
	}
	out, err := r.client.DescribeImageAttribute(ctx, &ec2.DescribeImageAttributeInput{ImageId: &r.id, Attribute: types.ImageAttributeNameLaunchPermission})
	// Another account's image can be tagged, but does not tell whom it is shared with.
	onlyTagging := r.options.Sharing == nil && awsx.IsCode(err, "AuthFailure")
	if onlyTagging || ec2x.IsImageGone(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the launch permissions of image %s: %w", r.id, err)
	}
	return granteesOf(out.LaunchPermissions), nil
}

func granteesOf(list []types.LaunchPermission) []string {
	var grantees []string
	for _, p := range list {
		grantees = append(grantees, cmp.Or(aws.ToString(p.UserId), string(p.Group), aws.ToString(p.OrganizationArn), aws.ToString(p.OrganizationalUnitArn)))
	}
	return sets.Sorted(grantees)
}

// Package elbv2fake is a strict fake of application load balancers and target groups.
//
// Its sources are marked [M] for the API model, as in the SDK's comments, and [U] for
// the user guide for Application Load Balancers. It has not been compared with real AWS.
package elbv2fake

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
)

// Service holds an account's balancers and target groups.
type Service struct {
	Balancers []*Balancer
	Listeners []*Listener
	Groups    []*Group
	Tags      map[string]map[string]string // by ARN
	// Secrets are the OIDC client secrets, by the ARN of the rule or listener.
	Secrets map[string]string
	// MostRules is the quota of rules for one balancer [U].
	MostRules int
	// Lag is how long a new balancer or target group stays unseen.
	Lag time.Duration
	// Provisioning and Checking are the times until a balancer is active and a target is healthy.
	Provisioning, Checking time.Duration

	account *awstest.Account
	scaling *asgfake.Cloud
	ec2     *ec2fake.Service
}

// Of returns the account's service, which it adds on first use.
func Of(a *awstest.Account) *Service {
	return awstest.Service(a, func() *Service {
		return &Service{Tags: map[string]map[string]string{}, Secrets: map[string]string{}, MostRules: 100, account: a, scaling: asgfake.Of(a), ec2: ec2fake.Of(a)}
	})
}

func (s *Service) newARN(path string) *string {
	return new(fmt.Sprintf("arn:aws:elasticloadbalancing:%s:%s:%s/%s", awstest.Region, awstest.AccountID, path, strings.TrimPrefix(s.account.NextID("x"), "x-")))
}

func invalid(format string, args ...any) error {
	return awstest.Refusal("ValidationError", format, args...)
}

func notFound(kind string) error {
	return awstest.Refusal(kind+"NotFound", "One or more of type %s not found", kind)
}

// page is short, as AWS's may be, so that listings need their markers. The largest size is 400 [M].
func page[T any](items []T, marker *string, size *int32) ([]T, *string, error) {
	return awstest.Page(awstest.Paging{Usual: 25, Most: 400, Code: "ValidationError"}, awstest.Copy[[]T](items), marker, size)
}

func (s *Service) tag(arn string, tags []types.Tag) error {
	all := map[string]string{}
	maps.Copy(all, s.Tags[arn])
	for _, tag := range tags {
		all[*tag.Key] = aws.ToString(tag.Value)
	}
	if len(all) > 50 { // [U]
		return awstest.Refusal("TooManyTags", "at most 50 tags")
	}
	s.Tags[arn] = all
	return nil
}

func (s *Service) AddTags(in *elbv2.AddTagsInput) (*elbv2.AddTagsOutput, error) {
	return &elbv2.AddTagsOutput{}, s.tag(in.ResourceArns[0], in.Tags)
}

func (s *Service) RemoveTags(in *elbv2.RemoveTagsInput) (*elbv2.RemoveTagsOutput, error) {
	for _, name := range in.TagKeys {
		delete(s.Tags[in.ResourceArns[0]], name)
	}
	return &elbv2.RemoveTagsOutput{}, nil
}

// DescribeTags takes 20 ARNs [M].
func (s *Service) DescribeTags(in *elbv2.DescribeTagsInput) (*elbv2.DescribeTagsOutput, error) {
	if len(in.ResourceArns) > 20 {
		return nil, invalid("at most 20 resources")
	}
	out := &elbv2.DescribeTagsOutput{}
	for _, arn := range in.ResourceArns {
		description := types.TagDescription{ResourceArn: &arn}
		for _, name := range slices.Sorted(maps.Keys(s.Tags[arn])) {
			description.Tags = append(description.Tags, types.Tag{Key: &name, Value: new(s.Tags[arn][name])})
		}
		out.TagDescriptions = append(out.TagDescriptions, description)
	}
	return out, nil
}

type attribute struct{ Key, Value string }

func listAttributes[T any](attributes map[string]string) []T {
	var list []attribute
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		list = append(list, attribute{name, attributes[name]})
	}
	return awstest.Copy[[]T](list)
}

// setAttributes refuses those that do not apply to the resource [M].
func setAttributes(attributes map[string]string, given any) error {
	changes := map[string]string{}
	for _, a := range awstest.Copy[[]attribute](given) {
		if _, known := attributes[a.Key]; !known {
			return invalid("attribute key %q is not recognized", a.Key)
		}
		changes[a.Key] = a.Value
	}
	maps.Copy(attributes, changes)
	return nil
}

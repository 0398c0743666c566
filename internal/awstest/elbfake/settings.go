package elbfake

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

func within(n *int32, least, most int32) bool { return n != nil && *n >= least && *n <= most }

var validTarget = regexp.MustCompile(`^((TCP|SSL):\d+|HTTPS?:\d+/.*)$`)

// ConfigureHealthCheck needs a path for HTTP and HTTPS and a timeout below the interval [G], and has the model's ranges [M].
func (s *Service) ConfigureHealthCheck(in *elb.ConfigureHealthCheckInput) (*elb.ConfigureHealthCheckOutput, error) {
	return &elb.ConfigureHealthCheckOutput{HealthCheck: in.HealthCheck}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		h := in.HealthCheck
		inRange := within(h.Interval, 5, 300) && within(h.Timeout, 2, 60) && within(h.HealthyThreshold, 2, 10) && within(h.UnhealthyThreshold, 2, 10)
		if !inRange || *h.Timeout >= *h.Interval || !validTarget.MatchString(*h.Target) {
			return invalid("The health check is not valid")
		}
		b.HealthCheck = awstest.Copy[*types.HealthCheck](h)
		return nil
	})
}

func (s *Service) DescribeLoadBalancerAttributes(in *elb.DescribeLoadBalancerAttributesInput) (*elb.DescribeLoadBalancerAttributesOutput, error) {
	b, err := find(s.visible(), in.LoadBalancerName)
	if err != nil {
		return nil, err
	}
	return &elb.DescribeLoadBalancerAttributesOutput{LoadBalancerAttributes: awstest.Copy[*types.LoadBalancerAttributes](b.Attributes)}, nil
}

// ModifyLoadBalancerAttributes leaves the attributes that are not given. The ranges are the model's [M].
func (s *Service) ModifyLoadBalancerAttributes(in *elb.ModifyLoadBalancerAttributesInput) (*elb.ModifyLoadBalancerAttributesOutput, error) {
	return &elb.ModifyLoadBalancerAttributesOutput{}, s.change(in.LoadBalancerName, func(b *Balancer) error {
		given := awstest.Copy[types.LoadBalancerAttributes](in.LoadBalancerAttributes)
		a := &b.Attributes
		if given.ConnectionDraining != nil {
			given.ConnectionDraining.Timeout = cmp.Or(given.ConnectionDraining.Timeout, a.ConnectionDraining.Timeout)
		}
		a.ConnectionDraining = cmp.Or(given.ConnectionDraining, a.ConnectionDraining)
		a.ConnectionSettings = cmp.Or(given.ConnectionSettings, a.ConnectionSettings)
		a.CrossZoneLoadBalancing = cmp.Or(given.CrossZoneLoadBalancing, a.CrossZoneLoadBalancing)
		a.AccessLog = cmp.Or(given.AccessLog, a.AccessLog)
		switch {
		case !within(a.ConnectionDraining.Timeout, 1, 3600) || !within(a.ConnectionSettings.IdleTimeout, 1, 4000):
			return invalid("A timeout is out of range")
		case a.AccessLog.Enabled && aws.ToString(a.AccessLog.S3BucketName) == "":
			return misconfigured("Access logs need a bucket")
		}
		return nil
	})
}

// addTags allows 50 ("Tag your Classic Load Balancer" [U]; the SDK's comment still says 10).
func (b *Balancer) addTags(tags []types.Tag) error {
	for _, tag := range tags {
		b.Tags[*tag.Key] = aws.ToString(tag.Value)
	}
	if len(b.Tags) > 50 {
		return awstest.Refusal("TooManyTags", "The quota for the number of tags has been reached")
	}
	return nil
}

// AddTags takes one balancer [G].
func (s *Service) AddTags(in *elb.AddTagsInput) (*elb.AddTagsOutput, error) {
	if len(in.LoadBalancerNames) != 1 || len(in.Tags) == 0 {
		return nil, invalid("Give one load balancer and at least one tag")
	}
	return &elb.AddTagsOutput{}, s.change(&in.LoadBalancerNames[0], func(b *Balancer) error { return b.addTags(in.Tags) })
}

// RemoveTags takes one balancer [G].
func (s *Service) RemoveTags(in *elb.RemoveTagsInput) (*elb.RemoveTagsOutput, error) {
	if len(in.LoadBalancerNames) != 1 || len(in.Tags) == 0 {
		return nil, invalid("Give one load balancer and at least one tag")
	}
	return &elb.RemoveTagsOutput{}, s.change(&in.LoadBalancerNames[0], func(b *Balancer) error {
		for _, tag := range in.Tags {
			delete(b.Tags, *tag.Key)
		}
		return nil
	})
}

// DescribeTags takes 1 to 20 names [M].
func (s *Service) DescribeTags(in *elb.DescribeTagsInput) (*elb.DescribeTagsOutput, error) {
	if len(in.LoadBalancerNames) == 0 || len(in.LoadBalancerNames) > 20 {
		return nil, invalid("Give 1 to 20 load balancers")
	}
	out := &elb.DescribeTagsOutput{}
	for _, name := range in.LoadBalancerNames {
		b, err := find(s.visible(), &name)
		if err != nil {
			return nil, err
		}
		description := types.TagDescription{LoadBalancerName: &name}
		for _, key := range slices.Sorted(maps.Keys(b.Tags)) {
			description.Tags = append(description.Tags, types.Tag{Key: &key, Value: new(b.Tags[key])})
		}
		out.TagDescriptions = append(out.TagDescriptions, description)
	}
	return out, nil
}
